"""Which model is best?"""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress

import pyarrow as pa

from lidwh.errors import LidwhError, listing
from lidwh.results.default_scores import DEFAULT_SEED, cached
from lidwh.results.intervals import with_intervals
from lidwh.results.resampling import describe_draws
from lidwh.results.scope import FINER_CLASSES, Scope, open_scope
from lidwh.results.selection import Selection
from lidwh.warehouse.catalog import Catalog
from lidwh.warehouse.database.sql_files import macro_call
from lidwh.warehouse.records import Run

_RUNS_AT_ONCE = 100


def leaderboard(scope: Scope, seed: int | None = DEFAULT_SEED) -> pa.Table:
    """Rank the runs. With a seed, add each one's interval and whether it ties with the best."""
    scope.database.load("scored_runs", _scores(scope))
    table = scope.table(macro_call("ranking", ["relation", "only_runs"]), relation="scored_runs")
    if seed is not None:
        table = with_intervals(scope, table, seed)
    classes = table["classes"].unique().to_pylist()
    notes = {
        "description": scope.selection.describe(classes),
        "signature": scope.signature(
            None if seed is None else describe_draws(scope, seed), classes
        ),
    }
    return table.replace_schema_metadata(notes)


def stale_models(scope: Scope) -> list[str]:
    """A sentence for each dataset whose leaderboard lacks a model that it once had."""
    return [
        f"On {row['dataset']} these models are stale, because the dataset or a member of an "
        f"ensemble changed, and are not ranked until they run again: {listing(row['models'])}."
        for row in scope.rows("stale_models")
    ]


def complete_catalog(catalog: Catalog) -> None:
    """Score the runs that are new, so that the next leaderboard need not."""
    # Another run's damaged file must not fail the ingest. The leaderboard will report it.
    with suppress(LidwhError), open_scope(catalog, Selection()) as scope:
        leaderboard(scope)


def _scores(scope: Scope) -> pa.Table:
    def score(runs: Sequence[Run]) -> pa.Table:
        return pa.concat_tables(map(_run_scores, list(_in_parts(scope, runs)) or [scope.only([])]))

    if scope.selection.changed():
        return score(scope.runs)
    contents = scope.catalog.scored_content
    runs = {contents[run.run_id]: run for run in scope.runs}

    def compute(keys: list[str]) -> pa.Table:
        table = score([runs[key] for key in keys])
        column = [contents[run_id] for run_id in table["run_id"].to_pylist()]
        return table.append_column("key", pa.array(column, pa.string()))

    return cached(scope, "scores", runs, compute).drop_columns("key")


def _in_parts(scope: Scope, runs: Sequence[Run]) -> Iterator[Scope]:
    """Whole datasets' runs together, in parts that bound the memory of a query."""
    part: list[Run] = []
    by_version = sorted(runs, key=lambda run: run.dataset_id)
    for _, together in itertools.groupby(by_version, lambda run: run.dataset_id):
        part += together
        if len(part) >= _RUNS_AT_ONCE:
            yield scope.only(part)
            part = []
    if part:
        yield scope.only(part)


def _run_scores(scope: Scope) -> pa.Table:
    """What the view joins in any case is only asked for where a dataset has it."""
    table, datasets = scope.call("run_scores"), scope.classes()
    for kind in FINER_CLASSES:
        is_told = any(dataset[kind] for dataset in datasets)
        rows = scope.by(kind).call("finer_scores").to_pylist() if is_told else []
        scores = {row["run_id"]: row["macro_f1"] for row in rows}
        column = [scores.get(run_id) for run_id in table["run_id"].to_pylist()]
        table = table.append_column(f"macro_f1_{kind}", pa.array(column, pa.float64()))
    return table
