"""Tables as CSV, JSON, Parquet and xlsx, streamed."""

import csv
import itertools
import json
import math
import re
import string
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any, TextIO

import pyarrow as pa
import pyarrow.parquet as pq

from lidwh.errors import LidwhError, listing
from lidwh.predictors.base import without_controls
from lidwh.support.csv_escaping import protect

_CELL_CHARACTERS, _SHEET_ROWS = 32_767, 1_048_576
_MARKDOWN_SPECIAL = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")


def plain_rows(batches: pa.RecordBatchReader) -> Iterator[tuple[Any, ...]]:
    """Yield rows of values that JSON can hold."""
    for batch in batches:
        yield from zip(*map(_plain_column, batch.columns), strict=True)


def _plain_column(column: pa.Array) -> list[Any]:
    if pa.types.is_float32(column.type):  # Through text, or 0.99 would print as 0.9900000095.
        column = column.cast(pa.string()).cast(pa.float64())
    values: list[Any] = column.to_pylist()
    is_plain = pa.types.is_string(column.type) or pa.types.is_integer(column.type)
    return values if is_plain else list(map(_plain, values))


def _plain(value: Any) -> Any:
    if isinstance(value, Decimal):  # DuckDB's sums of integers.
        return int(value) if value.as_tuple().exponent == 0 else float(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return value if value is None or isinstance(value, int | str) else str(value)


def cell_text(value: Any) -> str:
    """A value as the text of a cell."""
    if isinstance(value, str) or value is None:
        return value or ""
    return json.dumps(value, ensure_ascii=False)


def escape_markdown(text: str) -> str:
    """Keep a text from being read as Markdown."""
    return _MARKDOWN_SPECIAL.sub(r"\\\g<0>", text)


def _csv_cell(value: Any) -> str:
    return protect(value) if isinstance(value, str) else cell_text(value)


def write_csv(batches: pa.RecordBatchReader, file: TextIO) -> None:
    """Write rows as CSV in which a spreadsheet finds no formula."""
    writer = csv.writer(file, lineterminator="\n")
    # Quotes everywhere for a row that a spreadsheet set to semicolons or tabs might split.
    careful = csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_ALL)
    writer.writerow(map(_csv_cell, batches.schema.names))
    for row in plain_rows(batches):
        cells = list(map(_csv_cell, row))
        joined = "".join(cells)
        (careful if "\r" in joined or ";" in joined or "\t" in joined else writer).writerow(cells)


def _objects(batches: pa.RecordBatchReader) -> Iterator[str]:
    names: list[str] = []
    for name in batches.schema.names:  # A join can give two columns one name.
        while name in names:
            name += "_"
        names.append(name)
    for row in plain_rows(batches):
        yield json.dumps(dict(zip(names, row, strict=True)), ensure_ascii=False)


def write_json(batches: pa.RecordBatchReader, file: TextIO) -> None:
    """Write rows as one JSON array."""
    file.write("[")
    for index, line in enumerate(_objects(batches)):
        file.write(f"{',' if index else ''}\n{line}")
    file.write("\n]\n")


def write_jsonl(batches: pa.RecordBatchReader, file: TextIO) -> None:
    """Write rows as JSON Lines."""
    file.writelines(f"{line}\n" for line in _objects(batches))


_TEXT_FORMATS = {
    # Without the byte-order mark Excel reads UTF-8 as a legacy code page.
    ".csv": (write_csv, "utf-8-sig"),
    ".json": (write_json, "utf-8"),
    ".jsonl": (write_jsonl, "utf-8"),
}


def _write_workbook(batches: pa.RecordBatchReader, path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import WriteOnlyCell
    from openpyxl.styles import Alignment

    workbook, wrapped = Workbook(write_only=True), Alignment(wrap_text=True, vertical="top")
    sheet, names = workbook.create_sheet(), batches.schema.names
    sheet.freeze_panes = "A2"
    for letter, name in zip(string.ascii_uppercase, names, strict=False):
        sheet.column_dimensions[letter].width = 110 if name == "text" else 14

    def cell(value: Any) -> Any:
        if value is None or isinstance(value, int | float):
            return value
        if len(text := cell_text(value)) > _CELL_CHARACTERS:
            raise LidwhError(
                f"A workbook's cell holds at most {_CELL_CHARACTERS:,} characters. Use .csv."
            )
        made = WriteOnlyCell(sheet, without_controls(text).replace("\f", " "))
        made.data_type, made.alignment = "s", wrapped  # Never a formula.
        return made

    for number, row in enumerate(itertools.chain([names], plain_rows(batches))):
        if number == _SHEET_ROWS:
            raise LidwhError(
                f"A workbook holds at most {_SHEET_ROWS:,} rows. Use .csv or .parquet."
            )
        sheet.append(list(map(cell, row)))
    workbook.save(path)


def write_file(batches: pa.RecordBatchReader, path: Path, suffix: str) -> None:
    """Write rows in the format that a suffix names."""
    if suffix.lower() == ".parquet":
        with (
            path.open("wb") as sink,
            pq.ParquetWriter(sink, batches.schema, compression="zstd") as writer,
        ):
            for batch in batches:
                writer.write_batch(batch)
    elif suffix.lower() == ".xlsx":
        _write_workbook(batches, path)
    elif suffix.lower() in _TEXT_FORMATS:
        write, encoding = _TEXT_FORMATS[suffix.lower()]
        with path.open("w", encoding=encoding, newline="") as file:
            write(batches, file)
    else:
        raise LidwhError(
            f"The file's name must end in {listing([*_TEXT_FORMATS, '.parquet', '.xlsx'])}."
        )
