"""Finds each record's text, id, host and own language, in the usual layouts of crawls."""

import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lidwh.corpus.reading import Chunk, Row, field_of, read_chunks
from lidwh.corpus.shards import Shard
from lidwh.predictors.base import repair

_TEXT_FIELDS = ("text", "content", "raw_content")
_URL_FIELDS = ("url", "u")
_LABEL_FIELDS, _SCORE_FIELDS = ("language", "lang"), ("language_score", "prob")
_FIELDS = ("id", *_URL_FIELDS, *_LABEL_FIELDS, *_SCORE_FIELDS, "language_script")
_HOST = r"^(?:[\w+.-]+:)?//(?:[^/?#@]*@)?(?P<host>[^/?#:]+)"
_LONGEST_LABEL = 200


class Documents(NamedTuple):
    """The records of a chunk that have a text. `places` are their indexes in it."""

    chunk: Chunk
    places: list[int]
    rows: list[Row]
    texts: pa.Array
    keys: pa.RecordBatch  # position, id and checksum

    @property
    def broken_places(self) -> list[int]:
        return sorted(set(range(len(self.chunk.rows))).difference(self.places))

    def hosts(self) -> pa.Array:
        urls = pa.array([_text_in(row, _URL_FIELDS) for row in self.rows], pa.string())
        return pc.utf8_lower(pc.struct_field(pc.extract_regex(urls, _HOST), "host"))

    def own_answers(self) -> pa.RecordBatch:
        """What another model said, when the corpus was made."""
        labels, scores = zip(*map(_own_answer, self.rows), strict=True) if self.rows else ((), ())
        return pa.record_batch(
            {"raw_label": pa.array(labels, pa.string()), "score": pa.array(scores, pa.float32())}
        )


def read_documents(shard: Shard, *more: str, is_whole: bool = False) -> Iterator[Documents]:
    """`more` names further fields that the rows must have."""
    names = (shard.text_field,) if shard.text_field else _TEXT_FIELDS
    for chunk in read_chunks(shard, (*names, *_FIELDS, *more), is_whole=is_whole):
        places, rows, texts, ids = [], [], [], []
        for place, row in enumerate(chunk.rows):
            if row is not None and isinstance(text := _first_of(row, names), str):
                places.append(place)
                rows.append(row)
                texts.append(_encoded(text))
                own = row.get("id")
                ids.append(
                    f"{shard.name}/{chunk.positions[place]}"
                    if own in (None, "")
                    else repair(str(own))
                )
        keys = {
            "position": pa.array([chunk.positions[place] for place in places], pa.int64()),
            "id": pa.array(ids, pa.string()),
            "checksum": np.fromiter(map(zlib.crc32, texts), np.uint32).view(np.int32),
        }
        as_text = pa.array(texts, pa.large_binary()).view(pa.large_string())
        yield Documents(chunk, places, rows, as_text, pa.record_batch(keys))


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
