"""A selection resolved against one look at the warehouse. Every question takes one."""

import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from typing import Any, Self

import pyarrow as pa

from lidwh.errors import LidwhError, listing
from lidwh.results.names import (
    RunNames,
    find_dataset,
    implied_classes,
    language_request,
)
from lidwh.results.selection import Selection
from lidwh.support.paths import Names, as_list
from lidwh.version import VERSION
from lidwh.warehouse.catalog import Catalog, current_datasets
from lidwh.warehouse.database.connection import Database
from lidwh.warehouse.database.sql_files import Sql, macro_call, read_sql
from lidwh.warehouse.records import Dataset, Run
from lidwh.warehouse.schemas import Row
from lidwh.warehouse.store import Store

log = logging.getLogger(__name__)

FINER_CLASSES = ("script", "variety")
NO_ROWS = "No row is left under this selection. Choose more languages, or longer texts."

# Most labels are plainly no sets, which spares a query.
_ONE_LABEL = re.compile(r"[a-z]+([-_][a-z]{4})?([-_][a-z]{2})?", re.IGNORECASE)


class NoGoldError(LidwhError):
    """A question about scores, on datasets that have no labels."""


def has_gold(dataset: Dataset) -> bool:
    """Whether any row of a dataset has a language to be scored against."""
    from lidwh.languages.labels import parse_labels

    labels = (parse_labels(raw, dataset.label_source) for raw in dataset.gold_labels)
    return dataset.is_damaged or any(x.language for each in labels for x in each)


