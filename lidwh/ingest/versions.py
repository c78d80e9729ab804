"""Makes rows the current version of a dataset, and has its runs and its samples follow."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial

import pyarrow as pa
from numpy.typing import ArrayLike

from lidwh.errors import LidwhError
from lidwh.ingest.carrying import carry_runs
from lidwh.ingest.subsets import (
    nano_sample_ids,
    stratified_rows,
    subset_batches,
    version_to_draw_by,
)
from lidwh.support.paths import as_list, storable
from lidwh.warehouse.catalog import Catalog, current_datasets
from lidwh.warehouse.database.connection import Database
from lidwh.warehouse.database.sql_files import whole_view
from lidwh.warehouse.datasets import (
    StagedDataset,
    amend,
    read_samples,
    sample_size,
    while_stored,
)
from lidwh.warehouse.records import Dataset, DatasetSource
from lidwh.warehouse.store import Store, slug


def commit_version(
    store: Store,
    staged: StagedDataset,
    name: str,
    source: DatasetSource,
    *,
    same_rows: bool = False,
) -> Dataset:
    """Store a new version. `same_rows` says that rows with no texts are the current version's."""
    with store.lock(f"version-{slug(name)}"):
        earlier = current_datasets(store).get(storable(name))
        carry = None
        if earlier and earlier.dataset_id != staged.id_under(name):
            carry = partial(carry_runs, store, earlier, same_rows=same_rows)
        dataset = staged.commit(name, source, carry)
    redraw_samples(store, dataset)
    return dataset


def redraw_samples(store: Store, parent: Dataset) -> None:
    """Bring up to date the samples that were drawn before this dataset changed."""
    for sample in current_datasets(store).values():
        if sample.parent == parent.dataset and not _follows(sample, parent):
            with suppress(LidwhError):  # It cannot be drawn from these rows, and stays stale.
                draw_again(store, parent, sample)


def _follows(sample: Dataset, parent: Dataset) -> bool:
    if sample.change and parent.has_texts and not sample.has_texts:
        return False
    return (sample.revision, sample.corrections, sample.group_column) == (
        parent.dataset_id,
        parent.corrections,
        parent.group_column,
    )


def draw_again(store: Store, parent: Dataset, sample: Dataset) -> Dataset:
    """Make a sample or an edition anew from its parent as that is now."""
    if sample.revision == parent.dataset_id and not parent.has_texts:  # Both came in a bundle.
        return amend(store, replace(sample, corrections=parent.corrections))
    if sample.change:
        return edition_of(store, parent, sample.change)
    if drawn := sample_size(sample):
        return limit_dataset(store, parent, *drawn)
    return nano_dataset(store, parent, sample.dataset)


def limit_dataset(store: Store, parent: Dataset, size: int, seed: int) -> Dataset:
    """Store a seeded, stratified sample, unless the dataset is no larger."""
    if size >= parent.samples:
        return parent
    name = f"{parent.dataset}+limit={size}" + (f"+seed={seed}" if seed else "")

    def draw(version: Dataset) -> ArrayLike:
        rows: ArrayLike = stratified_rows(Catalog.open(store), version, size, seed)["sample_id"]
        return rows

    return _store_sample(store, parent, name, draw)


def nano_dataset(store: Store, parent: Dataset, name: str) -> Dataset:
    """Store a dataset's nano edition."""
    return _store_sample(store, parent, name, partial(nano_sample_ids, store))


def edition_name(parent: Dataset, change: str) -> str:
    """The name under which a dataset's edition is stored."""
    return f"{parent.dataset}+change={change}"


def edition_of(store: Store, parent: Dataset, change: str) -> Dataset:
    """Store a dataset's rows, in their order, with each text changed."""
    from lidwh.languages.changes import changer

    def changed(batch: pa.RecordBatch) -> pa.RecordBatch:
        if batch["text"].null_count:
            raise LidwhError(f"{parent.dataset} was imported without its texts.")
        texts = pa.array(map(changer(change), batch["text"].to_pylist()), pa.string())
        batch = batch.drop_columns(["sample_id", "n_chars"])
        return batch.set_column(batch.schema.get_field_index("text"), "text", texts)

    source = DatasetSource(origin=f"edition of {parent.dataset}", change=change)
    name = edition_name(parent, change)
    with while_stored(store, parent):
        return _store_child(store, parent, name, map(changed, read_samples(store, parent)), source)


def _store_sample(
    store: Store, parent: Dataset, name: str, draw: Callable[[Dataset], ArrayLike]
) -> Dataset:
    with while_stored(store, parent):
        drawn_by = version_to_draw_by(Catalog.open(store), parent, name)
        source = DatasetSource(origin=f"sample of {parent.dataset}", drawn_by=drawn_by.dataset_id)
        batches = subset_batches(store, parent, draw(drawn_by))
        return _store_child(store, parent, name, batches, source)


def _store_child(
    store: Store,
    parent: Dataset,
    name: str,
    batches: Iterable[pa.RecordBatch],
    source: DatasetSource,
) -> Dataset:
    lineage = lineage_of(store, [parent])
    source = replace(source, parent=parent.dataset, revision=parent.dataset_id, lineage=lineage)
    with store.scratch_folder() as scratch:
        groups = as_list(parent.group_column)
        staged = StagedDataset(store, scratch, batches, parent.label_source, group_names=groups)
        return commit_version(store, staged, name, source)


def lineage_of(store: Store, parents: list[Dataset]) -> tuple[str, ...]:
    """The lineage of a dataset that is made from these."""
    versions = {parent.dataset_id for parent in parents}
    with Database(Catalog.open(store)) as database:
        rows = database.rows(whole_view("lineage"))
    return tuple(sorted({row["name"] for row in rows if row["dataset_id"] in versions}))
