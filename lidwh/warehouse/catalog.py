"""Every record in one table of each kind, checked against the folders and mended on each use.

A `Catalog` is one consistent look at the warehouse: it names every file that a query may read.
"""

import functools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import pyarrow as pa
import pyarrow.compute as pc

from lidwh.support.paths import storable
from lidwh.support.progress import tracked
from lidwh.warehouse import cache
from lidwh.warehouse.integrity import damaged_files
from lidwh.warehouse.profiles import read_profile
from lidwh.warehouse.record_files import SCHEMAS, chosen_time, read_record
from lidwh.warehouse.records import Correction, Dataset, Run, RunKind, from_row, to_row
from lidwh.warehouse.scan import Stamps, is_gone, scan
from lidwh.warehouse.schemas import Row
from lidwh.warehouse.store import Store, digest, slug

# What the catalog adds to a record. `content` is a hash of a run's own part in its scores, and
# `label_set` one of its labels.
_ADDED = pa.schema(
    {"is_damaged": pa.bool_()}
    | dict.fromkeys(["folder", "stamp", "content", "label_set"], pa.string())
)


@dataclass(frozen=True)
class Catalog:
    """The datasets, their runs and the profiles, as they were at one moment."""

    store: Store
    run_table: pa.Table  # There may be thousands of runs, so they become records only on demand.
    datasets: list[Dataset]  # Every version, last chosen first.
    profiles: pa.Table
    unreadable_profiles: int
    has_every_run: bool
    in_memory: Mapping[str, pa.Table] = field(default_factory=dict)  # In place of files, by view.

    @classmethod
    def open(cls, store: Store, only: list[str] | None = None) -> Self:
        """Read the records. With `only`, it holds and checks just these datasets' runs."""
        store.require()
        within = None if only is None else sorted({f"runs/{slug(name)}" for name in only})
        # Runs first: a dataset is committed before its runs, so none is left without its dataset.
        runs, unreadable_runs = _update(store, "run", within)
        datasets = dataset_versions(store, runs)
        stand_ins = [_unreadable_run(store, folder, runs, datasets) for folder in unreadable_runs]
        runs = pa.concat_tables([runs, as_run_table(stand_ins)])
        whole = [dataset.dataset_id for dataset in datasets if not dataset.is_damaged]
        is_damaged = pc.or_(runs["is_damaged"], pc.invert(_among(runs["dataset_id"], whole)))
        runs = runs.set_column(runs.column_names.index("is_damaged"), "is_damaged", is_damaged)
        profiles, unreadable_profiles = _update(store, "profile")
        return cls(store, runs, datasets, profiles, len(unreadable_profiles), only is None)

    @classmethod
    def empty(cls, store: Store) -> Self:
        """One with no dataset, for a question about a corpus."""
        return cls(store, as_run_table([]), [], as_table([], "profile"), 0, False)

    @cached_property
    def runs(self) -> list[Run]:
        """Every run, last chosen first."""
        return as_runs(self.run_table)

    @cached_property
    def current_datasets(self) -> dict[str, Dataset]:
        """The current version of each dataset, by name."""
        return _current(self.datasets)

    @cached_property
    def versions(self) -> dict[str, Dataset]:
        """Every version of every dataset, by id."""
        return {dataset.dataset_id: dataset for dataset in self.datasets}

    @cached_property
    def scored_content(self) -> dict[str, str]:
        """For each run id, a hash of all that its scores depend on."""
        settings = {
            x.dataset_id: digest(repr(x.corrections), x.group_column, x.has_texts)
            for x in self.datasets
        }
        runs = self.run_table.select(["run_id", "dataset_id", "content"]).to_pydict().values()
        return {
            run_id: f"{content}{settings.get(version)}"
            for run_id, version, content in zip(*runs, strict=True)
        }

    @cached_property
    def gold_keys(self) -> dict[str, str]:
        """For each dataset id, a hash of all that the meaning of its gold labels depends on."""
        return {
            x.dataset_id: _key(
                x.dataset_id, cells_key(x), repr([*filter(_is_for_all, x.corrections)])
            )
            for x in self.datasets
        }

    @cached_property
    def label_keys(self) -> dict[str, str]:
        """For each run id, a hash of all that the meaning of its labels depends on."""
        columns = self.run_table.select(["run_id", "dataset_id", "label_set"]).to_pydict().values()
        key_of = functools.cache(lambda version, labels: _key(self.gold_keys.get(version), labels))
        keys = {run_id: key_of(*others) for run_id, *others in zip(*columns, strict=True)}
        if corrected := [dataset.dataset_id for dataset in self.datasets if dataset.corrections]:
            from lidwh.warehouse.corrections import run_corrections

            for run in as_runs(where(self.run_table, "dataset_id", corrected)):
                own = run_corrections(self.versions[run.dataset_id], run)
                keys[run.run_id] = _key(keys[run.run_id], own) if own else keys[run.run_id]
        return keys

    def runs_where(
        self,
        *,
        run_id: str | None = None,
        model: str | None = None,
        dataset_id: str | None = None,
        weights: str | None = None,
    ) -> list[Run]:
        """The runs that have these values, last chosen first."""
        wanted = {"run_id": run_id, "model": model, "dataset_id": dataset_id, "weights": weights}
        runs = self.run_table
        for name, value in wanted.items():
            runs = runs if value is None else where(runs, name, [storable(value)])
        return as_runs(runs)


