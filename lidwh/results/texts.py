"""Fetches texts last, for the rows that are shown, so that no query has to hold them."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from lidwh.results.scope import Scope
from lidwh.warehouse.datasets import read_samples
from lidwh.warehouse.records import Dataset


def beside_samples(
    scope: Scope, dataset: Dataset, rows: pa.RecordBatchReader, columns: list[str] | None
) -> Iterator[tuple[pa.RecordBatch, pa.RecordBatch]]:
    """Cut rows that are ordered by sample_id into pieces, each with its stored samples."""
    stored = read_samples(scope.catalog.store, dataset, columns)
    samples, first, end = None, 0, 0
    for batch in rows:
        while len(batch):
            ids = batch["sample_id"].to_numpy()
            while end <= ids[0]:
                samples = next(stored)
                first, end = end, end + len(samples)
            assert samples is not None
            count = int(np.searchsorted(ids, end))
            yield batch.slice(0, count), samples.take(ids[:count] - first)
            batch = batch.slice(count)


def texts_of(scope: Scope, sample_ids: pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """Fetch the texts of some samples, in the order of their ids."""
    wanted = pa.table({"sample_id": sample_ids.unique()}).sort_by("sample_id")
    texts: dict[int, str | None] = {}
    for rows, samples in beside_samples(scope, scope.one_dataset(), wanted.to_reader(), ["text"]):
        texts.update(zip(rows["sample_id"].to_pylist(), samples["text"].to_pylist(), strict=True))
    return pa.array([texts[each] for each in sample_ids.to_pylist()], pa.string())


def with_texts(scope: Scope, table: pa.Table, name: str = "text") -> pa.Table:
    """Add a column of texts to rows that have a sample_id."""
    return table.append_column(name, texts_of(scope, table["sample_id"]))
