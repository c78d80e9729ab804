"""A shard's documents: those of its records that have a text."""

import re
import zlib
from collections.abc import Generator, Sequence
from contextlib import closing, suppress
from dataclasses import asdict
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lidwh.corpus.reading import CHUNK_BYTES, Chunk, Positions, read_chunks
from lidwh.corpus.shards import Shard, ShardError, SourceError
from lidwh.errors import LidwhError, described_error
from lidwh.predictors.base import repair
from lidwh.predictors.policy.documents import DocumentFacts, text_column
from lidwh.support.crawl_fields import Records

_MADLAD = re.compile(r"_(clean|noisy)_\d+\.jsonl")  # Its line breaks are a backslash and an n.
_GLANCE_BYTES = 50_000
_MOST_WITHOUT_TEXT = 10_000  # At the start of a shard. Beyond that, its field has another name.


class Documents(NamedTuple):
    """The records of a chunk that have a text. `places` are their indexes in it."""

    shard: Shard
    chunk: Chunk
    places: Sequence[int]
    facts: DocumentFacts
    texts: pa.Array
    keys: pa.RecordBatch  # position and checksum

    @property
    def broken_places(self) -> list[int]:
        """The indexes of the chunk's records that have no text."""
        if len(self.places) == len(self.chunk.rows):
            return []
        return sorted(set(range(len(self.chunk.rows))).difference(self.places))

    def stored_facts(self) -> pa.RecordBatch:
        """What is stored of each document beside its answer."""
        columns = dict(zip(self.keys.schema.names, self.keys.columns, strict=True))
        columns["id"] = self._ids()
        columns["bytes"] = pc.binary_length(self.texts).cast(pa.int32())
        return pa.record_batch(
            columns | {"host": self.facts.hosts(), "script": self.facts.scripts()}
        )

    def _ids(self) -> pa.Array:
        own = self.facts.records.first_of(self.shard.fields.names("id"))
        positions = self.keys["position"].to_numpy().tolist()
        return text_column(
            [
                f"{self.shard.name}/{position}" if each is None or each == "" else str(each)
                for each, position in zip(own, positions, strict=True)
            ]
        )


def read_documents(
    shard: Shard,
    *more: str,
    is_whole: bool = False,
    size: int = CHUNK_BYTES,
    only: Positions = None,
) -> Generator[Documents]:
    """Read a shard's documents, or raise `ShardError`. `more` names further fields to read."""
    fields, records, texts = [*shard.fields.every_name(), *more], 0, 0
    try:
        for chunk in read_chunks(shard, fields, is_whole=is_whole, size=size, only=only):
            documents = _documents(shard, chunk)
            records, texts = records + len(chunk.rows), texts + len(documents.places)
            if not texts and records > _MOST_WITHOUT_TEXT:
                break
            yield documents
    except SourceError:
        raise
    except Exception as error:  # Each format and file system has errors of its own.
        raise ShardError(described_error(error)) from error
    if records and not texts:
        names = " or ".join(map(repr, shard.fields.names("text")))
        raise ShardError(
            f"no record has a text in {names}. A shard must have one document on each line. Name "
            "the text field with --text-column."
        )


def first_documents(shard: Shard) -> Documents | None:
    """Glance at the start of a shard. None if it is empty."""
    with closing(read_documents(shard, size=_GLANCE_BYTES)) as chunks:
        return next((documents for documents in chunks if documents.places), None)


def begins_with_documents(file: Shard) -> bool:
    """Whether a file whose name does not tell is a shard, and no log, index or archive."""
    with suppress(ShardError):
        documents = first_documents(file)
        return documents is not None and len(documents.places) >= len(documents.chunk.rows) / 2
    return False


def require_fields(shard: Shard) -> None:
    """Fail if the first documents of a shard lack a field that the user has named."""
    given = asdict(shard.fields).items()
    named = {role: name for role, name in given if role != "text" and name not in (None, "none")}
    with suppress(ShardError):  # Labelling it will say what is wrong.
        if not (named and (documents := first_documents(shard))):
            return
        for role, name in named.items():
            if all(value is None for value in documents.facts.records.first_of([name])):
                raise LidwhError(
                    f"--{role}-column is {name!r}, which the first documents of {shard.name} lack."
                )


def _documents(shard: Shard, chunk: Chunk) -> Documents:
    records = Records([row or {} for row in chunk.rows])
    texts, positions = records.first_of(shard.fields.names("text")), np.array(chunk.positions, int)
    places: Sequence[int] = range(len(texts))
    if set(map(type, texts)) - {str}:
        places = [place for place, text in enumerate(texts) if isinstance(text, str)]
        records = Records([records.rows[place] for place in places])
        texts, positions = [texts[place] for place in places], positions[places]
    if _MADLAD.search(shard.name):
        texts = [text if "\n" in text else text.replace("\\n", "\n") for text in texts]
    encoded = _encoded(texts)
    checksums = np.fromiter(map(zlib.crc32, encoded), np.uint32, len(texts)).view(np.int32)
    keys = pa.record_batch({"position": positions, "checksum": checksums})
    column = pa.array(encoded, pa.large_binary()).view(pa.large_string())
    return Documents(
        shard, chunk, places, DocumentFacts(records, texts, shard.fields), column, keys
    )


def _encoded(texts: list[str]) -> list[bytes]:
    try:
        return list(map(str.encode, texts))
    except UnicodeEncodeError:
        return [repair(text).encode() for text in texts]
