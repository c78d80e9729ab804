"""Finds damaged and missing files. Each record lists the files beside it, with their hashes."""

import errno
import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from lidwh.warehouse.records import StoredFile

_ALWAYS_HASHED_BYTES = 200_000


def _hash(path: str | Path) -> str:
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123 - also takes a plain string
        is_small = os.fstat(file.fileno()).st_size <= _ALWAYS_HASHED_BYTES
        return (
            hashlib.sha256(file.readall()) if is_small else hashlib.file_digest(file, "sha256")
        ).hexdigest()


def describe_files(folder: Path) -> tuple[StoredFile, ...]:
    """Note the size and the hash of each Parquet file in a folder."""
    paths = sorted(folder.glob("*.parquet"))
    return tuple(StoredFile(path.name, path.stat().st_size, _hash(path)) for path in paths)


def damaged_files(
    folder: str | Path, files: Iterable[StoredFile], *, quick: bool = False
) -> dict[str, str]:
    """Return what is wrong with each file that is not as it was written.

    The `quick` check, which the catalog makes, hashes only the counts that rankings read.
    """
    problems = {}
    for file in files:
        path = f"{folder}/{file.name}"
        try:
            is_whole = os.stat(path).st_size == file.bytes  # noqa: PTH116 - thousands of runs
            os.close(os.open(path, os.O_RDONLY))
            if is_whole and (not quick or file.name == "counts.parquet"):
                is_whole = _hash(path) == file.sha256
        except OSError as error:
            problems[file.name] = "unreadable" if error.errno == errno.EACCES else "missing"
            continue
        if not is_whole:
            problems[file.name] = "damaged"
    return problems
