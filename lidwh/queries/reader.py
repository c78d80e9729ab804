"""Queries, and the look-up of the names that users give for models, datasets and languages."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from lidwh.errors import LidwhError, listing
from lidwh.languages.labels import parse_label
from lidwh.queries.names import Names, Parameters, as_list
from lidwh.warehouse.connection import Database
from lidwh.warehouse.store import Store

MATCHINGS = ("aligned", "exact", "macrolanguage")


class Reader:
    """One consistent look at a warehouse."""

    def __init__(self, database: Database) -> None:
        self.database = database

    def tuples(self, query: str, parameters: Parameters = None) -> list[Any]:
        return self.database.rows(query, parameters)

    def table(self, query: str, parameters: Parameters = None) -> pa.Table:
        return self.stream(query, parameters).read_all()

    def stream(self, query: str, parameters: Parameters = None) -> pa.RecordBatchReader:
        if not query.strip():
            raise LidwhError("The query is empty. Try: select * from leaderboard")
        result = self.database.prepare(query).sql(query, params=parameters)
        # A statement such as `create` returns nothing.
        return pa.table({}).to_reader() if result is None else result.to_arrow_reader(16_384)

    def rows(self, query: str, parameters: Parameters = None) -> list[dict[str, Any]]:
        rows: list[dict[str, Any]] = self.table(query, parameters).to_pylist()
        return rows

    def find_dataset(self, name: str) -> str:
        datasets = self.rows("select dataset, origin from datasets order by dataset")
        found = _matching_rows(datasets, "dataset", name)
        if len(found) != 1:
            known = listing((row["dataset"] for row in found or datasets), most=40)
            raise LidwhError(f"Which dataset is {name!r}? The warehouse has {known}.")
        return str(found[0]["dataset"])

    def find_datasets(self, names: Names | None) -> list[str]:
        """Return the datasets of these names, or every dataset."""
        found = [self.find_dataset(name) for name in as_list(names)]
        return found or [row["dataset"] for row in self.rows("select dataset from datasets")]

    def find_runs(self, models: Names | None, datasets: Names | None) -> list[dict[str, Any]]:
        """Return the current runs of some models on some datasets. A model may be a run id."""
        runs = self.rows("select * from runs order by dataset, model, finished_at desc")
        if names := [self.find_dataset(name) for name in as_list(datasets)]:
            runs = [run for run in runs if run["dataset"] in names]
        current = [run for run in runs if run["status"] == "current"]
        chosen: dict[str, dict[str, Any]] = {}
        for name in as_list(models):
            found = _matching_rows(current, "model", name) or _runs_by_id(runs, name)
            if not found and _matching_rows(runs, "model", name):
                raise LidwhError(f"The run of {name} is stale or damaged. Ingest it again.")
            if not found:
                known = listing(sorted({run["model"] for run in current}), most=40)
                where = f" on {listing(names)}" if names else ""
                raise LidwhError(f"{name!r} has no run{where}. Models that have one: {known}.")
            chosen |= {run["run_id"]: run for run in found}
        return list(chosen.values()) if as_list(models) else current

    def find_runs_on_one_dataset(
        self, models: Names | None, dataset: Names | None
    ) -> list[dict[str, Any]]:
        runs = self.find_runs(models, dataset)
        if not runs:
            raise LidwhError("There is no run yet. Make one with `lidwh ingest --model cld2`.")
        if len(names := sorted({run["dataset"] for run in runs})) > 1:
            raise LidwhError(f"Choose one with --dataset: {listing(names, most=40)}.")
        return runs

    def find_run(self, model: Names | None, dataset: Names | None) -> dict[str, Any]:
        """Return the one run that the names leave. Either may be left out if it is obvious."""
        runs = self.find_runs_on_one_dataset(model, dataset)
        if len(runs) > 1:
            raise LidwhError(f"Choose one with --model: {listing((r['model'] for r in runs), 40)}.")
        return runs[0]


def _matching_rows(rows: list[dict[str, Any]], column: str, name: str) -> list[dict[str, Any]]:
    """Match a name exactly, else in any letter case, by its file, or without its options."""
    path = os.path.normpath(Path(name).absolute())
    return (
        [row for row in rows if row[column] == name]
        or [row for row in rows if row[column].lower() == name.lower()]
        or [row for row in rows if row["origin"] == path]
        or [row for row in rows if row[column].lower().startswith(name.lower() + "+")]
    )


def _runs_by_id(runs: list[dict[str, Any]], name: str) -> list[dict[str, Any]]:
    """A run id, or MODEL~1 for the last run that the current one superseded."""
    if earlier := re.fullmatch(r"(.+)~([1-9]\d*)", name):
        superseded = [run for run in runs if run["status"] == "superseded"]
        return _matching_rows(superseded, "model", earlier[1])[int(earlier[2]) - 1 :][:1]
    return [run for run in runs if run["run_id"] == name]


def check_matching(matching: str) -> str:
    if matching.lower() not in MATCHINGS:
        raise LidwhError(f"The matching must be one of {listing(MATCHINGS)}, not {matching!r}.")
    return matching.lower()


def language_code(name: str) -> str:
    """The class that a code or a name stands for in the views."""
    return parse_label(name).language or "und"


@contextmanager
def open_reader(store: Store, users_query: str | None = None) -> Iterator[Reader]:
    try:
        with Database(store).freeze() as database:
            database.prepare_for_user(users_query or "")
            yield Reader(database)
    except (duckdb.Error, pa.ArrowException) as error:
        advice = (
            "\nRun `lidwh check`." if str(store.root) in str(error) or "ZSTD" in str(error) else ""
        )
        raise LidwhError(f"{error}{advice}") from error
