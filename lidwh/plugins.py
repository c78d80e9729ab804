"""Loads the user's own objects, named as `module:name`."""

import pkgutil
import re
import sys
from pathlib import Path
from typing import Any

from lidwh.errors import LidwhError


def is_reference(text: str) -> bool:
    return re.fullmatch(r"[^\W\d][\w.]*:[^\W\d][\w.]*", text) is not None


def load_reference(reference: str) -> Any:
    # An installed command does not search the working folder, where such a module usually is.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        return pkgutil.resolve_name(reference)
    except Exception as error:
        raise LidwhError(f"Cannot load {reference}: {type(error).__name__}: {error}") from error
