"""Which model is best?"""

from collections.abc import Sequence
from contextlib import suppress

import pyarrow as pa

from lidwh.errors import LidwhError, listing
from lidwh.results.bootstrap import Z_95, describe_draws
from lidwh.results.default_scores import remembered
from lidwh.results.resampling import Group, deviations, in_parts
from lidwh.results.scope import Scope, open_scope
from lidwh.results.selection import Selection
from lidwh.warehouse.catalog import Catalog
from lidwh.warehouse.schemas import Record
from lidwh.warehouse.sql_files import macro_call

_DEFAULT_SEED = 0
_INTERVAL = pa.schema(
    {"macro_f1_low": pa.float64(), "macro_f1_high": pa.float64(), "tied_with_best": pa.bool_()}
)


def leaderboard(scope: Scope, seed: int | None = _DEFAULT_SEED) -> pa.Table:
    """With a seed, add each run's interval and whether it ties with the best."""
    scope.database.load("scored_runs", _scores(scope))
    table = scope.table(macro_call("ranking", ["relation", "only_runs"]), relation="scored_runs")
    if seed is not None:
        table = _with_intervals(scope, table, seed)
    signature = scope.signature(None if seed is None else describe_draws(seed))
    notes = {"description": scope.selection.describe(), "signature": signature}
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
    def score(runs: Sequence[Record]) -> pa.Table:
        parts = list(in_parts(scope, runs)) or [scope.only([])]
        return pa.concat_tables([part.call("run_scores") for part in parts])

    if scope.selection.changed():
        return score(scope.runs)
    runs = {run["content"]: run for run in scope.runs}

    def compute(keys: list[str]) -> pa.Table:
        table = score([runs[key] for key in keys])
        contents = {run["run_id"]: key for key, run in runs.items()}
        column = [contents[run_id] for run_id in table["run_id"].to_pylist()]
        return table.append_column("key", pa.array(column, pa.string()))

    return remembered(scope, "scores", list(runs), compute).drop_columns("key")


def _deviations(scope: Scope, groups: list[Group], seed: int) -> dict[Group, float]:
    if scope.selection.changed() or seed != _DEFAULT_SEED or not groups:
        return deviations(scope, groups, seed)
    contents = {run["run_id"]: run["content"] for run in scope.runs}
    keyed = {" ".join(map(contents.__getitem__, group)): group for group in groups}

    def compute(keys: list[str]) -> pa.Table:
        found = deviations(scope, [keyed[key] for key in keys], seed)
        return pa.table({"key": keys, "deviation": [found[keyed[key]] for key in keys]})

    known = remembered(scope, "deviations", list(keyed), compute).to_pydict()
    return dict(zip(map(keyed.__getitem__, known["key"]), known["deviation"], strict=True))


def _with_intervals(scope: Scope, table: pa.Table, seed: int) -> pa.Table:
    rows = table.select(["run_id", "dataset_id", "macro_f1"]).to_pylist()
    scored = [row for row in rows if row["macro_f1"] is not None]
    own = _deviations(scope, [(row["run_id"],) for row in scored], seed)
    leaders: dict[str, Record] = {}
    gaps: dict[Group, float] = {}
    for row in scored:
        leader, margin = leaders.setdefault(row["dataset_id"], row), Z_95 * own[row["run_id"],]
        row["macro_f1_low"] = max(row["macro_f1"] - margin, 0)
        row["macro_f1_high"] = min(row["macro_f1"] + margin, 1)
        row["tied_with_best"] = row is leader
        gap = leader["macro_f1"] - row["macro_f1"]
        # A difference cannot vary more than its two sides together, so most pairs need no test.
        if row is not leader and gap <= margin + Z_95 * own[leader["run_id"],]:
            gaps[leader["run_id"], row["run_id"]] = gap
    paired = _deviations(scope, list(gaps), seed)
    tied = {pair[1] for pair, gap in gaps.items() if gap <= Z_95 * paired[pair]}
    for row in scored:
        row["tied_with_best"] |= row["run_id"] in tied
    added = pa.Table.from_pylist(rows, _INTERVAL)
    after = table.column_names.index("macro_f1") + 1
    for place, name in enumerate(added.column_names, after):
        table = table.add_column(place, name, added[name])
    return table
