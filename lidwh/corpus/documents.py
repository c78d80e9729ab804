"""Finds each record's text, id, host and own language, in the usual layouts of crawls."""

import zlib
from collections.abc import Generator
from contextlib import closing, suppress
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lidwh.corpus.reading import CHUNK_BYTES, Chunk, Row, field_of, read_chunks
from lidwh.corpus.shards import Shard, ShardError
from lidwh.errors import described_error
from lidwh.predictors.base import repair

_TEXT_FIELDS = ("text", "content", "raw_content")
_URL_FIELDS = ("url", "u")
_LABEL_FIELDS, _SCORE_FIELDS = ("language", "lang"), ("language_score", "prob")
_FIELDS = ("id", *_URL_FIELDS, *_LABEL_FIELDS, *_SCORE_FIELDS, "language_script")
_HOST = r"^(?:[\w+.-]+:)?//(?:[^/?#@]*@)?(?P<host>[^/?#:]+)"
_LONGEST_LABEL = 200
_GLANCE_BYTES = 50_000
_MOST_WITHOUT_TEXT = 10_000  # At the start of a shard. Beyond that, its field has another name.


class Documents(NamedTuple):
    """The records of a chunk that have a text. `places` are their indexes in it."""

    shard_name: str
    chunk: Chunk
    places: list[int]
    rows: list[Row]
    texts: pa.Array
    keys: pa.RecordBatch  # position and checksum

    @property
    def broken_places(self) -> list[int]:
        """The indexes of the chunk's records that have no text."""
        return sorted(set(range(len(self.chunk.rows))).difference(self.places))

    def facts(self) -> pa.RecordBatch:
        """What is stored of each document beside its answer."""
        urls = pa.array([_text_in(row, _URL_FIELDS) for row in self.rows], pa.string())
        hosts = pc.utf8_lower(pc.struct_field(pc.extract_regex(urls, _HOST), "host"))
        sizes = pc.binary_length(self.texts).cast(pa.int32())
        ids = pa.array(map(self._id, self.places, self.rows), pa.string())
        keys = dict(zip(self.keys.schema.names, self.keys.columns, strict=True))
        return pa.record_batch(keys | {"id": ids, "bytes": sizes, "host": hosts})

    def _id(self, place: int, row: Row) -> str:
        if (own := _first_of(row, ("id",))) in (None, ""):
            return f"{self.shard_name}/{self.chunk.positions[place]}"
        return repair(str(own))

    def own_answers(self) -> pa.RecordBatch:
        """What another model said, when the corpus was made."""
        labels, scores = zip(*map(_own_answer, self.rows), strict=True) if self.rows else ((), ())
        return pa.record_batch(
            {"raw_label": pa.array(labels, pa.string()), "score": pa.array(scores, pa.float32())}
        )


def read_documents(
    shard: Shard, *more: str, is_whole: bool = False, size: int = CHUNK_BYTES
) -> Generator[Documents]:
    """Read a shard's documents, or raise `ShardError`. `more` names further fields to read."""
    names = (shard.text_field,) if shard.text_field else _TEXT_FIELDS
    records = texts = 0
    try:
        for chunk in read_chunks(shard, (*names, *_FIELDS, *more), is_whole=is_whole, size=size):
            documents = _documents(shard, chunk, names)
            records, texts = records + len(chunk.rows), texts + len(documents.rows)
            if not texts and records > _MOST_WITHOUT_TEXT:
                break
            yield documents
    except Exception as error:  # Each format and file system has errors of its own.
        raise ShardError(described_error(error)) from error
    if records and not texts:
        raise ShardError(
            f"no record has a text in {' or '.join(map(repr, names))}. A shard has a document on "
            "each line, and --text-column names its text field."
        )


def first_documents(shard: Shard) -> Documents | None:
    """Glance at the start of a shard. None if it is empty."""
    with closing(read_documents(shard, size=_GLANCE_BYTES)) as chunks:
        return next((documents for documents in chunks if documents.rows), None)


def begins_with_documents(file: Shard) -> bool:
    """Whether a file whose name does not tell is a shard, and no log, index or archive."""
    with suppress(ShardError):
        documents = first_documents(file)
        return documents is not None and len(documents.rows) >= len(documents.chunk.rows) / 2
    return False


def _documents(shard: Shard, chunk: Chunk, names: tuple[str, ...]) -> Documents:
    places, rows, texts = [], [], []
    for place, row in enumerate(chunk.rows):
        if row is not None and isinstance(text := _first_of(row, names), str):
            places.append(place)
            rows.append(row)
            texts.append(_encoded(text))
    keys = {
        "position": pa.array([chunk.positions[place] for place in places], pa.int64()),
        "checksum": np.fromiter(map(zlib.crc32, texts), np.uint32).view(np.int32),
    }
    as_text = pa.array(texts, pa.large_binary()).view(pa.large_string())
    return Documents(shard.name, chunk, places, rows, as_text, pa.record_batch(keys))


def _encoded(text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError:
        return repair(text).encode()


def _first_of(row: Row, names: tuple[str, ...]) -> Any:
    for name in names:
        if (value := row.get(name)) is not None:
            return value
    if "metadata" in row or "." in names[0]:
        for name in names:
            if (value := field_of(row, name)) is not None:
                return value
    return None


def _best(value: Any) -> Any:
    """HPLT gives three guesses, best first."""
    return next(iter(value), None) if isinstance(value, list) else value


def _text_in(row: Row, names: tuple[str, ...]) -> str | None:
    value = _best(_first_of(row, names))
    return repair(value) if value and isinstance(value, str) else None


def _own_answer(row: Row) -> tuple[str | None, float | None]:
    label = _text_in(row, _LABEL_FIELDS)
    if label is None or len(label) > _LONGEST_LABEL:
        return None, None
    script, score = _text_in(row, ("language_script",)), _best(_first_of(row, _SCORE_FIELDS))
    label = f"{label}_{script}" if script and script not in label else label
    return label, _as_score(score)


def _as_score(value: Any) -> float | None:
    try:
        score = float(value)  # Some writers keep all metadata as text.
    except (TypeError, ValueError, OverflowError):
        return None
    return score if abs(score) < 1e30 else None
