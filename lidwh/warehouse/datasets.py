"""Stores a dataset's samples under a hash of their content."""

import hashlib
import json
import re
import unicodedata
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from lidwh.errors import LidwhError
from lidwh.support.overlap import overlapped
from lidwh.support.paths import storable
from lidwh.support.progress import tracked_rows
from lidwh.warehouse import schemas
from lidwh.warehouse.batches import BATCH_BYTES, BATCH_ROWS, parquet_batches
from lidwh.warehouse.files import commit_folder
from lidwh.warehouse.record_files import (
    is_intact,
    make_current,
    now,
    read_record,
    read_records,
    write_first_record,
)
from lidwh.warehouse.records import FROM_BUNDLE, Dataset, DatasetSource, PlannedRun, fields_of
from lidwh.warehouse.store import Store, dataset_folder, digest, slug
from lidwh.warehouse.summary import CHOSEN_GROUP, GROUP_NAMES, Summary, summarise

LIMITED = re.compile(r"(.+)\+limit=([1-9]\d*)(?:\+seed=(-?\d+))?")

# The source's columns of these names are kept as source_NAME.
RESERVED_COLUMNS = {
    *schemas.SAMPLES.names,
    *("gold", "n_words", "dataset", "dataset_id", "_file", "_own", "_sample", "_whole"),
}


class StagedDataset:
    """Samples that are written and hashed, but have no name yet."""

    def __init__(
        self,
        store: Store,
        scratch: Path,
        batches: Iterable[pa.RecordBatch],
        label_source: str,
        recipe: str | None = None,
        *,
        group_names: Sequence[str] = GROUP_NAMES,
    ) -> None:
        """Each batch holds text, gold_label, script and any other columns, all as text."""
        self._store = store
        self._label_source = label_source
        self._recipe = recipe
        self.folder = scratch / "dataset"
        self.folder.mkdir()
        samples_file = self.folder / "samples.parquet"
        self._content, self.samples, chosen_group = _write_samples(samples_file, batches)
        names = group_names if chosen_group is None else [chosen_group]
        self.summary = summarise(samples_file, names) if self.samples else Summary()

    def id_under(self, name: str) -> str:
        """The id that these samples get as a version of the dataset `name`."""
        return digest(storable(name), self._content, self._label_source, self._recipe)

    def commit(
        self,
        name: str,
        source: DatasetSource,
        before_choosing: Callable[[Dataset], None] | None = None,
    ) -> Dataset:
        """Make these samples the current version of the dataset `name`.

        `before_choosing` is called once they are stored, while the earlier version is still
        current. The label corrections are that version's, or for a sample its parent's.
        """
        if self.samples == 0:
            raise LidwhError(f"{source.origin} has no rows.")
        store, name, counts = self._store, storable(name), self.summary.gold_counts
        corrected = source.parent or name
        versions = read_records(store, Dataset, f"datasets/{slug(corrected)}")
        dataset = Dataset(
            **fields_of(DatasetSource, replace(source, lineage=source.lineage or ())),
            dataset_id=self.id_under(name),
            dataset=name,
            recipe=self._recipe,
            label_source=self._label_source,
            samples=self.samples,
            gold_labels=tuple(sorted({x.gold_label for x in counts if x.gold_label is not None})),
            gold_counts=counts,
            group_column=self.summary.group_column,
            corrections=next((x.corrections for x in versions if x.dataset == corrected), ()),
            folder=dataset_folder(name, self.id_under(name)),
            chosen_at=now(),
        )
        folder = store.root / dataset.folder
        with store.lock("datasets"):
            if folder.exists() and _must_be_replaced(store, dataset.folder):
                store.remove(folder)
            if not folder.exists():
                write_first_record(store, self.folder, dataset, is_current=before_choosing is None)
                commit_folder(self.folder, folder)
        if before_choosing:
            before_choosing(dataset)
        with store.lock("datasets"), while_stored(store, dataset):
            return make_current(store, dataset)


def _must_be_replaced(store: Store, folder: str) -> bool:
    """Rows from their source replace damaged ones, and a bundle's copy, whose runs they keep."""
    stored = read_record(store, Dataset, folder)
    return bool(stored and stored.origin == FROM_BUNDLE) or not is_intact(store, Dataset, folder)


