"""Writes a view or a query to a file."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from lidwh.errors import LidwhError, listing
from lidwh.queries.names import Names
from lidwh.queries.reader import Reader, check_matching
from lidwh.queries.writers import write_csv, write_json, write_jsonl
from lidwh.warehouse.files import atomic
from lidwh.warehouse.store import Store

_SCORED = ("predictions", "leaderboard", "language_scores", "confusions", "length_scores")
_ORDERS = {"predictions": "order by dataset, model, sample_id"}
_TEXT_FORMATS = {
    # Without the byte-order mark Excel reads UTF-8 as a legacy code page.
    ".csv": (write_csv, "utf-8-sig"),
    ".json": (write_json, "utf-8"),
    ".jsonl": (write_jsonl, "utf-8"),
}


def select_view(
    reader: Reader, view: str, model: Names | None, dataset: Names | None, matching: str
) -> pa.RecordBatchReader:
    runs = reader.find_runs(model, dataset)
    if view in _SCORED:
        query = f"from {view}(matching := ?, only_runs := ?) {_ORDERS.get(view, '')}"
        query = f"select columns(lambda name: name <> 'slice') {query}"
        parameters = [check_matching(matching), [run["run_id"] for run in runs]]
        return reader.stream(query, parameters)
    if view == "samples":
        datasets = reader.find_datasets(dataset)
        query = "from samples where list_contains(?, dataset) order by dataset, sample_id"
        return reader.stream(query, [datasets])
    known = listing([*_SCORED, "samples"])
    raise LidwhError(f"The view must be one of {known}. For anything else use --query.")


@contextmanager
def output_file(store: Store, path: Path, overwrite: bool) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` once it is complete."""
    target = path.expanduser().resolve()
    if any(target.is_relative_to(store.root.resolve() / part) for part in store.DATA_FOLDERS):
        raise LidwhError(f"{path} is among the warehouse's own files. Choose another place.")
    if target.exists() and not (overwrite and target.is_file()):
        raise LidwhError(f"{path} exists. Choose another name, or use --overwrite.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with atomic(target) as scratch:
        yield scratch


@contextmanager
def output_folder(path: Path) -> Iterator[Path]:
    """Yield a scratch folder that becomes `path` once it is complete."""
    target = path.expanduser().resolve()
    if target.is_file() or any(target.glob("*")):
        raise LidwhError(f"{path} exists. Name a new or empty folder.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".lidwh-") as scratch:
        (folder := Path(scratch, "out")).mkdir()
        yield folder
        folder.rename(target)


def write_file(batches: pa.RecordBatchReader, path: Path, suffix: str) -> None:
    if suffix == ".parquet":
        with pq.ParquetWriter(path, batches.schema, compression="zstd") as writer:
            for batch in batches:
                writer.write_batch(batch)
    elif suffix in _TEXT_FORMATS:
        write, encoding = _TEXT_FORMATS[suffix]
        with path.open("w", encoding=encoding, newline="") as file:
            write(batches, file)
    else:
        raise LidwhError(f"The file's name must end in {listing([*_TEXT_FORMATS, '.parquet'])}.")
