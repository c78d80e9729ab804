"""Chooses the rows of a seeded sample of a dataset."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from lidwh.errors import LidwhError
from lidwh.ingest.datasets.sampling import nano_rows
from lidwh.warehouse.catalog import Catalog
from lidwh.warehouse.database.connection import Database
from lidwh.warehouse.database.sql_files import read_sql
from lidwh.warehouse.datasets import read_samples
from lidwh.warehouse.records import Dataset
from lidwh.warehouse.store import Store


def stratified_rows(catalog: Catalog, dataset: Dataset, size: int, seed: int) -> pa.Table:
    """The sample_id and the gold language of each chosen row."""
    with Database(catalog, [dataset.dataset]) as database:
        database.read_files([], [dataset])
        query = read_sql("commit/stratified_sample")
        return database.table(query, dataset_id=dataset.dataset_id, size=size, seed=seed)


def version_to_draw_by(catalog: Catalog, parent: Dataset, sample: str) -> Dataset:
    """A sample keeps its rows for as long as the texts stand, so new labels cost no inference."""
    stored = catalog.current_datasets.get(sample)
    earlier = (
        catalog.versions.get(stored.drawn_by, parent) if stored and stored.drawn_by else parent
    )
    is_other = earlier.dataset == parent.dataset and earlier.dataset_id != parent.dataset_id
    return earlier if is_other and _same_texts(catalog.store, earlier, parent) else parent


def _same_texts(store: Store, one: Dataset, other: Dataset) -> bool:
    if one.samples != other.samples or one.is_damaged:
        return False
    ours, theirs = (read_samples(store, each, ["text"]) for each in (one, other))
    return all(a.equals(b) for a, b in zip(ours, theirs, strict=False))


def nano_sample_ids(store: Store, parent: Dataset) -> list[int]:
    """Choose the rows of a dataset's nano edition."""
    batches = read_samples(store, parent, ["gold_label"])
    rows = nano_rows(label for batch in batches for label in batch["gold_label"].to_pylist())
    if not rows:
        raise LidwhError(f"No label of {parent.dataset} has five rows, so it has no nano edition.")
    return rows


def subset_batches(
    store: Store, parent: Dataset, sample_ids: ArrayLike
) -> Iterator[pa.RecordBatch]:
    """Some samples of a dataset, in their order there."""
    wanted = np.zeros(parent.samples, bool)
    wanted[np.asarray(sample_ids)] = True
    for batch in read_samples(store, parent):
        kept = batch.filter(wanted[batch["sample_id"].to_numpy()])
        if len(kept):
            yield kept.drop_columns(["sample_id", "n_chars"])
