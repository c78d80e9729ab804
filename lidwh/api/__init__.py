"""The one class that programs use. The command line is a thin layer over it.

Each method imports what it needs, so that a quick command loads little.
"""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from lidwh.api.corpora import CorpusMethods
from lidwh.api.developing import DeveloperMethods
from lidwh.api.tables import TableMethods
from lidwh.errors import LidwhError
from lidwh.ingest.readers.options import DatasetOptions, PredictionOptions
from lidwh.results.scope import Scope, open_catalog, open_scope
from lidwh.results.selection import Selection
from lidwh.results.users_database import users_database
from lidwh.support.in_memory import Given, Named, OneGiven, named, one_named
from lidwh.support.keywords import known_keywords
from lidwh.support.paths import Names, StrPath, as_list
from lidwh.warehouse.catalog import Catalog, state
from lidwh.warehouse.database.connection import Parameters
from lidwh.warehouse.database.engine import explained
from lidwh.warehouse.records import Run
from lidwh.warehouse.store import Store, default_path
from lidwh.workflows.after_ingest import adding_runs, doubt_labels
from lidwh.workflows.shell_tables import changing, update_shell

if TYPE_CHECKING:
    import duckdb

    from lidwh.corpus.runner import CorpusOutcome
    from lidwh.ingest.runner import Progress
    from lidwh.ingest.storing import Outcome
    from lidwh.results.comparison import Comparison, Comparisons

log = logging.getLogger(__name__)


