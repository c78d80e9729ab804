"""What is known about each named dataset without reading it."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from lidwh import hub
from lidwh.errors import LidwhError
from lidwh.ingest.datasets.udhr_excerpts import read_excerpts
from lidwh.ingest.readers.samples import read_file, to_samples
from lidwh.ingest.readers.table import ReadOptions
from lidwh.languages.sources import PLAIN

DEFAULT_DATASET = "udhr_excerpts"


@dataclass(frozen=True, kw_only=True)
class DatasetInfo:
    name: str
    description: str
    source: str
    licence: str
    revision: str
    rows: int | None = None
    label_source: str = PLAIN

    def read(self, local_copy: Path | None) -> Iterator[pa.RecordBatch]:
        raise NotImplementedError


class Excerpts(DatasetInfo):
    def read(self, local_copy: Path | None) -> Iterator[pa.RecordBatch]:
        if local_copy:
            raise LidwhError(f"{self.name} is built in. Give your file another name.")
        return to_samples(read_excerpts(), ReadOptions())


@dataclass(frozen=True, kw_only=True)
class HubDataset(DatasetInfo):
    """`source` is the hub repository."""

    filename: str
    options: ReadOptions

    def read(self, local_copy: Path | None) -> Iterator[pa.RecordBatch]:
        path = local_copy or self._download()
        return read_file(path / self.filename if path.is_dir() else path, self.options)

    def _download(self) -> Path:
        try:
            return hub.download(self.source, self.filename, kind="dataset", revision=self.revision)
        except LidwhError as error:
            raise LidwhError(
                f"{error}\nTwo ways on:\n"
                f"  --dataset {DEFAULT_DATASET}  is built in and needs no network\n"
                f"  --dataset {self.name}=PATH  reads a local copy of {self.filename}"
            ) from error


DATASETS = (
    Excerpts(
        name=DEFAULT_DATASET,
        description="Lines of the Universal Declaration of Human Rights; needs no network",
        source="gflanguages",
        licence="Apache-2.0",
        revision="0.7.12",
        label_source="gflanguages",
    ),
    HubDataset(
        name="udhr",
        description="Paragraphs of the Universal Declaration of Human Rights",
        source="cis-lmu/udhr-lid",
        licence="CC0-1.0",
        revision="6908db2a27c296158da7e69782d15df911652184",
        rows=27_757,
        filename="udhr-lid.csv",
        options=ReadOptions(text_column="sentence", label_column="iso639-3"),
    ),
)


def find_dataset(name: str) -> DatasetInfo | None:
    return next((info for info in DATASETS if info.name == name.lower()), None)
