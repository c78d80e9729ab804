"""Parquet and Arrow files, and Arrow tables."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from lidwh.errors import LidwhError
from lidwh.ingest.readers.bytes import open_seekable
from lidwh.ingest.readers.jsonl import cell_text
from lidwh.ingest.readers.table import ClassNames, Table, check_width, with_class_names
from lidwh.warehouse.batches import parquet_batches, table_batches


def read_parquet(path: Path, class_names: ClassNames) -> Table:
    """Read a Parquet file as a table of texts."""

    def batches() -> Iterator[pa.RecordBatch]:
        with open_seekable(path) as file:
            yield from parquet_batches(file)

    with open_seekable(path) as file:
        return _as_table(pq.read_schema(file), batches(), class_names)


def read_arrow_file(path: Path, class_names: ClassNames) -> Table:
    """Read an Arrow file of either kind.

    Feather has an index, and what the datasets library saves has none.
    """
    file = pa.memory_map(str(path))
    has_index = file.read_at(6, 0) == b"ARROW1"
    reader = pa.ipc.open_file(file) if has_index else pa.ipc.open_stream(file)
    return read_arrow(reader.read_all(), class_names)


def read_arrow(table: pa.Table, class_names: ClassNames) -> Table:
    """Read an Arrow table as a table of texts."""
    return _as_table(table.schema, table_batches(table), class_names)


def _as_table(schema: pa.Schema, batches: Iterable[pa.RecordBatch], given: ClassNames) -> Table:
    names = schema.names
    check_width(len(names))
    as_text = (pa.record_batch(list(map(_as_text, names, x.columns)), names) for x in batches)
    return with_class_names(Table(names, as_text), {**_class_names(schema), **given})


def _class_names(schema: pa.Schema) -> ClassNames:
    """Hugging Face stores labels as numbers, and their names in the file's metadata."""
    info = json.loads((schema.metadata or {}).get(b"huggingface", b"{}")).get("info", {})
    return {
        name: feature["names"]
        for name, feature in info.get("features", {}).items()
        if isinstance(feature, dict) and feature.get("_type") == "ClassLabel"
    }


def _as_text(name: str, column: pa.Array) -> pa.Array:
    if pa.types.is_nested(column.type):
        return pa.array(map(cell_text, column.to_pylist()), pa.string())
    try:
        text = column.cast(pa.string())
        text.validate(full=True)
    except pa.ArrowException:
        raise LidwhError(f"the column {name!r} holds bytes that are not text. Drop it.") from None
    return text.fill_null("")
