"""Stores predictions that no predictor of ours made."""

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, cast

import pyarrow as pa
import pyarrow.compute as pc

from lidwh.errors import LidwhError, listing
from lidwh.ingest.naming import name_for_file, origin_of
from lidwh.ingest.prepare import dataset_holder, report_unknown_labels
from lidwh.ingest.readers.predictions import read_predictions
from lidwh.ingest.readers.table import BATCH_ROWS, ReadOptions
from lidwh.ingest.runner import Outcome, model_holder, run_title
from lidwh.languages.labels import parse_label
from lidwh.languages.sources import PLAIN
from lidwh.predictors.registry import find_model
from lidwh.predictors.weights import content_hash
from lidwh.warehouse.datasets import StagedDataset, current_datasets, read_samples
from lidwh.warehouse.runs import StagedRun, reuse_run
from lidwh.warehouse.schemas import DatasetRecord, RunRecord
from lidwh.warehouse.store import Store, digest

log = logging.getLogger(__name__)

_ANSWER_COLUMNS = ["raw_label", "score"]


def sample_columns(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    return (batch.drop_columns(_ANSWER_COLUMNS) for batch in batches)


def store_run(
    store: Store, dataset: DatasetRecord, batches: Iterable[pa.RecordBatch], **facts: Any
) -> Outcome:
    """`facts` are fields of the run's record: model, origin, weights and label_source at least."""
    run_id = digest(facts["model"], facts["weights"], facts["label_source"], dataset["dataset_id"])
    record = RunRecord(
        run_id=run_id,
        identity=run_id,
        model=facts["model"],
        dataset=dataset["dataset"],
        dataset_id=dataset["dataset_id"],
        origin=facts["origin"],
        weights=facts["weights"],
        library="imported",
        options="{}",
        preprocessing="unknown",
        top_k=1,
        licence="unknown",
        has_confidence=True,
        model_labels=[],
        trained_on=list(info.trained_on) if (info := find_model(facts["model"])) else [],
    )
    record.update(cast(RunRecord, facts))
    title = run_title(record)
    with store.lock(f"run-{run_id}"):
        if reuse_run(store, record):
            log.info(f"{title}: already stored as run {run_id}.")
        else:
            staged, first_id = StagedRun(store, run_id), 0
            for batch in batches:
                staged.write_part(first_id, batch.select(_ANSWER_COLUMNS).to_pydict())
                first_id += len(batch)
            staged.commit(record, dataset["samples"])
            log.info(f"{title}: stored {first_id:,} predictions.")
    return Outcome(record["model"], record["dataset"], run_id, 0)


def import_table(
    store: Store,
    path: Path,
    model: str | None,
    dataset: str | None,
    options: ReadOptions,
    prediction_column: str | None,
    score_column: str | None,
) -> Outcome:
    """Import a table of gold label, prediction, and optionally score and text."""

    def batches() -> Iterator[pa.RecordBatch]:
        return read_predictions(
            path, options, prediction_column=prediction_column, score_column=score_column
        )

    weights, origin = content_hash(path), origin_of(path)
    stored = current_datasets(store)
    with store.scratch_folder() as scratch:
        staged = StagedDataset(store, scratch, sample_columns(batches()), PLAIN)
        # The same rows as a stored dataset: join its ranking.
        same = (
            other
            for name, other in stored.items()
            if dataset in (None, name)
            and other["samples"] == staged.samples
            and _same_rows(store, other, batches(), need_text=dataset is None)
        )
        target = next(same, None)
        if target is None and dataset in stored and stored[dataset]["origin"] != origin:
            raise LidwhError(
                f"{path} does not have the rows of {listing([dataset])}, in their order. "
                "Give it another name with --dataset."
            )
        if target is None:
            name = dataset or name_for_file(path, dataset_holder(store, staged))
            target = staged.commit(name, origin)
    report_unknown_labels(target)
    model = model or name_for_file(path, model_holder(store, weights))
    info = find_model(model)
    return store_run(
        store,
        target,
        batches(),
        model=model,
        origin=origin,
        weights=", ".join(filter(None, [weights, prediction_column, score_column])),
        label_source=(info and info.label_source) or PLAIN,
    )


def _same_rows(
    store: Store, dataset: DatasetRecord, batches: Iterator[pa.RecordBatch], *, need_text: bool
) -> bool:
    """Without texts, equal gold labels only count if the user named the dataset."""
    stored = read_samples(store, dataset, BATCH_ROWS, ["text", "gold_label"])
    rows = (row for batch in stored for row in zip(*batch.to_pydict().values(), strict=True))
    for batch in batches:
        if need_text and pc.all(batch["text"].is_null()).as_py():
            return False
        for text, label in zip(
            batch["text"].to_pylist(), batch["gold_label"].to_pylist(), strict=True
        ):
            stored_text, stored_label = next(rows)
            is_same_gold = parse_label(label) == parse_label(stored_label, dataset["label_source"])
            if not (label == stored_label or is_same_gold) or text not in (None, stored_text):
                return False
    return True
