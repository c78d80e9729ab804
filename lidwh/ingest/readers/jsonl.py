"""JSON Lines, and a JSON document."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from lidwh.errors import LidwhError
from lidwh.ingest.readers.bytes import read_lines
from lidwh.ingest.readers.grid import is_blank
from lidwh.ingest.readers.json_shapes import rows_of
from lidwh.ingest.readers.options import ReadOptions
from lidwh.ingest.readers.table import Table, batch_rows, check_width
from lidwh.predictors.base import repair


def read_json(path: Path, head: Sequence[str], options: ReadOptions) -> Table:
    """Read JSON Lines or one JSON document, whose first lines are `head`."""
    lines = [line.strip() for line in head if not is_blank([line])]
    is_one_a_line = len(lines) > 1 and lines[0].startswith("{") and lines[0].endswith("}")
    whole = None if is_one_a_line else _document_items(path, options)

    def items() -> Iterable[dict[str, object]]:
        return _line_items(path, options.encoding) if whole is None else whole

    # A key may first appear on the last line, so the columns take a pass of their own.
    columns: dict[str, None] = {}
    for item in items():
        columns |= dict.fromkeys(item)
        check_width(len(columns))
    rows = ([cell_text(item.get(column)) for column in columns] for item in items())
    return Table(list(columns), batch_rows(row for row in rows if any(row)))


def cell_text(value: object) -> str:
    """A JSON value as the text of a cell."""
    if isinstance(value, list) and len(value) == 1:
        value = value[0]  # A list of one label is that label.
    if value is None or value != value:  # pandas writes a missing value as NaN.
        return ""
    if isinstance(value, list | dict | bool):
        return repair(json.dumps(value, ensure_ascii=False, default=str))
    return repair(str(value))


def _line_items(path: Path, encoding: str) -> Iterator[dict[str, object]]:
    for number, line in enumerate(read_lines(path, encoding), 1):
        if not is_blank([line]):
            yield _as_object(_parse(line.lstrip("\ufeff"), number), f"line {number:,}")


def _document_items(path: Path, options: ReadOptions) -> list[dict[str, object]]:
    lines = ("" if is_blank([line]) else line for line in read_lines(path, options.encoding))
    document = _parse("\n".join(lines), 1)
    items = rows_of(document, options)
    return [_as_object(item, f"item {number:,}") for number, item in enumerate(items, 1)]


def _parse(text: str, first_line: int) -> object:
    try:
        return json.loads(text, strict=False, parse_int=str)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        if error.msg == "Extra data":
            raise LidwhError(
                f"a second JSON value begins in line {line:,}. Write one object on each line."
            ) from None
        raise LidwhError(f"line {line:,} is not valid JSON ({error.msg}).") from None


def _as_object(item: object, place: str) -> dict[str, object]:
    if not isinstance(item, dict):
        raise LidwhError(f'{place} is not an object such as {{"text": "…", "language": "en"}}.')
    lowered = {repair(key).strip().lower(): value for key, value in item.items()}
    if len(lowered) < len(item):
        raise LidwhError(f"{place} has two keys that differ only in letter case.")
    return lowered
