"""`lidwh ensemble`: checks that some runs can be combined, and names the result."""

from collections.abc import Sequence

from lidwh.errors import LidwhError
from lidwh.ingest.combining import combine_runs
from lidwh.ingest.storing import Outcome
from lidwh.predictors.registry import find_model
from lidwh.results.scope import Scope
from lidwh.results.thresholds import check_threshold
from lidwh.warehouse.records import Run, RunKind


def store_ensemble(
    scope: Scope, models: Sequence[str], threshold: float | None, agree: bool, name: str | None
) -> Outcome:
    """Store a cascade if there is a threshold. Otherwise the members vote, or must agree."""
    if agree and threshold is not None:
        raise LidwhError("Give either --agree or --cascade, not both.")
    _check(scope, runs := list(map(scope.run_named, models)), threshold)
    if threshold is None:
        kind = RunKind.AGREE if agree else RunKind.VOTE
        method = kind.value
    else:
        threshold = float(threshold)  # It may be NumPy's.
        check_threshold(threshold, *scope.only(runs[:-1]).rows("score_range"))
        kind, method = RunKind.CASCADE, f"cascade@{threshold:g}"
    name = name or f"{method}({','.join(run.model for run in runs)})"
    namesakes = scope.catalog.runs_where(model=name)
    if find_model(name) or not all(run.kind.is_ensemble for run in namesakes):
        raise LidwhError(f"{name} is a model's name. Give the ensemble another.")
    return combine_runs(scope.catalog, runs, name, kind, threshold)


def _check(scope: Scope, runs: list[Run], threshold: float | None) -> None:
    if len({run.run_id for run in runs}) < max(len(runs), 2):
        raise LidwhError("An ensemble needs two or more different models.")
    if len({run.dataset_id for run in runs}) > 1:
        raise LidwhError("The members must be on one dataset. Name it with --dataset.")
    for run in runs:
        if scope.database.statuses[run.run_id] != "current" or run.kind.is_ensemble:
            raise LidwhError(f"{run.model} must be a current run, and not itself an ensemble.")
        if threshold is not None and run is not runs[-1] and not run.has_confidence:
            raise LidwhError(
                f"{run.model} gives no confidence score, so it must come last in a cascade."
            )
