"""Finds the answers that a model has already given for a dataset's texts, wherever they stand."""

from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cached_property
from typing import Any, NamedTuple, Self

import pyarrow as pa

from lidwh.warehouse.catalog import Catalog
from lidwh.warehouse.database.connection import Database
from lidwh.warehouse.database.sql_files import read_sql, whole_view
from lidwh.warehouse.record_files import is_intact
from lidwh.warehouse.records import Dataset, PlannedRun, Run
from lidwh.warehouse.staging import unfinished_runs

_LATEST_RUNS = 3
# Filled by sql/commit/same_texts.sql. One row per (dataset_id of a donor, sample_id).
_SAME_TEXTS = pa.schema(
    {"dataset_id": pa.string(), "sample_id": pa.int64(), "donor_sample_id": pa.int64()}
)


class Donor(NamedTuple):
    """A run, finished or not, whose answers may be copied."""

    run: PlannedRun
    run_id: str  # As its files have it.
    files: list[str]


class KnownAnswers:
    """The stored answers for one dataset's texts."""

    def __init__(self, catalog: Catalog, dataset: Dataset) -> None:
        self._catalog, self._dataset, self._store = catalog, dataset, catalog.store
        self._matched: set[str] = set()
        self._stack = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: Any) -> None:
        self._stack.__exit__(*failure)

    @cached_property
    def _database(self) -> Database:
        database = self._stack.enter_context(Database(self._catalog))
        database.load("same_texts", _SAME_TEXTS.empty_table())
        return database

    def donor(self, run: Run) -> list[Donor]:
        """The run as a donor, unless it is damaged: its answers would be copied for good."""
        if run.is_damaged or not is_intact(self._store, Run, run.folder):
            return []
        return [Donor(run, run.run_id, [f"{run.folder}/predictions.parquet"])]

    def related_donors(self, wanted: PlannedRun) -> list[Donor]:
        """The model's latest runs on each dataset that shares a source with this one.

        Searching every dataset could take longer than running the model.
        """
        runs = [
            run
            for run in self._catalog.runs_where(model=wanted.model, weights=wanted.weights)
            if run.is_pinned and run.top_k >= wanted.top_k
            if run.settings == wanted.settings and not run.is_damaged
        ]
        if not runs:
            return []
        lineage = self._database.rows(whole_view("lineage"))
        own = {row["name"] for row in lineage if row["dataset_id"] == self._dataset.dataset_id}
        related = {row["dataset_id"] for row in lineage if row["name"] in own}
        # An edition's texts are its own, so it helps only its later versions.
        others = (each for each in self._catalog.datasets if each.dataset != self._dataset.dataset)
        related -= {each.dataset_id for each in others if each.change}
        seen, donors = Counter[str](), []
        for run in runs:
            seen[run.dataset] += 1
            if run.dataset_id in related and seen[run.dataset] <= _LATEST_RUNS:
                donors += self.donor(run)
        return donors

    def paid_donors(self, wanted: PlannedRun) -> list[Donor]:
        """Every run of an LLM with these settings, on any dataset, finished or not."""

        def asked(run: PlannedRun) -> tuple[str, ...]:
            # A reply stays good whatever the model is called, and whichever client fetched it.
            return run.weights, run.options, run.preprocessing

        runs = self._catalog.runs_where(weights=wanted.weights)
        donors = [donor for run in runs if asked(run) == asked(wanted) for donor in self.donor(run)]
        for staged, run in unfinished_runs(self._store):
            if asked(run) == asked(wanted) and run.dataset_id in self._catalog.versions:
                files = [str(part.relative_to(self._store.root)) for part in staged.whole_parts()]
                donors.append(Donor(run, staged.key, files))
        return donors

    def pair_by_position(self, version: Dataset) -> None:
        """Match rows by their order, for a version with no texts that has the same rows."""
        query, samples = read_sql("commit/same_rows"), self._dataset.samples
        self._database.execute(query, donor=version.dataset_id, samples=samples)
        self._matched.add(version.dataset_id)

    def _pair_by_text(self, donors: list[Donor]) -> list[str]:
        versions = [donor.run.dataset_id for donor in donors]
        for version in sorted(set(versions) - self._matched):
            self._matched.add(version)
            other = self._catalog.versions[version]
            if is_intact(self._store, Dataset, other.folder):
                both = {each.dataset_id: each for each in (self._dataset, other)}
                self._database.read_files([], both.values())
                wanted = self._dataset.dataset_id
                self._database.execute(read_sql("commit/same_texts"), wanted=wanted, donor=version)
        return versions

    def are_complete(self, donors: list[Donor]) -> bool:
        """Whether these finished runs answer every text."""
        if not donors:
            return False
        versions = self._pair_by_text(donors)
        [found] = self._database.rows(read_sql("commit/answered_texts"), datasets=versions)
        return bool(found["samples"] == self._dataset.samples)

    def stream(self, donors: list[Donor], top_k: int) -> Iterator[pa.RecordBatch]:
        """A row for each sample, in order: `is_known`, and the first answer among the donors."""
        versions = self._pair_by_text(donors)
        files = [file for donor in donors for file in donor.files]
        self._database.list_files("runs/*/*/*/predictions.parquet", list(dict.fromkeys(files)))
        yield from self._database.stream(
            read_sql("commit/known_answers"),
            runs=[donor.run_id for donor in donors],
            datasets=versions,
            samples=self._dataset.samples,
            top_k=top_k,
        )
