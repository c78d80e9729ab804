"""A scope for results that travel: its records name each local file without its folders."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import PurePath

from lidwh.predictors.spec import parse_spec
from lidwh.results.scope import Scope
from lidwh.warehouse.catalog import Catalog, as_table
from lidwh.warehouse.database.connection import Database
from lidwh.warehouse.datasets import source_paths
from lidwh.warehouse.schemas import Record

_LOCAL = re.compile(r"[/~]|\.\.?/")
_HUB_NAME = re.compile(r"[\w.-]+/[\w.-]+")
_START = r"(?:(?<=[=(, \"'])|^)"
# What is left of a path whose own record has been removed.
_ANY_FOLDERS = re.compile(_START + r"(?:~|\.\.?)?/(?:[^/,+()]+/)+")


class WithoutFolders:
    """Called on a text, it shortens every local path that the catalog knows to its last part."""

    def __init__(self, catalog: Catalog) -> None:
        runs = catalog.runs.select(["model", "origin", "options", "spec", "inputs"]).to_pylist()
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
        self._names = self._distinct({run["model"] for run in runs})
        self._names |= self._distinct(set(catalog.current_datasets))

    def __call__(self, text: str) -> str:
        return _ANY_FOLDERS.sub("", self._known.sub(lambda path: self._short[path[1]], text))

    def _distinct(self, names: set[str]) -> dict[str, str]:
        """Two names must not become one."""
        shortened = {name: name for name in names if self(name) == name}
        for name in sorted(names - shortened.keys()):
            options = (self(name), *(f"{self(name)} ({n})" for n in range(2, len(names) + 2)))
            shortened[name] = next(each for each in options if each not in shortened.values())
        return shortened

    def record(self, record: Record) -> Record:
        names = {key: self._names.get(record.get(key, "")) for key in ("model", "dataset")}
        if rows := record.get("corrections"):  # They find their model by its name.
            renamed = [
                row | {"model": self._names.get(row["model"])}
                for row in rows
                if row["model"] in (None, *self._names)
            ]
            record = record | {"corrections": renamed}
        return record | {
            key: names.get(key) or self(value)
            for key in ("model", "dataset", "origin", "options", "spec", "target", "read_options")
            if isinstance(value := record.get(key), str)
        }


def _paths_of(run: Record) -> Iterator[str]:
    target = parse_spec(run["spec"] or "").target
    yield from (path for path in (run["origin"], target) if _LOCAL.match(path))
    inputs = run["inputs"]  # None in a run that is too old to say which options named files.
    for value in json.loads(run["options"] or "{}").values():
        if isinstance(value, str) and "/" in value and "://" not in value:
            is_input = inputs is None or any(path.endswith(value.rstrip("/")) for path in inputs)
            if is_input or not _HUB_NAME.fullmatch(value) or _LOCAL.match(value):
                yield value


@contextmanager
def for_sharing(scope: Scope) -> Iterator[tuple[Scope, WithoutFolders]]:
    catalog, shorten = scope.catalog, WithoutFolders(scope.catalog)
    public = replace(
        catalog,
        runs=as_table(list(map(shorten.record, catalog.runs.to_pylist())), "run"),
        datasets=list(map(shorten.record, catalog.datasets)),
        profiles=as_table(list(map(shorten.record, catalog.profiles.to_pylist())), "profile"),
    )
    datasets = [public.versions[dataset["dataset_id"]] for dataset in scope.datasets]
    with Database(public, [dataset["dataset"] for dataset in datasets]) as database:
        runs = list(map(shorten.record, scope.runs))
        yield replace(scope, database=database, runs=runs, datasets=datasets), shorten
