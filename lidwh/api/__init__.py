"""The one class that programs use. The command line is a thin layer over it.

Each method imports what it needs, so that a quick command loads little.
"""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from lidwh.api.corpora import CorpusMethods
from lidwh.api.developing import DeveloperMethods
from lidwh.api.sharing import SharingMethods
from lidwh.api.storing import StoringMethods
from lidwh.api.tables import TableMethods
from lidwh.errors import LidwhError
from lidwh.ingest.readers.options import DatasetOptions as DatasetOptions
from lidwh.ingest.readers.options import PredictionOptions as PredictionOptions
from lidwh.results.scope import Scope, open_catalog, open_scope
from lidwh.results.selection import Selection
from lidwh.results.users_database import users_database
from lidwh.support.in_memory import Given, Named, OneGiven, named, one_named
from lidwh.support.keywords import known_keywords
from lidwh.support.paths import Names, StrPath, as_list
from lidwh.warehouse.catalog import Catalog as Catalog
from lidwh.warehouse.catalog import state
from lidwh.warehouse.database.connection import Parameters
from lidwh.warehouse.database.engine import explained
from lidwh.warehouse.records import Run
from lidwh.warehouse.store import Store as Store
from lidwh.warehouse.store import default_path as default_path
from lidwh.workflows.after_ingest import adding_runs as adding_runs
from lidwh.workflows.after_ingest import doubt_labels
from lidwh.workflows.shell_tables import changing, update_shell

if TYPE_CHECKING:
    import duckdb

    from lidwh.corpus.runner import CorpusOutcome as CorpusOutcome
    from lidwh.ingest.runner import Progress as Progress
    from lidwh.ingest.storing import Outcome as Outcome
    from lidwh.results.comparison import Comparison, Comparisons

log = logging.getLogger(__name__)


