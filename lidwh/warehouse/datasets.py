"""Stores a dataset's samples under a hash of their content."""

import hashlib
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from lidwh.errors import LidwhError
from lidwh.warehouse import schemas
from lidwh.warehouse.files import commit_folder
from lidwh.warehouse.schemas import DatasetRecord
from lidwh.warehouse.shell_file import publish_labels
from lidwh.warehouse.store import Store, digest, is_intact, read_records, write_record

# The source's columns of these names are kept as source_NAME.
RESERVED_COLUMNS = {
    *schemas.SAMPLES.names,
    "gold",
    "dataset",
    "dataset_id",
    "_file",
    "_sample",
    "_whole",
}


def current_datasets(store: Store) -> dict[str, DatasetRecord]:
    """Return the current version of each stored dataset, by name."""
    current: dict[str, DatasetRecord] = {}
    for parent in (store.root / "datasets").glob("[!_.]*"):
        for record in read_records(parent, "dataset"):
            current.setdefault(record["dataset"], cast(DatasetRecord, record))
    return current


class StagedDataset:
    """Samples that are written and hashed, but have no name yet."""

    def __init__(
        self,
        store: Store,
        scratch: Path,
        batches: Iterable[pa.RecordBatch],
        label_source: str,
        recipe: str | None = None,
    ) -> None:
        """Each batch holds text, gold_label, script and any other columns, all as text."""
        self._store = store
        self._label_source = label_source
        self._recipe = recipe
        self.folder = scratch / "dataset"
        self.folder.mkdir()
        samples_file = self.folder / "samples.parquet"
        self._content, self.samples, self._labels = _write_samples(samples_file, batches)

    def id_under(self, name: str) -> str:
        return digest(name, self._content, self._label_source, self._recipe)

    def commit(
        self,
        name: str,
        origin: str,
        *,
        revision: str | None = None,
        read_options: str | None = None,
    ) -> DatasetRecord:
        """Make these samples the current version of the dataset `name`."""
        if self.samples == 0:
            raise LidwhError(f"{origin} has no rows.")
        record = DatasetRecord(
            dataset_id=self.id_under(name),
            dataset=name,
            origin=origin,
            revision=revision,
            read_options=read_options,
            recipe=self._recipe,
            label_source=self._label_source,
            samples=self.samples,
            gold_labels=sorted(self._labels),
        )
        store, destination = self._store, self._store.dataset_folder(record)
        publish_labels(store, [(self._label_source, label) for label in self._labels])
        with store.lock("datasets"):
            if destination.exists() and not is_intact(destination, "dataset"):
                store.remove(destination)
            if not destination.exists():
                write_record(self.folder, "dataset", record, among=destination.parent)
                commit_folder(self.folder, destination)
            elif not record.items() <= current_datasets(store)[name].items():
                write_record(destination, "dataset", record, among=destination.parent)
        return record


def require_intact(store: Store, dataset: DatasetRecord) -> None:
    if not is_intact(store.dataset_folder(dataset), "dataset"):
        raise LidwhError(f"the stored {dataset['dataset']} is damaged. Ingest it from its source.")


def read_samples(
    store: Store, dataset: DatasetRecord, rows: int, columns: list[str] | None = None
) -> Iterator[pa.RecordBatch]:
    """Yield a dataset's samples in order, `rows` at a time."""
    with pq.ParquetFile(store.samples_file(dataset), pre_buffer=False) as file:
        yield from file.iter_batches(rows, columns=columns, use_threads=False)


def stored_bytes(store: Store, dataset: DatasetRecord) -> int:
    """The size of a dataset's samples, uncompressed."""
    with pq.ParquetFile(store.samples_file(dataset)) as file:
        return sum(file.metadata.row_group(n).total_byte_size for n in range(file.num_row_groups))


def _write_samples(path: Path, batches: Iterable[pa.RecordBatch]) -> tuple[str, int, set[str]]:
    content, count, writer = _ContentHash(), 0, None
    labels: set[str] = set()
    try:
        for batch in batches:
            content.add(batch)
            labels.update(pc.unique(batch["gold_label"]).drop_null().to_pylist())
            samples = _number_and_measure(batch, count)
            writer = writer or pq.ParquetWriter(
                path,
                samples.schema,
                compression="zstd",
                use_dictionary=[name for name in batch.schema.names if name != "text"],
                column_encoding={"sample_id": "DELTA_BINARY_PACKED"},
                write_statistics=["sample_id"],
            )
            writer.write_batch(samples)
            count += batch.num_rows
    finally:
        if writer:
            writer.close()
    return content.hexdigest(), count, labels


def _number_and_measure(batch: pa.RecordBatch, first_id: int) -> pa.RecordBatch:
    lengths = [
        None if text is None else len(unicodedata.normalize("NFC", text))
        for text in batch["text"].to_pylist()
    ]
    columns = {
        "sample_id": pa.array(np.arange(first_id, first_id + batch.num_rows), pa.int64()),
        "text": batch["text"],
        "gold_label": batch["gold_label"],
        "script": batch["script"],
        "n_chars": pa.array(lengths, pa.int32()),
    }
    return pa.record_batch(columns | dict(zip(batch.schema.names, batch.columns, strict=True)))


class _ContentHash:
    """The same for the same cells, whatever the file format, column order or batch size."""

    def __init__(self) -> None:
        self._hashes: dict[str, hashlib._Hash] = {}

    def add(self, batch: pa.RecordBatch) -> None:
        for name, column in zip(batch.schema.names, batch.columns, strict=True):
            _, offset_buffer, data = column.buffers()
            offsets = np.frombuffer(offset_buffer, "<i4", len(column) + 1, 4 * column.offset)
            self._update(f"{name} lengths", np.diff(offsets).tobytes())
            self._update(f"{name} bytes", memoryview(data or b"")[offsets[0] : offsets[-1]])

    def _update(self, key: str, data: bytes | memoryview) -> None:
        self._hashes.setdefault(key, hashlib.sha256()).update(data)

    def hexdigest(self) -> str:
        return digest({key: value.hexdigest() for key, value in self._hashes.items()})
