"""The source rows that stored models agree to give another language than their label."""

from collections.abc import Iterator, Sequence

import pyarrow as pa

from lidwh.errors import LidwhError, listing
from lidwh.ingest.readers.table import BATCH_ROWS
from lidwh.warehouse.connection import connect
from lidwh.warehouse.schemas import DatasetRecord
from lidwh.warehouse.sql_files import read_sql
from lidwh.warehouse.store import Store


def find_runs(store: Store, models: Sequence[str], sources: Sequence[DatasetRecord]) -> list[str]:
    """Every model needs a run on every source, or the sources would be judged unequally."""
    if not models:
        return []
    if len(set(models)) < 2:
        raise LidwhError("An agreement takes two or more models. Name another.")
    with connect(store) as connection:
        stored = connection.sql("select model, dataset, run_id from selected_runs()").fetchall()
    runs = {(model, dataset): run_id for model, dataset, run_id in stored}
    names = [source["dataset"] for source in sources]
    for dataset in names:
        if missing := [model for model in models if (model, dataset) not in runs]:
            raise LidwhError(
                f"The agreement needs a run of {listing(missing)} on {dataset}. "
                f"Make it with `lidwh ingest --model {missing[0]} --dataset {dataset}`."
            )
    return sorted({runs[model, dataset] for model in models for dataset in names})


def disputed_rows(store: Store, runs: list[str], memory_mb: int) -> Iterator[pa.RecordBatch]:
    with connect(store) as connection:
        connection.execute(f"set memory_limit = '{memory_mb}MB'")
        result = connection.sql(read_sql("build/disputed_rows.sql"), params={"runs": runs})
        batches = result.to_arrow_reader(BATCH_ROWS)
        # There may be no such row, and the file still needs its columns.
        yield pa.RecordBatch.from_pylist([], batches.schema)
        yield from batches
