"""JSON Lines, and a JSON array of objects."""

import json
from collections.abc import Iterator
from pathlib import Path

from lidwh.errors import LidwhError
from lidwh.ingest.readers.bytes import read_lines
from lidwh.ingest.readers.options import ReadOptions
from lidwh.ingest.readers.table import Table, batch_rows, check_width
from lidwh.predictors.base import repair


def read_json(path: Path, options: ReadOptions, *, is_array: bool) -> Table:
    read = _array_items if is_array else _line_items
    # A key may first appear on the last line, so the columns take a pass of their own.
    columns: dict[str, None] = {}
    for item in read(path, options.encoding):
        columns |= dict.fromkeys(item)
        check_width(len(columns))
    rows = (
        [cell_text(item.get(column)) for column in columns] for item in read(path, options.encoding)
    )
    return Table(list(columns), batch_rows(row for row in rows if any(row)))


def cell_text(value: object) -> str:
    if isinstance(value, list) and len(value) == 1:
        value = value[0]  # A list of one label is that label.
    if value is None or value != value:  # pandas writes a missing value as NaN.
        return ""
    if isinstance(value, list | dict | bool):
        return repair(json.dumps(value, ensure_ascii=False, default=str))
    return repair(str(value))


def _line_items(path: Path, encoding: str) -> Iterator[dict[str, object]]:
    for number, line in enumerate(read_lines(path, encoding), 1):
        if line.strip():
            yield _as_object(_parse(line.lstrip("\ufeff"), number), f"line {number:,}")


def _array_items(path: Path, encoding: str) -> Iterator[dict[str, object]]:
    items = _parse("\n".join(read_lines(path, encoding)), 1)
    assert isinstance(items, list)  # The text begins with a bracket.
    for number, item in enumerate(items, 1):
        yield _as_object(item, f"item {number:,}")


def _parse(text: str, first_line: int) -> object:
    try:
        return json.loads(text, strict=False, parse_int=str)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise LidwhError(
            f"line {line:,} is not valid JSON ({error.msg}). Write one object on each line."
        ) from None


def _as_object(item: object, place: str) -> dict[str, object]:
    if not isinstance(item, dict):
        raise LidwhError(f'{place} is not an object such as {{"text": "…", "language": "en"}}.')
    lowered = {repair(key).strip().lower(): value for key, value in item.items()}
    if len(lowered) < len(item):
        raise LidwhError(f"{place} has two keys that differ only in letter case.")
    return lowered
