"""How was each raw label read?"""

import pyarrow as pa
import pyarrow.compute as pc

from lidwh.errors import LidwhError, listing
from lidwh.results.scope import Scope
from lidwh.warehouse.database.sql_files import whole_view
from lidwh.warehouse.records import Dataset


def labels(scope: Scope) -> pa.Table:
    """The gold labels and every model's, or those of the one model that was named."""
    dataset = named_dataset(scope)
    table = scope.table(whole_view("labels"))
    table = table.filter(pc.equal(table["dataset"], dataset.dataset))
    return table.filter(pc.equal(table["side"], "predicted")) if scope.selection.model else table


def named_dataset(scope: Scope) -> Dataset:
    """The scope's dataset, if it has exactly one."""
    if len(names := sorted({dataset.dataset for dataset in scope.datasets})) != 1:
        raise LidwhError(f"Name a dataset. There are {listing(names, most=40)}.")
    return scope.datasets[0]
