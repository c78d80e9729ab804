"""Reads a shard's records, in chunks of bounded size. Each is a dict, or None if it is broken."""

import io
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import IO, Any, NamedTuple, cast

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray
from xopen import xopen

from lidwh.corpus.shards import JSON_LINES, PARQUET, Shard
from lidwh.errors import LidwhError
from lidwh.support.crawl_fields import parse_record
from lidwh.warehouse.batches import BATCH_ROWS, parquet_batches

CHUNK_BYTES = 4_000_000

_BUFFER_BYTES = 65_536
_LONGEST_RECORD = 100_000_000

Row = dict[str, Any]
Positions = Collection[int] | None


class Chunk(NamedTuple):
    """Consecutive records. `raw` is for the filter: lines, WARC records or an Arrow batch."""

    positions: Sequence[int]
    rows: list[Row | None]
    raw: Any


def read_chunks(
    shard: Shard,
    fields: Iterable[str],
    *,
    is_whole: bool = False,
    size: int = CHUNK_BYTES,
    only: Positions = None,
) -> Iterator[Chunk]:
    """Read rows that have at least those of the `fields` that exist. `is_whole` fills `raw`.

    With `only`, the records at other positions are not parsed, and nor is the rest of the shard.
    """
    with shard.open() as file:
        if shard.format == PARQUET:
            columns = {name.split(".")[0] for name in fields} | set(fields)
            yield from _parquet(file, columns, is_whole, size, only)
            return
        with xopen(file, "rb", threads=0) as unpacked:
            read = _json_lines if shard.format == JSON_LINES else _wet_records
            # The decompressors' own `readline` is written in Python, and is far slower.
            buffered = io.BufferedReader(cast(io.RawIOBase, unpacked), _BUFFER_BYTES)
            yield from _in_chunks(read(buffered, only), size)


def _parquet(
    file: IO[bytes], fields: set[str], is_whole: bool, size: int, only: Positions
) -> Iterator[Chunk]:
    names = [name for name in pq.read_schema(file).names if name in fields | {"metadata"}]
    if not names:
        raise LidwhError("it has no field of text. Name one with --text-column.")
    start, unit = 0, _int96_unit(file) if is_whole else "us"
    for batch in parquet_batches(file, None if is_whole else names, size=size, int96_unit=unit):
        positions: Sequence[int] = range(start, start := start + len(batch))
        if only is not None:
            positions, first = [each for each in positions if each in only], positions[0]
            batch = batch.take(np.array(positions, int) - first)
        yield Chunk(positions, batch.select(names).to_pylist(), batch)
        if only and start > max(only):
            return


def _int96_unit(file: IO[bytes]) -> str:
    """The unit that holds all of a file's INT96 times: most have far dates, some nanoseconds."""
    columns = [each.path for each in pq.ParquetFile(file).schema if each.physical_type == "INT96"]
    if not columns:
        return "us"
    has_nanoseconds = is_far = False
    readers = (pq.ParquetFile(file, coerce_int96_timestamp_unit=unit) for unit in ("us", "ns"))
    for batches in zip(*(each.iter_batches(columns=columns) for each in readers), strict=True):
        for coarse, fine in zip(*map(_times, batches), strict=True):
            has_nanoseconds |= bool((fine != coarse * 1000).any())  # Both sides overflow alike.
            is_far |= bool((abs(coarse) >= 2**63 // 1000).any())
    if has_nanoseconds and is_far:
        raise LidwhError(
            "its INT96 times have both nanoseconds and years outside 1678 to 2261, and cannot be "
            "written as they are. Rewrite it with times in microseconds."
        )
    return "ns" if has_nanoseconds else "us"


def _times(values: Any) -> Iterator[NDArray[np.int64]]:
    """The numbers behind the times in a batch or a column, at any depth."""
    if isinstance(values, pa.RecordBatch | pa.StructArray):
        for column in values.columns if isinstance(values, pa.RecordBatch) else values.flatten():
            yield from _times(column)
    elif pa.types.is_timestamp(values.type):
        yield values.drop_null().cast(pa.int64()).to_numpy()
    elif pa.types.is_nested(values.type):
        yield from _times(values.values)


def _in_chunks(
    records: Iterable[tuple[int, Row | None, Any, int]], most_bytes: int
) -> Iterator[Chunk]:
    positions, rows, raw, size = list[int](), list[Row | None](), list[Any](), 0
    for position, row, record, length in records:
        positions.append(position)
        rows.append(row)
        raw.append(record)
        if (size := size + length) > most_bytes or len(rows) == BATCH_ROWS:
            yield Chunk(positions, rows, raw)
            positions, rows, raw, size = [], [], [], 0
    if rows:
        yield Chunk(positions, rows, raw)


def _numbered(records: Iterable[Any], only: Positions) -> Iterator[tuple[int, Any]]:
    if only is None:
        return enumerate(records)
    return (x for x in enumerate(islice(records, max(only, default=-1) + 1)) if x[0] in only)


def _json_lines(file: IO[bytes], only: Positions) -> Iterator[tuple[int, Row | None, bytes, int]]:
    for position, line in _numbered(iter(partial(file.readline, _LONGEST_RECORD), b""), only):
        if len(line) >= _LONGEST_RECORD:
            raise _too_long(f"line {position + 1:,}")
        if line := line.removeprefix(b"\xef\xbb\xbf").strip():
            yield position, parse_record(line), line, len(line)


def _wet_records(file: IO[bytes], only: Positions) -> Iterator[tuple[int, Row | None, Any, int]]:
    from warcio.archiveiterator import ArchiveIterator

    records = (each for each in ArchiveIterator(file) if each.rec_type == "conversion")
    for position, record in _numbered(records, only):
        if record.length >= _LONGEST_RECORD:
            raise _too_long(f"record {position + 1:,}")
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


def _too_long(place: str) -> LidwhError:
    return LidwhError(f"{place} is longer than the limit of {_LONGEST_RECORD // 10**6} MB.")
