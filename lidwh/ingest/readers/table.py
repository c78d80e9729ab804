"""What every reader returns."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import pyarrow as pa

from lidwh.errors import LidwhError
from lidwh.warehouse.batches import BATCH_BYTES, BATCH_ROWS

MAX_TEXT_CHARACTERS = 10_000_000
MAX_COLUMNS = 1000

Batches = Iterator[pa.RecordBatch]
ClassNames = Mapping[str, Sequence[str]]  # For each column that holds the numbers of classes.


class Table(NamedTuple):
    """Every column of every batch is text. `columns` is None for a file with no header."""

    columns: list[str] | None
    batches: Iterator[pa.RecordBatch]
    layout: str = ""  # Where texts and labels came from, if the file has no columns for them.


def with_class_names(table: Table, class_names: ClassNames) -> Table:
    """Put the name of each class in place of its number. -1 stands for no label."""
    header = [title.lower() for title in table.columns or []]
    by_place = {
        header.index(column.lower()): {"-1": ""} | {str(n): name for n, name in enumerate(names)}
        for column, names in class_names.items()
        if column.lower() in header
    }

    def rename(batch: pa.RecordBatch) -> pa.RecordBatch:
        for place, names in by_place.items():
            cells = [names.get(cell, cell) for cell in batch.column(place).to_pylist()]
            batch = batch.set_column(place, header[place], pa.array(cells, pa.string()))
        return batch

    return table._replace(batches=map(rename, table.batches))


def check_width(width: int) -> None:
    """Fail if a table has too many columns."""
    if width > MAX_COLUMNS:
        raise LidwhError(f"it has more than {MAX_COLUMNS:,} columns, which is the limit.")


def batch_rows(rows: Iterable[Sequence[str]]) -> Iterator[pa.RecordBatch]:
    """Group rows of equal width into batches of bounded size."""
    pending: list[Sequence[str]] = []
    size = 0
    for row in rows:
        pending.append(row)
        size += sum(map(len, row))
        if len(pending) == BATCH_ROWS or size > BATCH_BYTES:
            yield _to_batch(pending)
            pending, size = [], 0
    if pending:
        yield _to_batch(pending)


def _to_batch(rows: list[Sequence[str]]) -> pa.RecordBatch:
    check_width(len(rows[0]))
    columns = [pa.array(column, pa.string()) for column in zip(*rows, strict=True)]
    return pa.record_batch(columns, [str(number) for number in range(len(columns))])
