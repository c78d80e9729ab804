"""Every record in one table of each kind, checked against the folders and mended on each use.

A `Catalog` is one consistent look at the warehouse: it names every file that a query may read.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import pyarrow as pa
import pyarrow.compute as pc

from lidwh.support.credentials import record_without_secrets
from lidwh.support.paths import storable
from lidwh.warehouse import cache
from lidwh.warehouse.integrity import damaged_files
from lidwh.warehouse.record_files import SCHEMAS, chosen_time, read_record
from lidwh.warehouse.scan import Stamps, is_gone, scan
from lidwh.warehouse.schemas import Record
from lidwh.warehouse.store import Store, digest, slug
from lidwh.warehouse.summary import summarise

# What the catalog adds to a record. `content` is a hash of a run's own part in its scores.
_ADDED = pa.schema(
    {"is_damaged": pa.bool_(), "folder": pa.string(), "stamp": pa.string(), "content": pa.string()}
)
_SCORED_BY = ("run_id", "dataset_id", "files", "label_source", "model_labels")


@dataclass(frozen=True)
class Catalog:
    store: Store
    runs: pa.Table
    datasets: list[Record]  # Every version, last chosen first.
    profiles: pa.Table
    unreadable_profiles: int
    has_every_run: bool
    in_memory: Mapping[str, pa.Table] = field(default_factory=dict)  # In place of files, by view.

    @classmethod
    def open(cls, store: Store, only: list[str] | None = None) -> Self:
        """With `only`, it holds the runs on the datasets of these names, and checks no others."""
        store.require()
        within = None if only is None else sorted({f"runs/{slug(name)}" for name in only})
        # Runs first: a dataset is committed before its runs, so none is left without its dataset.
        runs, unreadable_runs = _update(store, "run", within)
        datasets = dataset_versions(store, runs)
        stand_ins = [_unreadable_run(store, folder, runs, datasets) for folder in unreadable_runs]
        runs = pa.concat_tables([runs, as_table(stand_ins, "run")])
        whole = [dataset["dataset_id"] for dataset in datasets if not dataset["is_damaged"]]
        is_damaged = pc.or_(runs["is_damaged"], pc.invert(_among(runs["dataset_id"], whole)))
        runs = runs.set_column(runs.column_names.index("is_damaged"), "is_damaged", is_damaged)
        profiles, unreadable_profiles = _update(store, "profile")
        return cls(store, runs, datasets, profiles, len(unreadable_profiles), only is None)

    @cached_property
    def current_datasets(self) -> dict[str, Record]:
        return _current(self.datasets)

    @cached_property
    def versions(self) -> dict[str, Record]:
        return {dataset["dataset_id"]: dataset for dataset in self.datasets}

    @cached_property
    def scored_content(self) -> dict[str, str]:
        """For each run id, a hash of all that its scores depend on."""
        settings = {
            dataset["dataset_id"]: digest(dataset["corrections"], dataset["group_column"])
            for dataset in self.datasets
        }
        runs = self.runs.select(["run_id", "dataset_id", "content"]).to_pydict().values()
        return {
            run_id: f"{content}{settings.get(version)}"
            for run_id, version, content in zip(*runs, strict=True)
        }

    def runs_where(self, **columns: str) -> list[Record]:
        """The records of the runs that have these values, last chosen first."""
        runs = self.runs
        for name, value in columns.items():
            runs = where(runs, name, [storable(value)])
        return sorted(runs.to_pylist(), key=lambda run: run["chosen_at"], reverse=True)


def state(store: Store) -> str:
    """Changes whenever the catalog would."""
    return digest([scan(store, kind) for kind in SCHEMAS])


def current_datasets(store: Store) -> dict[str, Record]:
    """Return the current version of each stored dataset, by name."""
    return _current(dataset_versions(store))


def dataset_versions(store: Store, runs: pa.Table | None = None) -> list[Record]:
    """Last chosen first. `runs` help to name a version whose record is unreadable."""
    table, unreadable = _update(store, "dataset")
    datasets: list[Record] = table.to_pylist()
    for folder in unreadable:
        _, name, version = _padded(folder, 3)
        known = table["dataset"].to_pylist() + (runs["dataset"].to_pylist() if runs else [])
        facts = {"dataset": _name_with(name, known), "dataset_id": version, "gold_labels": []}
        datasets.append(_stand_in(store, "dataset", folder) | facts)
    return sorted(datasets, key=lambda dataset: dataset["chosen_at"], reverse=True)


def where(table: pa.Table, column: str, values: list[str]) -> pa.Table:
    return table.filter(_among(table[column], values))


def as_table(records: list[Record], kind: str) -> pa.Table:
    return pa.Table.from_pylist(records, pa.schema([*SCHEMAS[kind], *_ADDED]))


def _among(column: pa.ChunkedArray, values: list[str]) -> pa.ChunkedArray:
    return pc.is_in(column, pa.array(values, pa.string()))


def _current(versions: list[Record]) -> dict[str, Record]:
    return {version["dataset"]: version for version in reversed(versions)}


def _update(store: Store, kind: str, within: list[str] | None = None) -> tuple[pa.Table, list[str]]:
    """Return the records of one kind, and the folders whose record cannot be read."""
    stamps, empty = scan(store, kind, within), as_table([], kind)
    maker = cache.code_hash("warehouse/*.py", "languages/*.py", "support/credentials.py") + str(
        empty.schema
    )
    saved = (cache.load(store, f"{kind}s", maker) or empty).cast(empty.schema)
    folders = saved["folder"].to_pylist()
    prefixes = ("",) if within is None else tuple(f"{place}/" for place in within)
    is_checked = pa.array([folder.startswith(prefixes) for folder in folders], pa.bool_())
    checked = saved if within is None else saved.filter(is_checked)
    kept = _still_true(checked, stamps)
    changed = sorted(stamps.keys() - set(kept["folder"].to_pylist()))
    read = {folder: _read(store, kind, folder, stamps[folder]) for folder in changed}
    table = pa.concat_tables([kept, as_table([each for each in read.values() if each], kind)])
    # Damage is never saved: it may be this user's lack of permission, or a passing fault.
    whole = table.filter(pc.invert(table["is_damaged"])) if changed else table
    if not len(checked) == len(kept) == len(whole):
        unchecked = saved.filter(pc.invert(is_checked))
        cache.save(store, f"{kind}s", maker, pa.concat_tables([unchecked, whole]))
    unreadable = [folder for folder, record in read.items() if record is None]
    return table, [folder for folder in unreadable if not is_gone(f"{store.root}/{folder}")]


def _still_true(saved: pa.Table, stamps: Stamps) -> pa.Table:
    pairs = zip(saved["folder"].to_pylist(), saved["stamp"].to_pylist(), strict=True)
    is_true = [stamps.get(folder) == stamp for folder, stamp in pairs]
    return saved if all(is_true) else saved.filter(is_true)


def _read(store: Store, kind: str, folder: str, stamp: str) -> Record | None:
    if (record := read_record(store.root / folder, kind)) is None:
        return None
    added = {
        "is_damaged": bool(damaged_files(store.root / folder, record.get("files", []), quick=True)),
        "folder": folder,
        "stamp": stamp,
        "content": digest([record.get(name) for name in _SCORED_BY]),
    }
    if kind != "dataset":
        return record_without_secrets(record) | added
    if record["gold_counts"] is None and not added["is_damaged"]:  # The record is too old to say.
        try:
            record |= summarise(store.root / folder / "samples.parquet")
        except (OSError, pa.ArrowException):
            added["is_damaged"] = True
    return record | added


def _stand_in(store: Store, kind: str, folder: str) -> Record:
    """A record for what cannot be read, so that an older sibling is not taken for current."""
    facts = {"is_damaged": True, "folder": folder, "origin": "", "files": []}
    empty = dict.fromkeys(SCHEMAS[kind].names)
    return empty | facts | {"chosen_at": chosen_time(store.root / folder, kind)}


def _unreadable_run(store: Store, folder: str, runs: pa.Table, datasets: list[Record]) -> Record:
    _, dataset, model, run_id = _padded(folder, 4)
    current = _current(datasets)
    dataset = _name_with(dataset, list(current))
    return _stand_in(store, "run", folder) | {
        "run_id": run_id,
        "model": _name_with(model, runs["model"].to_pylist()),
        "dataset": dataset,
        "dataset_id": current.get(dataset, {}).get("dataset_id", ""),
    }


def _padded(folder: str, depth: int) -> list[str]:
    """The parts of a path. Where a folder above cannot be listed, it names what lies in it."""
    return [*folder.split("/"), *[folder] * depth][:depth]


def _name_with(folder_name: str, names: list[str]) -> str:
    return next((name for name in sorted(names) if slug(name) == folder_name), folder_name)
