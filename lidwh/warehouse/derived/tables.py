"""Gives each derived table's rows for some runs and datasets, and makes those that are missing."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from lidwh.errors import LidwhError
from lidwh.support.progress import tracked, tracked_rows
from lidwh.warehouse.batches import Rows, parquet_batches
from lidwh.warehouse.catalog import Catalog, cells_key
from lidwh.warehouse.derived.files import DerivedFiles
from lidwh.warehouse.derived.schemas import DERIVED, OF_PREDICTIONS, OF_SAMPLES
from lidwh.warehouse.integrity import damaged_files
from lidwh.warehouse.records import TEXT_FACTS_FILE, Dataset, Run
from lidwh.warehouse.schemas import SAMPLES
from lidwh.warehouse.store import digest

Subject = Run | Dataset
# Writes the result of sql/derived/TABLE.sql for some runs, or none, on one dataset.
WriteQuery = Callable[[str, Sequence[Run], Dataset, Path], None]

_ONLY_OF_GOLD = ("gold_classes", "gold_parts")
_ONLY_OF_ANSWERS = ("answer_classes",)
_ROW_GROUP_ROWS = 65_536


class DerivedTables:
    """The derived tables of one look at the warehouse."""

    def __init__(self, catalog: Catalog, write_query: WriteQuery) -> None:
        self._catalog, self._write_query = catalog, write_query
        self.files = DerivedFiles(catalog.store)
        self._sound: set[str] = set()
        self._label_tables = lru_cache(2)(self._derive_labels)  # They are made together.

    def subjects(
        self, table: str, runs: Iterable[Run], datasets: Iterable[Dataset]
    ) -> dict[str, Subject]:
        """What each part of a table is about, by its key. Runs with the same labels share one."""
        catalog = self._catalog
        whole = sorted((run for run in runs if not run.is_damaged), key=lambda x: x.dataset_id)
        versions = {run.dataset_id: catalog.versions[run.dataset_id] for run in whole}
        versions |= {dataset.dataset_id: dataset for dataset in datasets}
        if table in OF_SAMPLES:
            return {_rows_key(x): x for x in versions.values() if not x.is_damaged}
        if table in OF_PREDICTIONS:
            keys = {name: _rows_key(dataset) for name, dataset in versions.items()}
            return {f"{x.run_id} {_hashes(x)} {keys[x.dataset_id]}": x for x in whole}
        found: dict[str, Subject] = {}
        if table not in _ONLY_OF_ANSWERS:
            found |= {catalog.gold_keys[name]: dataset for name, dataset in versions.items()}
        if table not in _ONLY_OF_GOLD:
            found |= {catalog.label_keys[run.run_id]: run for run in whole}
        return found

    def paths(self, table: str, subjects: dict[str, Subject], *, verify: bool = True) -> list[Path]:
        """The files of some parts of a table."""
        return [
            self.files.find(table, key, verify=verify) or self._make(table, key, subjects[key])
            for key in tracked(subjects, f"Deriving {table}")
        ]

    def label_rows(self, table: str, subjects: dict[str, Subject]) -> pa.Table:
        """The rows of some parts of one of the small tables."""
        if self._catalog.in_memory:
            parts = [self._label_tables(*each)[table] for each in subjects.items()]
        else:
            files = map(pq.ParquetFile, self.paths(table, subjects))
            parts = [file.read(use_threads=False).cast(DERIVED[table]) for file in files]
        return pa.concat_tables([DERIVED[table].empty_table(), *parts])

    def _derive_labels(self, key: str, subject: Subject) -> dict[str, pa.Table]:
        from lidwh.warehouse.derived.labels import answer_tables, gold_tables

        if isinstance(subject, Dataset):
            return gold_tables(key, subject)
        return answer_tables(key, self._catalog.versions[subject.dataset_id], subject)

    def _make(self, table: str, key: str, subject: Subject) -> Path:
        if table not in OF_SAMPLES | OF_PREDICTIONS:
            made = {
                name: self.files.save(name, key, partial(pq.write_table, rows, compression="zstd"))
                for name, rows in self._label_tables(key, subject).items()
            }
            return made[table]
        self._require_sound(subject)
        dataset = self._catalog.versions[subject.dataset_id]
        if table == "sample_facts":
            return self.files.save(table, key, partial(self._write_sample_facts, dataset))
        if table == "sample_groups" and not dataset.has_texts:
            return self.files.save(table, key, partial(self._write_given_groups, dataset))
        runs = [subject] if isinstance(subject, Run) else []
        return self.files.save(table, key, partial(self._write_query, table, runs, dataset))

    def _require_sound(self, subject: Subject) -> None:
        """Damage must not pass into a table, where no hash would show it."""
        folder = self._catalog.store.root / subject.folder
        if subject.folder not in self._sound and (faults := damaged_files(folder, subject.files)):
            name, fault = min(faults.items())
            raise LidwhError(f"{subject.folder}/{name} is {fault}. Run `lidwh check`.")
        self._sound.add(subject.folder)

    def _samples(self, dataset: Dataset) -> Iterator[pa.RecordBatch]:
        """With the facts of their texts, if a bundle brought those instead."""
        file = self._catalog.store.samples_file(dataset)
        if dataset.has_texts:
            yield from parquet_batches(file, SAMPLES.names)
            return
        facts = Rows(parquet_batches(file.with_name(TEXT_FACTS_FILE)))
        for batch in parquet_batches(file, SAMPLES.names):
            own = facts.take(len(batch))
            for name in own.column_names:
                batch = batch.append_column(name, own[name].combine_chunks())
            yield batch

    def _write_given_groups(self, dataset: Dataset, path: Path) -> None:
        schema = DERIVED["sample_groups"]
        with pq.ParquetWriter(path, schema, compression="zstd") as writer:
            for batch in self._samples(dataset):
                batch = batch.append_column("dataset_id", pa.repeat(dataset.dataset_id, len(batch)))
                writer.write_batch(batch.select(schema.names))

    def _write_sample_facts(self, dataset: Dataset, path: Path) -> None:
        from lidwh.warehouse.derived.sample_facts import sample_facts

        samples = self._samples(dataset)
        doing = f"Finding the scripts of {dataset.dataset}"
        with pq.ParquetWriter(
            path,
            DERIVED["sample_facts"],
            compression="zstd",
            use_dictionary=["dataset_id", "cell", "n_chars", "written_script"],
            column_encoding={"sample_id": "DELTA_BINARY_PACKED"},
        ) as writer:
            waiting: list[pa.RecordBatch] = []
            for batch in tracked_rows(sample_facts(dataset, samples), doing):
                waiting.append(batch)
                if batch["sample_id"][-1].as_py() + 1 == dataset.samples or (
                    sum(map(len, waiting)) >= _ROW_GROUP_ROWS
                ):
                    writer.write_table(pa.Table.from_batches(waiting))
                    waiting = []


def _hashes(subject: Subject) -> str:
    return " ".join(file.sha256 for file in subject.files)


def _rows_key(dataset: Dataset) -> str:
    return digest(dataset.dataset_id, _hashes(dataset), dataset.group_column, cells_key(dataset))
