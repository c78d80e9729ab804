"""The methods of `Warehouse` that add and remove."""

import logging
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from lidwh.api.base import Base
from lidwh.errors import LidwhError
from lidwh.ingest.readers.options import DatasetOptions, PredictionOptions
from lidwh.support.in_memory import Given, OneGiven, named, one_named
from lidwh.support.keywords import known_keywords
from lidwh.support.paths import Names, StrPath, as_list
from lidwh.warehouse.catalog import Catalog
from lidwh.workflows.after_ingest import adding_runs
from lidwh.workflows.shell_tables import changing

if TYPE_CHECKING:
    from lidwh.corpus.runner import CorpusOutcome
    from lidwh.ingest.runner import Progress
    from lidwh.ingest.storing import Outcome

log = logging.getLogger(__name__)


class StoringMethods(Base):
    """Each changes what the warehouse holds."""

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
        from lidwh.results.inventory import dataset_summary

        with adding_runs(self._store) as changed:
            built = build(self._store, name, source, recipe, options, overwrite, memory_mb)
            changed.append(built.dataset_id)
        with self._scope(dataset=built.dataset_id) as scope:
            return dataset_summary(scope, "funnel")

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
