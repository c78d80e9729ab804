"""Fetches what the bootstrap and the paired test resample, for runs on one dataset."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lidwh.results.permutation import Pair
from lidwh.results.scope import Scope
from lidwh.results.tallies import DRAWS, Counts, Tallies
from lidwh.warehouse.catalog import where
from lidwh.warehouse.schemas import Record

# The rows of a query grow with its runs, its groups and their languages.
_ROWS_AT_ONCE = 2_000_000


class Paired(NamedTuple):
    """`fixed` and `broken` count the scored rows that only B, or only A, gets right."""

    languages: list[str]
    pair: Pair
    fixed: int
    broken: int


def describe_draws(scope: Scope, seed: int) -> str:
    """What a signature says of the resampling."""
    columns = {scope.catalog.versions[run["dataset_id"]]["group_column"] for run in scope.runs}
    units = sorted(column or "text" for column in columns)
    return f"{DRAWS},seed={seed},by={'+'.join(units)}"


def group_tallies(scope: Scope, runs: Sequence[Record]) -> Iterator[tuple[str, Tallies]]:
    """By run id, for the runs that have a language to score."""
    for some in _few_at_once(runs):
        part = scope.only(some)
        totals, grouped = part.table("gold_tallies"), part.table("group_tallies")
        for run_id in totals["run_id"].unique().to_pylist():
            languages = where(totals, "run_id", [run_id])["language"]
            yield run_id, _tallies(where(grouped, "run_id", [run_id]), languages)


def paired_with(scope: Scope, a: Record, others: Sequence[Record]) -> Iterator[tuple[str, Paired]]:
    """By the id of each other run, whose average must be over the same languages as A's."""
    for some in _few_at_once(others):
        ids = [run["run_id"] for run in some]
        part = scope.only(list({run["run_id"]: run for run in [a, *some]}.values()))
        totals = where(part.table("gold_tallies"), "run_id", [a["run_id"]])
        changed = part.table("changed_tallies", runs_a=[a["run_id"]] * len(ids), runs_b=ids)
        for run_id in ids:
            rows = where(changed, "run_b", [run_id])
            pair = Pair(_counts(totals), _tallies(rows, totals["language"]))
            fixed, broken = (pc.sum(rows[name]).as_py() or 0 for name in ("fixed", "broken"))
            yield run_id, Paired(totals["language"].to_pylist(), pair, fixed, broken)


def _few_at_once(runs: Sequence[Record]) -> Iterator[Sequence[Record]]:
    size = max(_ROWS_AT_ONCE // runs[0]["samples"], 1) if runs else 1
    return (runs[start : start + size] for start in range(0, len(runs), size))


def _tallies(rows: pa.Table, languages: pa.ChunkedArray) -> Tallies:
    numbers = pc.index_in(rows["language"], languages.combine_chunks())
    rows, numbers = rows.filter(numbers.is_valid()), numbers.drop_null()
    group, language = (each.to_numpy().astype(np.int64) for each in (rows["number"], numbers))
    return Tallies(group, language, _counts(rows), len(languages))


def _counts(rows: pa.Table) -> Counts:
    return Counts(*(rows[name].to_numpy().astype(np.float64) for name in Counts._fields))
