"""Finds the answers that a model has already given for a dataset's texts, wherever they stand."""

from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cached_property
from typing import Any, Self

import pyarrow as pa

from lidwh.warehouse.catalog import Catalog
from lidwh.warehouse.database.connection import Database
from lidwh.warehouse.database.sql_files import read_sql, whole_view
from lidwh.warehouse.record_files import is_intact
from lidwh.warehouse.runs import ANSWERED_BY
from lidwh.warehouse.schemas import Record
from lidwh.warehouse.staging import unfinished_runs

# A reply stays good whatever the model is called, and whichever client fetched it.
_ASKED_WITH = ("weights", "options", "preprocessing")
_LATEST_RUNS = 3


class KnownAnswers:
    """A donor is the record of a run, with `answer_files`."""

    def __init__(self, catalog: Catalog, dataset: Record) -> None:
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
        database.execute(read_sql("commit/same_texts_table"))
        return database

    def donor(self, run: Record) -> list[Record]:
        """The run as a donor, unless it is damaged: its answers would be copied for good."""
        is_whole = not run["is_damaged"] and is_intact(self._store.root / run["folder"], "run")
        return [run | {"answer_files": [f"{run['folder']}/predictions.parquet"]}] * is_whole

    def related_donors(self, record: Record) -> list[Record]:
        """The model's latest runs on each dataset that shares a source with this one.

        Searching every dataset could take longer than running the model.
        """
        settings = {name: record[name] for name in ANSWERED_BY}
        runs = [
            run
            for run in self._catalog.runs_where(model=record["model"], weights=record["weights"])
            if run["is_pinned"] and run["top_k"] >= record["top_k"]
            if settings.items() <= run.items() and not run["is_damaged"]
        ]
        if not runs:
            return []
        lineage = self._database.rows(whole_view("lineage"))
        own = {row["name"] for row in lineage if row["dataset_id"] == self._dataset["dataset_id"]}
        related = {row["dataset_id"] for row in lineage if row["name"] in own}
        seen, donors = Counter[str](), []
        for run in runs:
            seen[run["dataset"]] += 1
            if run["dataset_id"] in related and seen[run["dataset"]] <= _LATEST_RUNS:
                donors += self.donor(run)
        return donors

    def paid_donors(self, record: Record) -> list[Record]:
        """Every run of an LLM with these settings, on any dataset, finished or not."""
        asked = {name: record[name] for name in _ASKED_WITH}
        donors = [donor for run in self._catalog.runs_where(**asked) for donor in self.donor(run)]
        for staged, run in unfinished_runs(self._store):
            if asked.items() <= run.items() and run["dataset_id"] in self._catalog.versions:
                files = [str(part.relative_to(self._store.root)) for part in staged.whole_parts()]
                donors.append(run | {"run_id": staged.key, "answer_files": files})
        return donors

    def pair_by_position(self, version: Record) -> None:
        """For a version with no texts that is known to have the same rows."""
        query, samples = read_sql("commit/same_rows"), self._dataset["samples"]
        self._database.execute(query, donor=version["dataset_id"], samples=samples)
        self._matched.add(version["dataset_id"])

    def _pair_by_text(self, donors: list[Record]) -> list[str]:
        versions = [donor["dataset_id"] for donor in donors]
        for version in sorted(set(versions) - self._matched):
            self._matched.add(version)
            other = self._catalog.versions[version]
            if is_intact(self._store.root / other["folder"], "dataset"):
                both = {each["dataset_id"]: each for each in (self._dataset, other)}
                self._database.read_files([], both.values())
                wanted = self._dataset["dataset_id"]
                self._database.execute(read_sql("commit/same_texts"), wanted=wanted, donor=version)
        return versions

    def are_complete(self, donors: list[Record]) -> bool:
        """Whether these finished runs answer every text."""
        if not donors:
            return False
        versions = self._pair_by_text(donors)
        [found] = self._database.rows(read_sql("commit/answered_texts"), datasets=versions)
        return bool(found["samples"] == self._dataset["samples"])

    def stream(self, donors: list[Record], top_k: int) -> Iterator[pa.RecordBatch]:
        """A row for each sample, in order: `is_known`, and the first answer among the donors."""
        versions = self._pair_by_text(donors)
        files = [file for donor in donors for file in donor["answer_files"]]
        self._database.list_files("runs/*/*/*/predictions.parquet", list(dict.fromkeys(files)))
        yield from self._database.stream(
            read_sql("commit/known_answers"),
            runs=[donor["run_id"] for donor in donors],
            datasets=versions,
            samples=self._dataset["samples"],
            top_k=top_k,
        )
