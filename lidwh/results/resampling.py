"""Fetches what the bootstrap and the paired test resample, for runs on one dataset."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lidwh.results.scope import Scope
from lidwh.results.stats.permutation import Pair
from lidwh.results.stats.tallies import DRAWS, Counts, Tallies
from lidwh.warehouse.catalog import where
from lidwh.warehouse.records import Run

# The rows of a query grow with its runs, its groups and their languages.
_ROWS_AT_ONCE = 2_000_000


class Paired(NamedTuple):
    """What the paired test needs of two runs.

    `fixed` and `broken` count the scored rows that only B, or only A, gets right.
    """

    pair: Pair
    fixed: int
    broken: int
    scores: tuple[float | None, float | None]  # A's macro F1, and B's.

    @property
    def languages(self) -> list[str]:
        """The languages that both are averaged over."""
        return self.pair.changes.languages


def describe_draws(scope: Scope, seed: int) -> str:
    """What a signature says of the resampling."""
    columns = {scope.catalog.versions[run.dataset_id].group_column for run in scope.runs}
    units = sorted(column or "text" for column in columns)
    return f"{DRAWS},seed={seed},by={'+'.join(units)}"


def group_tallies(scope: Scope, runs: Sequence[Run]) -> Iterator[tuple[str, Tallies]]:
    """Yield each run's id and its counts by group, if it has a language to score."""
    for some in _few_at_once(runs):
        grouped = scope.only(some).table("group_tallies")
        for run_id in grouped["run_id"].unique().to_pylist():
            rows = where(grouped, "run_id", [run_id])
            yield run_id, _tallies(rows, sorted(rows["language"].unique().to_pylist()))


def paired_with(scope: Scope, a: Run, others: Sequence[Run]) -> Iterator[tuple[str, Paired]]:
    """Yield each other run's id and its changes from A. They must share A's languages."""
    for some in _few_at_once(others):
        ids = [run.run_id for run in some]
        changed = scope.only([a, *some]).table("changed_tallies", run_a=a.run_id, runs_b=ids)
        own = changed.filter(changed["run_b"].is_null())
        totals = own.filter(own["language"].is_valid()).sort_by("language")
        scores = dict(zip(own["run_id"].to_pylist(), own["macro_f1"].to_pylist(), strict=True))
        for run_id in ids:
            rows = where(changed, "run_b", [run_id])
            changes = _tallies(
                rows.filter(rows["language"].is_valid()), totals["language"].to_pylist()
            )
            fixed, broken = (pc.sum(rows[name]).as_py() or 0 for name in ("fixed", "broken"))
            both = scores.get(a.run_id), scores.get(run_id)
            yield run_id, Paired(Pair(_counts(totals), changes), fixed, broken, both)


def _few_at_once(runs: Sequence[Run]) -> Iterator[Sequence[Run]]:
    size = max(_ROWS_AT_ONCE // runs[0].samples, 1) if runs else 1
    return (runs[start : start + size] for start in range(0, len(runs), size))


def _tallies(rows: pa.Table, languages: list[str]) -> Tallies:
    numbers = pc.index_in(rows["language"], pa.array(languages, pa.string()))
    group, language = (each.to_numpy().astype(np.int64) for each in (rows["number"], numbers))
    return Tallies(group, language, _counts(rows), languages)


def _counts(rows: pa.Table) -> Counts:
    return Counts(*(rows[name].to_numpy().astype(np.float64) for name in Counts._fields))
