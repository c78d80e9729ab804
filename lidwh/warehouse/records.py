"""What the warehouse records of each dataset, corpus and run.

`schemas` has the same fields as Parquet columns, and `upgrade` reads stored rows into these types.
"""

import json
from dataclasses import dataclass, fields
from datetime import datetime
from enum import StrEnum
from typing import Any, Literal, TypeVar

import msgspec

from lidwh.languages.sources import PLAIN
from lidwh.support.crawl_fields import Fields
from lidwh.warehouse.schemas import Row

Status = Literal["current", "superseded", "stale", "unfinished", "damaged"]

FROM_BUNDLE = "a bundle"  # The origin of a dataset that came in one.
TEXT_FACTS_FILE = "text_facts.parquet"


class RunKind(StrEnum):
    """Where a run's answers come from."""

    NAMED = "named"  # A model from the registry or the hub, or an LLM.
    FILE = "file"  # Weights or a policy on this machine.
    CLASS = "class"  # The user's own class, given as module:Class.
    FUNCTION = "function"  # A function or an object that a Python program held.
    TABLE = "table"  # An imported table of predictions.
    COMMONLID = "commonlid"  # Imported results of commonlid.
    BUNDLE = "bundle"  # A run of another warehouse.
    VOTE = "vote"
    AGREE = "agree"
    CASCADE = "cascade"
    OWN_LABELS = "own-labels"  # The labels that a corpus came with.

    @property
    def is_import(self) -> bool:
        """Whether another tool made the answers."""
        return self in (RunKind.TABLE, RunKind.COMMONLID, RunKind.BUNDLE)

    @property
    def is_ensemble(self) -> bool:
        """Whether the answers are combined from other runs."""
        return self in (RunKind.VOTE, RunKind.AGREE, RunKind.CASCADE)


@dataclass(frozen=True)
class StoredFile:
    """A file beside a record, as it was when it was written."""

    name: str
    bytes: int
    sha256: str


@dataclass(frozen=True)
class Correction:
    """What the user says that a raw label means, for one model or else for all."""

    label: str
    meaning: str
    model: str | None


@dataclass(frozen=True)
class GoldCount:
    """The rows that have one gold label, and one script if the dataset states it."""

    gold_label: str | None
    script: str | None
    samples: int


@dataclass(frozen=True)
class EnsembleMember:
    """One of an ensemble's runs, and the share of rows that it is asked about."""

    run_id: str
    share: float


@dataclass(frozen=True, kw_only=True)
class Committed:
    """What a dataset and a run on it have in common: a folder that one rename committed."""

    folder: str  # From the warehouse's root. It is not stored, and nor is the damage.
    is_damaged: bool = False
    files: tuple[StoredFile, ...] = ()
    chosen_at: datetime  # When it was last made current.


@dataclass(frozen=True, kw_only=True)
class DatasetSource:
    """Where a dataset's samples come from."""

    origin: str
    revision: str | None = None  # The hub's commit, or for a sample its parent's version.
    target: str | None = None  # What was given as --dataset, unless that was a file.
    read_options: str | None = None  # JSON
    lineage: tuple[str, ...] | None = None  # The datasets that its texts come from, if known.
    parent: str | None = None  # The dataset that it is a sample or an edition of.
    change: str | None = None  # What an edition does to each of its parent's texts.
    drawn_by: str | None = None  # The version of the parent whose labels chose the rows.


@dataclass(frozen=True, kw_only=True)
class Dataset(DatasetSource, Committed):
    """One version of a dataset."""

    dataset_id: str
    dataset: str
    recipe: str | None = None  # JSON, for a dataset that `build` made.
    label_source: str = PLAIN
    samples: int = 0
    gold_labels: tuple[str, ...] = ()
    gold_counts: tuple[GoldCount, ...] = ()
    group_column: str | None = None  # Rows that agree in it are resampled together.
    corrections: tuple[Correction, ...] = ()

    @property
    def has_texts(self) -> bool:
        """False if it came in a bundle that had only what scoring needs of them."""
        return all(file.name != TEXT_FACTS_FILE for file in self.files)


