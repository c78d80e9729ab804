"""The files in catalog/. Each is made from the others, so a missing or bad one only costs time."""

import hashlib
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from lidwh.warehouse.files import atomic
from lidwh.warehouse.store import Store

# Parquet's own checksums leave out the footer, so each file holds a hash of its whole self.
_MARK = b"lidwh-sha256:"
_BLANK = b"0" * 64
_LIBRARIES = ("duckdb", "iso639-lang", "langcodes", "language-data", "numpy", "regex")


def load(store: Store, name: str, maker: str) -> pa.Table | None:
    """Return a table that is whole and that `maker`, a hash of the code, wrote."""
    try:
        content = bytearray((store.root / "catalog" / f"{name}.parquet").read_bytes())
    except OSError:
        return None
    place = _place_of_hash(content)
    stated, content[place] = content[place], _BLANK
    if stated != _hash(content, maker):
        return None
    with pq.ParquetFile(pa.BufferReader(content)) as file:
        return file.read(use_threads=False).replace_schema_metadata()


def save(store: Store, name: str, maker: str, table: pa.Table) -> None:
    """Store a table that `maker`, a hash of the code, has made, if the warehouse is writable."""
    sink = pa.BufferOutputStream()
    with pq.ParquetWriter(sink, table.schema, compression="zstd", store_schema=False) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata({"hash": _MARK + _BLANK})
    content = bytearray(sink.getvalue())
    content[_place_of_hash(content)] = _hash(content, maker)
    with suppress(OSError):  # The warehouse may be read-only.
        (store.root / "catalog").mkdir(exist_ok=True)
        with atomic(store.root / "catalog" / f"{name}.parquet", durable=False) as scratch:
            scratch.write_bytes(content)


def discard(store: Store, name: str) -> None:
    """Delete a table, if it is there."""
    (store.root / "catalog" / f"{name}.parquet").unlink(missing_ok=True)


def _place_of_hash(content: bytearray) -> slice:
    start = content.rfind(_MARK) + len(_MARK)
    return slice(start, start + len(_BLANK))


def _hash(content: bytearray, maker: str) -> bytes:
    whole = hashlib.sha256(content)
    whole.update(maker.encode())
    return whole.hexdigest().encode()


@cache
def code_hash(*patterns: str) -> str:
    """Identifies the files of lidwh that match these patterns."""
    package = Path(__file__).parent.parent
    files = (file for pattern in patterns for file in sorted(package.glob(pattern)))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


@cache
def library_versions() -> str:
    """Identifies the libraries that labels are read and scored with."""
    return " ".join(map(version, _LIBRARIES))
