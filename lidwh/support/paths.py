"""Local paths as text that can be stored. A file's name need not be UTF-8."""

import glob
import os.path
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from lidwh.errors import LidwhError

StrPath = str | os.PathLike[str]
Names = StrPath | Sequence[StrPath]

WILDCARD = re.compile(r"[*?[]")

_ESCAPED_BYTE = re.compile(r"\\x([89a-f][0-9a-f])")


def as_list(names: Names | None) -> list[str]:
    """Read a keyword that takes one name or path, or several."""
    if isinstance(names, str | os.PathLike):
        names = [names]
    if isinstance(names, Mapping):
        raise LidwhError(
            "Give the name of a stored dataset or model here. To store one, call ingest first."
        )
    return [os.fspath(name) for name in names or []]


def storable(text: str) -> str:
    r"""Spell each byte that is not UTF-8 as \xNN."""
    return text.encode(errors="surrogateescape").decode(errors="backslashreplace")


def as_typed(stored: str) -> str:
    """Undo `storable`."""
    return _ESCAPED_BYTE.sub(lambda match: chr(0xDC00 + int(match[1], 16)), stored)


def origin_of(path: Path) -> str:
    """A path as records hold it: absolute, and fit for Parquet."""
    return storable(os.path.normpath(path.expanduser().absolute()))


def local_path(origin: str) -> Path | None:
    """The file, folder or glob that a record's origin names, if that is still there."""
    path = as_typed(origin)
    return Path(path) if path.startswith("/") and finds_files(path) else None


def has_wildcard(path: str) -> bool:
    """Whether it may be a glob."""
    return WILDCARD.search(path) is not None


def finds_files(path: str) -> bool:
    """Whether it exists, or is a glob that matches something."""
    if exists(path) or not has_wildcard(path):
        return exists(path)
    root = fixed_part(pattern := Path(os.path.expanduser(path)))  # noqa: PTH111
    return any(glob.iglob(str(pattern.relative_to(root)), root_dir=root, recursive=True))  # noqa: PTH207


def fixed_part(path: Path) -> Path:
    """The folder that a glob searches. Any other path is its own."""
    return next(
        each for each in (path, *path.parents) if not has_wildcard(str(each)) or exists(str(each))
    )


def exists(path: str) -> bool:
    """Whether there is a file or a folder at a path, which may be any text."""
    return os.path.exists(os.path.expanduser(path))  # noqa: PTH110, PTH111 - these never raise