def cells_key(dataset: Dataset) -> str:
    """A hash of a dataset's cells: its gold labels and stated scripts, in their order."""
    return digest([(count.gold_label, count.script) for count in dataset.gold_counts])


def _key(*parts: object) -> str:
    return digest(*parts)[:12]  # DuckDB joins texts of up to twelve bytes faster.


def _is_for_all(correction: Correction) -> bool:
    return correction.model is None


def state(store: Store) -> str:
    """A hash that changes whenever the catalog would."""
    return digest([scan(store, kind) for kind in SCHEMAS])


def current_datasets(store: Store) -> dict[str, Dataset]:
    """Return the current version of each stored dataset, by name."""
    return _current(dataset_versions(store))


def dataset_versions(store: Store, runs: pa.Table | None = None) -> list[Dataset]:
    """List every version, last chosen first. `runs` help to name one whose record is unreadable."""
    table, unreadable = _update(store, "dataset")
    datasets = [from_row(Dataset, row) for row in table.to_pylist()]
    for folder in unreadable:  # It stands in, so that an older sibling is not taken for current.
        _, name, version = _padded(folder, 3)
        known = table["dataset"].to_pylist() + (runs["dataset"].to_pylist() if runs else [])
        stand_in = Dataset(
            dataset=_name_with(name, known),
            dataset_id=version,
            origin="",
            folder=folder,
            is_damaged=True,
            chosen_at=chosen_time(store.root / folder, "dataset"),
        )
        datasets.append(stand_in)
    return sorted(datasets, key=lambda dataset: dataset.chosen_at, reverse=True)


def where(table: pa.Table, column: str, values: list[str]) -> pa.Table:
    """The rows of a table whose column has one of these values."""
    return table.filter(_among(table[column], values))


def as_table(rows: Iterable[Row], kind: str) -> pa.Table:
    """The catalog's table of some runs, datasets or profiles."""
    return pa.Table.from_pylist(list(rows), pa.schema([*SCHEMAS[kind], *_ADDED]))


def as_run_table(runs: Iterable[Run]) -> pa.Table:
    """The catalog's table of these runs."""
    return as_table(map(_run_row, runs), "run")


def _run_row(run: Run) -> Row:
    hashes = [file.sha256 for file in run.files]
    content = digest(run.run_id, run.dataset_id, hashes, run.label_source, run.model_labels)
    unlisted = sorted(set(run.emitted_labels) - set(run.model_labels))
    label_set = digest(run.label_source, run.model_labels, unlisted)
    return to_row(run) | {"content": content, "label_set": label_set}


def as_runs(table: pa.Table) -> list[Run]:
    """The records in the catalog's table of some runs, last chosen first."""
    runs = [from_row(Run, row) for row in table.to_pylist()]
    return sorted(runs, key=lambda run: run.chosen_at, reverse=True)


def _among(column: pa.ChunkedArray, values: list[str]) -> pa.ChunkedArray:
    return pc.is_in(column, pa.array(values, pa.string()))


def _current(versions: list[Dataset]) -> dict[str, Dataset]:
    return {version.dataset: version for version in reversed(versions)}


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
    read = {x: _read(store, kind, x, stamps[x]) for x in tracked(changed, f"Listing {kind}s")}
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


def _read(store: Store, kind: str, folder: str, stamp: str) -> Row | None:
    added = {"is_damaged": False, "folder": folder, "stamp": stamp}
    if kind == "profile":
        return (row := read_profile(store, folder)) and row | added
    record = (
        read_record(store, Run, folder) if kind == "run" else read_record(store, Dataset, folder)
    )
    if record is None:
        return None
    if record.is_damaged or damaged_files(store.root / folder, record.files, quick=True):
        added["is_damaged"] = True
    return (_run_row(record) if isinstance(record, Run) else to_row(record)) | added


def _unreadable_run(store: Store, folder: str, runs: pa.Table, datasets: list[Dataset]) -> Run:
    """A record for what cannot be read, so that an older sibling is not taken for current."""
    _, dataset, model, run_id = _padded(folder, 4)
    current, chosen_at = _current(datasets), chosen_time(store.root / folder, "run")
    dataset = _name_with(dataset, list(current))
    return Run(
        run_id=run_id,
        model=_name_with(model, runs["model"].to_pylist()),
        kind=RunKind.NAMED,
        origin="",
        dataset=dataset,
        dataset_id=current[dataset].dataset_id if dataset in current else "",
        folder=folder,
        is_damaged=True,
        finished_at=chosen_at,
        chosen_at=chosen_at,
    )


def _padded(folder: str, depth: int) -> list[str]:
    """The parts of a path. Where a folder above cannot be listed, it names what lies in it."""
    return [*folder.split("/"), *[folder] * depth][:depth]


def _name_with(folder_name: str, names: list[str]) -> str:
    return next((name for name in sorted(names) if slug(name) == folder_name), folder_name)
