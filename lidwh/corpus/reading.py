"""Reads a shard's records, in chunks of bounded size. Each is a dict, or None if it is broken."""

import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from lidwh.corpus.shards import JSON_LINES, LINES, PARQUET, TABLE, WET, Shard, is_url, unpacking
from lidwh.errors import LidwhError
from lidwh.support.crawl_fields import parse_record
from lidwh.warehouse.batches import BATCH_ROWS, parquet_batches

CHUNK_BYTES = 4_000_000

_LONGEST_RECORD = 100_000_000

Row = dict[str, Any]
Positions = Collection[int] | None


class Chunk(NamedTuple):
    """Consecutive records. `raw` is for the filter: lines, WARC records or an Arrow batch."""

    positions: Sequence[int]
    rows: list[Row | None]
    raw: Any
    bytes_read: int = 0  # Of the shard as it is stored, roughly.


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
    with shard.open() as stored, ExitStack() as stack:
        file: IO[bytes] = stored
        if shard.format == TABLE or (shard.format == PARQUET and not stored.seekable()):
            file = stack.enter_context(_local_copy(shard, stored))
        if shard.format == PARQUET:
            columns = {name.split(".")[0] for name in fields} | set(fields)
            chunks = _of_batches(*_parquet(file, columns, is_whole, size), only)
        elif shard.format == TABLE:
            chunks = _of_batches(_table(shard, Path(file.name)), None, only)
        else:
            read = {JSON_LINES: _json_lines, LINES: _plain_lines, WET: _wet_records}[shard.format]
            chunks = _in_chunks(read(stack.enter_context(unpacking(file, shard.name)), only), size)
        for chunk in chunks:
            yield chunk._replace(bytes_read=0 if file.closed else file.tell())


@contextmanager
def _local_copy(shard: Shard, stored: IO[bytes]) -> Iterator[IO[bytes]]:
    if not is_url(shard.root):
        yield stored
        return
    with tempfile.NamedTemporaryFile(suffix=f"-{PurePosixPath(shard.name).name}") as copy:
        shutil.copyfileobj(stored, copy)
        copy.seek(0)
        yield copy


def _parquet(
    file: IO[bytes], fields: set[str], is_whole: bool, size: int
) -> tuple[Iterator[pa.RecordBatch], list[str]]:
    """Return its batches, and the columns that are to be looked at."""
    names = [name for name in pq.read_schema(file).names if name in fields | {"metadata"}]
    if not names:
        raise LidwhError("it has no field of text. Name one with --text-column.")
    unit = _int96_unit(file) if is_whole else "us"
    return parquet_batches(file, None if is_whole else names, size=size, int96_unit=unit), names


def _table(shard: Shard, path: Path) -> Iterator[pa.RecordBatch]:
    """People save these by hand, so they are read as a dataset's file is."""
    from lidwh.ingest.readers.formats import read_table
    from lidwh.ingest.readers.options import ReadOptions

    header, batches, _ = read_table(path, ReadOptions(text_names=shard.fields.names("text")))
    if header is None:
        raise LidwhError("it has no header that names a column of text.")
    return (batch.rename_columns(header) for batch in batches)


def _of_batches(
    batches: Iterable[pa.RecordBatch], names: list[str] | None, only: Positions
) -> Iterator[Chunk]:
    """With no `names`, every column is also known by its heading in lower case."""
    start, last = 0, max(only, default=0) if only is not None else None
    for batch in batches:
        positions: Sequence[int] = range(start, start := start + len(batch))
        if only is not None:
            positions, first = [each for each in positions if each in only], positions[0]
            batch = batch.take(np.array(positions, int) - first)
        columns = (batch.select(names) if names else batch).to_pydict()
        if names is None:
            columns = {name.strip().lower(): cells for name, cells in columns.items()} | columns
        rows: list[Row | None] = [
            dict(zip(columns, x, strict=True)) for x in zip(*columns.values(), strict=True)
        ]
        yield Chunk(positions, rows, batch)
        if last is not None and start > last:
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


def _lines(file: IO[bytes], only: Positions) -> Iterator[tuple[int, bytes]]:
    for position, line in _numbered(iter(partial(file.readline, _LONGEST_RECORD), b""), only):
        if len(line) >= _LONGEST_RECORD:
            raise _too_long(f"line {position + 1:,}")
        if line := line.removeprefix(b"\xef\xbb\xbf").strip():
            yield position, line


def _json_lines(file: IO[bytes], only: Positions) -> Iterator[tuple[int, Row | None, bytes, int]]:
    return ((place, parse_record(line), line, len(line)) for place, line in _lines(file, only))


def _plain_lines(file: IO[bytes], only: Positions) -> Iterator[tuple[int, Row | None, bytes, int]]:
    """A line that is not UTF-8 is broken, and so is one of UTF-16."""
    for place, line in _lines(file, only):
        try:
            yield place, None if b"\0" in line else {"text": line.decode()}, line, len(line)
        except UnicodeDecodeError:
            yield place, None, line, len(line)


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
