"""Bootstraps the runs of a scope, many at a time."""

import itertools
from collections.abc import Iterator, Sequence

from lidwh.results.bootstrap import Cells, macro_f1_deviation
from lidwh.results.scope import Scope
from lidwh.warehouse.schemas import Record

Group = tuple[str, ...]  # The id of one run, or those of two runs on the same rows.

_RUNS_AT_ONCE = 100


def in_parts(scope: Scope, runs: Sequence[Record]) -> Iterator[Scope]:
    """Whole datasets' runs together, in parts that bound the memory of a query."""
    part: list[Record] = []
    by_version = sorted(runs, key=lambda run: run["dataset_id"])
    for _, together in itertools.groupby(by_version, lambda run: run["dataset_id"]):
        part += together
        if len(part) >= _RUNS_AT_ONCE:
            yield scope.only(part)
            part = []
    if part:
        yield scope.only(part)


def deviations(scope: Scope, groups: Sequence[Group], seed: int) -> dict[Group, float]:
    """The standard deviation of each run's macro F1, and of the difference within each pair."""
    involved = set(itertools.chain(*groups))
    versions = {run["dataset_id"] for run in scope.runs if run["run_id"] in involved}
    # Which languages are shared depends on every run beside them.
    is_shared = scope.arguments["scenario"] == "shared"
    runs = [
        run
        for run in scope.runs
        if run["run_id"] in involved or (is_shared and run["dataset_id"] in versions)
    ]
    found = {}
    for part in in_parts(scope, runs):
        languages = {row["run_id"]: row["languages"] for row in part.rows("averaged_languages")}
        for row in _cells(part, [group for group in groups if group[0] in languages]):
            group = tuple(row.pop("runs"))
            averaged = [languages[run_id] for run_id in group]
            found[group] = macro_f1_deviation(
                Cells(**row), averaged, seed, other_rows=scope.selection.other_rows
            )
    return found


def _cells(scope: Scope, groups: list[Group]) -> Iterator[Record]:
    if alone := [group[0] for group in groups if len(group) == 1]:
        yield from scope.rows("own_cells", only_runs=alone)
    if pairs := [group for group in groups if len(group) == 2]:
        runs_a, runs_b = map(list, zip(*pairs, strict=True))
        yield from scope.rows("joint_cells", runs_a=runs_a, runs_b=runs_b)
