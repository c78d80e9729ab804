"""Chooses the rows of a seeded sample of a dataset."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from lidwh.errors import LidwhError
from lidwh.ingest.datasets.sampling import nano_rows
from lidwh.warehouse.catalog import Catalog
from lidwh.warehouse.connection import Database
from lidwh.warehouse.datasets import read_samples
from lidwh.warehouse.schemas import Record
from lidwh.warehouse.sql_files import read_sql
from lidwh.warehouse.store import Store


class Draw(NamedTuple):
    sample_ids: ArrayLike
    drawn_by: str  # The version whose labels chose them.


def stratified_rows(
    catalog: Catalog, dataset: Record, size: int, seed: int, drawn_by: Record | None = None
) -> pa.Table:
    """The sample_id and the gold language of each chosen row."""
    versions = {each["dataset_id"]: each for each in (dataset, drawn_by or dataset)}
    with Database(catalog, [dataset["dataset"]]) as database:
        database.read_files([], versions.values())
        return database.table(
            read_sql("commit/stratified_sample"),
            dataset_id=dataset["dataset_id"],
            drawn_by=(drawn_by or dataset)["dataset_id"],
            size=size,
            seed=seed,
        )


def limited_draw(store: Store, parent: Record, name: str, size: int, seed: int) -> Draw:
    """A correction to the labels leaves a sample its rows, unless it would then lack a language."""
    catalog = Catalog.open(store)
    rows = stratified_rows(catalog, parent, size, seed)
    stored = catalog.current_datasets.get(name, {})
    earlier = catalog.versions.get(stored.get("drawn_by") or stored.get("revision") or "")
    if (
        earlier
        and earlier["dataset_id"] != parent["dataset_id"]
        and _same_texts(store, earlier, parent)
    ):
        kept = stratified_rows(catalog, parent, size, seed, earlier)
        if len(kept["gold"].unique()) >= len(rows["gold"].unique()):
            return Draw(kept["sample_id"], earlier["dataset_id"])
    return Draw(rows["sample_id"], parent["dataset_id"])


def _same_texts(store: Store, one: Record, other: Record) -> bool:
    if one["samples"] != other["samples"] or one["is_damaged"]:
        return False
    ours, theirs = (read_samples(store, each, ["text"]) for each in (one, other))
    return all(a.equals(b) for a, b in zip(ours, theirs, strict=False))


def nano_draw(store: Store, parent: Record) -> Draw:
    batches = read_samples(store, parent, ["gold_label"])
    rows = nano_rows(label for batch in batches for label in batch["gold_label"].to_pylist())
    if not rows:
        raise LidwhError(
            f"No label of {parent['dataset']} has five rows, so it has no nano edition."
        )
    return Draw(rows, parent["dataset_id"])


def subset_batches(store: Store, parent: Record, sample_ids: ArrayLike) -> Iterator[pa.RecordBatch]:
    """Some samples of a dataset, in their order there."""
    wanted = np.zeros(parent["samples"], bool)
    wanted[np.asarray(sample_ids)] = True
    for batch in read_samples(store, parent):
        kept = batch.filter(wanted[batch["sample_id"].to_numpy()])
        if len(kept):
            yield kept.drop_columns(["sample_id", "n_chars"])
