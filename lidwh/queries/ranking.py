"""The leaderboard, with intervals and ties."""

from functools import cached_property, partial
from typing import Any

import pyarrow as pa

from lidwh.analysis.bootstrap import DRAWS, Z_95, Cell, macro_f1_deviation
from lidwh.errors import listing
from lidwh.queries.names import Names
from lidwh.queries.reader import Reader
from lidwh.queries.scope import ARGUMENTS, Scope
from lidwh.version import VERSION
from lidwh.warehouse.cache import Recall, memo
from lidwh.warehouse.store import Store, digest

_STALE = """
    select dataset, list(distinct model order by model) as models
    from runs
    where status = 'stale' and list_contains(?, dataset)
        and (dataset, model) not in (select (dataset, model) from selected_runs())
    group by dataset
"""
_LANGUAGES = f"""
    select run_id, list(language) as languages
    from language_scores{ARGUMENTS}
    where support > 0
    group by run_id
"""
_CELLS = """
    select run_id, gold, predicted, samples
    from confusions(matching := $matching, only_runs := $runs, max_length := $max_length)
    where gold <> 'zxx'
"""
_PAIRED_CELLS = """
    select gold, [predicted_a, predicted_b], samples
    from paired_cells($a, $b, matching := $matching, max_length := $max_length)
"""


class Resampler:
    """Bootstraps runs under one scope."""

    def __init__(self, reader: Reader, runs: list[dict[str, Any]], scope: Scope, seed: int) -> None:
        self._reader, self._runs, self._scope, self._seed = reader, runs, scope, seed
        self._rows = {"matching": scope.matching, "max_length": scope.max_length}
        self._cells: dict[str, list[Cell]] = {}

    @cached_property
    def languages(self) -> dict[str, list[str]]:
        """The gold languages that each run's average is over."""
        return dict(self._reader.tuples(_LANGUAGES, self._scope.parameters(self._runs)))

    def deviation(self, *run_ids: str) -> float:
        """Of one run's macro F1, or of the difference between two runs' on the same rows."""
        scope = self._scope
        languages = [self.languages[run_id] for run_id in run_ids]
        cells = self._own_cells(*run_ids) if len(run_ids) == 1 else self._paired_cells(*run_ids)
        if not scope.other_rows:  # For each model, a row outside its languages counts for nothing.
            sets = list(map(set, languages))
            cells = [
                (
                    gold,
                    [x if gold in own else None for x, own in zip(guesses, sets, strict=True)],
                    rows,
                )
                for gold, guesses, rows in cells
            ]
        return macro_f1_deviation(cells, languages, self._seed)

    def _own_cells(self, run_id: str) -> list[Cell]:
        # A query costs the same for one run as for all of a dataset's, which are asked for next.
        if run_id not in self._cells:
            [dataset] = {run["dataset_id"] for run in self._runs if run["run_id"] == run_id}
            runs = [run for run in self._runs if run["dataset_id"] == dataset]
            self._cells = {run["run_id"]: [] for run in runs}
            with self._reader.database.focus(runs):
                rows = self._reader.tuples(_CELLS, self._rows | {"runs": list(self._cells)})
            for owner, gold, predicted, samples in rows:
                self._cells[owner].append((gold, [predicted], samples))
        return self._cells[run_id]

    def _paired_cells(self, a: str, b: str) -> list[Cell]:
        with self._reader.database.focus([run for run in self._runs if run["run_id"] in (a, b)]):
            return self._reader.tuples(_PAIRED_CELLS, self._rows | {"a": a, "b": b})


def stale_models(reader: Reader, datasets: list[str]) -> list[str]:
    return [
        f"On {row['dataset']} these models are stale, because the dataset or a member of an "
        f"ensemble changed, and are not ranked until they run again: {listing(row['models'])}."
        for row in reader.rows(_STALE, [datasets])
    ]


