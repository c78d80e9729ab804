"""Where do I set the threshold?"""

from collections.abc import Mapping

import pyarrow as pa

from lidwh.errors import LidwhError
from lidwh.results.names import language_request
from lidwh.results.scope import Scope


def thresholds(scope: Scope, target: float, shares: Mapping[str, float]) -> pa.Table:
    run = scope.one_run()
    if not 0 < target < 1:
        raise LidwhError("The target precision must be above 0 and below 1, such as 0.95.")
    if run["has_confidence"] is False:
        raise LidwhError(
            f"The score of {run['model']} carries no confidence, so no threshold helps."
        )
    if not scope.rows("scores_vary", run=run["run_id"])[0]["vary"]:
        raise LidwhError(f"{run['model']} has no two different scores here, so no threshold helps.")
    classes = [code for codes in scope.only([run]).gold_codes(list(shares)) for code in codes]
    if len(set(classes)) < len(classes):
        raise LidwhError("The shares name one language twice.")
    if not all(share >= 0 for share in shares.values()) or sum(shares.values()) > 1 + 1e-9:
        raise LidwhError("Shares are fractions that add up to 1 or less, such as en=0.45,is=0.001.")
    weights = {"languages": list(map(language_request, shares)), "shares": list(shares.values())}
    scope.keep_groups()
    return scope.table("thresholds", run=run["run_id"], target=target, **weights)
