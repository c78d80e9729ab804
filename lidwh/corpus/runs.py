"""Finds a corpus's runs and languages by name, and opens DuckDB on their files alone."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa

from lidwh.corpus.shards import Shard
from lidwh.errors import LidwhError, listing, suggestion
from lidwh.languages import iso
from lidwh.languages.labels import parse_label
from lidwh.support.paths import origin_of
from lidwh.warehouse import schemas
from lidwh.warehouse.catalog import Catalog
from lidwh.warehouse.corpora import Answers, find_corpus
from lidwh.warehouse.database.connection import Database
from lidwh.warehouse.schemas import Record
from lidwh.warehouse.store import Store

log = logging.getLogger(__name__)

OWN_LABELS = "own-labels"  # The run that a corpus's language fields become.


class Corpus:
    """One look at a stored corpus."""

    def __init__(self, store: Store, name: str) -> None:
        self.stored, self.record = find_corpus(store, name)
        self.name, self.shards = self.stored.name, shards_of(self.record)
        self.runs: list[Record] = [
            x | {"labels": mapped_labels(x, ())} for x in self.stored.current_runs()
        ]

    def run(self, name: str | None) -> Record:
        """It need not be named if it is the only model."""
        models = [run["model"] for run in self.runs]
        if name is None:
            found = [run for run in self.runs if run["model"] != OWN_LABELS] or self.runs
        else:
            found = [run for run in self.runs if name in (run["run_id"], run["model"])]
            found = found or [run for run in self.runs if run["model"].lower() == name.lower()]
            found = found or [
                run
                for run in self.runs
                if run["origin"] == origin_of(Path(name)) and run["options"] == "{}"
            ]
        if len(found) != 1:
            raise LidwhError(
                f"Choose one of the models on {self.name} with --model: {listing(models, most=40)}."
                + suggestion(name or "", models)
            )
        return found[0]

    def answers(self, run: Record) -> dict[Shard, Answers]:
        stored = self.stored.answers(run)
        return {shard: stored[shard.shard_id] for shard in self.shards if shard.shard_id in stored}

    @contextmanager
    def database(self, runs: Sequence[Record]) -> Iterator[Database]:
        """Its views hold these runs, and no other corpus."""
        root, files = self.stored.store.root, list[Path]()
        for run in runs:
            files += (own := [each.path for each in self.answers(run).values()])
            if len(own) < len(self.shards) and run["model"] != OWN_LABELS:
                log.warning(
                    f"{run['model']} has labelled {len(own):,} of the {len(self.shards):,} shards "
                    f"of {self.name}, so this is about those alone."
                )
        with Database(Catalog.open(self.stored.store, []), []) as database:
            database.override("stored_corpora", pa.Table.from_pylist([self.record], schemas.CORPUS))
            database.override(
                "stored_corpus_runs", pa.Table.from_pylist(list(runs), schemas.CORPUS_RUN)
            )
            for pattern, paths in {
                "corpora/*/runs/*/shards/*.parquet": files,
                "corpora/*/sheets/*.parquet": self.stored.files("sheets"),
                "corpora/*/verdicts/*.parquet": self.stored.files("verdicts"),
            }.items():
                database.list_files(pattern, [path.relative_to(root).as_posix() for path in paths])
            yield database


def shards_of(record: Record) -> list[Shard]:
    return [
        Shard(record["root"], each["shard"], each["shard_id"], each["bytes"], record["text_field"])
        for each in record["shards"]
    ]


def mapped_labels(run: Record, more: Iterable[str]) -> list[Record]:
    raw_labels = sorted({*more, *(label["raw_label"] for label in run["labels"])})
    labels = ((raw, parse_label(raw, run["label_source"])) for raw in raw_labels)
    return [
        {
            "raw_label": raw,
            "language": label.language,
            "name": label.name,
            "same_as": iso.same_in_use(label.language or ""),
        }
        for raw, label in labels
    ]


def languages_of(run: Record) -> list[str]:
    return sorted(filter(None, {label["language"] for label in run["labels"]}))


def languages_named(runs: Sequence[Record], names: Sequence[str]) -> list[str]:
    """The runs' own codes for some languages, each given by any code or its name."""
    codes = set[str]()
    for name in names:
        if name.startswith("="):  # It is such a code already.
            codes.add(name[1:])
            continue
        wanted, found = parse_label(name).language, set[str]()
        for labels in (run["labels"] for run in runs):
            # A model's own spelling comes first, since lid.176's als is not ISO's.
            found |= (
                {label["language"] for label in labels if label["raw_label"] == name}
                or {label["language"] for label in labels} & {wanted}
                or {label["language"] for label in labels} & set(iso.same_in_use(wanted or ""))
            )
        if not found - {None}:
            models = listing(run["model"] for run in runs)
            raise LidwhError(f"{name!r} is not among the languages of {models}.")
        codes |= found
    return sorted(filter(None, codes))
