"""Imports a table of gold labels and predictions, or predictions for a stored dataset."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from lidwh.errors import LidwhError, listing
from lidwh.exchange.senders_labels import as_the_sender_reads_it
from lidwh.ingest.datasets.info import BuiltInDataset
from lidwh.ingest.datasets.registry import find_dataset
from lidwh.ingest.naming import dataset_name, file_model_name, origin_of_input
from lidwh.ingest.prepare import prepare_dataset
from lidwh.ingest.readers.answers import Answers, in_row_order, read_answers
from lidwh.ingest.readers.exported import ExportedRun, read_exported_run
from lidwh.ingest.readers.formats import Input, reading
from lidwh.ingest.readers.options import DatasetOptions, PredictionOptions
from lidwh.ingest.readers.predictions import join_answers, read_predictions
from lidwh.ingest.storing import Outcome, store_run
from lidwh.ingest.versions import commit_version
from lidwh.languages.labels import parse_labels
from lidwh.languages.sources import PLAIN
from lidwh.predictors.registry import find_model
from lidwh.predictors.weights import content_hash
from lidwh.support.in_memory import IN_PYTHON, InMemory
from lidwh.support.paths import storable
from lidwh.warehouse.batches import Rows, parquet_batches
from lidwh.warehouse.catalog import Catalog, current_datasets
from lidwh.warehouse.datasets import StagedDataset, read_samples
from lidwh.warehouse.records import Dataset, DatasetSource, Provenance, RunKind
from lidwh.warehouse.store import Store

_ANSWER_COLUMNS = ["raw_label", "score"]


def sample_columns(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Leave out the answers, so that only the dataset's columns remain."""
    return (batch.drop_columns(_ANSWER_COLUMNS) for batch in batches)


def store_import(
    store: Store, dataset: Dataset, batches: Iterable[pa.RecordBatch], provenance: Provenance
) -> Outcome:
    """Store another tool's answers as a run. A named model keeps its known training data."""
    if info := find_model(provenance.model):
        provenance = replace(provenance, trained_on=info.trained_on)
    answers = (batch.select(_ANSWER_COLUMNS) for batch in batches)
    return store_run(store, dataset, answers, provenance)


def import_table(
    store: Store, path: Input, model: str | None, dataset: str | None, options: PredictionOptions
) -> Outcome:
    """Store a table's predictions as a run, and its gold labels as a dataset if they are new."""
    weights = IN_PYTHON if isinstance(path, InMemory) else content_hash(path)
    dataset = dataset and storable(dataset)
    target = current_datasets(store).get(dataset or "")
    with reading(path):
        answers = read_answers(path, options) if target else None
    exported = None if answers else read_exported_run(path, options)
    if target and answers:
        batches = _joined(store, target, path, answers)
    elif exported:
        model = model or exported.model
        target = _exported_dataset(store, path, dataset, options, exported, model)
        batches = read_predictions(path, options)
    else:
        target, batches = (
            _dataset_for(store, path, dataset, options),
            read_predictions(path, options),
        )
    model = model or (
        str(path) if isinstance(path, InMemory) else file_model_name(store, path, weights)
    )
    info = find_model(model)
    provenance = Provenance(
        model=model,
        kind=RunKind.TABLE,
        library="imported",
        origin=origin_of_input(path),
        weights=weights,
        options=json.dumps(options.given(), sort_keys=True),
        label_source=(info and info.label_source) or PLAIN,
    )
    if exported:
        provenance = replace(
            provenance, label_source=exported.label_source, trained_on=exported.trained_on
        )
    return store_import(store, target, batches, provenance)


def _exported_dataset(
    store: Store,
    path: Input,
    name: str | None,
    options: PredictionOptions,
    exported: ExportedRun,
    model: str,
) -> Dataset:
    """The dataset of an export, read as it was where the export was made."""
    info = find_dataset(exported.dataset)
    if isinstance(info, BuiltInDataset) and name is None:
        prepare_dataset(store, info.name, DatasetOptions())
    dataset = _dataset_for(store, path, name, options, exported)
    corrections = [replace(x, model=x.model and model) for x in exported.corrections]
    return as_the_sender_reads_it(store, dataset, exported.lineage, corrections, [model])


