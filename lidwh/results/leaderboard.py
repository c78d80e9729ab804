"""Which model is best?"""

import itertools
import logging
from collections.abc import Iterator, Sequence

import pyarrow as pa

from lidwh.errors import listing
from lidwh.results.default_scores import DEFAULT_SEED, cached
from lidwh.results.intervals import with_intervals
from lidwh.results.resampling import describe_draws
from lidwh.results.scope import Scope, open_scope
from lidwh.results.selection import Selection
from lidwh.support.progress import tracked
from lidwh.warehouse.catalog import Catalog
from lidwh.warehouse.database.sql_files import macro_call
from lidwh.warehouse.records import Run

log = logging.getLogger(__name__)

_RUNS_AT_ONCE = 100
# They depend on more than a run's answers, so they are added to its scores afterwards.
_NOT_ITS_OWN = [
    *("dataset", "model", "dataset_id"),
    *("rank", "trained_on_dataset", "samples_per_second", "peak_memory_mb"),
]


def leaderboard(scope: Scope, seed: int | None = DEFAULT_SEED) -> pa.Table:
    """Rank the runs. With a seed, add each one's interval and whether it ties with the best."""
    scope.database.load("scored_runs", _scores(scope))
    table = scope.table(macro_call("ranking", ["run_scores"]), run_scores="scored_runs")
    if seed is not None:
        table = with_intervals(scope, table, seed)
    classes = table["classes"].unique().to_pylist()
    notes = {
        "description": scope.describe(classes),
        "signature": scope.signature(
            None if seed is None else describe_draws(scope, seed), classes
        ),
    }
    return table.replace_schema_metadata(notes)


def current_leaderboard(scope: Scope, seed: int | None) -> pa.Table:
    """Like `leaderboard`, without the datasets that have no gold label. It names stale runs."""
    for message in stale_models(scope):
        log.warning(message)
    table = leaderboard(scope, seed)
    if 0 in table["samples"].to_pylist() and (labelled := scope.with_gold()) is not scope:
        return leaderboard(labelled, seed)
    if not scope.runs:
        log.info("There is no run to rank. Make one with `lidwh ingest --model cld2`.")
    return scope.noting_if_empty(table)


def stale_models(scope: Scope) -> list[str]:
    """A sentence for each dataset whose leaderboard lacks a model that it once had."""
    editions = {each.dataset for each in scope.catalog.datasets if each.change}
    return [
        f"On {row['dataset']} these models are stale, because the dataset or a member of an "
        f"ensemble changed, and are not ranked until they run again: {listing(row['models'])}."
        for row in scope.rows("stale_models")
        if scope.selection.dataset or row["dataset"] not in editions
    ]


def stored_leaderboard(catalog: Catalog) -> pa.Table:
    """The rows of the view leaderboard: every current run, with no options."""
    with open_scope(catalog, Selection()) as scope:
        return leaderboard(scope).replace_schema_metadata()


def _scores(scope: Scope) -> pa.Table:
    def score(runs: Sequence[Run]) -> pa.Table:
        parts = tracked(list(_in_parts(scope, runs)) or [scope.only([])], "Scoring batches of runs")
        return pa.concat_tables(
            part.call("leaderboard").drop_columns(_NOT_ITS_OWN) for part in parts
        )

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
