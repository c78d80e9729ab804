"""Stores answers that are at hand as a run."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, replace

import pyarrow as pa

from lidwh.warehouse import staging
from lidwh.warehouse.records import Dataset, PlannedRun, Provenance, Run
from lidwh.warehouse.runs import commit_run, plan_run
from lidwh.warehouse.staging import StagedRun
from lidwh.warehouse.store import Store

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outcome:
    """What an ingest returns for a run. `inferred` counts the texts that it labelled now."""

    model: str
    dataset: str
    run_id: str
    inferred: int
    dataset_id: str


def outcome_of(run: Run, inferred: int = 0) -> Outcome:
    """What the caller of an ingest is told of a stored run."""
    return Outcome(run.model, run.dataset, run.run_id, inferred, run.dataset_id)


def run_title(run: PlannedRun) -> str:
    """What messages call a run."""
    return f"{run.model} on {run.dataset}"


def stage_all(staged: StagedRun, answers: Iterable[pa.RecordBatch]) -> None:
    """Stage answers that come in the order of their samples."""
    first_id = 0
    for batch in filter(len, answers):
        staged.write_part(first_id, batch)
        first_id += len(batch)


def store_run(
    store: Store, dataset: Dataset, answers: Iterable[pa.RecordBatch], provenance: Provenance
) -> Outcome:
    """Store answers as a run that is known by them, so that no setting can be overlooked."""
    planned = plan_run(replace(provenance, is_pinned=False), dataset)
    with staging.temporary(store) as staged:
        stage_all(staged, answers)
        run, is_new = commit_run(store, staged, planned, dataset.samples)
    stored = f"stored {dataset.samples:,} predictions"
    log.info(f"{run_title(run)}: {stored if is_new else f'already stored as run {run.run_id}'}.")
    return outcome_of(run)
