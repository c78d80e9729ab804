"""Where do I set the threshold?"""

import math
from collections.abc import Mapping

import pyarrow as pa

from lidwh.errors import LidwhError
from lidwh.results.names import language_request
from lidwh.results.scope import Scope
from lidwh.warehouse.schemas import Row


def thresholds(scope: Scope, target: float, shares: Mapping[str, float]) -> pa.Table:
    """Find the threshold at which each of one run's labels reaches a precision."""
    run = scope.one_run()
    if not 0 < target < 1:
        raise LidwhError("The target precision must be above 0 and below 1, such as 0.95.")
    if not run.has_confidence:
        raise LidwhError(f"The score of {run.model} carries no confidence, so no threshold helps.")
    if not scope.rows("scores_vary", run=run.run_id)[0]["vary"]:
        raise LidwhError(f"{run.model} has no two different scores here, so no threshold helps.")
    classes = [code for codes in scope.only([run]).gold_codes(list(shares)) for code in codes]
    if len(set(classes)) < len(classes):
        raise LidwhError("The shares name one language twice.")
    if not all(share >= 0 for share in shares.values()) or sum(shares.values()) > 1 + 1e-9:
        raise LidwhError("Shares are fractions that add up to 1 or less, such as en=0.45,is=0.001.")
    weights = {"languages": list(map(language_request, shares)), "shares": list(shares.values())}
    scope = scope.by(scope.only([run]).classes()[0]["classes"])  # So en-US can mean English.
    return scope.table("thresholds", run=run.run_id, target=target, **weights)


def check_threshold(threshold: float, scores: Row) -> None:
    """Refuse a threshold that is no number, or a percentage for scores that are fractions.

    `scores` has the `lowest` and the `highest` score that it is meant for.
    """
    are_fractions = all(0 <= (scores[end] or 0) <= 1 for end in ("lowest", "highest"))
    if not math.isfinite(threshold) or (are_fractions and not 0 <= threshold <= 1):
        scale = " between 0 and 1, as the scores are, such as 0.65" if are_fractions else ""
        raise LidwhError(f"The threshold must be a number{scale}. {threshold:g} is not.")
