"""What a worker does to filter a shard: it writes each record to its language's file."""

import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, NamedTuple

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lidwh.corpus.documents import Documents, read_documents
from lidwh.corpus.fetching import CHANGED
from lidwh.corpus.manifest import Tally, Written, describe_file
from lidwh.corpus.record_writers import ADDED, encode, write_pieces
from lidwh.corpus.shards import Shard, ShardError
from lidwh.predictors.policy.combining import Mask
from lidwh.predictors.policy.file import Policy
from lidwh.predictors.policy.sorting import Sorted, Sorter
from lidwh.warehouse.answer_files import AnswerReader, Answers, ContentHash
from lidwh.warehouse.files import sync

KEPT, REMOVED = "kept", "removed"
BROKEN = "broken"

_MOST_WAITING_BYTES = 32_000_000
_PIECES_AT_ONCE = 4

Destination = tuple[str, str]  # KEPT or REMOVED, and a class.


class Split(NamedTuple):
    """What a shard gave: its documents by class, and on each side its files by folder name."""

    content: str
    classes: dict[str, Tally]
    files: dict[str, dict[str, Written]]


class _Labelled(NamedTuple):
    """A chunk's documents, with the answers that are stored for them."""

    documents: Documents
    said: list[pa.RecordBatch]

    def answers(self, model: int, wanted: Mask | None) -> pa.RecordBatch:
        return self.said[model]

    def scripts(self) -> pa.Array:
        return self.documents.facts.scripts()

    def matches(self, condition: str) -> Mask:
        return self.documents.facts.matches(condition)


def split_shard(
    policy: Policy, shard: Shard, answers: Sequence[Answers | None], scratch: dict[str, Path]
) -> Split:
    """Write each class's file into a scratch folder, under the name of its own folder.

    The corpus's own labels have no `answers`, since they are read from the shard itself.
    """
    classes, files = (
        defaultdict[str, Tally](Tally),
        {side: dict[str, Written]() for side in scratch},
    )
    for folder in scratch.values():
        folder.mkdir(parents=True)
    content, sorter = ContentHash(), Sorter(policy)
    with tempfile.TemporaryFile(dir=scratch[KEPT]) as overflow:
        pieces = _Pieces(overflow)
        for batch in _with_answers(policy, shard, answers, content):
            for (side, name), tally, places, added in _grouped(batch.documents, sorter.sort(batch)):
                classes[name] += tally
                if side in scratch:
                    pieces.add((side, name), encode(shard, batch.documents.chunk, places, added))
        for side, name in pieces.destinations():
            path = scratch[side] / folder_name(name)
            write_pieces(shard, pieces.take((side, name)), path)
            sync(path)
            files[side][path.name] = describe_file(path)
    return Split(content.hexdigest(), dict(classes), files)


def _with_answers(
    policy: Policy, shard: Shard, answers: Sequence[Answers | None], content: ContentHash
) -> Iterator[_Labelled]:
    """Raises, at the latest after the last chunk, if the shard is not the one that was labelled."""
    stored, count = list(filter(None, answers)), 0
    readers = [
        each and AnswerReader(each.path, member.guess_columns)
        for each, member in zip(answers, policy.models, strict=True)
    ]
    fields = [condition.partition("=")[0] for condition in policy.conditions]
    for documents in read_documents(shard, *fields, is_whole=True):
        content.add(documents.keys)
        count += (rows := len(documents.places))
        if any(count > each.documents for each in stored):
            raise ShardError(CHANGED)
        said = [each.take(rows) if each else documents.facts.own_answers() for each in readers]
        yield _Labelled(documents, said)
    if any(each.content_hash() != content.hexdigest() for each in stored):
        raise ShardError(CHANGED)


def _grouped(
    documents: Documents, found: Sorted
) -> Iterator[tuple[Destination, Tally, list[int], pa.RecordBatch | None]]:
    """Each destination's places in the chunk, and the fields to add to those records."""
    languages = found.texts(lambda kind: kind.meaning.language or "und")
    added = pa.record_batch([languages, found.texts(lambda kind: kind.label), found.scores], ADDED)
    names = found.texts(lambda kind: kind.name or "und").dictionary_encode()
    groups, places = names.indices.to_numpy() * 2 + found.is_kept, np.array(documents.places, int)
    sizes = pc.binary_length(documents.texts).to_numpy()
    scores = found.scores.to_numpy(zero_copy_only=False).astype(float)
    for group in np.unique(groups).tolist():
        rows, (name, is_kept) = np.flatnonzero(groups == group), divmod(group, 2)
        own = scores[rows][~np.isnan(scores[rows])]
        counts = (len(rows), 0, int(sizes[rows].sum())) if is_kept else (0, len(rows), 0)
        destination = KEPT if is_kept else REMOVED, names.dictionary[name].as_py()
        tally = Tally(*counts, len(own), float(own.sum()))
        yield destination, tally, places[rows].tolist(), added.take(rows)
    if broken := documents.broken_places:
        yield (REMOVED, BROKEN), Tally(removed=len(broken)), broken, None


class _Pieces:
    """Collects each file's bytes, so that only one is open at a time: a compressor takes 100 MB.

    What does not fit in memory waits in one temporary file, lightly packed.
    """

    def __init__(self, overflow: IO[bytes]) -> None:
        self._overflow, self._waiting_bytes = overflow, 0
        self._waiting = defaultdict[Destination, list[bytes]](list)
        self._spilled = defaultdict[Destination, list[tuple[int, int, int]]](list)

    def add(self, destination: Destination, piece: bytes) -> None:
        self._waiting[destination].append(piece)
        self._waiting_bytes += len(piece)
        if self._waiting_bytes > _MOST_WAITING_BYTES:
            self._spill()

    def _spill(self) -> None:
        for destination, pieces in self._waiting.items():
            while pieces:
                whole = msgspec.msgpack.encode(pieces[:_PIECES_AT_ONCE])
                del pieces[:_PIECES_AT_ONCE]
                packed = pa.compress(whole, "lz4")
                self._spilled[destination].append((self._overflow.tell(), len(packed), len(whole)))
                self._overflow.write(packed)
        self._waiting_bytes = 0

    def destinations(self) -> list[Destination]:
        return list(self._waiting)

    def take(self, destination: Destination) -> Iterator[bytes]:
        for start, packed_size, size in self._spilled.pop(destination, []):
            self._overflow.seek(start)
            whole = pa.decompress(self._overflow.read(packed_size), size, "lz4")
            yield from msgspec.msgpack.decode(whole)
        yield from self._waiting.pop(destination)


def folder_name(language: str) -> str:
    """The folder of a class. A model's own label may be anything."""
    return re.sub(r"[^\w-]", lambda match: f"%{ord(match[0]):x}", language)