@dataclass(frozen=True)
class Scope:
    """The runs and datasets of a question. Its queries read their files, and no others."""

    database: Database
    selection: Selection  # With its languages as the datasets' own codes.
    runs: list[Run]
    datasets: list[Dataset]
    arguments: dict[str, Any]  # Those of the SQL macros, but for only_runs.
    passed_over: frozenset[str] = frozenset()  # Datasets on which a named model is stale.

    @property
    def catalog(self) -> Catalog:
        """The look at the warehouse that it was resolved against."""
        return self.database.catalog

    def stream(self, query: str | Sql, /, **parameters: Any) -> pa.RecordBatchReader:
        """Run a query under the selection, and return its result in batches."""
        sql, given = self._prepare(query, parameters)
        return self.database.stream(sql, **given)

    def table(self, query: str | Sql, /, **parameters: Any) -> pa.Table:
        """Run a query under the selection. A name is that of a file in sql/questions."""
        sql, given = self._prepare(query, parameters)
        return self.database.table(sql, **given)

    def _prepare(self, query: str | Sql, parameters: Row) -> tuple[Sql, Row]:
        """A name is that of a file in sql/questions."""
        self.database.read_files(self.runs, self.datasets)
        runs = [run.run_id for run in self.runs]
        given = self.arguments | {"only_runs": runs, "selection": self.arguments} | parameters
        return read_sql(f"questions/{query}") if isinstance(query, str) else query, given

    def rows(self, query: str | Sql, /, **parameters: Any) -> list[Row]:
        """Like `table`, with a dict for each row."""
        rows: list[Row] = self.table(query, **parameters).to_pylist()
        return rows

    def call(self, macro: str, /, **more: Any) -> pa.Table:
        """Give a macro the whole selection, and any arguments of its own."""
        return self.table(macro_call(macro, [*self.arguments, "only_runs", *more]), **more)

    def classes(self) -> list[Row]:
        """For each dataset, the `classes` that it is scored by, and which finer ones it has."""
        versions = [dataset.dataset_id for dataset in self.datasets]
        return self.rows("dataset_classes", datasets=versions)

    def _kinds_of_class(self) -> list[str]:
        return sorted({dataset["classes"] for dataset in self.classes()})

    def by(self, classes: str) -> Self:
        """The same runs and languages, under other classes."""
        return replace(self, arguments=self.arguments | {"classes": classes})

    @contextmanager
    def apart(self) -> Iterator[Self]:
        """The same scope on a database of its own, for use in another thread."""
        with Database(self.catalog, [dataset.dataset for dataset in self.datasets]) as database:
            yield replace(self, database=database)

    def over(self, runs: list[Run]) -> AbstractContextManager[Self]:
        """The same selection on these runs of the catalog, which may be on other datasets."""
        datasets = [self.catalog.versions[x] for x in dict.fromkeys(run.dataset_id for run in runs)]
        return replace(self, runs=runs, datasets=datasets).apart()

    def only(self, runs: Sequence[Run]) -> Self:
        """Some of the runs, scored as they are among all of them. One named twice counts once."""
        runs = list({run.run_id: run for run in runs}.values())
        versions = dict.fromkeys(run.dataset_id for run in runs)
        beside = [run for run in self.runs if run.dataset_id in versions]
        narrower = replace(self, runs=beside, datasets=[self.catalog.versions[v] for v in versions])
        arguments = self.arguments
        if arguments["scenario"] == "shared" and len(runs) < len(beside):
            scored = narrower.table("gold_scores")["language"].unique().to_pylist()
            shared = [f"={language}" for language in scored]
            arguments = arguments | {"scenario": "all", "only_languages": shared}
        return replace(narrower, runs=runs, arguments=arguments, passed_over=frozenset())

    def one_dataset(self) -> Dataset:
        """The version that the runs are on. The dataset need not be named if it is the only one."""
        if not self.runs:
            raise LidwhError("There is no current run. Make one with `lidwh ingest --model cld2`.")
        if len(names := sorted({run.dataset for run in self.runs} | self.passed_over)) > 1:
            raise LidwhError(f"Choose one with --dataset: {listing(names, most=40)}.")
        if len({run.dataset_id for run in self.runs}) > 1:
            raise LidwhError(f"The runs are not on the same rows: {names[0]} changed between them.")
        return self.catalog.versions[self.runs[0].dataset_id]

    def with_gold(self) -> Self:
        """Leave out and name the datasets that have no gold label. Some must be left."""
        bare = {each.dataset for each in self.datasets if not has_gold(each)}
        if not (bare := bare & {run.dataset for run in self.runs}):
            return self
        message = (
            f"There are no gold labels in {listing(sorted(bare))}, so nothing can be scored there. "
            "The view predictions has the answers, and `ingest --corpus` is for unlabelled text."
        )
        if not (runs := [run for run in self.runs if run.dataset not in bare]):
            raise NoGoldError(message)
        log.info(message)
        return replace(
            self, runs=runs, datasets=[x for x in self.datasets if x.dataset not in bare]
        )

    def noting_if_empty(self, answer: pa.Table) -> pa.Table:
        """Pass an answer on. An empty one could read as "no errors", so say if no row is left."""
        if self.runs and not len(answer) and not self.rows("gold_scores"):
            log.warning(NO_ROWS)
        return answer

    def one_run(self) -> Run:
        """The scope's run, if it has exactly one."""
        self.one_dataset()
        if len(self.runs) > 1:
            names = listing((run.model for run in self.runs), most=40)
            raise LidwhError(f"Choose one with --model: {names}.")
        return self.runs[0]

    def run_named(self, name: str) -> Run:
        """The one run of the scope that a name means."""
        ids = {run.run_id for run in run_names(self.database).matching(name)}
        return replace(self, runs=[run for run in self.runs if run.run_id in ids]).one_run()

    def gold_codes(self, names: Sequence[str]) -> list[list[str]]:
        """The gold languages that each name means, in one dataset or another."""
        requests = list(map(language_request, names))
        versions = [dataset.dataset_id for dataset in self.datasets]
        rows = self.rows("requests", requests=requests, datasets=versions) if names else []
        codes = [[row["language"] for row in rows if row["request"] == each] for each in requests]
        if unknown := [name for name, found in zip(names, codes, strict=True) if not found]:
            datasets = listing(sorted({dataset.dataset for dataset in self.datasets}))
            raise LidwhError(f"{unknown[0]!r} is not a gold language of {datasets}.")
        return codes

    def describe(self, classes: Sequence[str] | None = None) -> str:
        """Say in words what is scored, and how."""
        words = self.selection.describe(self._kinds_of_class() if classes is None else classes)
        unlisted = sorted({run.model for run in self.runs if not run.model_labels})
        if unlisted and self.selection.scenario != "all":
            words += (
                f" The languages of {', '.join(unlisted)} are unknown, and are taken to be all."
            )
        if self.selection.sets == "loose" and self._has_sets():
            words += " Where a row has several gold labels, any of them counts as right."
        return words

    def _has_sets(self) -> bool:
        versions = [self.catalog.versions[each] for each in {run.dataset_id for run in self.runs}]
        labels = {label for version in versions for label in version.gold_labels}
        labels |= {each.meaning for version in versions for each in version.corrections}
        return not all(map(_ONE_LABEL.fullmatch, labels)) and self.rows("gold_sets")[0]["has_sets"]

    def signature(self, bootstrap: str | None = None, classes: Sequence[str] | None = None) -> str:
        """One line that says what is needed to get the same table."""
        data = sorted({f"{run.dataset}@{run.dataset_id[:8]}" for run in self.runs})
        libraries = {part for run in self.runs for part in run.library.split(", ")}
        versions = [f"lidwh {VERSION}", *sorted(libraries - {""})]
        settings = {
            # A dataset whose name is its whole path is shown without its folders.
            "data": ",".join(each.split("/")[-1] if each[0] == "/" else each for each in data),
            "labels": ",".join(self._corrections()),
            **self.selection.settings(),
            "classes": ",".join(sorted(self._kinds_of_class() if classes is None else classes)),
            "preprocess": ";".join(sorted({run.preprocessing for run in self.runs})),
            "bootstrap": bootstrap,
            "versions": ",".join(versions).replace(" ", "="),
        }
        return "|".join(f"{name}:{value}" for name, value in settings.items() if value)

    def _corrections(self) -> list[str]:
        versions = (self.catalog.versions[each] for each in {run.dataset_id for run in self.runs})
        return sorted(
            {
                f"{each.label}={each.meaning}" + (f"({each.model})" if each.model else "")
                for version in versions
                for each in version.corrections
            }
        )


