"""What is known about a named dataset without reading it, and the usual ways of reading one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pyarrow as pa

from lidwh.errors import LidwhError
from lidwh.hub import Repository
from lidwh.ingest.datasets.hub_files import local_files, select_files
from lidwh.ingest.readers.formats import reading
from lidwh.ingest.readers.options import ReadOptions
from lidwh.ingest.readers.samples import read_file, to_samples
from lidwh.ingest.readers.sources import join_files
from lidwh.ingest.readers.table import Table
from lidwh.languages.sources import PLAIN
from lidwh.warehouse.summary import GROUP_NAMES

Batches = Iterator[pa.RecordBatch]


@dataclass(frozen=True, kw_only=True)
class DatasetInfo:
    name: str
    source: str
    description: str = ""
    licence: str = "not stated"
    revision: str | None = None
    rows: int | None = None
    label_source: str = PLAIN
    access: str = "public"
    fallback: str | None = None  # The dataset to rebuild instead, if access is refused.
    refine: Callable[[Batches], Batches] = iter
    drawn_from: tuple[str, ...] = ()  # The named datasets that hold the same texts.
    grouped_by: tuple[str, ...] = GROUP_NAMES  # Its group column is the first that it has.

    @property
    def lineage(self) -> list[str]:
        return [self.name, *self.drawn_from]

    def open(self, local_copy: Path | None) -> tuple[Batches, str | None]:
        """Return the samples and their revision, which a local copy lacks."""
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class HubDataset(DatasetInfo):
    """`source` is the repository. Without `files`, its card or its file names give the split."""

    revision: str = "main"
    files: str | None = None  # A file name or a pattern.
    split: str | None = None
    config: str | None = None
    text_column: str | None = None
    label_column: str | None = None
    group_column: str | None = None

    def open(self, local_copy: Path | None) -> tuple[Batches, str | None]:
        if local_copy:
            paths, commit = local_files(local_copy, self.files, self.split), None
        else:
            repository = Repository(self.source, self.revision, "dataset")
            if self.files and "*" not in self.files:
                names = [self.files]
            else:
                _, listed, card = repository.listing()
                names = select_files(listed, card, self.files, self.split, self.config)
            folder, commit = repository.download(names)
            paths = [folder / name for name in names]
        options = ReadOptions(
            text_column=self.text_column,
            label_column=self.label_column,
            group_column=self.group_column,
        )
        return self.refine(
            join_files([partial(read_file, path, options) for path in paths])
        ), commit


@dataclass(frozen=True, kw_only=True)
class ManualDataset(DatasetInfo):
    """Downloaded by hand from `source`, and read in its own layout."""

    access: str = "by hand"
    layout: str
    read: Callable[[Path], Table]

    def open(self, local_copy: Path | None) -> tuple[Batches, str | None]:
        if local_copy is None:
            raise LidwhError(
                f"{self.name} must be downloaded by hand, from {self.source}. "
                f"Then use --dataset {self.name}=PATH, where PATH is {self.layout}."
            )
        return self.refine(self._samples(local_copy)), None

    def _samples(self, path: Path) -> Batches:
        with reading(f"{path} ({self.name} is {self.layout})"):
            yield from to_samples(self.read(path), ReadOptions())


@dataclass(frozen=True, kw_only=True)
class BuiltInDataset(DatasetInfo):
    access: str = "built in"
    read: Callable[[], Table]

    def open(self, local_copy: Path | None) -> tuple[Batches, str | None]:
        if local_copy:
            raise LidwhError(f"{self.name} is built in. Give your file another name.")
        return to_samples(self.read(), ReadOptions()), self.revision
