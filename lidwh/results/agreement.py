"""What do all the models find hard, and which gold labels are doubtful?"""

import pyarrow as pa

from lidwh.errors import LidwhError, listing
from lidwh.results.scope import Scope
from lidwh.results.texts import with_texts

_PARTS = ("languages", "samples", "against-gold", "conflicts")


def agreement(scope: Scope, show: str, limit: int | None) -> pa.Table:
    """Find the hardest languages or samples, or the rows whose gold label is doubtful."""
    if show not in _PARTS:
        raise LidwhError(f"Agreement can show {listing(_PARTS)}.")
    scope.one_dataset()
    scope = (scope if show == "samples" else scope.with_gold()).only(scope.runs)
    if show == "languages":
        return scope.call("hard_languages").drop_columns("dataset").slice(0, limit)
    if show == "conflicts":
        return with_texts(scope, scope.table("conflicts", limit=limit)).drop_columns("sample_id")
    rows = scope.table("hard_samples", against_gold=show == "against-gold", limit=limit)
    return with_texts(scope, rows)
