"""What the warehouse keeps of a corpus: its shards, each run's answers, sheets and verdicts."""

import os
import shutil
import uuid
from collections.abc import Iterable
from contextlib import AbstractContextManager
from datetime import datetime
from functools import lru_cache
from pathlib import Path

import pyarrow as pa

from lidwh.errors import LidwhError, listing, suggestion
from lidwh.support.paths import storable
from lidwh.warehouse import schemas
from lidwh.warehouse.answer_files import Answers
from lidwh.warehouse.batches import with_columns
from lidwh.warehouse.files import atomic, read_if_whole, write_rows
from lidwh.warehouse.record_files import TIME_IN_NAMES, first_row, later_than
from lidwh.warehouse.records import Corpus, CorpusRun, RunKind, to_row
from lidwh.warehouse.schemas import Row
from lidwh.warehouse.store import Store, digest, slug
from lidwh.warehouse.upgrade import read_row


class CorpusFolder:
    """One corpus's folder in the warehouse. It need not exist yet."""

    def __init__(self, store: Store, name: str) -> None:
        self.store, self.name = store, storable(name)
        self.path = store.root / "corpora" / f"{slug(self.name)}-{digest(self.name)[:6]}"

    def lock(self, purpose: str) -> AbstractContextManager[None]:
        """Exclude other processes that do the same to this corpus."""
        return self.store.lock(f"corpus-{self.path.name}-{purpose}")

    def record(self) -> Corpus | None:
        """The corpus's record, if it has one."""
        return _read_corpus(self.path)

    def write_record(self, corpus: Corpus) -> None:
        """Replace the corpus's record. Hold the lock "shards"."""
        _write(self.path / "corpus.parquet", to_row(corpus), schemas.CORPUS)

    def runs(self) -> list[CorpusRun]:
        """Every run, last chosen first."""
        found = filter(None, map(self._read_run, self.path.glob("runs/*/")))
        return sorted(found, key=lambda run: run.chosen_at, reverse=True)

    def _read_run(self, folder: Path) -> CorpusRun | None:
        if (row := first_row(folder / "run.parquet")).get("run_id"):
            return read_row(CorpusRun, row, folder)
        if not os.path.lexists(folder / "shards"):  # A record is written before any answer.
            return None
        return CorpusRun(
            run_id=folder.name,
            model=folder.name,
            kind=RunKind.NAMED,
            origin="",
            corpus=self.name,
            finished_at=datetime.fromordinal(1),
            chosen_at=datetime.fromordinal(1),
            is_damaged=True,
        )

    def write_run(self, corpus: Corpus, run: CorpusRun) -> None:
        """Replace a run's record. Hold the lock "shards"."""
        _write(self.run_folder(run) / "run.parquet", self.run_row(corpus, run), schemas.CORPUS_RUN)

    def publish_runs(self, corpus: Corpus) -> None:
        """Bring up to date what the runs' records hold for the stock shell."""
        for run in self.runs():
            if not run.is_damaged:
                self.write_run(corpus, run)

    def run_row(self, corpus: Corpus, run: CorpusRun) -> Row:
        """A run's record for SQL, with what its labels mean and its number of documents."""
        # The tables of languages take a sixth of a quick command to load.
        from lidwh.languages import iso
        from lidwh.warehouse.corrections import corrected_labels, label_classes, label_meanings

        meanings, stored = label_meanings(corpus, run), self.answers(run)
        classes = label_classes(meanings)
        labels = [
            {
                "raw_label": raw,
                "language": label.language,
                "name": label.name,
                "same_as": iso.same_in_use(label.language or ""),
                "class_name": classes[raw].tag if raw in classes else None,
            }
            for raw, label in meanings.items()
        ]
        listed = (stored[each.shard_id] for each in corpus.shards if each.shard_id in stored)
        return to_row(run) | {
            "labels": labels,
            "corrected": corrected_labels(corpus, run),
            "samples": sum(answers.documents for answers in listed),
        }

    def run_folder(self, run: CorpusRun) -> Path:
        """The folder of a run's record and answers."""
        return self.path / "runs" / run.run_id

    def answers(self, run: CorpusRun) -> dict[str, Answers]:
        """A run's files by shard id, with those of shards that have changed or gone."""
        found = {}
        for path in sorted(self.run_folder(run).glob("shards/*-*-*-*.parquet")):
            shard_id, content, documents, broken = path.stem.split("-")
            found[shard_id] = Answers(shard_id, content, int(documents), int(broken), path)
        return found

    def commit_answers(
        self,
        run: CorpusRun,
        shard_id: str,
        content: str,
        counts: tuple[int, int],
        file: Path | bytes,
    ) -> Answers:
        """Store a run's answers for a shard. `counts` are its documents and its broken lines."""
        (folder := self.run_folder(run) / "shards").mkdir(exist_ok=True)
        path = folder / f"{shard_id}-{content}-{counts[0]}-{counts[1]}.parquet"
        with atomic(path) as scratch:
            if isinstance(file, bytes):
                scratch.write_bytes(file)
            else:
                shutil.copyfile(file, scratch)
        return Answers(shard_id, content, *counts, path)

    def files(self, kind: str) -> list[Path]:
        """Its "sheets" or its "verdicts", oldest first."""
        return sorted(self.path.glob(f"{kind}/*.parquet"))

    def verdicts(self) -> pa.Table:
        """Every verdict that was ever given."""
        files = map(_verdicts_in, self.files("verdicts"))
        return pa.concat_tables([schemas.VERDICTS.empty_table(), *files]).combine_chunks()

    def append(self, kind: str, rows: list[Row], schema: pa.Schema, time_column: str) -> None:
        """Add a file of "sheets" or "verdicts". Hold the lock of that kind."""
        latest = (path.stem.split("-")[0] for path in self.files(kind)[-1:])
        times = (datetime.strptime(each, TIME_IN_NAMES) for each in latest)
        shared = {"corpus": self.name, time_column: (time := later_than(times))}
        path = self.path / kind / f"{time:{TIME_IN_NAMES}}-{uuid.uuid4().hex[:8]}.parquet"
        write_rows(path, [row | shared for row in rows], schema)


