"""What makes two runs the same one, and how staged answers become a run with one rename."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from lidwh.support.paths import local_path, storable
from lidwh.version import VERSION
from lidwh.warehouse import schemas
from lidwh.warehouse.batches import parquet_batches
from lidwh.warehouse.database.connection import memory_limit, open_duckdb
from lidwh.warehouse.database.shell_file import publish_labels
from lidwh.warehouse.database.sql_files import in_order, read_sql, relations
from lidwh.warehouse.datasets import while_stored
from lidwh.warehouse.files import commit_folder
from lidwh.warehouse.label_map import run_labels
from lidwh.warehouse.record_files import (
    is_intact,
    make_current,
    now,
    read_record,
    read_records,
    with_defaults,
    write_record,
)
from lidwh.warehouse.schemas import Record
from lidwh.warehouse.staging import StagedRun
from lidwh.warehouse.store import Store, digest

# Two pinned runs that agree on these give the same answer for the same text.
ANSWERED_BY = ("model", "weights", "library", "options", "preprocessing", "code_revision")

_DESCRIPTION = ("licence", "has_confidence", "trained_on")
_SET_BY_COMMIT = (
    *("run_id", "identity", "emitted_labels", "samples", "seconds", "input_tokens"),
    *("output_tokens", "lidwh_version", "finished_at", "files", "chosen_at"),
)
_ANSWER_COLUMNS = ["raw_label", "score", "top_k", "answer"]


def request(dataset: Record, facts: Record) -> Record:
    """The record of a run that is yet to be stored."""
    record = with_defaults({"top_k": 1, "model_labels": []} | facts, schemas.RUN)
    record |= {"model": storable(record["model"])}
    record |= {"dataset": dataset["dataset"], "dataset_id": dataset["dataset_id"]}
    return {name: value for name, value in record.items() if name not in _SET_BY_COMMIT}


def identity(record: Record) -> str:
    """A pinned run is known by this and its top_k. Any other, by these and its answers."""
    if not record["is_pinned"]:
        return digest(record["model"], record["dataset_id"])
    *settings, code_revision = (record[name] for name in ANSWERED_BY)
    # Revision 1 adds nothing, so runs and parts from before there were revisions keep their ids.
    return digest(*settings, record["dataset_id"], *[code_revision] * (code_revision > 1))


def planned_id(record: Record) -> str:
    """The id of a pinned run, unless a repetition of it gives other answers."""
    return digest(identity(record), record["top_k"])


def is_imported(run: Record) -> bool:
    return run["preprocessing"] == "unknown" and not run["members"]


def cascade_threshold(ensemble: Record) -> float | None:
    """None if the members vote."""
    threshold = ensemble["origin"].partition("@")[2]
    return float(threshold) if threshold else None


def reuse_run(store: Store, wanted: Record) -> str | None:
    """Make a stored run that answers a pinned request the current one, and return its id."""
    for rival in _rivals(store, wanted):
        folder = store.runs_folder(wanted) / rival["run_id"]
        if rival["top_k"] >= wanted["top_k"] and is_intact(folder, "run"):
            # A copy of the weights does not take the place of the file that was ingested.
            has_moved = rival["origin"] != wanted["origin"] and not local_path(rival["origin"])
            # A stated licence is in the spec, by which the run is brought up to date.
            is_restated = rival["licence"] != wanted["licence"]
            place = ("origin", "spec") if has_moved or is_restated else ()
            make_current(folder, "run", {name: wanted[name] for name in (*place, *_DESCRIPTION)})
            return str(rival["run_id"])
    return None


def commit_run(
    store: Store, staged: StagedRun, record: Record, samples: int, seconds: float | None = None
) -> tuple[str, bool]:
    """Make these answers the model's current run. Return its id, and whether it is new."""
    parent = store.runs_folder(record)
    with while_stored(store, record), store.lock(f"commit-{identity(record)}"):
        run_id = _id_for(store, staged, record, samples)
        if is_intact(parent / run_id, "run"):
            stored = read_record(parent / run_id, "run") or {}
            _publish_labels(store, record, run_id, stored["emitted_labels"])
            make_current(parent / run_id, "run", record)
            return run_id, False
        with store.scratch_folder() as scratch:
            (folder := scratch / "run").mkdir()
            emitted, tokens = _write_predictions(folder, run_id, staged.answers(samples))
            _write_counts(store, folder, store.dataset_folder(record) / "samples.parquet")
            _publish_labels(store, record, run_id, emitted)
            completed = record | tokens
            completed |= {
                "run_id": run_id,
                "identity": identity(record),
                "emitted_labels": sorted(emitted),
                "samples": samples,
                "seconds": seconds,
                "lidwh_version": VERSION,
                "finished_at": now(),
            }
            with store.lock("datasets"), while_stored(store, record):
                if (parent / run_id).exists():  # A damaged copy.
                    store.remove(parent / run_id)
                write_record(folder, "run", completed, among=parent)
                commit_folder(folder, parent / run_id)
    return run_id, True


def _publish_labels(store: Store, record: Record, run_id: str, emitted: Iterable[str]) -> None:
    dataset = read_record(store.dataset_folder(record), "dataset") or {"corrections": None}
    publish_labels(
        store, run_labels(record | {"run_id": run_id, "emitted_labels": emitted}, dataset)
    )


def _rivals(store: Store, record: Record) -> list[Record]:
    stored = read_records(store.runs_folder(record), "run")
    return [rival for rival in stored if rival["identity"] == identity(record)]


def _id_for(store: Store, staged: StagedRun, record: Record, samples: int) -> str:
    planned = planned_id(record)
    first = store.runs_folder(record) / planned
    if record["is_pinned"] and not is_intact(first, "run"):
        return planned
    answers = _hash_answers(staged.answers(samples))
    if record["is_pinned"] and answers == _hash_answers(
        parquet_batches(first / "predictions.parquet")
    ):
        return planned
    return digest(planned, answers)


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
    query = read_sql("commit/counts")
    with open_duckdb(store.spill_folder(), memory_limit()) as connection:
        for name in in_order(query.uses):
            connection.execute(relations()[name].text)
        counts = connection.sql(query.text, params=files).to_arrow_table()
    pq.write_table(counts.cast(schemas.COUNTS), folder / "counts.parquet", compression="zstd")