class Warehouse(CorpusMethods, DeveloperMethods, TableMethods):
    """A folder of results. Methods return Arrow tables, and raise `LidwhError` on a mistake.

    `**selection` stands for the fields of `Selection`.
    """

    def __init__(self, path: StrPath | None = None) -> None:
        self._store = Store(Path(path or default_path()))

    @property
    def path(self) -> Path:
        """The warehouse's folder."""
        return self._store.path

    @contextmanager
    def _scope(self, *, every_run: bool = False, **selection: Any) -> Iterator[Scope]:
        """Open a scope. Writers load every run, to refuse to overwrite a run's name or input."""
        chosen = Selection(**selection)
        catalog = open_catalog(self._store, None if every_run else chosen.dataset)
        with open_scope(catalog, chosen) as scope:
            yield scope

    # Adding and removing

    @known_keywords(DatasetOptions)
    def ingest(
        self,
        model: Given,
        dataset: Given | None = None,
        *,
        corpus: Given | None = None,
        base: str | None = None,
        shards: int | None = None,
        id_column: str | None = None,
        url_column: str | None = None,
        score_column: str | None = None,
        limit: int | None = None,
        seed: int = 0,
        preprocess: str | None = None,
        top_k: int = 1,
        rerun: bool = False,
        drawn_from: Names | None = None,
        workers: int | None = None,
        scheduler: str | None = None,
        progress: "Progress | None" = None,
        **read_options: Any,
    ) -> "list[Outcome] | list[CorpusOutcome]":
        """Run each model on each dataset, or else on each corpus, and store what it said."""
        from lidwh.ingest.runner import Runner
        from lidwh.workflows.ingesting import ingest

        runner = Runner(
            store=self._store,
            top_k=top_k,
            rerun=rerun,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
        )
        if corpus:
            from lidwh.corpus.ingesting import CorpusOptions, ingest_corpora

            others = DatasetOptions(**read_options).given()
            text, label = (others.pop(name, None) for name in ("text_column", "label_column"))
            if named(dataset) or limit or drawn_from or top_k > 1 or others:
                raise LidwhError("A corpus goes with no dataset, and with no option for one.")
            if (shards or 0) < 0 or (seed and not shards):
                raise LidwhError("For a corpus, --seed goes with --shards, which is 0 or more.")
            fields = text, id_column, url_column, label, score_column
            options = CorpusOptions(*fields, base, shards, seed if shards else None)
            with changing(self._store):
                return ingest_corpora(runner, named(model), named(corpus), preprocess, options)
        if base or id_column or url_column or score_column or shards is not None:
            raise LidwhError("--base, --shards and the id, URL and score columns go with --corpus.")
        return ingest(
            runner,
            named(model),
            named(dataset),
            preprocess=preprocess,
            options=DatasetOptions(**read_options),
            limit=limit,
            seed=seed,
            drawn_from=as_list(drawn_from),
        )

    @known_keywords(PredictionOptions)
    def import_results(
        self,
        source: OneGiven,
        *,
        model: str | None = None,
        dataset: OneGiven | None = None,
        **read_options: Any,
    ) -> "list[Outcome]":
        """Store a table of predictions, a bundle, another warehouse or commonlid's results."""
        from lidwh.exchange.importing import import_results

        options = PredictionOptions(**read_options)
        target = one_named(dataset) if dataset is not None else None
        with adding_runs(self._store) as changed:
            outcomes = import_results(self._store, one_named(source), model, target, options)
            changed += [outcome.dataset_id for outcome in outcomes]
        return outcomes

    @known_keywords()
    def labels(
        self,
        dataset: StrPath | None = None,
        *,
        corpus: str | None = None,
        model: StrPath | None = None,
        set: Mapping[str, str] | None = None,
        unset: Names | None = None,
    ) -> pa.Table:
        """How a dataset's or a corpus's raw labels are read. `set` and `unset` correct some."""
        from lidwh.workflows.corrections import Changes, corpus_labels, corpus_meant, dataset_labels

        name, only = (os.fspath(each) if each else None for each in (dataset, model))
        if name and corpus:
            raise LidwhError("Name either a dataset or a corpus.")
        changes = Changes(set or {}, as_list(unset))
        if corpus := corpus or corpus_meant(self._store, name):
            return corpus_labels(self._store, corpus, only, changes)
        return dataset_labels(self._store, name, only, changes)

    @known_keywords()
    def ensemble(
        self,
        models: Sequence[str],
        dataset: StrPath | None = None,
        *,
        cascade: float | None = None,
        agree: bool = False,
        name: str | None = None,
        policy: StrPath | None = None,
        overwrite: bool = False,
    ) -> "Outcome":
        """Store the models' vote, their `cascade` at a threshold, or where they `agree`."""
        from lidwh.exchange.policies import policy_of, write_policy
        from lidwh.workflows.ensembles import store_ensemble

        with (
            adding_runs(self._store),
            self._scope(every_run=True, model=models, dataset=dataset) as scope,
        ):
            outcome = store_ensemble(scope, as_list(models), cascade, agree, name)
        if policy:
            catalog = Catalog.open(self._store)
            [run] = catalog.runs_where(run_id=outcome.run_id)
            write_policy(catalog, policy_of(catalog, run), Path(policy), overwrite)
        return outcome

    def build(
        self,
        name: str,
        source: Given = (),
        *,
        recipe: StrPath | None = None,
        overwrite: bool = False,
        memory_mb: int = 1000,
        **options: Any,
    ) -> pa.Table:
        """Make a dataset from raw sources, and return its funnel. `options` are a recipe's keys."""
        from lidwh.curation.job import build

        with adding_runs(self._store) as changed:
            built = build(self._store, name, source, recipe, options, overwrite, memory_mb)
            changed.append(built.dataset_id)
        return self.dataset_summary(built.dataset_id, "funnel")

    @known_keywords()
    def profile(
        self,
        model: Names | None = None,
        dataset: StrPath | None = None,
        *,
        samples: int = 2000,
        seconds: float = 10.0,
        threads: int = 1,
    ) -> pa.Table:
        """Measure speed and memory. Without names, of every model that ran on the dataset."""
        from lidwh.workflows.profile.job import profile

        if dataset is None and self._store.exists():
            with self._scope() as scope:
                dataset = scope.one_dataset().dataset if scope.runs else None
        return profile(self._store, as_list(model), as_list(dataset), samples, seconds, threads)

    @known_keywords()
    def remove_run(self, run_id: str) -> None:
        """Delete a run. The run that it superseded, if any, becomes current again."""
        from lidwh.corpus.removal import remove_corpus_run
        from lidwh.warehouse.removal import remove_run

        if not remove_corpus_run(self._store, run_id):
            with changing(self._store):
                remove_run(self._store, run_id)

    @known_keywords()
    def remove_corpus(self, corpus: str) -> None:
        """Delete a corpus's answers. Its files and its verdicts stay."""
        from lidwh.corpus.removal import remove_corpus

        remove_corpus(self._store, corpus)

    @known_keywords()
    def remove_dataset(self, dataset: str) -> None:
        """Delete every version of a dataset, with its texts, its samples and its runs."""
        from lidwh.warehouse.removal import remove_dataset

        with changing(self._store):
            remove_dataset(self._store, dataset)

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
            return languages(scope.with_gold())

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
            return errors(scope.with_gold(), language, predicted, texts, limit)

    @known_keywords(Selection)
    def breakdown(self, by: str, dataset: Names | None = None, **selection: Any) -> pa.Table:
        """Scores by `bucket`, `length`, `words`, `top-k`, `family`, `region` or any column."""
        from lidwh.results.breakdown import breakdown

        with self._scope(dataset=dataset, **selection) as scope:
            return breakdown(scope.with_gold(), by)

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
            return agreement(scope, show, limit)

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
        from lidwh.exchange.policies import threshold_policy, write_policy
        from lidwh.results.thresholds import thresholds

        with self._up_to_date(as_list(model), as_list(dataset), Selection(**selection)) as (
            scope,
            [run],
        ):
            table = thresholds(scope, precision, shares or {})
        if out:
            export_thresholds(scope.catalog, table, Path(out), overwrite)
        if policy:
            made = threshold_policy(scope.catalog, run, table, precision)
            write_policy(scope.catalog, made, Path(policy), overwrite)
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

    # Writing results out

    @known_keywords(Selection)
    def export(
        self,
        out: StrPath,
        view: str = "predictions",
        *,
        query: str | None = None,
        overwrite: bool = False,
        **selection: Any,
    ) -> None:
        """Write a view, or the result of a query, as .csv, .xlsx, .parquet, .json or .jsonl."""
        from lidwh.exchange.export import export_query, export_view

        if query:
            export_query(
                open_catalog(self._store), query, Selection(**selection), Path(out), overwrite
            )
            return
        with self._scope(every_run=True, **selection) as scope:
            export_view(scope, view, Path(out), overwrite)

    @known_keywords(Selection)
    def export_bundle(
        self, out: StrPath, *, texts: bool = False, overwrite: bool = False, **selection: Any
    ) -> None:
        """Write runs as one .zip file, which gives the same figures wherever it is imported."""
        from lidwh.exchange.bundle_export import export_bundle

        with self._scope(every_run=True, **selection) as scope:
            export_bundle(scope, Path(out), texts, overwrite)

    @known_keywords(Selection)
    def export_commonlid(self, out: StrPath, **selection: Any) -> None:
        """Write a new folder of results that commonlid can load."""
        from lidwh.exchange.commonlid_export import export_commonlid

        with self._scope(every_run=True, **selection) as scope:
            export_commonlid(scope, Path(out))

    @known_keywords(Selection)
    def report(
        self,
        out: StrPath,
        *,
        texts: bool = False,
        csv: bool = False,
        figures: StrPath | None = None,
        corpora: bool = True,
        overwrite: bool = False,
        **selection: Any,
    ) -> None:
        """Write one HTML file. `csv` also writes its tables beside it, and `figures` its charts."""
        from lidwh.report.page import Extras, write_report

        with self._scope(every_run=True, **selection) as scope:
            more = Extras(texts, csv, Path(figures) if figures else None, corpora)
            write_report(scope, Path(out), more, overwrite)

    @known_keywords(Selection)
    def publish(
        self,
        repository: str,
        *,
        space: bool = False,
        public: bool = False,
        predictions: bool = False,
        dry_run: bool = False,
        **selection: Any,
    ) -> pa.Table:
        """Send the results as a pull request, or the report as a Space. No text is sent."""
        from lidwh.exchange.commonlid_export import export_commonlid
        from lidwh.exchange.publish import publish

        if (public and not space) or (predictions and space):
            raise LidwhError("--public goes only with --space, and --predictions only without it.")

        def write(folder: Path) -> None:
            if space:
                self.report(folder / "index.html", corpora=False, **selection)
                return
            with self._scope(every_run=True, **selection) as scope:
                export_commonlid(scope, folder, own_rows=predictions)

        return publish(repository, write, space=space, public=public, dry_run=dry_run)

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
