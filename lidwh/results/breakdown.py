"""How do the scores vary with length, with the number of guesses, or with a column?"""

import pyarrow as pa

from lidwh.errors import LidwhError, listing
from lidwh.results.scope import Scope

_BUILT_IN = {"bucket": "length_scores", "length": "length_curve", "top-k": "top_k_scores"}
_DERIVED_SLICES = ("family", "region", "words")
_NOT_SLICES = {"dataset", "gold", "sample_id", "text"}


def breakdown(scope: Scope, by: str) -> pa.Table:
    """Score the runs within each length, number of guesses or value of a column."""
    if macro := _BUILT_IN.get(by.lower()):
        return scope.call(macro)
    names = dict.fromkeys([*_DERIVED_SLICES, *scope.table("sample_columns").column_names])
    columns = [name for name in names if name not in _NOT_SLICES]
    if by.lower() not in columns:
        raise LidwhError(f"Cannot break down by {by!r}. Use {listing([*_BUILT_IN, *columns], 40)}.")
    return scope.call("slice_scores", slice_by=by.lower())
