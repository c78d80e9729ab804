"""Finds a corpus's runs and languages by name, and opens DuckDB on their files alone."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from lidwh.corpus.shards import Shard, shards_of
from lidwh.errors import LidwhError, listing
from lidwh.languages.labels import Label
from lidwh.results.names import RunNames
from lidwh.warehouse.answer_files import Answers
from lidwh.warehouse.catalog import Catalog
from lidwh.warehouse.corpora import corpus_table, find_corpus, run_table
from lidwh.warehouse.corrections import label_meanings
from lidwh.warehouse.database.connection import Database
from lidwh.warehouse.database.sql_files import read_sql
from lidwh.warehouse.records import CorpusRun, RunKind, Status, to_row
from lidwh.warehouse.store import Store

log = logging.getLogger(__name__)


class CorpusScope:
    """One look at a stored corpus. Every question about it takes one."""

    def __init__(self, store: Store, name: str) -> None:
        self.folder, self.record = find_corpus(store, name)
        self.name, self.shards, self.runs = (
            self.folder.name,
            shards_of(self.record),
            self.folder.runs(),
        )
        self.statuses = run_statuses(store, self.runs)
        current = (run for run in self.runs if self.statuses[run.run_id] == "current")
        self.current_runs = sorted(current, key=lambda run: run.model)
        self._warned: set[str] = set()
        if "damaged" in self.statuses.values():
            log.warning(f"A run on {self.name} is damaged, and is left out. Run `lidwh check`.")

    def run(self, name: str | None) -> CorpusRun:
        """The run that a model's name, MODEL~N or an id means. The only model need not be named."""
        if name is not None:
            history = {run.run_id for run in self.runs if run.is_finished}
            [run], _ = RunNames(self.runs, self.statuses, history).find(name)
            return run
        models = [run for run in self.current_runs if run.kind is not RunKind.OWN_LABELS]
        if len(found := models or self.current_runs) != 1:
            names = listing((run.model for run in self.current_runs), most=40)
            raise LidwhError(f"Choose one of the models on {self.name} with --model: {names}.")
        return found[0]

    def answers(self, run: CorpusRun) -> dict[Shard, Answers]:
        """A run's files for the corpus's shards."""
        stored = self.folder.answers(run)
        return {shard: stored[shard.shard_id] for shard in self.shards if shard.shard_id in stored}

    def meanings(self, run: CorpusRun) -> dict[str, Label]:
        """What each of a run's raw labels means."""
        return label_meanings(self.record, run)

    def run_with_id(self, run_id: str) -> CorpusRun | None:
        """The run that has this id, unless it has been removed or is damaged."""
        return next((x for x in self.runs if x.run_id == run_id and not x.is_damaged), None)

    def files_of_any_run(self) -> dict[Shard, Answers]:
        """For each shard that has been labelled, a file that tells which texts it has."""
        runs = [*self.runs, *self.current_runs]
        return {shard: file for run in runs for shard, file in self.answers(run).items()}

    @contextmanager
    def database(self, runs: Sequence[CorpusRun]) -> Iterator[Database]:
        """Open DuckDB with views that hold these runs, whatever their status, and no others."""
        runs = list({run.run_id: run for run in runs}.values())
        root, files = self.folder.store.root, list[Path]()
        for run in runs:
            files += (own := [each.path for each in self.answers(run).values()])
            is_partial = len(own) < len(self.shards) and run.kind is not RunKind.OWN_LABELS
            if is_partial and run.run_id not in self._warned:
                self._warned.add(run.run_id)
                log.warning(
                    f"{run.model} has labelled {len(own):,} of the {len(self.shards):,} shards of "
                    f"{self.name}, so the result covers only those."
                )
        with Database(Catalog.empty(self.folder.store)) as database:
            database.override("internal.stored_corpora", corpus_table([self.record]))
            rows = (self.folder.run_row(self.record, run) for run in runs)
            database.override("internal.shown_corpus_runs", run_table(rows))
            database.provide("internal.stored_verdicts", self.folder.verdicts)
            for pattern, paths in {
                "corpora/*/runs/*/shards/*.parquet": files,
                "corpora/*/sheets/*.parquet": self.folder.files("sheets"),
            }.items():
                database.list_files(pattern, [path.relative_to(root).as_posix() for path in paths])
            yield database


def run_statuses(store: Store, runs: Sequence[CorpusRun]) -> dict[str, Status]:
    """The status that each of these runs has among them, by id."""
    if not runs:
        return {}
    with Database(Catalog.empty(store)) as database:
        database.override("internal.stored_corpus_runs", run_table(map(to_row, runs)))
        rows = database.rows(read_sql("questions/corpus_statuses"))
    return {row["run_id"]: row["status"] for row in rows}
