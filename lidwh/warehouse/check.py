"""Verifies every stored file, and says what to repeat."""

import shlex
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from lidwh.warehouse import schemas
from lidwh.warehouse.integrity import damaged_files
from lidwh.warehouse.store import Store, is_readable, read_record


class Problem(NamedTuple):
    file: str
    problem: str
    run_id: str | None
    fix: str


def unreadable_records(store: Store) -> list[Path]:
    patterns = ("runs/*/*/*/run-*.parquet", "datasets/*/*/dataset-*.parquet")
    return [path for each in patterns for path in store.root.glob(each) if not is_readable(path)]


def damaged_data(
    store: Store, records: Callable[[str, list[str]], list[dict[str, Any]]]
) -> tuple[list[Path], list[str]]:
    """The quick check before each query: return the bad files, and the runs that they belong to."""
    paths, run_ids, whole_datasets = [], [], set()
    for dataset in records("stored_datasets", ["dataset", "dataset_id", "files"]):
        folder = store.dataset_folder(dataset)
        names = damaged_files(folder, dataset["files"], quick=True)
        paths += [folder / name for name in names]
        whole_datasets |= set() if names else {dataset["dataset_id"]}
    for run in records("stored_runs", ["dataset", "dataset_id", "model", "run_id", "files"]):
        folder = store.run_folder(run)
        if (
            damaged_files(folder, run["files"], quick=True)
            or run["dataset_id"] not in whole_datasets
        ):
            paths += [folder / file["name"] for file in run["files"]]
            run_ids.append(run["run_id"])
    return paths, run_ids


def find_problems(store: Store) -> Iterator[Problem]:
    store.require()

    def problem(path: Path, what: str, fix: str, run_id: str | None = None) -> Problem:
        return Problem(path.relative_to(store.root).as_posix(), what, run_id, fix)

    for kind, pattern in [("dataset", "datasets/[!_]*/*"), ("run", "runs/[!_]*/*/*")]:
        for folder in sorted(store.root.glob(pattern)):
            record = read_record(folder, kind)
            run_id = folder.name if kind == "run" else None
            if record is None:
                fix = "repeat its ingest" + (f", or lidwh runs --remove {run_id}" if run_id else "")
                yield problem(folder, "its record is damaged or missing", fix, run_id)
                continue
            again = [
                "lidwh",
                "ingest",
                "--model",
                record.get("spec") or record.get("model", "MODEL"),
            ]
            again += ["--dataset", record["dataset"]]
            again += ["--top-k", str(record["top_k"])] if record.get("top_k", 1) > 1 else []
            for name, what in damaged_files(folder, record["files"]).items():
                yield problem(folder / name, what, shlex.join(again), run_id)
            if run_id and not store.dataset_folder(record).is_dir():
                yield problem(store.dataset_folder(record), "missing", shlex.join(again), run_id)

    for path in sorted(
        [*store.root.glob("profiles/*.parquet"), *store.root.glob("labels/*.parquet")]
    ):
        if not is_readable(path):
            yield problem(path, "damaged", "delete it")
    for name in schemas.SEEDS:
        if not (store.root / name).exists():
            yield problem(store.root / name, "missing", "any ingest restores it")
