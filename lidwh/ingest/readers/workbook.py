"""Spreadsheets: xlsx, and the older and open formats that the same library reads."""

import itertools
from collections.abc import Iterator
from pathlib import Path

from python_calamine import CalamineSheet, CalamineWorkbook

from lidwh.errors import LidwhError, listing
from lidwh.ingest.readers.bytes import open_seekable
from lidwh.ingest.readers.columns import named_roles
from lidwh.ingest.readers.grid import HEADER_SEARCH_ROWS, Row, grid_table
from lidwh.ingest.readers.options import ReadOptions
from lidwh.ingest.readers.table import Table


def read_workbook(path: Path, options: ReadOptions) -> Table:
    """Read the sheet that was named, or else the one that has the columns."""
    with open_seekable(path) as file:
        workbook = CalamineWorkbook.from_filelike(file)
    names = workbook.sheet_names
    if options.sheet is not None:
        names = [name for name in names if name.lower() == options.sheet.lower()]
        if not names:
            known = listing(workbook.sheet_names)
            raise LidwhError(f"it has no sheet {options.sheet!r}. Its sheets are {known}.")
    sheets = [workbook.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    sheets = [sheet for sheet in sheets if sheet.height]
    sheets = [sheet for sheet in sheets if _has_header(sheet, options)] or sheets
    if len(sheets) > 1:
        found = listing(sheet.name for sheet in sheets)
        raise LidwhError(f"the samples may be in any of the sheets {found}. Name one with --sheet.")
    return grid_table(_rows(sheets[0]) if sheets else [], options)


def _has_header(sheet: CalamineSheet, options: ReadOptions) -> bool:
    head = itertools.islice(_rows(sheet), HEADER_SEARCH_ROWS)
    return any(named_roles(cells, options) == 2 for _, cells in head)


def _rows(sheet: CalamineSheet) -> Iterator[Row]:
    for number, cells in enumerate(sheet.iter_rows(), 1):
        yield number, [_cell_text(cell) for cell in cells]


def _cell_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    # Every number is a float in a sheet, although 7 shows as 7.
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
