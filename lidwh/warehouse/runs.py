"""What makes two runs the same one, and how staged answers become a run with one rename."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from lidwh.support.paths import local_path, storable
from lidwh.version import VERSION
from lidwh.warehouse import schemas
from lidwh.warehouse.batches import parquet_batches
from lidwh.warehouse.catalog import Catalog
from lidwh.warehouse.database.connection import Database
from lidwh.warehouse.database.sql_files import read_sql
from lidwh.warehouse.datasets import while_stored
from lidwh.warehouse.files import commit_folder
from lidwh.warehouse.record_files import (
    is_intact,
    make_current,
    now,
    read_record,
    read_records,
    write_first_record,
)
from lidwh.warehouse.records import AnyRun, Dataset, PlannedRun, Provenance, Run, fields_of
from lidwh.warehouse.staging import StagedRun
from lidwh.warehouse.store import Store, dataset_folder, digest, runs_folder

_ANSWER_COLUMNS = ["raw_label", "score", "top_k", "answer"]


def plan_run(provenance: Provenance, dataset: Dataset) -> PlannedRun:
    """Describe the run of a model, or a copy of another run, on a dataset."""
    return PlannedRun(
        **fields_of(Provenance, replace(provenance, model=storable(provenance.model))),
        dataset=dataset.dataset,
        dataset_id=dataset.dataset_id,
    )


def identity(run: PlannedRun) -> str:
    """A pinned run is known by this and its top_k. Any other, by these and its answers."""
    if not run.is_pinned:
        return digest(run.model, run.dataset_id)
    *settings, code_revision = run.settings.values()
    # The first revision adds nothing, which keeps the ids of stored runs and parts.
    return digest(*settings, run.dataset_id, *([code_revision] if run.code_revision > 1 else []))


def planned_id(run: PlannedRun) -> str:
    """The id of a pinned run, unless a repetition of it gives other answers."""
    return digest(identity(run), run.top_k)


def reuse_run(store: Store, wanted: PlannedRun) -> Run | None:
    """Make a stored run that answers a pinned request the current one, and return it."""
    for run in read_records(store, Run, runs_folder(wanted)):
        is_enough = run.identity == identity(wanted) and run.top_k >= wanted.top_k
        if is_enough and is_intact(store, Run, run.folder):
            return make_current(store, redescribed(run, wanted))
    return None


def redescribed(run: AnyRun, wanted: Provenance) -> AnyRun:
    """A stored run that is asked for again, with what is said of its model now."""
    # A copy of the weights does not take the place of the file that was ingested.
    has_moved = run.origin != wanted.origin and not local_path(run.origin)
    # A stated licence is in the spec, by which the run is brought up to date.
    located = wanted if has_moved or run.licence != wanted.licence else run
    return replace(
        run,
        kind=located.kind,
        origin=located.origin,
        spec=located.spec,
        licence=wanted.licence,
        has_confidence=wanted.has_confidence,
        trained_on=wanted.trained_on,
    )


def commit_run(
    store: Store, staged: StagedRun, planned: PlannedRun, samples: int, seconds: float | None = None
) -> tuple[Run, bool]:
    """Make these answers the model's current run. Return it, and whether it is new."""
    with while_stored(store, planned), store.lock(f"commit-{identity(planned)}"):
        run_id = _id_for(store, staged, planned, samples)
        place = f"{runs_folder(planned)}/{run_id}"
        if is_intact(store, Run, place) and (stored := read_record(store, Run, place)):
            return make_current(store, replace(stored, **fields_of(PlannedRun, planned))), False
        with store.scratch_folder() as scratch:
            (folder := scratch / "run").mkdir()
            emitted, tokens = _write_predictions(folder, run_id, staged.answers(samples))
            _write_counts(store, folder, store.root / _version_folder(planned) / "samples.parquet")
            run = Run(
                **fields_of(PlannedRun, planned),
                run_id=run_id,
                identity=identity(planned),
                emitted_labels=tuple(sorted(emitted)),
                samples=samples,
                seconds=seconds,
                input_tokens=tokens.get("input_tokens"),
                output_tokens=tokens.get("output_tokens"),
                lidwh_version=VERSION,
                folder=place,
                finished_at=now(),
                chosen_at=now(),
            )
            with store.lock("datasets"), while_stored(store, planned):
                if (store.root / place).exists():  # A damaged copy.
                    store.remove(store.root / place)
                write_first_record(store, folder, run)
                commit_folder(folder, store.root / place)
    return run, True


def _version_folder(run: PlannedRun) -> str:
    return dataset_folder(run.dataset, run.dataset_id)


def _id_for(store: Store, staged: StagedRun, run: PlannedRun, samples: int) -> str:
    planned = planned_id(run)
    first = f"{runs_folder(run)}/{planned}"
    if run.is_pinned and not is_intact(store, Run, first):
        return planned
    answers = _hash_answers(staged.answers(samples))
    stored = parquet_batches(store.root / first / "predictions.parquet")
    return (
        planned if run.is_pinned and answers == _hash_answers(stored) else digest(planned, answers)
    )


def _hash_answers(tables: Iterable[pa.Table | pa.RecordBatch]) -> str:
    """The same for the same answers, however they are grouped."""
    hashes = {name: hashlib.sha256() for name in _ANSWER_COLUMNS}
    for table in tables:
        for name, running in hashes.items():
            # Each value, and a comma after it.
            listed = json.dumps(table[name].to_pylist(), separators=(",", ":"))
            running.update(f"{listed[1:-1]},".encode())
    return digest([running.hexdigest() for running in hashes.values()])


def _write_predictions(
    folder: Path, run_id: str, groups: Iterable[pa.Table]
) -> tuple[set[str], dict[str, int]]:
    """Return the labels in the answers, and the tokens that they cost."""
    emitted: set[str] = set()
    tokens: dict[str, int] = {}
    with pq.ParquetWriter(
        folder / "predictions.parquet",
        schemas.PREDICTIONS,
        compression="zstd",
        use_dictionary=["run_id", "raw_label", "top_k.list.element.label"],
        column_encoding={"sample_id": "DELTA_BINARY_PACKED", "score": "BYTE_STREAM_SPLIT"},
    ) as writer:
        for group in groups:
            writer.write_table(group.set_column(0, "run_id", pa.repeat(run_id, len(group))))
            runners_up = pc.struct_field(pc.list_flatten(group["top_k"]), "label")
            for labels in (group["raw_label"], runners_up):
                emitted.update(pc.unique(labels).drop_null().to_pylist())
            for name in ("input_tokens", "output_tokens"):
                if group[name].null_count < len(group):
                    tokens[name] = tokens.get(name, 0) + pc.sum(group[name]).as_py()
    return emitted, tokens


def _write_counts(store: Store, folder: Path, samples_file: Path) -> None:
    files = {"predictions": str(folder / "predictions.parquet"), "samples": str(samples_file)}
    with Database(Catalog.empty(store)) as database:
        counts = database.table(read_sql("commit/counts"), **files)
    pq.write_table(counts.cast(schemas.COUNTS), folder / "counts.parquet", compression="zstd")
