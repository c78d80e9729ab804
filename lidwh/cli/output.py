"""The one renderer: a table in any format, on stdout."""

import itertools
import logging
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TextIO, cast

import pyarrow as pa

from lidwh.cli.options import Format
from lidwh.cli.terminal import Printable, printable
from lidwh.errors import LidwhError, listing
from lidwh.exchange.writers import cell_text, escape_markdown, plain_rows, write_csv, write_json
from lidwh.results.selection import split_commas
from lidwh.results.wide import WideColumn, WideTable

log = logging.getLogger(__name__)

Marks = Callable[[Sequence[Any], int], bool]  # Given a row and a place in it.

_TERMINAL_ROWS = 5000
_TERMINAL_CELL_CHARACTERS = 300
_NARROWEST_TEXT = 40
_UNROUNDED = ("threshold",)  # Rounded, it would keep other rows.
_LATEX_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        **{character: f"{{{character}}}" for character in "[*"},  # Special after a line break.
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "†": r"\dag{}",
        "‡": r"\ddag{}",
        "±": r"$\pm$",
    }
)


def show(
    table: pa.Table | pa.RecordBatchReader,
    output: Format,
    brief: Sequence[str] | None = None,
    chosen: list[str] | None = None,
) -> None:
    """Print a table. People get the `brief` columns, rounded; CSV and JSON get everything.

    The columns that the user has `chosen` hold in every format.
    """
    if isinstance(table, pa.Table) and chosen:
        table = with_only(table, chosen).to_reader()
    elif isinstance(table, pa.Table):
        is_whole = brief is None or output in (Format.CSV, Format.JSON)
        table = (table if is_whole else table.select(brief)).to_reader()
    stdout = cast(TextIO, Printable()) if sys.stdout.isatty() else sys.stdout
    if output == Format.CSV:
        write_csv(table, stdout)
    elif output == Format.JSON:
        write_json(table, stdout)
    elif output == Format.TABLE:
        _terminal(table)
    else:
        (_markdown if output == Format.MARKDOWN else _latex)(table)


def brief_columns(table: pa.Table, names: Sequence[str] | None = None) -> list[str]:
    """Some columns, or all. is_supported comes last, and only if the model lacks a class."""
    shown = [name for name in names or table.column_names if name != "is_supported"]
    has_mark = "is_supported" in table.column_names and False in table["is_supported"].to_pylist()
    return [*shown, "is_supported"] if has_mark else shown


def with_only(table: pa.Table, chosen: list[str]) -> pa.Table:
    """The columns that --columns names."""
    names = list(dict.fromkeys(split_commas(chosen)))
    if unknown := [name for name in names if name not in table.column_names]:
        known = listing(table.column_names, most=60)
        raise LidwhError(f"There is no column {listing(unknown)}. The columns are {known}.")
    return table.select(names)


def show_wide(wide: WideTable, output: Format) -> None:
    """Print scores side by side, with the best ones marked, and the lines that explain them."""
    if output in (Format.CSV, Format.JSON):
        show(wide.table(), output)
        say(f"{wide.description}\n{wide.signature}", output)
        return
    table, legend, keys = wide.table(for_people=True), wide.legend, len(wide.keys.schema)
    lines: dict[str, int] = {name: n for n, name in enumerate(wide.keys[0].to_pylist())}

    def is_best(row: Sequence[Any], place: int) -> bool:
        return place >= keys and wide.columns[place - keys].cells[lines[row[0]]].is_best

    if output == Format.TABLE:
        starred = (
            WideColumn(
                title, metric, [x._replace(marks=f"{x.marks}*") if x.is_best else x for x in cells]
            )
            for title, metric, cells in wide.columns
        )
        _terminal(replace(wide, columns=list(starred)).table(for_people=True).to_reader())
        legend = legend.replace("is in bold", "has a *")
    else:
        (_markdown if output == Format.MARKDOWN else _latex)(table.to_reader(), is_best)
    say("\n".join([wide.description, legend, wide.signature]), output)


def say(text: str, output: Format) -> None:
    """Print sentences that belong with a table. Beside CSV or JSON they go to stderr."""
    lines = [printable(line) for line in text.split("\n")]
    if output in (Format.CSV, Format.JSON):
        log.info(text)
    elif output == Format.MARKDOWN:
        print("", *map(escape_markdown, lines), "", sep="\n")
    else:
        print(*(f"% {line}" if output == Format.LATEX else line for line in lines), sep="\n")