class Warehouse(StoringMethods, SharingMethods, CorpusMethods, DeveloperMethods, TableMethods):
    """A folder of results. Methods return Arrow tables, and raise `LidwhError` on a mistake.

    `**selection` stands for the fields of `Selection`.
    """

    # Questions

    @known_keywords(Selection)
    def leaderboard(
        self,
        dataset: Names | None = None,
        *,
        intervals: bool = True,
        seed: int = 0,
        **selection: Any,
    ) -> pa.Table:
        """The ranking on each dataset."""
        from lidwh.results.leaderboard import current_leaderboard

        with self._scope(dataset=dataset, **selection) as scope:
            return current_leaderboard(scope, seed if intervals else None)

    @known_keywords(Selection)
    def languages(
        self, model: StrPath | None = None, dataset: StrPath | None = None, **selection: Any
    ) -> pa.Table:
        """One run's score in each language, worst first."""
        from lidwh.results.languages import languages

        with self._scope(model=model, dataset=dataset, **selection) as scope:
            return scope.noting_if_empty(languages(scope.with_gold()))

    @known_keywords(Selection)
    def errors(
        self,
        model: StrPath | None = None,
        dataset: StrPath | None = None,
        *,
        language: str | None = None,
        predicted: str | None = None,
        texts: bool = False,
        limit: int | None = None,
        **selection: Any,
    ) -> pa.Table:
        """One run's confusions, largest first, or with `texts` the rows that it got wrong."""
        from lidwh.results.languages import errors

        with self._scope(model=model, dataset=dataset, **selection) as scope:
            found = errors(scope.with_gold(), language, predicted, texts, limit)
            return scope.noting_if_empty(found)

    @known_keywords(Selection)
    def breakdown(self, by: str, dataset: Names | None = None, **selection: Any) -> pa.Table:
        """Scores by `bucket`, `length`, `words`, `top-k`, `family`, `region` or any column."""
        from lidwh.results.breakdown import breakdown

        with self._scope(dataset=dataset, **selection) as scope:
            return scope.noting_if_empty(breakdown(scope.with_gold(), by))

    @known_keywords(Selection)
    def agreement(
        self,
        show: str = "languages",
        dataset: StrPath | None = None,
        *,
        limit: int | None = None,
        **selection: Any,
    ) -> pa.Table:
        """The hardest `languages` or `samples`, rows `against-gold`, or label `conflicts`."""
        from lidwh.results.agreement import agreement

        with self._scope(dataset=dataset, **selection) as scope:
            return scope.noting_if_empty(agreement(scope, show, limit))

    @known_keywords(Selection)
    def compare(
        self,
        a: OneGiven,
        b: OneGiven,
        dataset: Given | None = None,
        *,
        seed: int = 0,
        tolerance: float = 0.0,
        min_f1: float | None = None,
        **selection: Any,
    ) -> "Comparison | Comparisons":
        """Compare B with A, on one dataset or on several. Either is run first if need be."""
        from lidwh.results.comparing import compare_all

        if selection.get("model"):
            raise LidwhError("compare takes its two models as a and b.")
        models, datasets = [one_named(a), one_named(b)], named(dataset)
        if len(named([a, b])) == 1:  # One thing twice is run once.
            models[1] = models[0]
        with ExitStack() as stack:
            pairs = {}
            for names in [[name] for name in datasets] or [[]]:
                opened = self._up_to_date(models, names, Selection(**selection))
                scope, runs = stack.enter_context(opened)
                pairs[runs[0].dataset_id] = (scope, runs[0], runs[1])
            results = compare_all(list(pairs.values()), seed, tolerance, min_f1)
        return results if len(datasets) > 1 else results[0]

    @known_keywords(Selection)
    def thresholds(
        self,
        model: StrPath | None = None,
        dataset: StrPath | None = None,
        *,
        precision: float = 0.95,
        shares: Mapping[str, float] | None = None,
        out: StrPath | None = None,
        policy: StrPath | None = None,
        overwrite: bool = False,
        **selection: Any,
    ) -> pa.Table:
        """Each label's threshold for a precision. `out` and `policy` also save them."""
        from lidwh.exchange.export import export_thresholds
        from lidwh.exchange.policies import threshold_policy, what_it_drops, write_policy
        from lidwh.results.thresholds import thresholds

        with self._up_to_date(as_list(model), as_list(dataset), Selection(**selection)) as (
            scope,
            [run],
        ):
            table = scope.noting_if_empty(thresholds(scope, precision, shares or {}))
        if out:
            export_thresholds(scope.catalog, table, Path(out), overwrite)
        if policy:
            made = threshold_policy(scope, run, table, precision, shares or {})
            write_policy(scope.catalog, made, Path(policy), overwrite)
            log.info(what_it_drops(made))
        return table

    @contextmanager
    def _up_to_date(
        self, models: Sequence[Named], datasets: Sequence[Named], selection: Selection
    ) -> Iterator[tuple[Scope, list[Run]]]:
        from lidwh.workflows.refresh import up_to_date_runs

        with changing(self._store), explained(self._store):
            before = state(self._store)
            ids = up_to_date_runs(self._store, models, datasets)
        chosen = replace(selection, model=ids)
        with open_scope(open_catalog(self._store), chosen) as scope:
            if state(self._store) != before:
                doubt_labels(self._store, [scope.datasets[0].dataset_id])
            yield scope.with_gold(), list(map(scope.run_named, ids))

    @known_keywords(Selection)
    def recommend(
        self,
        dataset: StrPath | None = None,
        *,
        max_latency_ms: float | None = None,
        max_memory_mb: float | None = None,
        commercial: bool = False,
        exclude_licences: Names | None = None,
        **selection: Any,
    ) -> pa.Table:
        """Which models fit these limits, which is best, and why each other one is out."""
        from lidwh.results.recommendations import recommend

        with self._scope(dataset=dataset, **selection) as scope:
            barred = as_list(exclude_licences)
            return recommend(scope.with_gold(), max_latency_ms, max_memory_mb, commercial, barred)

    # SQL

    def connect(self) -> "duckdb.DuckDBPyConnection":
        """Open DuckDB with every view and macro, on the runs that are committed now."""
        with explained(self._store):
            database = users_database(open_catalog(self._store))
            database.hold_labels()
            database.create_all()
        return database.connection

    @known_keywords()
    def sql(self, query: str, parameters: Parameters = None) -> pa.Table:
        """Run a DuckDB query on the views, and return its whole result."""
        with self.stream(query, parameters) as batches:
            return batches.read_all()

    @known_keywords()
    @contextmanager
    def stream(self, query: str, parameters: Parameters = None) -> Iterator[pa.RecordBatchReader]:
        """Like `sql`, in batches, for a result that may not fit in memory."""
        with explained(self._store), users_database(open_catalog(self._store)) as database:
            yield database.users_query(query, parameters)

    def shell_command(self) -> list[str]:
        """The command line that opens the DuckDB shell on this warehouse."""
        from lidwh.warehouse.database.shell_file import shell_command

        with explained(self._store):
            update_shell(self._store)
            return shell_command(self._store)

    # Listings

    def runs(self) -> pa.Table:
        """List every run on a dataset or a corpus, with its status and provenance."""
        from lidwh.results.inventory import runs

        with self._scope() as scope:
            return runs(scope)

    def datasets(self) -> pa.Table:
        """List the named datasets and the stored ones."""
        from lidwh.results.inventory import datasets

        if not self._store.exists():
            return datasets(None)
        with self._scope() as scope:
            return datasets(scope)

    @known_keywords()
    def dataset_summary(self, dataset: StrPath, part: str = "languages") -> pa.Table:
        """A dataset's languages, scripts, sources, lengths, duplicates or funnel."""
        from lidwh.results.inventory import dataset_summary

        with self._scope(dataset=dataset) as scope:
            return dataset_summary(scope, part)

    def models(self) -> pa.Table:
        """List the models that have a name, and whether each is ready to run."""
        from lidwh.predictors.listing import models

        return models()

    @known_keywords()
    def support_matrix(self, model: Names | None = None) -> pa.Table:
        """Which model can emit which language. Without names, the models that are ready."""
        from lidwh.predictors.listing import support_matrix

        return support_matrix(as_list(model))

    def check(self) -> pa.Table:
        """List each stored file that is damaged or missing, and mend the derived ones."""
        from lidwh.warehouse.check import check

        problems = check(self._store)
        if self._store.is_writable():
            # What is listed may stand in the way. Any other cause must be told.
            with suppress(LidwhError) if len(problems) else explained(self._store):
                update_shell(self._store, thorough=True)
        return problems

    @known_keywords()
    def predict(
        self,
        model: OneGiven,
        texts: str | Iterable[str],
        *,
        top_k: int = 1,
        preprocess: str | None = None,
    ) -> pa.Table:
        """Label texts. Nothing is stored."""
        from lidwh.ingest.predict import predict
        from lidwh.predictors.choose import choose_model

        chosen = choose_model(one_named(model), preprocess)
        return predict(chosen, [texts] if isinstance(texts, str) else texts, top_k).read_all()
