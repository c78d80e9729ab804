"""The one renderer: a table in any format, on stdout."""

import itertools
import logging
import re
import sys
from collections.abc import Callable, Sequence
from typing import Any

import pyarrow as pa

from lidwh.cli.options import Format
from lidwh.cli.terminal import printable
from lidwh.queries.writers import cell_text, plain_rows, write_csv, write_json

log = logging.getLogger(__name__)

_TERMINAL_ROWS = 5000
_TERMINAL_CELL_CHARACTERS = 300
_MARKDOWN_SPECIAL = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")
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
        "±": r"$\pm$",
    }
)


def show(
    table: pa.Table | pa.RecordBatchReader, output: Format, brief: Sequence[str] | None = None
) -> None:
    """Print a table. People get the `brief` columns, rounded; CSV and JSON get everything."""
    if isinstance(table, pa.Table):
        is_whole = brief is None or output in (Format.CSV, Format.JSON)
        table = (table if is_whole else table.select(brief)).to_reader()
    if output == Format.CSV:
        write_csv(table, sys.stdout)
    elif output == Format.JSON:
        write_json(table, sys.stdout)
    else:
        {Format.TABLE: _terminal, Format.MARKDOWN: _markdown, Format.LATEX: _latex}[output](table)


def say(text: str, output: Format) -> None:
    """Print sentences that belong with a table. Beside CSV or JSON they go to stderr."""
    lines = [printable(line) for line in text.split("\n")]
    if output in (Format.CSV, Format.JSON):
        log.info(text)
    elif output == Format.MARKDOWN:
        print("", *map(escape_markdown, lines), "", sep="\n")
    else:
        print(*(f"% {line}" if output == Format.LATEX else line for line in lines), sep="\n")


def show_first(table: pa.Table, limit: int, output: Format) -> None:
    """Print up to `limit` rows of a table that was asked for one more, and say if it has it."""
    show(table.slice(0, limit or None), output)
    if 0 < limit < len(table):
        log.info(f"These are the first {limit:,} rows. --limit 0 shows them all.")


def _for_people(value: Any) -> str:
    if isinstance(value, float):
        # A false positive rate of 0.00003 must not read as zero.
        if abs(value) >= 100:
            return f"{value:.0f}"
        return f"{value:.1e}" if 0 < abs(value) < 0.0005 else f"{value:.4f}"
    return printable(cell_text(value))


def _numeric(table: pa.RecordBatchReader) -> list[bool]:
    tests = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal)
    return [any(test(kind) for test in tests) for kind in table.schema.types]


def _terminal(table: pa.RecordBatchReader) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    def cell(value: Any) -> Text:
        text = _for_people(value)
        limit = _TERMINAL_CELL_CHARACTERS
        return Text(text if len(text) <= limit else text[:limit] + "…")

    rows = list(itertools.islice(plain_rows(table), _TERMINAL_ROWS + 1))
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name, is_number in zip(table.schema.names, _numeric(table), strict=True):
        grid.add_column(cell(name), justify="right" if is_number else "left", overflow="fold")
    for row in rows[:_TERMINAL_ROWS]:
        grid.add_row(*map(cell, row))
    # Only long text wraps. A number or a name is never cut to fit, whatever the window's width.
    needed = 0
    for column in grid.columns:
        cells = [column.header, *column.cells]
        widest = max(text.cell_len for text in cells if isinstance(text, Text))
        column.no_wrap = widest <= 30
        needed += min(widest, 30) + 2
    console = Console()
    console.width = max(console.width, needed) if sys.stdout.isatty() else 100_000
    console.print(grid)
    if len(rows) > _TERMINAL_ROWS:
        log.info(f"These are the first {_TERMINAL_ROWS:,} rows. --format csv prints them all.")


def _print_rows(
    table: pa.RecordBatchReader,
    escape: Callable[[str], str],
    line: Callable[[list[str]], str],
    rule: str,
) -> None:
    print(line([escape(printable(name)) for name in table.schema.names]))
    print(rule)
    for row in plain_rows(table):
        print(line([escape(_for_people(value)) for value in row]))


def escape_markdown(text: str) -> str:
    return _MARKDOWN_SPECIAL.sub(r"\\\g<0>", text)


def _markdown(table: pa.RecordBatchReader) -> None:
    def line(cells: list[str]) -> str:
        return f"| {' | '.join(cells)} |"

    rule = line(["---:" if is_number else "---" for is_number in _numeric(table)])
    _print_rows(table, escape_markdown, line, rule)


def _latex(table: pa.RecordBatchReader) -> None:
    alignment = "".join("r" if is_number else "l" for is_number in _numeric(table))
    print(f"\\begin{{tabular}}{{{alignment}}}\n\\hline")
    _print_rows(
        table,
        lambda text: text.translate(_LATEX_ESCAPES),
        lambda cells: " & ".join(cells) + r" \\",
        r"\hline",
    )
    print("\\hline\n\\end{tabular}")
