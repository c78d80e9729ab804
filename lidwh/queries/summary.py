"""What a stored dataset holds. Each part selects from a SQL view, and computes nothing."""

import pyarrow as pa

from lidwh.errors import LidwhError, listing
from lidwh.queries.reader import Reader

_VIEWS_AND_ORDERS = {
    "languages": ("dataset_languages", "samples desc, language, script"),
    "scripts": ("dataset_scripts", "samples desc, script"),
    "sources": ("dataset_sources", "samples desc, source"),
    "lengths": ("dataset_lengths", "min_chars"),
    "duplicates": ("dataset_duplicates", "dataset"),
    "funnel": ("build_funnel", "position"),
}


def dataset_summary(reader: Reader, dataset: str, part: str) -> pa.Table:
    if part not in _VIEWS_AND_ORDERS:
        raise LidwhError(f"The part must be one of {listing(_VIEWS_AND_ORDERS)}, not {part!r}.")
    view, order = _VIEWS_AND_ORDERS[part]
    query = f"select * from {view} where dataset = ? order by {order}"
    return reader.table(query, [reader.find_dataset(dataset)])
