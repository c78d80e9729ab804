"""Seeded samples of a dataset, each stored as a dataset of its own."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from lidwh.errors import LidwhError
from lidwh.ingest.datasets.sampling import nano_rows
from lidwh.ingest.readers.table import BATCH_ROWS
from lidwh.warehouse.connection import Database
from lidwh.warehouse.datasets import StagedDataset, read_samples
from lidwh.warehouse.schemas import DatasetRecord
from lidwh.warehouse.sql_files import read_sql
from lidwh.warehouse.store import Store


def limit_dataset(store: Store, parent: DatasetRecord, size: int, seed: int) -> DatasetRecord:
    if size >= parent["samples"]:
        return parent
    parameters = {"dataset_id": parent["dataset_id"], "size": size, "seed": seed}
    with Database(store).freeze() as database:
        sample_ids = [
            row for (row,) in database.rows(read_sql("commit/stratified_sample.sql"), parameters)
        ]
    name = f"{parent['dataset']}+limit={size}" + (f"+seed={seed}" if seed else "")
    return store_subset(store, parent, sample_ids, name)


def nano_dataset(store: Store, parent: DatasetRecord, name: str) -> DatasetRecord:
    batches = read_samples(store, parent, BATCH_ROWS, ["gold_label"])
    rows = nano_rows(label for batch in batches for label in batch["gold_label"].to_pylist())
    if not rows:
        raise LidwhError(
            f"No label of {parent['dataset']} has five rows, so it has no nano edition."
        )
    return store_subset(store, parent, rows, name)


def store_subset(
    store: Store, parent: DatasetRecord, sample_ids: ArrayLike, name: str
) -> DatasetRecord:
    """Store some samples of a dataset, in their order there."""
    wanted = np.zeros(parent["samples"], bool)
    wanted[np.asarray(sample_ids)] = True

    def batches() -> Iterator[pa.RecordBatch]:
        for batch in read_samples(store, parent, BATCH_ROWS):
            kept = batch.filter(wanted[batch["sample_id"].to_numpy()])
            if len(kept):
                yield kept.drop_columns(["sample_id", "n_chars"])

    with store.scratch_folder() as scratch:
        staged = StagedDataset(store, scratch, batches(), parent["label_source"])
        return staged.commit(name, f"sample of {parent['dataset']}", revision=parent["dataset_id"])
