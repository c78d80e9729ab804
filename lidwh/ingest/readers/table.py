"""What every reader returns."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import pyarrow as pa

from lidwh.errors import LidwhError
from lidwh.warehouse.batches import BATCH_BYTES, BATCH_ROWS

MAX_TEXT_CHARACTERS = 10_000_000
MAX_COLUMNS = 1000


class Table(NamedTuple):
    """Every column of every batch is text. `columns` is None for a file with no header."""

    columns: list[str] | None
    batches: Iterator[pa.RecordBatch]
    layout: str = ""  # Where texts and labels came from, if the file has no columns for them.


def check_width(width: int) -> None:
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
