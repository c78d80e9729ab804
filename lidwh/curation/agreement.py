"""The source rows that stored models agree to give another language than their label."""

from collections.abc import Iterator, Sequence

import pyarrow as pa

from lidwh.errors import LidwhError, listing
from lidwh.warehouse.catalog import Catalog
from lidwh.warehouse.database.connection import Database
from lidwh.warehouse.database.sql_files import read_sql
from lidwh.warehouse.records import Dataset
from lidwh.warehouse.store import Store


def find_runs(store: Store, models: Sequence[str], sources: Sequence[Dataset]) -> list[str]:
    """Every model needs a run on every source, or the sources would be judged unequally."""
    if not models:
        return []
    if len(set(models)) < 2:
        raise LidwhError("The agreement step needs two or more models. Name another.")
    with Database(Catalog.open(store)) as database:
        stored = database.current_runs()
    runs = {(run.model, run.dataset): run.run_id for run in stored}
    names = [source.dataset for source in sources]
    for dataset in names:
        if missing := [model for model in models if (model, dataset) not in runs]:
            raise LidwhError(
                f"The agreement step needs a run of {listing(missing)} on {dataset}. Make it with "
                f"`lidwh ingest --model {missing[0]} --dataset {dataset}`."
            )
    return sorted({runs[model, dataset] for model in models for dataset in names})


def disputed_rows(store: Store, runs: list[str], memory_mb: int) -> Iterator[pa.RecordBatch]:
    """Stream the rows that all these runs give one other language than their label."""
    catalog = Catalog.open(store)
    records = [run for run in catalog.runs if run.run_id in runs]
    versions = {run.dataset_id: catalog.versions[run.dataset_id] for run in records}
    with Database(catalog, memory_mb=memory_mb) as database:
        database.read_files(records, versions.values())
        batches = database.stream(read_sql("curation/disputed_rows"), runs=runs)
        # There may be no such row, and the file still needs its columns.
        yield pa.RecordBatch.from_pylist([], batches.schema)
        yield from batches