def show_first(
    table: pa.Table, limit: int, output: Format, chosen: list[str] | None = None
) -> None:
    """Print up to `limit` rows of a table that was asked for one more, and say if it has it."""
    show(table.slice(0, limit or None), output, brief_columns(table), chosen)
    if 0 < limit < len(table):
        log.info(f"These are the first {limit:,} rows. --limit 0 shows them all.")


def _for_people(value: Any, column: str) -> str:
    if isinstance(value, float) and column not in _UNROUNDED:
        # A false positive rate of 0.00003 must not read as zero.
        if abs(value) >= 100:
            return f"{value:.0f}"
        return f"{value:.1e}" if 0 < abs(value) < 0.0005 else f"{value:.4f}"
    return printable(cell_text(value))


def _numeric(table: pa.RecordBatchReader) -> list[bool]:
    tests = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal)
    return [any(test(kind) for test in tests) for kind in table.schema.types]


def _terminal(table: pa.RecordBatchReader) -> None:
    """A screen gets the first rows. A file or a pipe gets them all, in blocks of as many."""
    from rich.cells import cell_len

    def cell(value: Any, column: str) -> str:
        text = _for_people(value, column)
        return text[:_TERMINAL_CELL_CHARACTERS] + (
            "…" if len(text) > _TERMINAL_CELL_CHARACTERS else ""
        )

    names, numeric, is_screen = table.schema.names, _numeric(table), sys.stdout.isatty()
    rows = (list(map(cell, row, names)) for row in itertools.chain([names], plain_rows(table)))
    header, *block = itertools.islice(rows, _TERMINAL_ROWS + 1)
    widths = [max(map(cell_len, column)) for column in zip(header, *block, strict=True)]
    if is_screen and widths and max(widths) > _NARROWEST_TEXT:
        # Only the widest column wraps, so a number or a name is never cut to fit.
        excess = sum(widths) + 2 * len(widths) - shutil.get_terminal_size().columns
        widths[widths.index(max(widths))] = max(max(widths) - max(excess, 0), _NARROWEST_TEXT)
    rule = "─" * (sum(widths) + 2 * len(widths) - 2)
    print(*_aligned([header], widths, numeric), rule, *_aligned(block, widths, numeric), sep="\n")
    while block := list(itertools.islice(rows, _TERMINAL_ROWS)):
        if is_screen:
            log.info(f"These are the first {_TERMINAL_ROWS:,} rows. --format csv prints them all.")
            return
        columns = zip(widths, *block, strict=True)
        widths = [max(width, *map(cell_len, cells)) for width, *cells in columns]
        print(*_aligned(block, widths, numeric), sep="\n")


def _aligned(rows: list[list[str]], widths: list[int], numeric: list[bool]) -> Iterator[str]:
    from rich.cells import cell_len, chop_cells

    for row in rows:
        wrapped = (
            chop_cells(text, width) if cell_len(text) > width else [text]
            for text, width in zip(row, widths, strict=True)
        )
        for pieces in itertools.zip_longest(*wrapped, fillvalue=""):
            padded = (
                text.rjust(width) if is_number else text + " " * (width - cell_len(text))
                for text, width, is_number in zip(pieces, widths, numeric, strict=True)
            )
            yield "  ".join(padded).rstrip()


def _print_rows(
    table: pa.RecordBatchReader,
    escape: Callable[[str], str],
    line: Callable[[list[str]], str],
    rule: str,
    bold: str,
    is_bold: Marks | None,
) -> None:
    print(line([escape(printable(name)) for name in table.schema.names]))
    print(rule)
    for row in plain_rows(table):
        cells = enumerate(map(escape, map(_for_people, row, table.schema.names)))
        print(line([bold % cell if is_bold and is_bold(row, n) else cell for n, cell in cells]))


def _markdown(table: pa.RecordBatchReader, is_bold: Marks | None = None) -> None:
    def line(cells: list[str]) -> str:
        return f"| {' | '.join(cells)} |"

    rule = line(["---:" if is_number else "---" for is_number in _numeric(table)])
    _print_rows(table, escape_markdown, line, rule, "**%s**", is_bold)


def _latex(table: pa.RecordBatchReader, is_bold: Marks | None = None) -> None:
    alignment = "".join("r" if is_number else "l" for is_number in _numeric(table))
    print(f"\\begin{{tabular}}{{{alignment}}}\n\\hline")
    _print_rows(
        table,
        lambda text: text.translate(_LATEX_ESCAPES),
        lambda cells: " & ".join(cells) + r" \\",
        r"\hline",
        r"\textbf{%s}",
        is_bold,
    )
    print("\\hline\n\\end{tabular}")
