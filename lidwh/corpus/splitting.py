"""What a worker does to filter a shard: it writes each record to its language's file."""

import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import IO, NamedTuple

import msgspec
import pyarrow as pa

from lidwh.corpus.documents import Documents, read_documents
from lidwh.corpus.fetching import CHANGED
from lidwh.corpus.manifest import Written, describe_file
from lidwh.corpus.record_writers import ADDED, encode, write_pieces
from lidwh.corpus.shards import Shard, ShardError
from lidwh.predictors.policy.file import Policy
from lidwh.predictors.policy.loaded import combine, is_kept
from lidwh.warehouse.answer_files import AnswerReader, Answers, ContentHash
from lidwh.warehouse.files import sync

KEPT, REMOVED = "kept", "removed"

_BROKEN = "broken"
_MOST_WAITING_BYTES = 32_000_000
_PIECES_AT_ONCE = 4

Destination = tuple[str, str]  # KEPT or REMOVED, and a language.


class Split(NamedTuple):
    """What a shard gave on each side: its documents by language, and its files by folder name."""

    counts: dict[str, Counter[str]]
    files: dict[str, dict[str, Written]]


def split_shard(
    policy: Policy, shard: Shard, answers: Sequence[Answers], scratch: dict[str, Path]
) -> Split:
    """Write each language's file into a scratch folder, under the name of its own folder."""
    split = Split({KEPT: Counter(), REMOVED: Counter()}, {side: {} for side in scratch})
    for folder in scratch.values():
        folder.mkdir(parents=True)
    with tempfile.TemporaryFile(dir=scratch[KEPT]) as overflow:
        pieces = _Pieces(overflow)
        for documents, added, kept in _decided(policy, shard, answers):
            for (side, language), places, fields in _grouped(documents, added, kept):
                split.counts[side][language] += len(places)
                if side in scratch:
                    pieces.add((side, language), encode(shard, documents.chunk, places, fields))
        for side, language in pieces.destinations():
            path = scratch[side] / _folder_name(language)
            write_pieces(shard, pieces.take((side, language)), path)
            sync(path)
            split.files[side][path.name] = describe_file(path)
    return split


def _decided(
    policy: Policy, shard: Shard, answers: Sequence[Answers]
) -> Iterator[tuple[Documents, pa.RecordBatch, list[bool]]]:
    """Raises, at the latest after the last chunk, if the shard is not the one that was labelled."""
    readers, meaning = [AnswerReader(each.path) for each in answers], cache(policy.meaning)
    content, count = ContentHash(), 0
    for documents in read_documents(shard, is_whole=True):
        content.add(documents.keys)
        if (count := count + len(documents.rows)) > min(each.documents for each in answers):
            raise ShardError(CHANGED)
        final = combine(policy, [reader.take(len(documents.rows)) for reader in readers])
        coded = final["raw_label"].dictionary_encode()
        known = [meaning(raw).language for raw in coded.dictionary.to_pylist()]
        languages = pa.array(known, pa.string()).take(coded.indices)
        added = [languages.fill_null("und"), final["raw_label"], final["score"]]
        kept = is_kept(policy, final) & languages.is_valid().to_numpy(zero_copy_only=False)
        yield documents, pa.record_batch(added, ADDED), kept.tolist()
    if any(each.content_hash() != content.hexdigest() for each in answers):
        raise ShardError(CHANGED)


def _grouped(
    documents: Documents, added: pa.RecordBatch, kept: list[bool]
) -> Iterator[tuple[Destination, list[int], pa.RecordBatch | None]]:
    """Each destination's places in the chunk, and the fields to add to those records."""
    groups = defaultdict[Destination, list[int]](list)
    for row, language in enumerate(added["lidwh_language"].to_pylist()):
        groups[KEPT if kept[row] else REMOVED, language].append(row)
    for destination, rows in groups.items():
        yield destination, [documents.places[row] for row in rows], added.take(rows)
    if broken := documents.broken_places:
        yield (REMOVED, _BROKEN), broken, None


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


def _folder_name(language: str) -> str:
    """A model's own label may be anything."""
    return re.sub(r"[^\w-]", lambda match: f"%{ord(match[0]):x}", language)
