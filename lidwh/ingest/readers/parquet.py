"""Parquet."""

import json
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from lidwh.errors import LidwhError
from lidwh.ingest.readers.bytes import open_seekable
from lidwh.ingest.readers.jsonl import cell_text
from lidwh.ingest.readers.table import Table, check_width
from lidwh.warehouse.batches import parquet_batches


def read_parquet(path: Path) -> Table:
    with open_seekable(path) as file:
        names = pq.read_schema(file).names
    check_width(len(names))
    return Table(names, _batches(path))


def _batches(path: Path) -> Iterator[pa.RecordBatch]:
    with open_seekable(path) as file:
        class_names = _class_names(pq.read_schema(file))
        for batch in parquet_batches(file):
            names = batch.schema.names
            columns = [
                _as_text(name, column, class_names.get(name))
                for name, column in zip(names, batch.columns, strict=True)
            ]
            yield pa.record_batch(columns, names)


def _class_names(schema: pa.Schema) -> dict[str, list[str]]:
    """Hugging Face stores labels as numbers, and their names in the file's metadata."""
    info = json.loads((schema.metadata or {}).get(b"huggingface", b"{}")).get("info", {})
    return {
        name: feature["names"]
        for name, feature in info.get("features", {}).items()
        if isinstance(feature, dict) and feature.get("_type") == "ClassLabel"
    }


def _as_text(name: str, column: pa.Array, class_names: list[str] | None) -> pa.Array:
    if class_names and pa.types.is_integer(column.type):
        names = dict(enumerate(class_names))
        return pa.array([names.get(number, "") for number in column.to_pylist()], pa.string())
    if pa.types.is_nested(column.type):
        return pa.array(map(cell_text, column.to_pylist()), pa.string())
    try:
        text = column.cast(pa.string())
        text.validate(full=True)
    except pa.ArrowException:
        raise LidwhError(f"the column {name!r} holds bytes that are not text. Drop it.") from None
    return text.fill_null("")