@contextmanager
def open_scope(catalog: Catalog, selection: Selection) -> Iterator[Scope]:
    """Find the runs and datasets that a selection means, and open DuckDB on them.

    An edition, whose texts were changed on purpose, is left out unless it is named.
    """
    named = [
        find_dataset(catalog.store, catalog.current_datasets, name)
        for name in as_list(selection.dataset)
    ]
    with Database(catalog, [dataset.dataset for dataset in named] or None) as database:
        runs, passed_over = database.current_runs(), set()
        if selection.model:
            found = list(map(run_names(database).find, as_list(selection.model)))
            runs = list(
                {
                    run.run_id: run
                    for usable, _ in found
                    for run in sorted(usable, key=lambda run: run.dataset)
                }.values()
            )
            passed_over = {name for _, unusable in found for name in unusable}
        every = catalog.current_datasets.values()
        editions = set() if named else {each.dataset for each in every if each.change}
        by_id = as_list(selection.model)
        runs = [run for run in runs if run.dataset not in editions or run.run_id in by_id]
        passed_over -= editions
        versions = [catalog.versions[run.dataset_id] for run in runs]
        if not selection.model:  # A dataset can be asked about before it has a run.
            versions += named or [each for each in every if not each.change]
        datasets = list({version.dataset_id: version for version in versions}.values())
        names = as_list(selection.languages)
        arguments = selection.sql_arguments()
        arguments["only_languages"] = list(map(language_request, names)) or None
        scope = Scope(database, selection, runs, datasets, arguments, frozenset(passed_over))
        if names and selection.classes == "auto":
            scope = scope.by(implied_classes(names, scope.classes()))
        codes = sorted({code for found in scope.gold_codes(names) for code in found})
        yield replace(scope, selection=replace(selection, languages=codes))


def run_names(database: Database) -> RunNames[Run]:
    """The way to find a database's runs by name."""
    current = {dataset.dataset_id for dataset in database.catalog.current_datasets.values()}
    history = {run.run_id for run in database.runs if run.dataset_id in current}
    return RunNames(database.runs, database.statuses, history)


def open_catalog(store: Store, datasets: Names | None = None) -> Catalog:
    """Open the catalog, with only the runs on any named datasets, and warn of damage."""
    store.require()
    current = current_datasets(store) if datasets else {}
    names = [find_dataset(store, current, name).dataset for name in as_list(datasets)]
    catalog = Catalog.open(store, names or None)
    runs = catalog.run_table["is_damaged"].to_pylist().count(True)
    versions = sum(dataset.is_damaged for dataset in catalog.datasets)
    counts = {"runs": runs, "datasets": versions, "profiles": catalog.unreadable_profiles}
    if any(counts.values()):
        what = ", ".join(f"{kind}: {count:,}" for kind, count in counts.items() if count)
        log.warning(f"What is damaged or unreadable is left out ({what}). Run `lidwh check`.")
    return catalog