def _joined(
    store: Store, dataset: Dataset, path: Input, answers: Answers
) -> Iterator[pa.RecordBatch]:
    def values(column: str) -> list[str]:
        batches = read_samples(store, dataset, [column])
        return [
            x for batch in batches for x in batch[0].cast(pa.string()).fill_null("").to_pylist()
        ]

    with reading(path):
        columns = pq.read_schema(store.samples_file(dataset)).names
        order = in_row_order(answers, dataset.samples, columns, values)
        yield from join_answers(answers, order, read_samples(store, dataset, ["gold_label"]))


def _dataset_for(
    store: Store,
    path: Input,
    name: str | None,
    options: PredictionOptions,
    exported: ExportedRun | None = None,
) -> Dataset:
    """A stored dataset that has the table's rows, or else a new one."""
    stored, origin = current_datasets(store), origin_of_input(path)
    with store.scratch_folder() as scratch:
        samples = sample_columns(read_predictions(path, options))
        label_source = exported.gold_label_source if exported else PLAIN
        staged = StagedDataset(store, scratch, samples, label_source)
        alike = [
            other
            for other in stored.values()
            if name in (None, other.dataset)
            and other.samples == staged.samples
            and not other.is_damaged
        ]
        for other in alike:
            if other.origin == origin and _says_more(staged, other, options):
                continue
            is_named = other.dataset in (name, exported and exported.dataset)
            if _same_rows(store, other, read_predictions(path, options), need_text=not is_named):
                if options.group_column:
                    raise LidwhError(
                        f"These rows are already stored as {other.dataset}, and use its groups. "
                        "To change the groups, ingest that dataset with --group-column."
                    )
                return other
        if name in stored and stored[name].origin not in (origin, ""):
            raise LidwhError(
                f"{path} does not have the rows of {listing([name])}, in their order. "
                "Give it another name with --dataset."
            )
        if exported and not name:
            # A named dataset's name is kept for its real files.
            own = exported.dataset + ("_imported" if find_dataset(exported.dataset) else "")
            name = own if own not in stored or stored[own].origin == origin else None
        name = name or dataset_name(store, path, staged)
        is_relabelled = stored.get(name) in alike and _same_answers(
            store, stored[name], path, options
        )
        source = DatasetSource(origin=origin)
        return commit_version(store, staged, name, source, same_rows=is_relabelled)


def _says_more(staged: StagedDataset, stored: Dataset, options: PredictionOptions) -> bool:
    """Whether a table gives groups or scripts that the dataset which was made from it lacks."""
    new = staged.summary
    has_scripts = any(count.script for count in new.gold_counts)
    return bool(
        options.group_column
        or (new.group_column and not stored.group_column)
        or (has_scripts and new.gold_counts != stored.gold_counts)
    )


def _same_rows(
    store: Store, dataset: Dataset, batches: Iterator[pa.RecordBatch], *, need_text: bool
) -> bool:
    """Without texts, equal gold labels only count if the user named the dataset."""
    stored = read_samples(store, dataset, ["text", "gold_label"])
    rows = (row for batch in stored for row in zip(*batch.to_pydict().values(), strict=True))
    for batch in batches:
        if need_text and pc.all(batch["text"].is_null()).as_py():
            return False
        for text, label in zip(
            batch["text"].to_pylist(), batch["gold_label"].to_pylist(), strict=True
        ):
            stored_text, stored_label = next(rows)
            is_same_gold = parse_labels(label) == parse_labels(stored_label, dataset.label_source)
            if not (label == stored_label or is_same_gold) or text not in (None, stored_text):
                return False
    return True


def _same_answers(store: Store, dataset: Dataset, path: Input, options: PredictionOptions) -> bool:
    """Rows with no text are known to be the same ones if the table still answers them alike."""
    stored_runs = Catalog.open(store).runs_where(dataset_id=dataset.dataset_id)
    runs = [run for run in stored_runs if run.origin == origin_of_input(path)]
    if not runs or runs[0].is_damaged:
        return False
    file = store.root / runs[0].folder / "predictions.parquet"
    stored = Rows(parquet_batches(file, _ANSWER_COLUMNS))
    return all(
        batch["text"].null_count == len(batch)
        and stored.take(len(batch)).to_pydict() == batch.select(_ANSWER_COLUMNS).to_pydict()
        for batch in read_predictions(path, options)
    )
