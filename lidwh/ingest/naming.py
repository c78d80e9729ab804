"""Names a file by its stem, unless that would hide the results of another file."""

import os.path
from collections.abc import Callable
from pathlib import Path

from lidwh.ingest.readers.bytes import COMPRESSED


def origin_of(path: Path) -> str:
    return os.path.normpath(path.absolute())


def stem_of(path: Path) -> str:
    if path.is_dir():
        return path.name
    return (path.with_suffix("") if path.suffix.lower() in COMPRESSED else path).stem


def name_for_file(path: Path, holder: Callable[[str], str | None]) -> str:
    """`holder` returns the origin of what has a name: None if it is free or holds these bytes."""
    origin = origin_of(path)
    candidates = [stem_of(path), f"{Path(origin).parent.name}/{path.name}", origin]
    holders = {name: holder(name) for name in candidates}
    kept = [name for name in candidates if holders[name] == origin]
    free = [name for name, other in holders.items() if other is None or _is_gone(other)]
    return (kept or free or [origin])[0]


def _is_gone(origin: str) -> bool:
    # The file was moved, or the warehouse was, so this one takes its place.
    return Path(origin).is_absolute() and not Path(origin).exists()
