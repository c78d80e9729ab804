"""How was each raw label read, and how do I correct that?"""

from collections.abc import Mapping, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from lidwh.errors import LidwhError, listing
from lidwh.ingest.correcting import correct_labels
from lidwh.results.scope import Scope
from lidwh.warehouse.schemas import Record
from lidwh.warehouse.sql_files import whole_view


def labels(scope: Scope) -> pa.Table:
    """The gold labels and every model's, or those of the one model that was named."""
    dataset = _dataset(scope)
    table = scope.table(whole_view("labels"))
    table = table.filter(pc.equal(table["dataset"], dataset["dataset"]))
    return table.filter(pc.equal(table["side"], "predicted")) if scope.selection.model else table


def correct(scope: Scope, meanings: Mapping[str, str], unset: Sequence[str]) -> None:
    model = scope.one_run()["model"] if scope.selection.model else None
    correct_labels(scope.catalog.store, _dataset(scope)["dataset"], model, meanings, unset)


def _dataset(scope: Scope) -> Record:
    if len(names := sorted({dataset["dataset"] for dataset in scope.datasets})) != 1:
        raise LidwhError(f"Name a dataset. There are {listing(names, most=40)}.")
    return scope.datasets[0]
