"""Stores the runs of a bundle, or of another warehouse, on the user's own copy of each dataset."""

import logging
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from lidwh.errors import LidwhError
from lidwh.exchange.bundle_export import write_bundle
from lidwh.exchange.bundle_format import BundledDataset, BundledRun
from lidwh.exchange.bundle_reading import Unpacked, unpack
from lidwh.exchange.senders_labels import as_the_sender_reads_it
from lidwh.ingest.datasets.info import BuiltInDataset
from lidwh.ingest.datasets.registry import find_dataset
from lidwh.ingest.job import make_ready
from lidwh.ingest.prepare import prepare_dataset
from lidwh.ingest.readers.options import DatasetOptions
from lidwh.ingest.storing import Outcome, outcome_of, run_title, store_run
from lidwh.ingest.versions import edition_name, edition_of
from lidwh.results.robustness import as_on_editions
from lidwh.results.scope import open_catalog, open_scope
from lidwh.results.selection import Selection
from lidwh.support.paths import origin_of
from lidwh.warehouse.batches import parquet_batches
from lidwh.warehouse.catalog import Catalog, current_datasets
from lidwh.warehouse.datasets import CopiedDataset, content_of
from lidwh.warehouse.records import FROM_BUNDLE, Dataset, DatasetSource, Provenance, RunKind
from lidwh.warehouse.store import Store, digest

log = logging.getLogger(__name__)


def import_bundle(
    store: Store, path: Path, model: str | None, dataset: str | None
) -> list[Outcome]:
    """`path` is a bundle or a warehouse. `model` and `dataset` choose among its runs."""
    make_ready(store)
    with store.scratch_folder() as scratch:
        file = path
        if path.is_dir():
            if path.resolve() == store.path.resolve():
                raise LidwhError(f"{path} is this warehouse, and cannot be imported into itself.")
            chosen = Selection(model=model, dataset=dataset)
            with open_scope(open_catalog(Store(path)), chosen) as scope:
                write_bundle(scope, file := scratch / "bundle.zip", texts=True)
            model = dataset = None
        parts = [_only(part, model, dataset) for part in unpack(file, scratch)]
        if not (parts := [part for part in parts if part.answers]):
            raise LidwhError(f"{path} has no such run.")
        editions = [x for x in parts if any(_is_edition(x, other) for other in parts)]
        outcomes = []
        for part in (part for part in parts if part not in editions):
            outcomes += (stored := _store(store, part, path))
            originals = dict(zip(part.entry.runs, stored, strict=True))
            for edition in (each for each in editions if _is_edition(each, part)):
                _store_edition(store, edition, originals, path)
        return outcomes


def _is_edition(part: Unpacked, of: Unpacked) -> bool:
    entry, original = part.entry, of.entry
    return (
        bool(entry.change)
        and entry.revision == original.dataset_id != entry.dataset_id
        and entry.samples == original.samples
        and {*entry.runs} <= {*original.runs}
    )


def _only(part: Unpacked, model: str | None, dataset: str | None) -> Unpacked:
    entry = part.entry
    names = [entry.dataset, entry.parent] if entry.change and entry.parent else [entry.dataset]
    is_wanted = not dataset or dataset.lower() in map(str.lower, names)
    places = [
        place
        for place, run in enumerate(entry.runs)
        if is_wanted and (model or run.model).lower() == run.model.lower()
    ]
    entry = replace(entry, runs=tuple(entry.runs[place] for place in places))
    return Unpacked(entry, part.folder, [part.answers[place] for place in places])


def _store(store: Store, part: Unpacked, path: Path) -> list[Outcome]:
    catalog, entry = Catalog.open(store), part.entry
    names = {run.model: _name_for(catalog, run, path) for run in entry.runs}
    corrections = [replace(x, model=names.get(x.model or "", x.model)) for x in entry.corrections]
    dataset = _own_copy(store, entry) or _store_dataset(store, entry, part.folder)
    dataset = as_the_sender_reads_it(store, dataset, entry.lineage, corrections, names.values())
    if dataset.group_column != entry.group_column:
        log.warning(
            f"Your copy of {dataset.dataset} groups its rows differently, so the intervals will "
            "differ from the sender's."
        )
    return [
        _store_run(store, dataset, file, replace(_provenance(run, path), model=names[run.model]))
        for run, file in zip(entry.runs, part.answers, strict=True)
    ]


