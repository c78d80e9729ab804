"""CSV and TSV, with any of the usual separators."""

import csv
import itertools
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from lidwh.errors import LidwhError
from lidwh.ingest.readers.bytes import inner_name, read_lines
from lidwh.ingest.readers.columns import is_running_text, language_share, named_roles
from lidwh.ingest.readers.grid import Row, find_start, grid_table, is_blank
from lidwh.ingest.readers.options import ReadOptions
from lidwh.ingest.readers.table import MAX_TEXT_CHARACTERS, Table
from lidwh.support.csv_escaping import unprotect

_SEPARATORS = {"\t": "a tab", ",": "a comma", ";": "a semicolon", "|": "a bar"}
# Only lidwh's own exports of rows have all of these, and only their apostrophes are not text.
_EXPORTED = frozenset(["dataset", "sample_id", "text", "gold_label", "gold", "n_chars"])


def read_delimited(path: Path, head: Sequence[str], options: ReadOptions) -> Table:
    """Read a CSV or TSV file, whose first lines are `head`."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT_CHARACTERS))
    separator = max(_SEPARATORS, key=lambda candidate: _fit(head, candidate, options))
    probe = _probe(head, separator)
    if _is_plain_text(path, probe, options):
        raise LidwhError(
            "it has no column of labels. If it holds one text a line, name the file of their "
            "labels with --labels, or use `lidwh predict` for text that has none."
        )
    first_line, first_cells = probe[find_start(probe, options)[0]]

    def lines() -> Iterator[tuple[int, str]]:
        # A title is skipped unparsed, so that a quote in it cannot swallow the header.
        return itertools.islice(
            enumerate(read_lines(path, options.encoding), 1), first_line - 1, None
        )

    quotes = options.quotes
    if quotes is None:
        quotes = separator != "\t" or _tsv_is_quoted(lines(), lines(), len(first_cells))
    spaced = all(cell.startswith(" ") for cell in first_cells[1:])  # As in "text, language".
    rows = _quoted(lines(), separator, spaced) if quotes else _split(lines(), separator)
    if not quotes and separator == "\t" and _ends_in_its_text(probe, len(first_cells)):
        rows = _with_tabs_in_last_cell(rows, len(first_cells))
    if _EXPORTED.issubset(first_cells):
        rows = ((number, list(map(unprotect, cells))) for number, cells in rows)
    advice = f"A text that holds {_SEPARATORS[separator]} or a line break must be in double quotes."
    return grid_table(rows, options, advice=advice)


def is_named_as_delimited(path: Path) -> bool:
    """Whether a file's name ends in .csv or .tsv."""
    return inner_name(path).suffix.lower() in (".csv", ".tsv")


def has_header(head: Sequence[str], options: ReadOptions) -> bool:
    """Whether one of these first lines names a text and a label column."""
    return any(_fit(head, separator, options)[0] for separator in _SEPARATORS)


def _is_plain_text(path: Path, probe: Sequence[Row], options: ReadOptions) -> bool:
    rows = [cells for _, cells in probe if not is_blank(cells)]
    if options.label_column or options.text_names or is_named_as_delimited(path):
        return False
    if any(named_roles(cells, options) == 2 for cells in rows):
        return False
    split = [cells for cells in rows if len(cells) > 1]
    columns = [*zip(*split, strict=False), [cells[-1] for cells in split]]
    return len(split) <= len(rows) / 2 or not any(language_share(x) > 0.5 for x in columns)


def _probe(head: Sequence[str], separator: str) -> list[Row]:
    """The row that would begin on each line. With bad quotes, that is the line alone."""
    lines = [line[:100_000].replace("\r", " ") + "\n" for line in head]

    def cells(start: int) -> list[str]:
        try:
            return next(csv.reader(lines[start:], delimiter=separator, strict=True), [])
        except csv.Error:
            return next(csv.reader([lines[start][:-1]], delimiter=separator), [])

    return [(start + 1, cells(start)) for start in range(len(lines))]


def _fit(head: Sequence[str], separator: str, options: ReadOptions) -> tuple[bool, float]:
    """How well a separator explains the first lines: by a header, else by rows of one width."""
    rows = [cells for _, cells in _probe(head, separator) if len(cells) > 1]
    widths = [len(cells) for cells in rows]
    named = any(named_roles(cells, options) == 2 for cells in rows)
    return named, max(map(widths.count, widths), default=0)


def _split(lines: Iterable[tuple[int, str]], separator: str) -> Iterator[Row]:
    return ((number, line.split(separator)) for number, line in lines)


def _ends_in_its_text(probe: Sequence[Row], width: int) -> bool:
    """Then a further tab in a line can only be part of that text."""
    columns = zip(*(cells for _, cells in probe if len(cells) == width), strict=True)
    is_text = [is_running_text(column) for column in columns]
    return width > 1 and is_text == [*[False] * (width - 1), True]


def _with_tabs_in_last_cell(rows: Iterable[Row], width: int) -> Iterator[Row]:
    for number, cells in rows:
        if any(map(str.strip, cells[width:])):
            cells[width - 1 :] = ["\t".join(cells[width - 1 :])]
        yield number, cells


def _quoted(
    lines: Iterable[tuple[int, str]], separator: str, spaced: bool = False
) -> Iterator[Row]:
    numbers: list[int] = []  # The lines of the row being read.

    def feed() -> Iterator[str]:
        for number, line in lines:
            numbers.append(number)
            yield line + "\n"

    try:
        for cells in csv.reader(feed(), delimiter=separator, strict=True, skipinitialspace=spaced):
            yield numbers[0], cells
            numbers.clear()
    except csv.Error as error:
        raise LidwhError(
            f"line {numbers[0]:,} has a double quote that is not closed or not doubled, or an "
            f"over-long text ({error}). If quotes are plain text in this file, use --no-quotes."
        ) from None


def _tsv_is_quoted(
    lines: Iterable[tuple[int, str]], again: Iterable[tuple[int, str]], width: int
) -> bool:
    """Corpora write quotes as plain text; spreadsheets and pandas use them to wrap fields."""
    ragged = wrapped = bare = False
    for index, (_, cells) in enumerate(_split(lines, "\t")):
        ragged |= len(cells) != width and not is_blank(cells)
        for cell in cells:
            if '"' not in cell:
                continue
            inside = cell[1:-1]
            if cell != f'"{inside}"' or '"' in inside.replace('""', ""):
                bare = True
            elif index == 0 or '"' in inside or "," in inside:
                wrapped = True  # It has what makes a writer add quotes.
    if not ragged:
        return wrapped and not bare
    try:
        return all(len(cells) == width or is_blank(cells) for _, cells in _quoted(again, "\t"))
    except LidwhError:
        return False
