"""Stores answers that are at hand as a run."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass

import pyarrow as pa

from lidwh.warehouse import staging
from lidwh.warehouse.runs import commit_run, request
from lidwh.warehouse.schemas import Record
from lidwh.warehouse.staging import StagedRun
from lidwh.warehouse.store import Store

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outcome:
    """`inferred` counts the texts that the model was given now: 0 for a stored run."""

    model: str
    dataset: str
    run_id: str
    inferred: int
    dataset_id: str


def outcome_of(record: Record, run_id: str, inferred: int = 0) -> Outcome:
    return Outcome(record["model"], record["dataset"], run_id, inferred, record["dataset_id"])


def run_title(record: Record) -> str:
    return f"{record['model']} on {record['dataset']}"


def stage_all(staged: StagedRun, answers: Iterable[pa.RecordBatch]) -> None:
    first_id = 0
    for batch in filter(len, answers):
        staged.write_part(first_id, batch)
        first_id += len(batch)


def store_run(
    store: Store, dataset: Record, answers: Iterable[pa.RecordBatch], facts: Record
) -> Outcome:
    """The run is known by its answers, so no setting that changes them can be overlooked."""
    record = request(dataset, facts | {"is_pinned": False})
    with staging.temporary(store) as staged:
        stage_all(staged, answers)
        run_id, is_new = commit_run(store, staged, record, dataset["samples"])
    stored = f"stored {dataset['samples']:,} predictions"
    log.info(f"{run_title(record)}: {stored if is_new else f'already stored as run {run_id}'}.")
    return outcome_of(record, run_id)
