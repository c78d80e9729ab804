"""What a worker does with a shard: it reads it, and returns the answers as a Parquet file."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from lidwh.corpus.checkpoints import note_progress, resuming
from lidwh.corpus.documents import Documents, first_documents, read_documents
from lidwh.corpus.shards import Shard
from lidwh.ingest import worker
from lidwh.predictors.answers import with_runner_up
from lidwh.predictors.model import Model
from lidwh.warehouse.answer_files import OPENING_DIGITS, AnswerWriter, ContentHash, NewAnswers

_NAMED_LINES = 5


class Reading(NamedTuple):
    """What a whole shard turned out to hold."""

    content: str
    documents: int
    broken_lines: int
    first_broken: list[int]


def label_shard(
    model: Model, guesses: int, shard: Shard, with_own: bool, folder: Path | None
) -> tuple[Reading, list[NewAnswers]]:
    """Return the model's answers, and `with_own` then the labels that the shard came with.

    A large shard has a `folder` for checkpoints and files. A cluster's worker may not see it.
    """
    folder = folder if folder and folder.is_dir() else None
    with resuming(folder) as answer:

        def predict(documents: Documents) -> pa.RecordBatch:
            infer = partial(worker.predict_part, model, documents.texts, guesses)
            return with_runner_up(answer(documents.keys, infer))

        return _read(shard, [predict, _own_answers] if with_own else [predict], folder)


def describe_shard(shard: Shard, folder: Path | None) -> tuple[Reading, NewAnswers]:
    """Read a shard with no model, and return a file of its documents and their own labels."""
    reading, [own] = _read(shard, [_own_answers], folder if folder and folder.is_dir() else None)
    return reading, own


def hash_shard(shard: Shard) -> str:
    """The hash of a shard's content."""
    return _read(shard, [])[0].content


def opening_of(shard: Shard) -> str:
    """The start of that hash, for which only the first document is read."""
    content = ContentHash()
    if documents := first_documents(shard):
        content.add(documents.keys)
    return content.hexdigest()[:OPENING_DIGITS]


def _own_answers(documents: Documents) -> pa.RecordBatch:
    return documents.facts.own_answers()


def _read(
    shard: Shard,
    answerers: Sequence[Callable[[Documents], pa.RecordBatch]],
    folder: Path | None = None,
) -> tuple[Reading, list[NewAnswers]]:
    writers = [AnswerWriter(folder) for _ in answerers]
    content, count, broken, first_broken = ContentHash(), 0, 0, list[int]()
    for documents in read_documents(shard):
        lines = [documents.chunk.positions[place] + 1 for place in documents.broken_places]
        count, broken = count + len(documents.places), broken + len(lines)
        first_broken = [*first_broken, *lines][:_NAMED_LINES]
        content.add(documents.keys)
        if writers and documents.places:
            facts = documents.stored_facts()
            for writer, answer in zip(writers, answerers, strict=True):
                writer.add(facts, answer(documents))
        note_progress(folder, documents.chunk.bytes_read)
    reading = Reading(content.hexdigest(), count, broken, first_broken)
    return reading, [writer.finish() for writer in writers]