def leaderboard_with_notes(
    store: Store,
    reader: Reader,
    models: Names | None,
    datasets: Names | None,
    scope: Scope,
    seed: int | None,
) -> pa.Table:
    runs = reader.find_runs(models, datasets)
    table = leaderboard(store, reader, runs, scope.resolve(reader, runs), seed)
    warnings = "\n".join(stale_models(reader, reader.find_datasets(datasets)))
    notes = {"warnings": warnings, "keep": "no" if reader.database.left_out else "yes"}
    return table.replace_schema_metadata({**table.schema.metadata, **notes})


def leaderboard(
    store: Store, reader: Reader, runs: list[dict[str, Any]], scope: Scope, seed: int | None
) -> pa.Table:
    """With a seed, add each run's interval and whether it ties with the best."""
    with reader.database.focus(runs):
        table = reader.table(f"from leaderboard{ARGUMENTS}", scope.parameters(runs))
        if seed is not None:
            with memo(store) as recall:
                resampler = Resampler(reader, runs, scope, seed)
                table = _add_intervals(table, resampler, recall, scope, seed)
    notes = {"description": scope.describe(), "signature": signature(runs, scope, seed)}
    return table.replace_schema_metadata(notes)


def _add_intervals(
    table: pa.Table, resampler: Resampler, recall: Recall, scope: Scope, seed: int
) -> pa.Table:
    def deviation(*rows: dict[str, Any]) -> float:
        # The scores are in the key, so that a corrected label mapping is resampled anew.
        facts = [
            [row[name] for name in ("run_id", "macro_f1", "micro_f1", "samples")] for row in rows
        ]
        rounded = [[round(x, 12) if isinstance(x, float) else x for x in row] for row in facts]
        key = digest(VERSION, DRAWS, seed, repr(scope), rounded)
        return recall(key, partial(resampler.deviation, *(row["run_id"] for row in rows)))

    added: list[tuple[float | None, float | None, bool | None]] = []
    best: dict[str, dict[str, Any]] = {}
    for row in table.to_pylist():
        if row["macro_f1"] is None:
            added.append((None, None, None))
            continue
        leader = best.setdefault(row["dataset_id"], row)
        margin, gap = Z_95 * deviation(row), leader["macro_f1"] - row["macro_f1"]
        # A difference cannot vary more than its two sides together, so most pairs need no test.
        is_tied = row is leader or (
            gap <= margin + Z_95 * deviation(leader) and gap <= Z_95 * deviation(leader, row)
        )
        added.append((max(row["macro_f1"] - margin, 0), min(row["macro_f1"] + margin, 1), is_tied))
    kinds = {
        "macro_f1_low": pa.float64(),
        "macro_f1_high": pa.float64(),
        "tied_with_best": pa.bool_(),
    }
    place = table.schema.get_field_index("macro_f1") + 1
    for offset, (name, kind) in enumerate(kinds.items()):
        column = pa.array([values[offset] for values in added], kind)
        table = table.add_column(place + offset, name, column)
    return table


def signature(runs: list[dict[str, Any]], scope: Scope, seed: int | None) -> str:
    """One line that says what is needed to get the same table."""
    data = sorted({f"{run['dataset']}@{run['dataset_id'][:8]}" for run in runs})
    libraries = sorted(
        {part for run in runs for part in (run["library"] or "").split(", ") if part}
    )
    settings = {
        "data": ",".join(data),
        "matching": scope.matching,
        "scenario": scope.scenario,
        "languages": ",".join(scope.languages or []) if isinstance(scope.languages, list) else None,
        "min_support": scope.min_support,
        "max_length": scope.max_length,
        "other_rows": None if scope.other_rows else "dropped",
        "bootstrap": None if seed is None else f"{DRAWS},seed={seed}",
        "versions": ",".join([f"lidwh {VERSION}", *libraries]).replace(" ", "="),
    }
    return "|".join(f"{name}:{value}" for name, value in settings.items() if value)
