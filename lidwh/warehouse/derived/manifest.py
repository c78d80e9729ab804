"""Tells the stock shell which derived files belong together, and to which stored ones."""

import hashlib
import time
from collections.abc import Iterable, Mapping
from pathlib import Path

from lidwh.warehouse.derived.files import DerivedFiles, hash_of, maker
from lidwh.warehouse.derived.schemas import DERIVED
from lidwh.warehouse.files import atomic, read_if_whole
from lidwh.warehouse.store import digest


def write_manifest(
    files: DerivedFiles, state: str, listing: str, hashes: Mapping[str, Iterable[str]]
) -> None:
    """Write what sql/storage/is_published.sql reads. `hashes` are those of each table's files."""
    lines = [listing, _stamp(files, state), f"time {time.time_ns() // 1000}"]
    lines += [_line(table, own) for table, own in hashes.items()]
    lines.append(f"whole {digest(lines)}")
    with atomic(_path(files), durable=False) as scratch:
        scratch.write_text("\n".join([*lines, ""]), encoding="ascii")


def is_published(files: DerivedFiles, state: str, *, thorough: bool) -> bool:
    """Whether the manifest is of this state of the warehouse, and of the files that are here.

    `thorough` hashes them, as the shell does, and replaces any empty one that is damaged.
    """
    try:
        lines = [_stamp(files, state)]
        for table in DERIVED if thorough else ():
            if read_if_whole(empty := files.empty_file(table)) is None:
                empty.unlink()
                files.empty_file(table)
            lines.append(_line(table, map(hash_of, files.all_but(table, ()))))
        *found, last = _path(files).read_text("ascii", "replace").splitlines() or [""]
        return set(lines) <= set(found) and last == f"whole {digest(found)}"
    except OSError:
        return False


def _line(table: str, hashes: Iterable[str]) -> str:
    together = hashlib.md5("".join(sorted(hashes)).encode(), usedforsecurity=False)
    return f"{table} {together.hexdigest()}"


def _path(files: DerivedFiles) -> Path:
    return files.root / "catalog" / "manifest.txt"


def _stamp(files: DerivedFiles, state: str) -> str:
    names = [sorted(path.name for path in files.all_but(table, ())) for table in DERIVED]
    return f"state {digest(state, maker(), names)}"
