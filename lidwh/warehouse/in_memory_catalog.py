"""One run on one dataset as a catalog of its own, with no file behind it."""

import io
import os
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from lidwh.warehouse import schemas
from lidwh.warehouse.batches import with_columns
from lidwh.warehouse.catalog import Catalog, as_run_table, as_table
from lidwh.warehouse.derived.sample_facts import sample_facts
from lidwh.warehouse.record_files import now
from lidwh.warehouse.records import Dataset, Run, RunKind
from lidwh.warehouse.store import Store
from lidwh.warehouse.summary import summarise

_NAME = "lists"


def catalog_in_memory(rows: pa.Table) -> Catalog:
    """Make a catalog of rows that have gold_label, script and raw_label, and may have group."""
    pq.write_table(rows, file := io.BytesIO())
    summary = summarise(file)
    dataset = Dataset(
        dataset=_NAME,
        dataset_id=_NAME,
        origin=_NAME,
        folder=_NAME,
        samples=len(rows),
        gold_labels=_distinct(rows["gold_label"]),
        gold_counts=summary.gold_counts,
        group_column=summary.group_column,
        lineage=(),
        chosen_at=now(),
    )
    run = Run(
        run_id=_NAME,
        model=_NAME,
        kind=RunKind.TABLE,
        origin=_NAME,
        dataset=_NAME,
        dataset_id=_NAME,
        folder=_NAME,
        samples=len(rows),
        emitted_labels=_distinct(rows["raw_label"]),
        finished_at=now(),
        chosen_at=now(),
    )

    for name in ("run_id", "dataset_id"):
        rows = rows.append_column(name, pa.repeat(_NAME, len(rows)))
    rows = rows.append_column("sample_id", pa.array(np.arange(len(rows))))
    texts = pa.schema([("dataset_id", pa.string()), *schemas.SAMPLES])
    tables = {
        "stored_predictions": with_columns(rows, schemas.PREDICTIONS),
        "stored_texts": with_columns(rows, texts),
        "stored_samples": with_columns(rows, texts.append(pa.field("group", pa.string()))),
    }
    tables["sample_facts"] = pa.Table.from_batches(
        sample_facts(dataset, tables["stored_texts"].to_batches())
    )
    nowhere = Store(Path(os.devnull))
    return Catalog(
        nowhere, as_run_table([run]), [dataset], as_table([], "profile"), 0, True, tables
    )


def _distinct(labels: pa.ChunkedArray) -> tuple[str, ...]:
    return tuple(sorted(pc.unique(labels).drop_null().to_pylist()))
