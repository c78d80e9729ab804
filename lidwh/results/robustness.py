"""What does each change to the texts cost a model?"""

from collections.abc import Collection, Sequence
from dataclasses import replace

import pyarrow as pa

from lidwh.errors import LidwhError
from lidwh.results.default_scores import DEFAULT_SEED, cached
from lidwh.results.resampling import describe_draws, tallies_by_run
from lidwh.results.scope import Scope, open_scope
from lidwh.results.selection import Selection
from lidwh.results.stats.bootstrap import spread
from lidwh.warehouse.catalog import Catalog
from lidwh.warehouse.derived.schemas import DERIVED
from lidwh.warehouse.records import Run
from lidwh.warehouse.schemas import Row

_SCHEMA = DERIVED["stored_robustness"]
_NAMES = ("dataset", "model", "change", "edition")
_FIGURES = pa.schema([*(x for x in _SCHEMA if x.name not in _NAMES), ("key", pa.string())])


def weights_beside(run_id: str) -> str:
    """What stands for the weights of an unpinned model on an edition: its run on the original."""
    return f"as in run {run_id}"


def as_on_editions(run: Run) -> Run:
    """A run with the settings that the same model has on the editions of its dataset."""
    return run if run.is_pinned else replace(run, weights=weights_beside(run.run_id))


def robustness(
    scope: Scope, changes: Collection[str] | None = None, seed: int = DEFAULT_SEED
) -> pa.Table:
    """A row for each of the scope's runs and each edition that the same model has answered.

    The scope's catalog must have the runs on the editions too.
    """
    rows: list[Row] = []
    for run in scope.runs:
        found = runs_on_editions(scope.catalog, run)
        found = {x: own for x, own in found.items() if changes is None or x in changes}
        names = {
            own.run_id: dict(zip(_NAMES, (run.dataset, run.model, x, own.dataset), strict=True))
            for x, own in found.items()
        }
        figures = _figures(scope, run, list(found.values()), seed).to_pylist() if found else []
        rows += [row | names[row["run_id"]] for row in figures]
    rows.sort(key=lambda row: (row["dataset"], row["model"], row["difference"], row["change"]))
    return pa.Table.from_pylist(rows, _SCHEMA)


def signed_robustness(scope: Scope, changes: Collection[str], seed: int) -> pa.Table:
    """Like `robustness`, with a description and a signature as a leaderboard has."""
    signature = scope.signature(describe_draws(scope, seed))
    notes = {"description": scope.describe(), "signature": signature}
    return robustness(scope, changes, seed).replace_schema_metadata(notes)


def stored_robustness(catalog: Catalog) -> pa.Table:
    """The rows of the view robustness: every current run, with no options."""
    with open_scope(catalog, Selection()) as scope:
        return robustness(scope)


def runs_on_editions(catalog: Catalog, run: Run) -> dict[str, Run]:
    """By change, the run of the very same model on each edition of a run's dataset."""
    return {
        edition.change: own
        for edition in catalog.current_datasets.values()
        if edition.change and edition.revision == run.dataset_id
        for own in reversed(catalog.runs_where(dataset_id=edition.dataset_id, model=run.model))
        if own.settings == as_on_editions(run).settings and not own.is_damaged
    }


def counted_rows(scope: Scope, run: Run, change: str, kind: str) -> pa.Table:
    """The rows that a change has altered, broken or fixed, each with its original text."""
    own = runs_on_editions(scope.catalog, run)[change]
    if kind == "altered" and not scope.catalog.versions[own.dataset_id].has_texts:
        raise LidwhError(f"{run.dataset} was imported without its texts, so none can be compared.")
    with scope.only([run]).over([run, own]) as both:
        return both.table("edition_texts", original=run.dataset_id, run_b=own.run_id, kind=kind)


def _figures(scope: Scope, run: Run, others: Sequence[Run], seed: int) -> pa.Table:
    contents = scope.catalog.scored_content
    keys = {own.run_id: f"{contents[run.run_id]} {contents[own.run_id]}" for own in others}

    def compute(missing: Collection[str]) -> pa.Table:
        wanted = [own for own in others if keys[own.run_id] in missing]
        with scope.only([run]).over([run, *wanted]) as both:
            rows = both.rows("edition_changes", original=run.dataset_id, run_a=run.run_id)
            tallies = dict(tallies_by_run(both.table("edition_tallies", original=run.dataset_id)))
        for row in rows:
            margin = spread([tallies[run.run_id], tallies[row["run_id"]]], seed).margin
            row["low"] = max(row["difference"] - margin, -1.0)
            row["high"] = min(row["difference"] + margin, 1.0)
            row["key"] = keys[row["run_id"]]
        return pa.Table.from_pylist(rows, _FIGURES)

    if scope.selection.changed() or seed != DEFAULT_SEED:
        return compute(keys.values())
    return cached(scope, "robustness", keys.values(), compute)
