"""Batches of rows that are bounded by their decoded size, which a file's own size does not tell."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

Columns = TypeVar("Columns", pa.Table, pa.RecordBatch)

BATCH_ROWS = 8192
BATCH_BYTES = 16_000_000

# Long texts can follow short ones without warning, so no more than this are decoded at once.
_MOST_DECODED_ROWS = 512


def parquet_batches(
    source: Path | IO[bytes],
    columns: list[str] | None = None,
    *,
    rows: int = BATCH_ROWS,
    size: int = BATCH_BYTES,
    int96_unit: str = "us",
) -> Iterator[pa.RecordBatch]:
    """Read a file in batches. Where one ends depends on the rows, not on how the file groups them.

    Spark's INT96 times are read in microseconds, since nanoseconds overflow after the year 2262.
    """
    with pq.ParquetFile(
        source,
        pre_buffer=False,
        buffer_size=1 << 20,
        page_checksum_verification=True,
        coerce_int96_timestamp_unit=int96_unit,
    ) as file:
        held: list[pa.RecordBatch] = []
        held_rows = held_bytes = 0
        for piece in _pieces(file, columns):
            held.append(piece)
            held_rows += len(piece)
            held_bytes += piece.get_total_buffer_size()
            if held_rows > rows or held_bytes > 2 * size:
                *complete, rest = _cut(pa.concat_batches(held), rows, size)
                yield from complete
                held, held_rows = [rest], len(rest)
                held_bytes = rest.nbytes
        if held:
            yield from _cut(pa.concat_batches(held), rows, size)


def _pieces(file: pq.ParquetFile, columns: list[str] | None) -> Iterator[pa.RecordBatch]:
    rows, plain = 1, None
    # One group at a time: Arrow cannot read a nested dictionary across two.
    for group in range(file.num_row_groups):
        for batch in file.iter_batches(rows, [group], columns, use_threads=False):
            plain = plain or _plain_schema(batch.schema)
            piece = _decoded(batch, plain)
            fitting = BATCH_BYTES * len(piece) // max(piece.get_total_buffer_size(), 1)
            rows = max(1, min(fitting, 8 * len(piece), _MOST_DECODED_ROWS))
            file.reader.set_batch_size(rows)
            yield piece


def table_batches(table: pa.Table) -> Iterator[pa.RecordBatch]:
    """Cut a table in memory as `parquet_batches` cuts a file."""
    plain = _plain_schema(table.schema)
    for start in range(0, len(table), BATCH_ROWS):
        # A slice of a table that was filtered or joined may be in a thousand pieces.
        for batch in table.slice(start, BATCH_ROWS).combine_chunks().to_batches():
            yield from _cut(_decoded(batch, plain), BATCH_ROWS, BATCH_BYTES)


def _decoded(batch: pa.RecordBatch, plain: pa.Schema) -> pa.RecordBatch:
    """A categorical column holds each value once, however many rows have it."""
    if batch.schema.equals(plain):
        return batch
    columns = [
        column.dictionary.cast(kind).take(column.indices)  # Arrow casts no dictionary of views.
        if pa.types.is_dictionary(column.type)
        else column.cast(kind)
        for column, kind in zip(batch.columns, plain.types, strict=True)
    ]
    return pa.record_batch(columns, plain)


def _plain_schema(schema: pa.Schema) -> pa.Schema:
    return pa.schema(map(_plain_field, schema), schema.metadata)


def _plain_field(field: pa.Field) -> pa.Field:
    """Without dictionaries and views at any depth, which many of Arrow's functions refuse."""
    kind = field.type
    if pa.types.is_dictionary(kind):
        return _plain_field(field.with_type(kind.value_type))
    if pa.types.is_struct(kind):
        kind = pa.struct(map(_plain_field, kind))
    elif pa.types.is_map(kind):
        kind = pa.map_(_plain_field(kind.key_field), _plain_field(kind.item_field))
    elif pa.types.is_list(kind):
        kind = pa.list_(_plain_field(kind.value_field))
    elif pa.types.is_large_list(kind):
        kind = pa.large_list(_plain_field(kind.value_field))
    elif pa.types.is_string_view(kind):
        kind = pa.large_string()
    elif pa.types.is_binary_view(kind):
        kind = pa.large_binary()
    return field.with_type(kind)


def _cut(batch: pa.RecordBatch, rows: int, size: int) -> Iterator[pa.RecordBatch]:
    ends = np.zeros(len(batch) + 1, np.int64)
    for column in batch.columns:
        if column.type in (pa.string(), pa.large_string()):
            ends[1:] += pc.binary_length(column).fill_null(0).to_numpy().cumsum()
        elif not pa.types.is_primitive(column.type):
            ends += np.arange(len(ends)) * column.nbytes // len(batch)
    start = 0
    while start < len(batch):
        fitting = int(np.searchsorted(ends, ends[start] + size, "right")) - 1 - start
        yield (piece := batch.slice(start, max(1, min(fitting, rows))))
        start += len(piece)


def with_columns(rows: Columns, schema: pa.Schema) -> Columns:
    """The columns of a schema, with nulls for those that the rows lack."""
    columns = [
        rows[each.name] if each.name in rows.schema.names else pa.nulls(len(rows), each.type)
        for each in schema
    ]
    made: Columns = type(rows).from_arrays(columns, schema=schema)
    return made


class Rows:
    """Hands out the rows of a stream in pieces of any length."""

    def __init__(self, batches: Iterable[pa.RecordBatch]) -> None:
        self._batches = (pa.Table.from_batches([batch]) for batch in batches)
        self._held = next(self._batches)

    def take(self, rows: int) -> pa.Table:
        """The next so many rows."""
        while len(self._held) < rows:
            self._held = pa.concat_tables([self._held, next(self._batches)])
        taken, self._held = self._held.slice(0, rows), self._held.slice(rows)
        return taken