@dataclass(frozen=True, kw_only=True)
class Provenance:
    """What made a run's answers, on a dataset or on a corpus."""

    model: str
    kind: RunKind
    origin: str
    spec: str | None = None  # What to give --model to run it again.
    weights: str = ""
    library: str = ""
    options: str = "{}"  # JSON
    preprocessing: str = "unknown"
    code_revision: int = 1  # Of lidwh's own inference code for this model.
    top_k: int = 1
    is_pinned: bool = True  # Whether the weights and the settings settle the answers.
    inputs: tuple[str, ...] = ()  # The files and folders that a user's class names in its options.
    licence: str = "unknown"
    has_confidence: bool = True
    trained_on: tuple[str, ...] = ()
    label_source: str = PLAIN  # Whose spelling its labels follow.
    model_labels: tuple[str, ...] = ()
    members: tuple[EnsembleMember, ...] = ()
    cascade_threshold: float | None = None

    @property
    def settings(self) -> dict[str, str | int]:
        """What a pinned run is known by. Runs that agree on it answer a text alike."""
        return {
            "model": self.model,
            "weights": self.weights,
            "library": self.library,
            "options": self.options,
            "preprocessing": self.preprocessing,
            "code_revision": self.code_revision,
        }

    @property
    def option_values(self) -> dict[str, Any]:
        """The model's options, or for an imported table those that it was read with."""
        return dict(json.loads(self.options))


@dataclass(frozen=True, kw_only=True)
class PlannedRun(Provenance):
    """A run on a dataset whose answers are not yet committed."""

    dataset: str
    dataset_id: str


@dataclass(frozen=True, kw_only=True)
class Run(PlannedRun, Committed):
    """One model's answers for one version of a dataset."""

    run_id: str
    identity: str = ""  # See `runs.identity`.
    emitted_labels: tuple[str, ...] = ()
    samples: int = 0
    seconds: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    lidwh_version: str | None = None
    finished_at: datetime

    @property
    def place(self) -> str:
        """The name of what it ran on."""
        return self.dataset


@dataclass(frozen=True, kw_only=True)
class CorpusRun(Provenance):
    """One model's answers for a corpus, which grow shard by shard."""

    run_id: str
    corpus: str
    emitted_labels: tuple[str, ...] = ()
    lidwh_version: str | None = None
    finished_at: datetime  # When it last gained answers.
    chosen_at: datetime  # When it was last made current, or else begun.
    is_finished: bool = True  # False until it has every shard of the run that it is to supersede.
    is_damaged: bool = False

    @property
    def place(self) -> str:
        """The name of what it ran on."""
        return self.corpus


AnyRun = TypeVar("AnyRun", Run, CorpusRun)


@dataclass(frozen=True)
class ListedShard:
    """A file of a corpus. Its id changes whenever the file may have."""

    shard: str  # Its path from the corpus's root.
    shard_id: str
    bytes: int


@dataclass(frozen=True, kw_only=True)
class Corpus:
    """Where a corpus is, and the shards that it had when it was last ingested."""

    corpus: str
    location: str
    root: str  # The folder or URL that the shards' paths begin from.
    text_field: str | None = None
    id_field: str | None = None
    url_field: str | None = None
    label_field: str | None = None
    score_field: str | None = None
    base: str | None = None  # Where the paths in a list of shards begin.
    sampled_shards: int | None = None  # How many of its shards are taken, if not all.
    sample_seed: int = 0
    shards: tuple[ListedShard, ...] = ()
    corrections: tuple[Correction, ...] = ()

    @property
    def fields(self) -> Fields:
        """The names that the user gave to its documents' fields."""
        return Fields(
            self.text_field, self.id_field, self.url_field, self.label_field, self.score_field
        )


Record = TypeVar("Record", Dataset, PlannedRun, Run, Corpus, CorpusRun)


def fields_of(kind: type, record: object) -> dict[str, Any]:
    """The values that a record has for one of its base classes, to make another record from."""
    return {field.name: getattr(record, field.name) for field in fields(kind)}


def to_row(record: Dataset | Provenance | Corpus) -> Row:
    """A record as the values of its Parquet columns."""
    row: Row = msgspec.to_builtins(fields_of(type(record), record), builtin_types=[datetime])
    # SQL tells an ensemble by `members is not null`.
    return row | {name: None for name in ("members", "corrections") if not row.get(name, True)}


def from_row(kind: type[Record], row: Row) -> Record:
    """Undo `to_row`, checking each value's type. A null stands for the field's default."""
    return msgspec.convert({name: value for name, value in row.items() if value is not None}, kind)
