"""lidwh's version, which the build also reads."""

VERSION = "0.3.0"
