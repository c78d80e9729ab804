"""Stages a run's parts, commits them with one rename, and finds finished runs again."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from lidwh.version import VERSION
from lidwh.warehouse import schemas
from lidwh.warehouse.connection import Database, literal_glob, open_duckdb
from lidwh.warehouse.files import atomic, commit_folder
from lidwh.warehouse.schemas import RunRecord
from lidwh.warehouse.shell_file import publish_labels
from lidwh.warehouse.sql_files import read_sql
from lidwh.warehouse.store import Store, is_intact, now, read_file, read_records, write_record

_ROW_GROUP_ROWS = 250_000


def reuse_run(store: Store, wanted: RunRecord) -> str | None:
    """Make a stored run that answers `wanted` the current one, and return its id."""
    parent = store.run_folder(wanted).parent
    rivals = [
        record
        for record in read_records(parent, "run")
        if (record["model"], record["dataset_id"]) == (wanted["model"], wanted["dataset_id"])
    ]
    for record in rivals:
        answers = record["identity"] == wanted["identity"] and record["top_k"] >= wanted["top_k"]
        if answers and is_intact(store.run_folder(record), "run"):
            # Its parts outlive it if the process was killed just after the commit.
            shutil.rmtree(store.root / "staging" / f"run-{record['run_id']}", ignore_errors=True)
            if record is not rivals[0]:
                write_record(store.run_folder(record), "run", record, among=parent)
            return str(record["run_id"])
    return None


def latest_run(store: Store, model: str) -> dict[str, Any] | None:
    """Return the record of a model's most recently chosen run, on any dataset."""
    records = [
        record
        for parent in store.model_folders(model)
        for record in read_records(parent, "run")
        if record["model"] == model
    ]
    return max(records, key=lambda record: record["chosen_at"], default=None)


def earlier_answers(store: Store, run: RunRecord) -> dict[str, tuple[str | None, str]]:
    """Return (raw label, answer) for each text that this LLM has answered, in any run."""
    settings = {"weights": run["weights"], "options": run["options"], "steps": run["preprocessing"]}
    with Database(store).freeze() as database:
        rows = database.rows(read_sql("commit/earlier_answers.sql"), settings)
    return {text: (label, answer) for text, label, answer in rows}


class StagedRun:
    """An unfinished run. No view reads it. Hold the run's lock while using it."""

    def __init__(self, store: Store, run_id: str) -> None:
        self._store = store
        self._run_id = run_id
        self._folder = store.root / "staging" / f"run-{run_id}"
        self._folder.mkdir(parents=True, exist_ok=True)

    def _part(self, first_id: int) -> Path:
        return self._folder / f"part-{first_id:012}.parquet"

    def has_part(self, first_id: int, rows: int) -> bool:
        # Parts are not synced to disk one by one, so a power cut may have left one damaged.
        try:
            return len(read_file(self._part(first_id))) == rows
        except (OSError, pa.ArrowException):
            return False

    def write_part(self, first_id: int, columns: Mapping[str, Sequence[Any]]) -> None:
        """Store the predictions of consecutive samples. Columns that are not given are null."""
        rows = len(columns["raw_label"])
        given = {
            "run_id": pa.repeat(self._run_id, rows),
            "sample_id": np.arange(first_id, first_id + rows),
            **columns,
        }
        arrays = [
            pa.array(given[name], kind) if name in given else pa.nulls(rows, kind)
            for name, kind in zip(schemas.PREDICTIONS.names, schemas.PREDICTIONS.types, strict=True)
        ]
        with atomic(self._part(first_id), durable=False) as scratch:
            table = pa.table(arrays, schemas.PREDICTIONS)
            # Parts are short-lived, so they are written the quickest way.
            pq.write_table(
                table,
                scratch,
                use_dictionary=False,
                write_statistics=False,
                write_page_checksum=True,
            )

    def commit(self, record: RunRecord, samples: int) -> None:
        """Merge the parts, count them, and make the run visible."""
        store, destination = self._store, self._store.run_folder(record)
        with store.scratch_folder() as scratch:
            folder = scratch / "run"
            folder.mkdir()
            emitted, tokens = self._merge_parts(folder / "predictions.parquet", samples)
            _write_counts(folder, store.samples_file(record))
            labels = emitted.union(record["model_labels"])
            publish_labels(store, [(record["label_source"], label) for label in labels])
            completed = {
                **record,
                **tokens,
                "emitted_labels": sorted(emitted),
                "samples": samples,
                "lidwh_version": VERSION,
                "finished_at": now(),
            }
            if destination.exists():  # A damaged copy, or it would have been reused.
                store.remove(destination)
            write_record(folder, "run", completed, among=destination.parent)
            commit_folder(folder, destination)
        self.discard()

    def discard(self) -> None:
        shutil.rmtree(self._folder)

    def _merge_parts(self, path: Path, samples: int) -> tuple[set[str], dict[str, int]]:
        """Return the labels in the parts, and the tokens that they cost."""
        emitted: set[str] = set()
        tokens: dict[str, int] = {}
        with pq.ParquetWriter(
            path,
            schemas.PREDICTIONS,
            compression="zstd",
            use_dictionary=["run_id", "raw_label", "top_k.list.element.label"],
            column_encoding={"sample_id": "DELTA_BINARY_PACKED", "score": "BYTE_STREAM_SPLIT"},
        ) as writer:
            for group in self._row_groups(samples):
                writer.write_table(group)
                runners_up = pc.struct_field(pc.list_flatten(group["top_k"]), "label")
                for labels in (group["raw_label"], runners_up):
                    emitted.update(pc.unique(labels).drop_null().to_pylist())
                for name in ("input_tokens", "output_tokens"):
                    if group[name].null_count < len(group):
                        tokens[name] = tokens.get(name, 0) + pc.sum(group[name]).as_py()
        return emitted, tokens

    def _row_groups(self, samples: int) -> Iterator[pa.Table]:
        # Each part is found by where the last one ended, so no row is missed or doubled.
        parts, group_start, next_id = [], 0, 0
        while next_id < samples:
            parts.append(read_file(self._part(next_id)))
            next_id += len(parts[-1])
            if next_id - group_start >= _ROW_GROUP_ROWS or next_id >= samples:
                yield pa.concat_tables(parts)
                parts, group_start = [], next_id


def _write_counts(folder: Path, samples_file: Path) -> None:
    files = {
        "predictions": literal_glob(folder / "predictions.parquet"),
        "samples": literal_glob(samples_file),
    }
    with open_duckdb() as connection:
        connection.execute(read_sql("staging/01_length_bucket.sql"))
        counts = connection.sql(read_sql("commit/counts.sql"), params=files).to_arrow_table()
    pq.write_table(counts.cast(schemas.COUNTS), folder / "counts.parquet", compression="zstd")