class CopiedDataset(StagedDataset):
    """A folder of another warehouse's samples, which keep their id even without their texts."""

    def __init__(
        self, store: Store, folder: Path, dataset_id: str, label_source: str, groups: str | None
    ) -> None:
        self._store, self._label_source, self._recipe = store, label_source, None
        self.folder, self._dataset_id = folder, dataset_id
        self.summary = replace(summarise(folder / "samples.parquet", ()), group_column=groups)
        self.samples = sum(count.samples for count in self.summary.gold_counts)

    def id_under(self, name: str) -> str:
        return self._dataset_id


def content_of(store: Store, dataset: Dataset) -> str:
    """The hash of a stored dataset's cells, from which its id was made."""
    content = _ContentHash()
    for batch in read_samples(store, dataset):
        content.add(batch.drop_columns(["sample_id", "n_chars"]))
    return content.hexdigest()


def amend(store: Store, dataset: Dataset) -> Dataset:
    """Store a changed record of a dataset's current version. Its samples stay the same."""
    with store.lock("datasets"), while_stored(store, dataset):
        return make_current(store, dataset)


def is_stored(store: Store, dataset: Dataset | PlannedRun) -> bool:
    """Whether a version of a dataset, or the one that a run is on, is still there."""
    return (store.root / dataset_folder(dataset.dataset, dataset.dataset_id)).exists()


@contextmanager
def while_stored(store: Store, dataset: Dataset | PlannedRun) -> Iterator[None]:
    """Give the true cause of whatever fails because another process removed the dataset."""
    removed = LidwhError(f"The dataset {dataset.dataset} was removed while it was in use.")
    if not is_stored(store, dataset):
        raise removed
    try:
        yield
    except Exception as error:
        if not is_stored(store, dataset):
            raise removed from error
        raise


def source_paths(dataset: Dataset) -> list[str]:
    """The local files, folders and globs that a dataset was read from."""
    labels = json.loads(dataset.read_options or "{}").get("labels") or ""
    return [path for path in (dataset.origin, labels) if path.startswith("/")]


def sample_size(dataset: Dataset) -> tuple[int, int] | None:
    """The size and the seed of a sample that --limit drew."""
    limited = dataset.parent and LIMITED.fullmatch(dataset.dataset)
    return (int(limited[2]), int(limited[3] or 0)) if limited else None


def require_intact(store: Store, dataset: Dataset) -> None:
    """Fail if a dataset's files are not as they were written."""
    if not is_intact(store, Dataset, dataset.folder):
        raise LidwhError(f"the stored {dataset.dataset} is damaged. Ingest it from its source.")


def read_samples(
    store: Store,
    dataset: Dataset,
    columns: list[str] | None = None,
    *,
    rows: int = BATCH_ROWS,
    size: int = BATCH_BYTES,
) -> Iterator[pa.RecordBatch]:
    """Yield a dataset's samples in order, in batches of up to `rows` and about `size` bytes."""
    yield from parquet_batches(store.samples_file(dataset), columns, rows=rows, size=size)


def _write_samples(path: Path, batches: Iterable[pa.RecordBatch]) -> tuple[str, int, str | None]:
    """Return their hash, their number, and the group column if the reader was told of one."""
    content, count, group = _ContentHash(), 0, None
    writer: pq.ParquetWriter | None = None

    def numbered() -> Iterator[tuple[pa.RecordBatch, pa.RecordBatch]]:
        nonlocal count, group
        for batch in tracked_rows(batches, "Reading the dataset"):
            group = (batch.schema.metadata or {}).get(CHOSEN_GROUP)
            yield batch, _number_and_measure(batch, count)
            count += batch.num_rows

    def store(pair: tuple[pa.RecordBatch, pa.RecordBatch]) -> None:
        nonlocal writer
        batch, samples = pair
        writer = writer or closing.enter_context(_samples_writer(path, samples.schema))
        content.add(batch)
        writer.write_batch(samples)

    with ExitStack() as closing:
        deque(overlapped(store, numbered()), 0)  # One batch is stored while the next is read.
    return content.hexdigest(), count, None if group is None else group.decode()


def _samples_writer(path: Path, schema: pa.Schema) -> pq.ParquetWriter:
    return pq.ParquetWriter(
        path,
        schema,
        compression="zstd",
        use_dictionary=[x for x in schema.names if x not in ("sample_id", "text", "n_chars")],
        column_encoding={"sample_id": "DELTA_BINARY_PACKED"},
        write_statistics=["sample_id"],
    )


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