def stored_corpora(store: Store) -> list[Corpus]:
    """The record of every corpus, by name."""
    found = filter(None, map(_read_corpus, store.root.glob("corpora/[!_]*/")))
    return sorted(found, key=lambda corpus: corpus.corpus)


def corpus_runs(store: Store) -> list[CorpusRun]:
    """The runs on every corpus, last chosen first."""
    runs = (run for x in stored_corpora(store) for run in CorpusFolder(store, x.corpus).runs())
    return sorted(runs, key=lambda run: run.chosen_at, reverse=True)


def find_corpus(store: Store, name: str) -> tuple[CorpusFolder, Corpus]:
    """The folder and the record of the corpus that has this name, in any letter case."""
    store.require()
    if record := (folder := CorpusFolder(store, name)).record():
        return folder, record
    known = {corpus.corpus: corpus for corpus in stored_corpora(store)}
    if len(alike := [each for each in known if each.lower() == folder.name.lower()]) == 1:
        return CorpusFolder(store, alike[0]), known[alike[0]]
    raise LidwhError(
        f"Which corpus is {name!r}? The warehouse has {listing(known)}.{suggestion(name, known)} "
        "Add one with `lidwh ingest --model cld2 --corpus NAME=FOLDER`."
    )


def corpus_table(corpora: Iterable[Corpus]) -> pa.Table:
    """The relation `stored_corpora` of these records."""
    return pa.Table.from_pylist(list(map(to_row, corpora)), schemas.CORPUS)


def run_table(rows: Iterable[Row]) -> pa.Table:
    """The relation `stored_corpus_runs` of these rows."""
    schema = schemas.CORPUS_RUN.append(pa.field("is_damaged", pa.bool_()))
    return pa.Table.from_pylist(list(rows), schema)


def corpus_run_table(store: Store) -> pa.Table:
    """The relation `stored_corpus_runs` of every corpus."""
    folders = ((CorpusFolder(store, corpus.corpus), corpus) for corpus in stored_corpora(store))
    return run_table(
        folder.run_row(corpus, run) for folder, corpus in folders for run in folder.runs()
    )


@lru_cache(50_000)  # A day on the Judge page leaves thousands of files, and none ever changes.
def _verdicts_in(path: Path) -> pa.Table:
    if (table := read_if_whole(path)) is None:
        raise LidwhError(f"{path} is damaged or unreadable. Run `lidwh check`.")
    return with_columns(table, schemas.VERDICTS)


def _read_corpus(folder: Path) -> Corpus | None:
    row = first_row(folder / "corpus.parquet")
    return read_row(Corpus, row, folder) if row.get("corpus") else None


def _write(path: Path, row: Row, schema: pa.Schema) -> None:
    if [first_row(path)] != pa.Table.from_pylist([row], schema).to_pylist():
        write_rows(path, [row], schema)
