"""Fetches what the bootstrap and the paired test resample."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from lidwh.results.scope import Scope
from lidwh.results.stats.permutation import Pair
from lidwh.results.stats.tallies import DRAWS, Counts, Tallies
from lidwh.support.progress import tracked
from lidwh.warehouse.catalog import where
from lidwh.warehouse.records import Run

# The rows of a query grow with its runs, its groups and their languages.
_PAIRED_ROWS_AT_ONCE = 2_000_000
_COUNTED_ROWS_AT_ONCE = 10_000_000
_RUNS_AT_ONCE = 200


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
    for some in tracked(_few_at_once(runs, _COUNTED_ROWS_AT_ONCE), "Resampling batches of runs"):
        yield from tallies_by_run(scope.only(some).table("group_tallies"))


def tallies_by_run(grouped: pa.Table) -> Iterator[tuple[str, Tallies]]:
    """Split the result of a query such as group_tallies."""
    for run_id in grouped["run_id"].unique().to_pylist():
        yield run_id, _by_lot(where(grouped, "run_id", [run_id]).combine_chunks())


def _by_lot(kinds: pa.Table) -> Tallies:
    languages = sorted(kinds["language"].unique().to_pylist())
    kind = pc.list_parent_indices(kinds["lots"]).to_numpy()
    lots, samples = (pc.list_flatten(kinds[name]).to_numpy() for name in ("lots", "samples"))
    counts = Counts(*(each[kind] * samples for each in _counts(kinds)))
    return Tallies(lots, _places(kinds, languages)[kind], counts, languages)


def paired_with(scope: Scope, a: Run, others: Sequence[Run]) -> Iterator[tuple[str, Paired]]:
    """Yield each other run's id and its changes from A, whose rows and languages they share."""
    for some in _few_at_once(others, _PAIRED_ROWS_AT_ONCE):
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


def _few_at_once(runs: Sequence[Run], most_rows: int) -> list[list[Run]]:
    parts: list[list[Run]] = []
    for run in runs:
        rows = run.samples + sum(each.samples for each in parts[-1]) if parts else 0
        if not parts or rows > most_rows or len(parts[-1]) == _RUNS_AT_ONCE:
            parts.append([])
        parts[-1].append(run)
    return parts


def _tallies(rows: pa.Table, languages: list[str]) -> Tallies:
    groups = rows["number"].to_numpy().astype(np.int64)
    return Tallies(groups, _places(rows, languages), _counts(rows), languages)


def _places(rows: pa.Table, languages: list[str]) -> NDArray[np.int64]:
    return np.array(pc.index_in(rows["language"], pa.array(languages, pa.string())), np.int64)


def _counts(rows: pa.Table) -> Counts:
    return Counts(*(rows[name].to_numpy().astype(np.float64) for name in Counts._fields))
