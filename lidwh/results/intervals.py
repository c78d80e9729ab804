"""Each run's 95% interval, and whether it ties with the best on its dataset."""

import itertools
from collections.abc import Callable, Iterable, Iterator

import numpy as np
import pyarrow as pa

from lidwh.results.comparison import LEVEL
from lidwh.results.default_scores import DEFAULT_SEED, cached
from lidwh.results.resampling import Paired, group_tallies, paired_with
from lidwh.results.scope import Scope
from lidwh.results.stats.bootstrap import Spread, spread
from lidwh.results.stats.permutation import swap
from lidwh.results.stats.tallies import Tallies
from lidwh.support.overlap import overlapped
from lidwh.support.progress import tracked
from lidwh.warehouse.records import Run
from lidwh.warehouse.schemas import Row

Runs = tuple[str, ...]  # The id of one run, or those of a dataset's best run and another.

_INTERVAL = pa.schema(
    {"macro_f1_low": pa.float64(), "macro_f1_high": pa.float64(), "tied_with_best": pa.bool_()}
)
_MANY_GROUPS = 20
_THREADS = 2


def with_intervals(scope: Scope, table: pa.Table, seed: int) -> pa.Table:
    """Add each run's interval and tie to a ranking, whose best run comes first."""
    rows = table.select(["run_id", "dataset_id", "macro_f1"]).to_pylist()
    scored = [row for row in rows if row["macro_f1"] is not None]
    spreads = _found(scope, "spreads", [(row["run_id"],) for row in scored], seed, _spreads)
    leaders: dict[str, Row] = {}
    close: dict[Runs, Row] = {}
    for row in scored:
        own = Spread(**spreads[row["run_id"],])
        row["macro_f1_low"], row["macro_f1_high"] = own.interval(row["macro_f1"])
        leader = leaders.setdefault(row["dataset_id"], row)
        row["tied_with_best"] = row is leader
        # A difference cannot vary more than its two sides together, so most pairs need no test.
        reach = leader["macro_f1"] - leader["macro_f1_low"] + row["macro_f1_high"] - row["macro_f1"]
        is_far = leader["macro_f1"] - row["macro_f1"] > 2 * reach and own.groups >= _MANY_GROUPS
        if row is not leader and not is_far:
            close[leader["run_id"], row["run_id"]] = row
    for pair, found in _found(scope, "ties", list(close), seed, _ties).items():
        close[pair]["tied_with_best"] = found["is_tied"]
    added = pa.Table.from_pylist(rows, _INTERVAL)
    after = table.column_names.index("macro_f1") + 1
    for place, name in enumerate(added.column_names, after):
        table = table.add_column(place, name, added[name])
    return table


def _found(
    scope: Scope,
    name: str,
    wanted: list[Runs],
    seed: int,
    find: Callable[[Scope, list[list[Run]], int], Iterable[tuple[Runs, Row]]],
) -> dict[Runs, Row]:
    """`find` is asked in the order of the datasets, unless the catalog remembers its answer."""
    runs = {run.run_id: run for run in scope.runs}

    def compute(missing: list[Runs]) -> Iterable[tuple[Runs, Row]]:
        records = sorted(([runs[each] for each in ids] for ids in missing), key=_dataset_id)
        return find(scope, records, seed)

    if scope.selection.changed() or seed != DEFAULT_SEED or not wanted:
        return dict(compute(wanted))
    contents = scope.catalog.scored_content
    keyed = {" ".join(contents[each] for each in ids): ids for ids in wanted}
    keys = {ids: key for key, ids in keyed.items()}

    def as_table(missing: list[str]) -> pa.Table:
        found = compute([keyed[key] for key in missing])
        return pa.Table.from_pylist([row | {"key": keys[ids]} for ids, row in found])

    return {keyed[row.pop("key")]: row for row in cached(scope, name, keyed, as_table).to_pylist()}


def _dataset_id(runs: list[Run]) -> str:
    return runs[0].dataset_id


def _spreads(scope: Scope, wanted: list[list[Run]], seed: int) -> Iterator[tuple[Runs, Row]]:
    def find(tallied: tuple[str, Tallies]) -> tuple[Runs, Row]:
        return (tallied[0],), spread([tallied[1]], seed)._asdict()

    return overlapped(find, group_tallies(scope, [run for [run] in wanted]), _THREADS)


def _ties(scope: Scope, pairs: list[list[Run]], seed: int) -> Iterator[tuple[Runs, Row]]:
    by_dataset = [list(together) for _, together in itertools.groupby(pairs, _dataset_id)]
    for together in tracked(by_dataset, "Testing for ties on each dataset"):
        yield from _ties_with(scope, together[0][0], [other for _, other in together], seed)


def _ties_with(scope: Scope, best: Run, others: list[Run], seed: int) -> Iterator[tuple[Runs, Row]]:
    if scope.selection.scenario != "supported":

        def test(each: tuple[str, Paired]) -> tuple[Runs, Row]:
            [swaps] = swap([each[1].pair], seed, watched=[np.zeros(len(each[1].languages))])
            return (best.run_id, each[0]), {"is_tied": swaps.p_value >= LEVEL}

        yield from overlapped(test, paired_with(scope, best, others), _THREADS)
        return
    # Averages over different languages cannot swap their answers, so the bootstrap decides.
    scores = {
        row["run_id"]: row["macro_f1"] for row in scope.only([best, *others]).rows("overview")
    }
    [(_, leading)] = group_tallies(scope, [best])
    for run_id, tallies in group_tallies(scope, others):
        gap = scores[best.run_id] - scores[run_id]
        yield (best.run_id, run_id), {"is_tied": gap <= spread([leading, tallies], seed).margin}
