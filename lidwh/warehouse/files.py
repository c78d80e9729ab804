"""Writes that a crash cannot leave half done, and small Parquet files that show any damage."""

import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from lidwh.warehouse.schemas import Row


@contextmanager
def atomic(path: Path, *, durable: bool = True) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` only if the block succeeds."""
    scratch = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        yield scratch
        if durable:
            sync(scratch)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def commit_folder(folder: Path, destination: Path) -> None:
    """Make a finished folder visible, all at once."""
    for path in [*folder.iterdir(), folder]:
        sync(path)
    destination.parent.mkdir(parents=True, exist_ok=True)
    folder.rename(destination)
    sync(destination.parent)


def sync(path: Path) -> None:
    """Have the system write a file or a folder to disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def write_rows(path: Path, rows: Iterable[Row], schema: pa.Schema) -> None:
    """Write a small file with checksums. A column that a row lacks is null."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic(path) as scratch:
        table = pa.Table.from_pylist(list(rows), schema)
        pq.write_table(table, scratch, compression="zstd", write_page_checksum=True)


def read_if_whole(path: Path) -> pa.Table | None:
    """Read a small file, unless it is missing, unreadable or damaged."""
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            return file.read(use_threads=False)
    except (OSError, ValueError, pa.ArrowException):
        return None
