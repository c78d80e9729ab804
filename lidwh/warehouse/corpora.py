"""What the warehouse keeps of a corpus: its shards, each run's answers, sheets and verdicts."""

import os
import uuid
from collections.abc import Iterable
from contextlib import AbstractContextManager
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from lidwh.errors import LidwhError, listing, suggestion
from lidwh.support.paths import storable
from lidwh.warehouse import schemas
from lidwh.warehouse.files import atomic
from lidwh.warehouse.record_files import (
    TIME_IN_NAMES,
    now,
    read_if_whole,
    with_defaults,
    write_rows,
)
from lidwh.warehouse.schemas import Record
from lidwh.warehouse.store import Store, digest, slug


class Answers(NamedTuple):
    """One run's file for one shard. `content` is a hash of the shard's ids and texts."""

    shard_id: str
    content: str
    documents: int
    broken_lines: int
    path: Path


class StoredCorpus:
    def __init__(self, store: Store, name: str) -> None:
        self.store, self.name = store, storable(name)
        self.folder = store.root / "corpora" / f"{slug(self.name)}-{digest(self.name)[:6]}"

    def lock(self, purpose: str) -> AbstractContextManager[None]:
        return self.store.lock(f"corpus-{self.folder.name}-{purpose}")

    def record(self) -> Record | None:
        return _read(self.folder / "corpus.parquet", schemas.CORPUS)

    def write_record(self, record: Record) -> None:
        _write(self.folder / "corpus.parquet", [record | {"corpus": self.name}], schemas.CORPUS)

    def runs(self) -> list[Record]:
        """Last chosen first."""
        found = (_read(x, schemas.CORPUS_RUN) for x in self.folder.glob("runs/*/run.parquet"))
        return sorted(filter(None, found), key=lambda run: run["chosen_at"], reverse=True)

    def current_runs(self) -> list[Record]:
        latest = {run["model"]: run for run in reversed(self.runs())}
        return [latest[model] for model in sorted(latest)]

    def write_run(self, run: Record) -> None:
        """It becomes its model's current run."""
        chosen_at = _after(each["chosen_at"] for each in self.runs())
        row = run | {"corpus": self.name, "chosen_at": chosen_at}
        _write(self.run_folder(run) / "run.parquet", [row], schemas.CORPUS_RUN)

    def run_folder(self, run: Record) -> Path:
        return self.folder.joinpath("runs", run["run_id"])

    def answers(self, run: Record) -> dict[str, Answers]:
        """By shard id."""
        names = (
            (x, x.stem.split("-")) for x in self.run_folder(run).glob("shards/*-*-*-*.parquet")
        )
        return {a: Answers(a, b, int(c), int(d), path) for path, (a, b, c, d) in names}

    def commit_answers(self, run: Record, facts: Iterable[object], file: bytes) -> None:
        """`facts` are those of `Answers`. A listing of the folder then tells them all."""
        (folder := self.run_folder(run) / "shards").mkdir(exist_ok=True)
        with atomic(folder / f"{'-'.join(map(str, facts))}.parquet") as scratch:
            scratch.write_bytes(file)

    def files(self, kind: str) -> list[Path]:
        """Its sheets or its verdicts, oldest first."""
        return sorted(self.folder.glob(f"{kind}/*.parquet"))

    def append(self, kind: str, rows: list[Record], schema: pa.Schema, time_column: str) -> None:
        """Hold the lock of that kind."""
        times = (datetime.strptime(x.stem.split("-")[0], TIME_IN_NAMES) for x in self.files(kind))
        shared = {"corpus": self.name, time_column: (time := _after(times))}
        path = self.folder / kind / f"{time:{TIME_IN_NAMES}}-{uuid.uuid4().hex[:8]}.parquet"
        _write(path, [row | shared for row in rows], schema)


def stored_corpora(store: Store) -> list[Record]:
    found = (
        _read(path, schemas.CORPUS) for path in store.root.glob("corpora/[!_]*/corpus.parquet")
    )
    return sorted(filter(None, found), key=lambda corpus: corpus["corpus"])


def find_corpus(store: Store, name: str) -> tuple[StoredCorpus, Record]:
    store.require()
    corpus = StoredCorpus(store, name)
    if record := corpus.record():
        return corpus, record
    known = [each["corpus"] for each in stored_corpora(store)]
    raise LidwhError(
        f"Which corpus is {name!r}? The warehouse has {listing(known)}.{suggestion(name, known)} "
        "Add one with `lidwh ingest --model cld2 --corpus NAME=FOLDER`."
    )


def _after(times: Iterable[datetime]) -> datetime:
    """Now, unless the clock has been set back."""
    return max([now(), *(time + timedelta(microseconds=1) for time in times)])


def _read(path: Path, schema: pa.Schema) -> Record | None:
    table = read_if_whole(path) if os.path.lexists(path) else None
    return with_defaults(table.to_pylist()[0], schema) if table else None


def _write(path: Path, rows: list[Record], schema: pa.Schema) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_rows(path, rows, schema)
