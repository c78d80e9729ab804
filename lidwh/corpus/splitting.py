"""What a worker does to filter a shard: it writes each record to its language's file."""

import re
import tempfile
import uuid
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import IO, NamedTuple

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lidwh.corpus.checkpoints import note_progress
from lidwh.corpus.destinations import Destination, sha256_of
from lidwh.corpus.documents import Documents, read_documents
from lidwh.corpus.fetching import CHANGED
from lidwh.corpus.manifest import SCRATCH, Tally, Written
from lidwh.corpus.record_writers import ADDED, encode, write_pieces
from lidwh.corpus.shards import Shard, ShardError
from lidwh.predictors.policy.combining import Mask
from lidwh.predictors.policy.file import Policy
from lidwh.predictors.policy.sorting import Sorted, Sorter
from lidwh.warehouse.answer_files import AnswerReader, ContentHash

KEPT, REMOVED = "kept", "removed"
BROKEN = "broken"

_MOST_WAITING_BYTES = 32_000_000
_PIECES_AT_ONCE = 4

Outlet = tuple[str, str]  # KEPT or REMOVED, and a class.


class Sent(NamedTuple):
    """One model's answers for a shard, as a worker gets them. A cluster's get the file's bytes."""

    file: Path | bytes
    documents: int
    content_hash: str


class Split(NamedTuple):
    """What a shard gave: its documents by class, and on each side its files by folder name."""

    content: str
    classes: dict[str, Tally]
    files: dict[str, dict[str, Written]]
    scratch: str  # The folder in which they wait, on each side.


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
    policy: Policy, shard: Shard, answers: Sequence[Sent | None], places: dict[str, Destination]
) -> Split:
    """Write each class's file into a scratch folder, under the name of its own folder.

    The corpus's own labels have no `answers`, since they are read from the shard itself.
    """
    classes, files = defaultdict[str, Tally](Tally), {side: dict[str, Written]() for side in places}
    content, sorter = ContentHash(), Sorter(policy)
    scratch = f"{scratch_of(shard)}/{uuid.uuid4().hex}"  # A cluster may run a task twice.
    with ExitStack() as stack:
        folders = {side: stack.enter_context(x.filling(scratch)) for side, x in places.items()}
        pieces = _Pieces(stack.enter_context(tempfile.TemporaryFile(dir=folders[KEPT])))
        for batch in _with_answers(policy, shard, answers, content):
            for (side, name), tally, rows, added in _grouped(batch.documents, sorter.sort(batch)):
                classes[name] += tally
                if side in places:
                    pieces.add((side, name), encode(shard, batch.documents.chunk, rows, added))
            note_progress(
                places[KEPT].local_path(scratch_of(shard)), batch.documents.chunk.bytes_read
            )
        for side, name in pieces.outlets():
            write_pieces(
                shard, pieces.take((side, name)), path := folders[side] / folder_name(name)
            )
            files[side][path.name] = Written(path.stat().st_size, "", sha256_of(path.open("rb")))
    return Split(content.hexdigest(), dict(classes), files, scratch)


def scratch_of(shard: Shard) -> str:
    """The folder of the output in which a shard's work is done."""
    return f"{SCRATCH}/{shard.shard_id}"


def _with_answers(
    policy: Policy, shard: Shard, answers: Sequence[Sent | None], content: ContentHash
) -> Iterator[_Labelled]:
    """Raises, at the latest after the last chunk, if the shard is not the one that was labelled."""
    stored, count = list(filter(None, answers)), 0
    readers = [
        each and AnswerReader(each.file, member.guess_columns)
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
    if any(each.content_hash != content.hexdigest() for each in stored):
        raise ShardError(CHANGED)


def _grouped(
    documents: Documents, found: Sorted
) -> Iterator[tuple[Outlet, Tally, list[int], pa.RecordBatch | None]]:
    """Each outlet's places in the chunk, and the fields to add to those records."""
    languages = found.texts(lambda kind: kind.meaning.language or "und")
    added = pa.record_batch([languages, found.texts(lambda kind: kind.label), found.scores], ADDED)
    names = found.texts(lambda kind: kind.name or "und").dictionary_encode()
    groups, places = names.indices.to_numpy() * 2 + found.is_kept, np.array(documents.places, int)
    sizes = pc.binary_length(documents.texts).to_numpy()
    scores = found.scores.to_numpy(zero_copy_only=False).astype(float)
    order, known = np.argsort(groups, kind="stable"), names.dictionary.to_pylist()
    added = added.take(order)
    runs = np.unique(groups[order], return_index=True, return_counts=True)
    for group, start, count in np.transpose(runs).tolist():
        rows, (name, is_kept) = order[start : start + count], divmod(group, 2)
        own = scores[rows][~np.isnan(scores[rows])]
        counts = (len(rows), 0, int(sizes[rows].sum())) if is_kept else (0, len(rows), 0)
        outlet = KEPT if is_kept else REMOVED, known[name]
        tally = Tally(*counts, len(own), float(own.sum()))
        yield outlet, tally, places[rows].tolist(), added.slice(start, count)
    if broken := documents.broken_places:
        yield (REMOVED, BROKEN), Tally(removed=len(broken)), broken, None


class _Pieces:
    """Collects each file's bytes, so that only one is open at a time: a compressor takes 100 MB.

    What does not fit in memory waits in one temporary file, lightly packed.
    """

    def __init__(self, overflow: IO[bytes]) -> None:
        self._overflow, self._waiting_bytes = overflow, 0
        self._waiting = defaultdict[Outlet, list[bytes]](list)
        self._spilled = defaultdict[Outlet, list[tuple[int, int, int]]](list)

    def add(self, outlet: Outlet, piece: bytes) -> None:
        self._waiting[outlet].append(piece)
        self._waiting_bytes += len(piece)
        if self._waiting_bytes > _MOST_WAITING_BYTES:
            self._spill()

    def _spill(self) -> None:
        for outlet, pieces in self._waiting.items():
            while pieces:
                whole = msgspec.msgpack.encode(pieces[:_PIECES_AT_ONCE])
                del pieces[:_PIECES_AT_ONCE]
                packed = pa.compress(whole, "lz4")
                self._spilled[outlet].append((self._overflow.tell(), len(packed), len(whole)))
                self._overflow.write(packed)
        self._waiting_bytes = 0

    def outlets(self) -> list[Outlet]:
        return list(self._waiting)

    def take(self, outlet: Outlet) -> Iterator[bytes]:
        for start, packed_size, size in self._spilled.pop(outlet, []):
            self._overflow.seek(start)
            whole = pa.decompress(self._overflow.read(packed_size), size, "lz4")
            yield from msgspec.msgpack.decode(whole)
        yield from self._waiting.pop(outlet)


def folder_name(language: str) -> str:
    """The folder of a class. A model's own label may be anything."""
    return re.sub(r"[^\w-]", lambda match: f"%{ord(match[0]):x}", language)
