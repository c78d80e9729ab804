"""A pandas or Polars DataFrame, an Arrow table or a Hugging Face dataset."""

from collections.abc import Mapping
from typing import Any

import pyarrow as pa

from lidwh.errors import LidwhError, listing
from lidwh.ingest.readers.columnar import read_arrow
from lidwh.ingest.readers.jsonl import cell_text
from lidwh.ingest.readers.table import Table


def read_frame(frame: Any) -> Table:
    """Read a frame as a table of texts."""
    table = read_arrow(as_arrow(frame), {})
    is_numbered = table.columns == [str(place) for place, _ in enumerate(table.columns or [])]
    return table._replace(columns=None) if is_numbered else table


def as_arrow(frame: Any) -> pa.Table:
    """Turn any kind of frame into an Arrow table."""
    # Each kind is known by its methods, so that no library is imported in vain.
    if isinstance(frame, Mapping) and hasattr(frame, "with_format"):
        raise LidwhError(f"it has the splits {listing(map(str, frame))}. Give one of them.")
    if hasattr(frame, "with_format") and hasattr(frame, "__len__"):
        # Its own table still has the rows that were filtered out, in their first order.
        rows = frame.with_format("arrow")[:]
        return rows.replace_schema_metadata(frame.features.arrow_schema.metadata)
    if hasattr(frame, "iloc") and hasattr(frame, "columns"):
        return _from_pandas(frame)
    if hasattr(frame, "__arrow_c_stream__") or isinstance(frame, Mapping):
        return pa.table(frame)
    raise LidwhError(
        f"it is a {type(frame).__name__}, and not a DataFrame, an Arrow table or a Dataset."
    )


def _from_pandas(frame: Any) -> pa.Table:
    if index := [name for name in frame.index.names if name and name not in frame.columns]:
        frame = frame.reset_index(index)
    columns = [_from_series(series) for _, series in frame.items()]
    return pa.table(columns, list(map(str, frame.columns)))


def _from_series(series: Any) -> pa.Array:
    if series.dtype != object:
        return pa.array(series, from_pandas=True)
    # Arrow takes no column of mixed kinds, such as texts of which one was read as a number.
    cells = (
        "" if is_missing else _plain_text(cell)
        for cell, is_missing in zip(series, series.isna(), strict=True)
    )
    return pa.array(cells, pa.large_string())


def list_as_arrow(values: Any) -> pa.Array:
    """Turn a list, an array or a series of labels into Arrow's texts."""
    if isinstance(values, str):
        raise LidwhError(f"A list of labels is needed, and not the one text {listing([values])}.")
    if hasattr(values, "iloc"):
        return _from_series(values)
    cells = values.to_pylist() if hasattr(values, "to_pylist") else values
    return pa.array(map(_plain_text, cells), pa.string())


def _plain_text(cell: Any) -> str:
    """Any Python value as a file would hold it."""
    if isinstance(cell, set | frozenset):
        cell = sorted(map(str, cell))
    elif isinstance(cell, tuple) and all(isinstance(each, str) for each in cell):
        cell = list(cell)
    return cell_text(cell.tolist() if hasattr(cell, "tolist") else cell)