def _store_edition(
    store: Store, part: Unpacked, originals: Mapping[BundledRun, Outcome], path: Path
) -> None:
    """Store its runs so that `robustness` pairs them with those on the user's own dataset."""
    catalog, entry = Catalog.open(store), part.entry
    parent = catalog.versions[originals[entry.runs[0]].dataset_id]
    if edition := _own_edition(store, parent, part):
        for run, file in zip(entry.runs, part.answers, strict=True):
            [original] = catalog.runs_where(run_id=originals[run].run_id)
            settings: dict[str, Any] = as_on_editions(original).settings
            _store_run(store, edition, file, replace(_provenance(run, path), **settings))
    else:
        log.warning(
            f"The runs on {entry.dataset} are left out, because your version of lidwh changes "
            "the texts differently."
        )


def _own_edition(store: Store, parent: Dataset, part: Unpacked) -> Dataset | None:
    entry, change = part.entry, str(part.entry.change)
    if parent.has_texts:
        made = edition_of(store, parent, change)
        is_same = made.dataset_id == entry.dataset_id or content_of(store, made) == entry.content
        return made if is_same else None
    dataset_id = entry.dataset_id if parent.dataset == entry.parent else digest(entry.dataset_id)
    own = current_datasets(store).get(name := edition_name(parent, change))
    if own and own.dataset_id == dataset_id and not own.is_damaged:
        return own
    copied = CopiedDataset(store, part.folder, dataset_id, entry.label_source, entry.group_column)
    source = replace(_source(entry), parent=parent.dataset, revision=parent.dataset_id)
    return copied.commit(name, replace(source, change=change))


def _store_run(store: Store, dataset: Dataset, answers: Path, provenance: Provenance) -> Outcome:
    catalog = Catalog.open(store, [dataset.dataset])
    for own in catalog.runs_where(dataset_id=dataset.dataset_id, model=provenance.model)[:1]:
        if own.is_pinned and own.settings == provenance.settings and not own.is_damaged:
            log.info(f"You have already run {run_title(own)}, so your own run is kept.")
            return outcome_of(own)
    return store_run(store, dataset, parquet_batches(answers), provenance)


def _source(entry: BundledDataset) -> DatasetSource:
    return DatasetSource(origin=FROM_BUNDLE, revision=entry.revision, lineage=entry.lineage)


def _provenance(run: BundledRun, path: Path) -> Provenance:
    return Provenance(**asdict(run), kind=RunKind.BUNDLE, origin=origin_of(path))


def _name_for(catalog: Catalog, run: BundledRun, path: Path) -> str:
    """Another model of the same name must not be superseded."""
    settings = _provenance(run, path).settings
    editions = {each.dataset_id for each in catalog.datasets if each.change}
    for own in [x for x in catalog.runs_where(model=run.model) if x.dataset_id not in editions][:1]:
        is_alike = own.settings == settings and (own.is_pinned or own.kind is RunKind.BUNDLE)
        if not (is_alike or own.origin == origin_of(path)):
            return f"{run.model}@{path.resolve().stem}"
    return run.model


def _own_copy(store: Store, entry: BundledDataset) -> Dataset | None:
    """The current dataset that has these rows, under any name."""
    if isinstance(find_dataset(entry.dataset), BuiltInDataset):
        prepare_dataset(store, entry.dataset, DatasetOptions())
    stored = [x for x in current_datasets(store).values() if x.samples == entry.samples]
    for own in sorted(stored, key=lambda own: own.dataset_id != entry.dataset_id):
        if own.is_damaged or (entry.has_texts and not own.has_texts):
            continue
        if own.dataset_id == entry.dataset_id:
            return own
        is_alike = own.has_texts and own.label_source == entry.label_source
        if is_alike and content_of(store, own) == entry.content:
            log.info(
                f"The bundle's {entry.dataset} has the same rows as your {own.dataset}, so its "
                "runs are added to that dataset."
            )
            return own
    return None


def _store_dataset(store: Store, entry: BundledDataset, folder: Path) -> Dataset:
    stored, name, dataset_id = current_datasets(store), entry.dataset, entry.dataset_id
    if name in stored and stored[name].dataset_id != dataset_id:
        name, dataset_id = f"{name}@{dataset_id[:8]}", digest(dataset_id)
        log.warning(
            f"Your {entry.dataset} has different rows, so the bundle's dataset is stored as {name}."
        )
    source = _source(entry)
    if entry.parent in stored and stored[entry.parent].dataset_id == entry.revision:
        source = replace(source, parent=entry.parent, change=entry.change)
    copied = CopiedDataset(store, folder, dataset_id, entry.label_source, entry.group_column)
    return copied.commit(name, source)
