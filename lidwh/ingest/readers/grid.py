"""Rows of cells, from a text file or a sheet, to a table: titles, headers and empty rows."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence

from lidwh.errors import LidwhError
from lidwh.ingest.readers.columns import language_share, named_roles
from lidwh.ingest.readers.options import ReadOptions
from lidwh.ingest.readers.table import Table, batch_rows
from lidwh.languages.labels import is_language

HEADER_SEARCH_ROWS = 50
_MARKDOWN_FENCE = re.compile(r"```\w*")  # Around a table that was copied from a chat.

Row = tuple[int, list[str]]  # The line on which it begins, and its cells.


def is_blank(cells: Sequence[str]) -> bool:
    """Whether a row is empty, or only a Markdown fence."""
    is_fence = len(cells) == 1 and _MARKDOWN_FENCE.fullmatch(cells[0].strip())
    return bool(is_fence) or not any(map(str.strip, cells))


def find_start(rows: Sequence[Row], options: ReadOptions) -> tuple[int, bool]:
    """Return the index of the table's first row, and whether that row is a header."""
    for index, (_, cells) in enumerate(rows):
        if named_roles(cells, options) == 2 and len(cells) > 1:
            return index, True
    for index, (_, cells) in enumerate(rows):
        if sum(bool(cell.strip()) for cell in cells) > 1:
            return index, _is_header(cells, [row for _, row in rows[index + 1 :]], options)
    return 0, True


def _is_header(cells: list[str], below: Sequence[list[str]], options: ReadOptions) -> bool:
    """For a row that does not name both columns. In doubt it is a sample, so that none is lost."""
    below = [row for row in below if row != cells]  # Files joined end to end repeat their header.
    columns = itertools.zip_longest(cells, *below, fillvalue="")
    pairs = [(cell.strip(), [each.strip() for each in rest]) for cell, *rest in columns]
    if any(_is_a_repeated_value(cell, column) for cell, column in pairs):
        return False
    if named_roles(cells, options):
        return True
    return not any(_is_like_its_column(cell, column) for cell, column in pairs)


def _is_a_repeated_value(cell: str, column: list[str]) -> bool:
    is_repetitive = len(set(column)) <= (len(column) + 1) / 2
    return is_repetitive and cell in column and any(map(str.isalpha, cell))


def _is_like_its_column(cell: str, column: list[str]) -> bool:
    # One language code is not enough: "id" heads many a column, and also means Indonesian.
    if language_share([cell, *column]) >= 0.5 and (not column or language_share(column) > 0.5):
        return is_language(cell[:100]) or (len(cell) <= 3 and len(cell) in map(len, column))
    return len(cell.split()) > 4 or cell.endswith(("!", "。")) or (" " in cell and cell[-1] == ".")


def grid_table(rows: Iterable[Row], options: ReadOptions, *, advice: str = "") -> Table:
    """Make a table of some rows, from its header on.

    `advice` ends the message for a row of the wrong width.
    """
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
            if len(cells) < needed or any(map(str.strip, cells[width:])):
                raise LidwhError(
                    f"line {line:,} has {len(cells)} fields where {width} are expected. {advice}"
                )
            cells = [*cells, *[""] * width][:width]
        if not (has_header and cells == first):  # Files joined end to end repeat their header.
            yield cells
