"""Local paths as text that can be stored. A file's name need not be UTF-8."""

import os.path
import re
from collections.abc import Sequence
from pathlib import Path

StrPath = str | os.PathLike[str]
Names = StrPath | Sequence[StrPath]

_ESCAPED_BYTE = re.compile(r"\\x([89a-f][0-9a-f])")


def as_list(names: Names | None) -> list[str]:
    if isinstance(names, str | os.PathLike):
        names = [names]
    return [os.fspath(name) for name in names or []]


def storable(text: str) -> str:
    r"""Spell each byte that is not UTF-8 as \xNN."""
    return text.encode(errors="surrogateescape").decode(errors="backslashreplace")


def as_typed(stored: str) -> str:
    """Undo `storable`."""
    return _ESCAPED_BYTE.sub(lambda match: chr(0xDC00 + int(match[1], 16)), stored)


def origin_of(path: Path) -> str:
    return storable(os.path.normpath(path.expanduser().absolute()))


def local_path(origin: str) -> Path | None:
    """The file or folder that a record's origin names, if it names one and that is still there."""
    path = as_typed(origin)
    return Path(path) if path.startswith("/") and exists(path) else None


def exists(path: str) -> bool:
    return os.path.exists(os.path.expanduser(path))  # noqa: PTH110, PTH111 - these never raise
