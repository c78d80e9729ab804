"""Finds the rows of a JSON document."""

from typing import Any

from lidwh.errors import LidwhError, listing
from lidwh.ingest.readers.columns import named_roles
from lidwh.ingest.readers.options import ReadOptions
from lidwh.languages.labels import is_language


def rows_of(document: object, options: ReadOptions) -> list[Any]:
    """Find the rows in a JSON document, whichever of the usual shapes it has."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    if named_roles(list(document), options) == 2:
        return _from_columns(document)
    lists = {key: value for key, value in document.items() if isinstance(value, list)}
    if len(lists) > 1 and sum(map(is_language, lists)) > len(lists) / 2:
        return [
            {"language": key} | (row if isinstance(row, dict) else {"text": row})
            for key, rows in lists.items()
            for row in rows
        ]
    wrapped = [key for key, rows in lists.items() if rows and isinstance(rows[0], dict)]
    if len(wrapped) > 1:
        raise LidwhError(f"it holds several lists of rows: {listing(wrapped)}. Save one by itself.")
    if wrapped:
        return lists[wrapped[0]]
    if all(isinstance(row, dict) for row in document.values()):
        return [{"id": key} | row for key, row in document.items()]
    return [document]


def _from_columns(document: dict[str, Any]) -> list[Any]:
    """A list for each column, or an object by row number as pandas writes it, or else one row."""
    if all(isinstance(column, dict) for column in document.values()):
        keys = dict.fromkeys(key for column in document.values() for key in column)
        return [{name: column.get(key) for name, column in document.items()} for key in keys]
    if not all(isinstance(column, list) for column in document.values()):
        return [document]
    if len({len(column) for column in document.values()}) > 1:
        raise LidwhError(f"its lists {listing(document)} differ in length.")
    return [dict(zip(document, row, strict=True)) for row in zip(*document.values(), strict=True)]
