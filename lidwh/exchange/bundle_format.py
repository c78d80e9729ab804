"""A bundle is a zip file of runs, with all that their scores depend on. It holds only data."""

from dataclasses import dataclass

from lidwh.warehouse.records import Correction

FORMAT_VERSION = 1
CONTENTS = "bundle.json"


def samples_member(dataset: int) -> str:
    """Members are numbered, so no name in a bundle ever becomes a path."""
    return f"datasets/{dataset}/samples.parquet"


def facts_member(dataset: int) -> str:
    """What stands in for a dataset's texts, unless it has them."""
    return f"datasets/{dataset}/text_facts.parquet"


def answers_member(dataset: int, run: int) -> str:
    """The answers of one of a dataset's runs."""
    return f"datasets/{dataset}/runs/{run}.parquet"


@dataclass(frozen=True, kw_only=True)
class BundledRun:
    """The fields of `Provenance` that travel. None of them says how to run the model."""

    model: str
    weights: str
    library: str
    options: str
    preprocessing: str
    code_revision: int
    top_k: int
    licence: str
    has_confidence: bool
    trained_on: tuple[str, ...]
    label_source: str
    model_labels: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class BundledDataset:
    """The fields of `Dataset` that travel, and its runs.

    An edition that comes with its original describes each run just as the original does.
    """

    dataset: str
    dataset_id: str
    revision: str | None
    parent: str | None
    change: str | None
    lineage: tuple[str, ...]
    label_source: str
    samples: int
    group_column: str | None
    corrections: tuple[Correction, ...]
    content: str | None  # One hash of all its cells, by which a copy under any name is found.
    has_texts: bool
    runs: tuple[BundledRun, ...]


@dataclass(frozen=True, kw_only=True)
class Contents:
    """What `CONTENTS` holds."""

    lidwh_bundle: int
    datasets: tuple[BundledDataset, ...]
