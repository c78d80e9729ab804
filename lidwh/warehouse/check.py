"""Verifies every stored file, and says what to repeat."""

import os
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from lidwh.support.paths import local_path
from lidwh.support.progress import tracked
from lidwh.warehouse import schemas
from lidwh.warehouse.catalog import Catalog
from lidwh.warehouse.files import read_if_whole
from lidwh.warehouse.integrity import damaged_files
from lidwh.warehouse.record_files import Stored, read_record
from lidwh.warehouse.records import Dataset, Run
from lidwh.warehouse.repair_commands import dataset_arguments, repeat_command
from lidwh.warehouse.scan import scan
from lidwh.warehouse.store import Store, dataset_folder


class Problem(NamedTuple):
    """A file that is not as it was written, and how to mend it."""

    file: str
    problem: str
    run_id: str | None
    fix: str


def check(store: Store) -> pa.Table:
    """Hash every stored file, and list the problems."""
    schema = pa.schema(dict.fromkeys(Problem._fields, pa.string()))
    return pa.Table.from_pylist([each._asdict() for each in _problems(Catalog.open(store))], schema)


def _problems(catalog: Catalog) -> Iterator[Problem]:
    store = catalog.store
    for dataset in tracked(catalog.datasets, "Checking datasets"):
        for file, what in _faults(store, dataset).items():
            yield Problem(file, what, None, _access_fix(what) or _dataset_fix(catalog, dataset))
    for run in tracked(catalog.runs[::-1], "Checking runs"):
        faults = _faults(store, run)
        if run.origin and run.dataset_id not in catalog.versions:
            faults[dataset_folder(run.dataset, run.dataset_id)] = "missing"
        for file, what in faults.items():
            fix = _access_fix(what) or _run_fix(catalog, run)
            yield Problem(file, what, run.run_id, fix)

    of_corpora = sorted(store.root.glob("corpora/[!_]*/**/*.parquet"))
    for path in tracked(of_corpora, "Checking the files of corpora"):
        if read_if_whole(path) is None:
            is_peoples = path.parent.name in ("sheets", "verdicts")
            fix = "restore it from a backup" if is_peoples else "delete it, and ingest the corpus"
            what = _unless_barred(path, "damaged")
            yield Problem(str(path.relative_to(store.root)), what, None, _access_fix(what) or fix)
    for file in sorted(scan(store, "profile")):
        if read_if_whole(store.root / file) is None:
            what = _unless_barred(store.root / file, "damaged")
            yield Problem(file, what, None, _access_fix(what) or "delete it")
    for name in schemas.SEEDS:
        if not os.path.lexists(store.root / name):
            yield Problem(name, "missing", None, "run any ingest, which restores it")


def _faults(store: Store, known: Stored) -> dict[str, str]:
    """From the files themselves: the catalog does not hash what it has seen before."""
    folder = store.root / known.folder
    if (record := read_record(store, type(known), known.folder)) is None:
        return {known.folder: _unless_barred(folder, "its record is damaged or missing")}
    faults = damaged_files(folder, record.files)
    return {f"{known.folder}/{name}": what for name, what in faults.items()}


def _unless_barred(path: Path, what: str) -> str:
    try:
        for each in path.iterdir() if path.is_dir() else [path]:
            each.open("rb").close()
    except OSError as error:
        return "unreadable" if isinstance(error, PermissionError) else what
    return what


def _access_fix(what: str) -> str | None:
    return "give this user permission to read it" if what == "unreadable" else None


def _run_fix(catalog: Catalog, run: Run) -> str:
    removal = f"lidwh runs --remove {run.run_id}"
    latest = catalog.runs_where(model=run.model, dataset_id=run.dataset_id)[0]
    current = catalog.current_datasets.get(run.dataset)
    if latest != run or (current and current.dataset_id != run.dataset_id):
        return removal  # No command makes an earlier run again.
    command = repeat_command(catalog, run) if run.origin else None
    return shlex.join(_by_name_if_gone(command, current)) if command else f"repeat it, or {removal}"


def _by_name_if_gone(command: list[str], dataset: Dataset | None) -> list[str]:
    """A stored dataset outlives its file."""
    if dataset is None or command[1] != "ingest":
        return command
    if not (origin := dataset.origin).startswith("/") or local_path(origin):
        return command
    return [dataset.dataset if word.endswith(origin) else word for word in command]


def _dataset_fix(catalog: Catalog, dataset: Dataset) -> str:
    if dataset is not catalog.current_datasets[dataset.dataset]:
        return f"it is an earlier version: delete {dataset.folder}, and remove its runs"
    if dataset.recipe:
        return "build it again"
    if not dataset.origin:
        return "ingest it again from its source"
    runs = catalog.runs_where(dataset_id=dataset.dataset_id)
    for run in (run for run in runs if run.kind.is_import):
        if dataset.origin in (run.origin, "commonlid results") and not dataset.read_options:
            return shlex.join(repeat_command(catalog, run) or [])
    model = next((run.spec for run in runs if run.spec), "cld2")
    return shlex.join(["lidwh", "ingest", "--model", model, *dataset_arguments(catalog, dataset)])
