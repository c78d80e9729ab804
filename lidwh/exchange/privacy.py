"""A scope for results that travel: its records name each local file without its folders."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import PurePath

from lidwh.predictors.spec import parse_spec
from lidwh.results.scope import Scope
from lidwh.warehouse.catalog import Catalog, as_run_table, as_table
from lidwh.warehouse.database.connection import Database
from lidwh.warehouse.datasets import source_paths
from lidwh.warehouse.records import Correction, Dataset, Run
from lidwh.warehouse.schemas import Row

_LOCAL = re.compile(r"[/~]|\.\.?/")
_HUB_NAME = re.compile(r"[\w.-]+/[\w.-]+")
_START = r"(?:(?<=[=(, \"'])|^)"
# What is left of a path whose own record has been removed.
_ANY_FOLDERS = re.compile(_START + r"(?:~|\.\.?)?/(?:[^/,+()]+/)+")


def without_folders(text: str) -> str:
    """Leave out the folders of any path in a name."""
    return _ANY_FOLDERS.sub("", text)


class WithoutFolders:
    """Shortens each local path in a text or a record to its last part."""

    def __init__(self, catalog: Catalog) -> None:
        runs = catalog.runs
        paths = {path for dataset in catalog.datasets for path in source_paths(dataset)}
        paths.update(path for run in runs for path in _paths_of(run))
        # As they stand in a name, and as they stand in JSON.
        self._short = {
            spelling: PurePath(spelling).name
            for path in paths
            for spelling in (path, json.dumps(path)[1:-1])
        }
        longest_first = sorted(self._short, key=len, reverse=True) or ["\0"]
        self._known = re.compile(f"{_START}({'|'.join(map(re.escape, longest_first))})(?![\\w/])")
        self._names = self._distinct({run.model for run in runs})
        self._names |= self._distinct(set(catalog.current_datasets))

    def __call__(self, text: str) -> str:
        return without_folders(self._known.sub(lambda path: self._short[path[1]], text))

    def _distinct(self, names: set[str]) -> dict[str, str]:
        """Two names must not become one."""
        shortened = {name: name for name in names if self(name) == name}
        for name in sorted(names - shortened.keys()):
            options = (self(name), *(f"{self(name)} ({n})" for n in range(2, len(names) + 2)))
            shortened[name] = next(each for each in options if each not in shortened.values())
        return shortened

    def _name(self, name: str) -> str:
        return self._names.get(name) or self(name)

    def run(self, run: Run) -> Run:
        """A run's record, fit to be shared."""
        return replace(
            run,
            model=self._name(run.model),
            dataset=self._name(run.dataset),
            origin=self(run.origin),
            options=self(run.options),
            spec=run.spec and self(run.spec),
        )

    def dataset(self, dataset: Dataset) -> Dataset:
        """A dataset's record, fit to be shared."""
        corrections = (  # They find their model by its name.
            Correction(each.label, each.meaning, each.model and self._name(each.model))
            for each in dataset.corrections
            if each.model in (None, *self._names)
        )
        return replace(
            dataset,
            dataset=self._name(dataset.dataset),
            parent=dataset.parent and self._name(dataset.parent),
            origin=self(dataset.origin),
            target=dataset.target and self(dataset.target),
            read_options=dataset.read_options and self(dataset.read_options),
            corrections=tuple(corrections),
        )

    def profile(self, row: Row) -> Row:
        """A profile's row, fit to be shared."""
        return row | {"model": self._name(row["model"]), "dataset": self._name(row["dataset"])}


def _paths_of(run: Run) -> Iterator[str]:
    target = parse_spec(run.spec or "").target
    yield from (path for path in (run.origin, target) if _LOCAL.match(path))
    for value in run.option_values.values():
        if isinstance(value, str) and "/" in value and "://" not in value:
            is_input = any(path.endswith(value.rstrip("/")) for path in run.inputs)
            if is_input or not _HUB_NAME.fullmatch(value) or _LOCAL.match(value):
                yield value


@contextmanager
def for_sharing(scope: Scope) -> Iterator[tuple[Scope, WithoutFolders]]:
    """Open the same scope on records that hold no local folder."""
    catalog, shorten = scope.catalog, WithoutFolders(scope.catalog)
    public = replace(
        catalog,
        run_table=as_run_table(map(shorten.run, catalog.runs)),
        datasets=list(map(shorten.dataset, catalog.datasets)),
        profiles=as_table(map(shorten.profile, catalog.profiles.to_pylist()), "profile"),
    )
    datasets = [public.versions[dataset.dataset_id] for dataset in scope.datasets]
    with Database(public, [dataset.dataset for dataset in datasets]) as database:
        runs = list(map(shorten.run, scope.runs))
        yield replace(scope, database=database, runs=runs, datasets=datasets), shorten
