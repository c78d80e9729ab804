"""Batches of rows that are bounded by their decoded size, which a file's own size does not tell."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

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
) -> Iterator[pa.RecordBatch]:
    """Where a batch ends depends on the rows alone, not on how the file groups them."""
    with pq.ParquetFile(source, pre_buffer=False, buffer_size=1 << 20) as file:
        held: list[pa.RecordBatch] = []
        held_rows = held_bytes = 0
        for piece in map(_decoded, file.iter_batches(1, columns=columns, use_threads=False)):
            piece_bytes = piece.get_total_buffer_size()
            fitting = BATCH_BYTES * len(piece) // max(piece_bytes, 1)
            file.reader.set_batch_size(max(1, min(fitting, 8 * len(piece), _MOST_DECODED_ROWS)))
            held.append(piece)
            held_rows, held_bytes = held_rows + len(piece), held_bytes + piece_bytes
            if held_rows > rows or held_bytes > 2 * size:
                *complete, rest = _cut(pa.concat_batches(held), rows, size)
                yield from complete
                held, held_rows = [rest], len(rest)
                held_bytes = rest.nbytes
        if held:
            yield from _cut(pa.concat_batches(held), rows, size)


def table_batches(table: pa.Table) -> Iterator[pa.RecordBatch]:
    for start in range(0, len(table), BATCH_ROWS):
        # A slice of a table that was filtered or joined may be in a thousand pieces.
        for batch in table.slice(start, BATCH_ROWS).combine_chunks().to_batches():
            yield from _cut(_decoded(batch), BATCH_ROWS, BATCH_BYTES)


def _decoded(batch: pa.RecordBatch) -> pa.RecordBatch:
    """A categorical column holds each value once, however many rows have it."""
    for place, kind in enumerate(batch.schema.types):
        if pa.types.is_dictionary(kind):
            column = batch.column(place)
            is_view = pa.types.is_string_view(
                kind.value_type
            )  # As in Polars. Arrow cannot take it.
            known = column.dictionary.cast(pa.large_string()) if is_view else column.dictionary
            values = known.take(column.indices)
            batch = batch.set_column(place, batch.schema.names[place], values)
    return batch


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


class Rows:
    """Hands out the rows of a stream in pieces of any length."""

    def __init__(self, batches: Iterable[pa.RecordBatch]) -> None:
        self._batches = (pa.Table.from_batches([batch]) for batch in batches)
        self._held = next(self._batches)

    def take(self, rows: int) -> pa.Table:
        while len(self._held) < rows:
            self._held = pa.concat_tables([self._held, next(self._batches)])
        taken, self._held = self._held.slice(0, rows), self._held.slice(rows)
        return taken
