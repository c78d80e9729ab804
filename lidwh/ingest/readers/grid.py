"""Rows of cells, from a text file or a sheet, to a table: titles, headers and empty rows."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

from lidwh.errors import LidwhError
from lidwh.ingest.readers.columns import language_share, named_roles
from lidwh.ingest.readers.options import ReadOptions
from lidwh.ingest.readers.table import Table, batch_rows
from lidwh.languages.labels import is_language

HEADER_SEARCH_ROWS = 50

Row = tuple[int, list[str]]  # The line on which it begins, and its cells.


def is_blank(cells: Sequence[str]) -> bool:
    return not any(map(str.strip, cells))


def find_start(rows: Sequence[Row], options: ReadOptions) -> tuple[int, bool]:
    """Return the index of the table's first row, and whether that row is a header."""
    for index, (_, cells) in enumerate(rows):
        if named_roles(cells, options) == 2 and len(cells) > 1:
            return index, True
    for index, (_, cells) in enumerate(rows):
        if sum(bool(cell.strip()) for cell in cells) > 1:
            return index, named_roles(cells, options) > 0 or not _is_sample(cells, rows[index:])
    return 0, True


def _is_sample(cells: Sequence[str], rows: Sequence[Row]) -> bool:
    # One language code is not enough: "id" heads many a column, and also means Indonesian.
    columns = itertools.zip_longest(*(row for _, row in rows), fillvalue="")
    return any(
        is_language(cell[:100]) and language_share(column) > 0.5
        for cell, column in zip(cells, columns, strict=False)
    )


def grid_table(rows: Iterable[Row], options: ReadOptions, *, advice: str = "") -> Table:
    """`advice` ends the message for a row of the wrong width."""
    filled = (row for row in rows if not is_blank(row[1]))
    head = list(itertools.islice(filled, HEADER_SEARCH_ROWS))
    if not head:
        raise LidwhError("it is empty.")
    start, has_header = find_start(head, options)
    first = head[start][1]
    header = first if has_header else None
    body = itertools.chain(head[start + has_header :], filled)
    return Table(header, batch_rows(_checked(body, first, has_header, advice)))


def _checked(
    rows: Iterable[Row], first: list[str], has_header: bool, advice: str
) -> Iterator[list[str]]:
    width = len(first)
    # Spreadsheets pad rows with separators, the header among them.
    needed = max(place for place, cell in enumerate(first, 1) if cell.strip())
    for line, cells in rows:
        if len(cells) != width:
            if len(cells) < needed or not is_blank(cells[width:]):
                raise LidwhError(
                    f"line {line:,} has {len(cells)} fields where {width} are expected. {advice}"
                )
            cells = [*cells, *[""] * width][:width]
        if not (has_header and cells == first):  # Files joined end to end repeat their header.
            yield cells
