"""What a worker fetches from a shard that was labelled before: some texts, or one field."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from lidwh.corpus.documents import Documents, read_documents
from lidwh.corpus.shards import Shard, ShardError
from lidwh.warehouse.answer_files import Answers, ContentHash

CHANGED = "it has changed since it was labelled. Ingest the corpus again."
FIELD_VALUES = pa.schema({"shard": pa.string(), "position": pa.int64(), "value": pa.string()})

_PIECE = 500
_GAP = "\n[…]\n"


def fetch_excerpts(shard: Shard, checksums: dict[int, int]) -> dict[int, str]:
    """The documents at these positions, each short enough to read."""
    found = {}
    for documents in read_documents(shard, only=checksums.keys()):
        for key, text in zip(documents.keys.to_pylist(), documents.texts.to_pylist(), strict=True):
            if key["checksum"] == checksums[key["position"]]:
                found[key["position"]] = _excerpt(text)
    if len(found) < len(checksums):
        raise ShardError(CHANGED)
    return found


def fetch_field(shard: Shard, name: str, answers: Answers, folder: Path) -> bool:
    """Write each document's value into the folder. Return whether any has one."""
    has_any = False
    with pq.ParquetWriter(folder / f"{shard.shard_id}.parquet", FIELD_VALUES) as file:
        for documents in _unchanged(shard, answers, name):
            values = documents.facts.values(name)
            columns = [pa.repeat(shard.name, len(values)), documents.keys["position"], values]
            file.write_batch(pa.record_batch(columns, FIELD_VALUES))
            has_any |= values.null_count < len(values)
    return has_any


def fetch_matches(shard: Shard, condition: str, answers: Answers) -> NDArray[np.int64]:
    """The positions of the documents that meet a condition, given as FIELD=VALUE."""
    found = [
        documents.keys["position"].to_numpy()[documents.facts.matches(condition)]
        for documents in _unchanged(shard, answers, condition.partition("=")[0])
    ]
    return np.concatenate([np.empty(0, np.int64), *found])


def _unchanged(shard: Shard, answers: Answers, field: str) -> Iterator[Documents]:
    seen = ContentHash()
    for documents in read_documents(shard, field):
        seen.add(documents.keys)
        yield documents
    if seen.hexdigest() != answers.content_hash():
        raise ShardError(CHANGED)


def _excerpt(text: str) -> str:
    if len(text) <= 3 * _PIECE:
        return text
    return _GAP.join([text[:_PIECE], text[(len(text) - _PIECE) // 2 :][:_PIECE], text[-_PIECE:]])
