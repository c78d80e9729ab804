"""Reads a shard's records, in chunks of bounded size. Each is a dict, or None if it is broken."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any, NamedTuple

import msgspec
import pyarrow.parquet as pq
from xopen import xopen

from lidwh.corpus.shards import JSON_LINES, PARQUET, Shard
from lidwh.errors import LidwhError
from lidwh.warehouse.batches import BATCH_ROWS, parquet_batches

_CHUNK_BYTES = 4_000_000
_LONGEST_RECORD = 100_000_000

Row = dict[str, Any]


class Chunk(NamedTuple):
    """`raw` is for the filter: lines, WARC records as (headers, text), or an Arrow batch."""

    positions: Sequence[int]
    rows: list[Row | None]
    raw: Any


def read_chunks(shard: Shard, fields: Iterable[str], *, is_whole: bool = False) -> Iterator[Chunk]:
    """A row has at least those of the `fields` that it has. `is_whole` keeps all in `raw`."""
    with shard.open() as file:
        if shard.format == PARQUET:
            yield from _parquet(
                file, {name.split(".")[0] for name in fields} | set(fields), is_whole
            )
            return
        with xopen(file, "rb", threads=0) as unpacked:
            read = _json_lines if shard.format == JSON_LINES else _wet_records
            yield from _in_chunks(read(unpacked))


def field_of(row: Row, name: str) -> Any:
    """`name` may reach into a field, as in `metadata.dump`, and is also sought in that one."""
    if (value := row.get(name)) is not None:
        return value
    value = row
    for key in name.split(".") if "." in name else ("metadata", name):
        if isinstance(value, str) and value.startswith("{"):  # datatrove's metadata may be so.
            value = _parse(value.encode(errors="replace"))
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _parquet(file: IO[bytes], fields: set[str], is_whole: bool) -> Iterator[Chunk]:
    names = [name for name in pq.read_schema(file).names if name in fields | {"metadata"}]
    if not names:
        raise LidwhError("it has no field of text. Name one with --text-column.")
    start = 0
    for batch in parquet_batches(file, None if is_whole else names, size=_CHUNK_BYTES):
        yield Chunk(range(start, start + len(batch)), batch.select(names).to_pylist(), batch)
        start += len(batch)


def _in_chunks(records: Iterable[tuple[int, Row | None, Any, int]]) -> Iterator[Chunk]:
    positions, rows, raw, size = list[int](), list[Row | None](), list[Any](), 0
    for position, row, record, length in records:
        positions.append(position)
        rows.append(row)
        raw.append(record)
        if (size := size + length) > _CHUNK_BYTES or len(rows) == BATCH_ROWS:
            yield Chunk(positions, rows, raw)
            positions, rows, raw, size = [], [], [], 0
    if rows:
        yield Chunk(positions, rows, raw)


def _json_lines(file: IO[bytes]) -> Iterator[tuple[int, Row | None, bytes, int]]:
    for position, line in enumerate(iter(lambda: file.readline(_LONGEST_RECORD), b"")):
        _check_length(len(line), f"line {position + 1:,}")
        if line := line.removeprefix(b"\xef\xbb\xbf").strip():
            yield position, _parse(line), line, len(line)


def _parse(line: bytes) -> Row | None:
    try:
        row = msgspec.json.decode(line)
    except (ValueError, RecursionError, msgspec.DecodeError):
        try:
            row = json.loads(line, strict=False)  # Python writes NaN and lone surrogates.
        except (ValueError, RecursionError):
            return None
    return row if isinstance(row, dict) else None


def _wet_records(file: IO[bytes]) -> Iterator[tuple[int, Row | None, Any, int]]:
    from warcio.archiveiterator import ArchiveIterator

    records = (each for each in ArchiveIterator(file) if each.rec_type == "conversion")
    for position, record in enumerate(records):
        _check_length(record.length, f"record {position + 1:,}")
        headers, content = record.rec_headers, record.content_stream().read()
        if len(content) != record.length:
            raise LidwhError("it is cut short.")
        row = dict(headers.headers) | {
            "id": headers["WARC-Record-ID"],
            "url": headers["WARC-Target-URI"],
            "lang": (headers["WARC-Identified-Content-Language"] or "").split(","),
            "text": content.decode(errors="replace"),
        }
        yield position, row, (headers, content), len(content)
    file.read(1)  # warcio takes a compressed stream that breaks off for its end.


def _check_length(length: int, place: str) -> None:
    if length >= _LONGEST_RECORD:
        raise LidwhError(f"{place} is longer than the limit of {_LONGEST_RECORD // 10**6} MB.")
