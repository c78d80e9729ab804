"""Tables whose texts and labels are not yet two columns."""

import itertools
import json
import re
from collections.abc import Iterator

import pyarrow as pa

from lidwh.errors import LidwhError, listing
from lidwh.ingest.readers.columns import (
    LABEL_NAMES,
    PEEK_ROWS,
    TEXT_NAMES,
    is_running_text,
    positions,
)
from lidwh.ingest.readers.jsonl import cell_text
from lidwh.ingest.readers.options import ReadOptions
from lidwh.ingest.readers.table import Table, batch_rows
from lidwh.languages import iso
from lidwh.languages.labels import is_language, parse_label

_TEXT_PREFIX = re.compile(r"^(sentence|text)[_ .-]", re.IGNORECASE)  # FLORES: sentence_eng_Latn


def with_label(table: Table, label: str) -> Table:
    """Give every row of a table one label."""
    batches = (each.append_column("label", pa.repeat(label, len(each))) for each in table.batches)
    return Table(
        [*(table.columns or []), "label"], batches, "texts from a column, and labels from the path"
    )


def with_nested(table: Table, *names: str | None) -> Table:
    """Add a column for each name that reaches into another, as `metadata.lang` does."""
    for name in filter(None, names):
        outer, *keys = name.split(".")
        header = table.columns or []
        if keys and not positions(header, [name]) and (found := positions(header, [outer])):
            batches = _with_field(table.batches, found[0], name, keys)
            table = Table([*header, name], batches, table.layout)
    return table


def _with_field(
    batches: Iterator[pa.RecordBatch], position: int, name: str, keys: list[str]
) -> Iterator[pa.RecordBatch]:
    is_found = False
    for batch in batches:
        fields = [_field(cell, keys) for cell in batch.column(position).to_pylist()]
        is_found |= any(fields)
        yield batch.append_column("field", pa.array(fields, pa.string()))
    if not is_found:
        raise LidwhError(f"no row has anything at {name!r}.")


def _field(cell: str, keys: list[str]) -> str:
    """A number is a place in a list. A list of one may be stepped over, as in any cell."""
    value = json.loads(cell) if cell.startswith(("{", "[")) else None
    for key in keys:
        items = value if isinstance(value, list) else [value]
        if key.isdecimal() and not (isinstance(value, dict) and key in value):
            value = items[int(key)] if int(key) < len(items) else None
        else:
            fields = items[0] if len(items) == 1 and isinstance(items[0], dict) else {}
            value = {name.lower(): each for name, each in fields.items()}.get(key.lower())
    return cell_text(value)


def one_text_a_row(table: Table, options: ReadOptions) -> Table:
    """Unfold a table that has a column for each language. Its rows become the groups."""
    header = table.columns or []
    if (
        options.text_column
        or options.label_column
        or positions(header, (*LABEL_NAMES, *TEXT_NAMES))
    ):
        return table
    if (first := next(table.batches, None)) is None:
        return table
    table = table._replace(batches=itertools.chain([first], table.batches))
    titles = {place: _TEXT_PREFIX.sub("", title.strip()) for place, title in enumerate(header)}
    titles = {place: title for place, title in titles.items() if is_language(title)}
    labels = {
        place: title
        for place, title in titles.items()
        if _is_surely_a_language(title) or is_running_text(first[place][:PEEK_ROWS].to_pylist())
    }
    if len(labels) < 2 or not any(map(_is_surely_a_language, labels.values())):
        return table
    others = [place for place, title in enumerate(header) if place not in labels and title.strip()]
    lines = (
        line
        for batch in table.batches
        for line in zip(*(x.to_pylist() for x in batch), strict=True)
    )
    rows = (
        [line[place], label, str(number), *(line[other] for other in others)]
        for number, line in enumerate(lines, 1)
        for place, label in labels.items()
        if line[place].strip()
    )
    return Table(
        ["text", "label", "group", *(header[place] for place in others)],
        batch_rows(rows),
        f"texts and labels from the columns {listing(labels.values())}",
    )


def _is_surely_a_language(title: str) -> bool:
    """Usual titles such as id, no, url and src are codes too."""
    language = parse_label(title).language or ""
    return title.lower() not in ("id", "no", "nr", "ts") and (
        len(title) > 3 or iso.has_short_code(language)
    )
