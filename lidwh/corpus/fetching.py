"""What a worker fetches from a shard that was labelled before: some texts, or one field."""

import json
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from lidwh.corpus.documents import read_documents
from lidwh.corpus.reading import field_of
from lidwh.corpus.shards import Shard, ShardError
from lidwh.predictors.base import repair
from lidwh.warehouse.answer_files import Answers, ContentHash

CHANGED = "it has changed since it was labelled. Ingest the corpus again."
FIELD_VALUES = pa.schema({"shard": pa.string(), "position": pa.int64(), "value": pa.string()})

_PIECE = 500
_GAP = "\n[…]\n"


def fetch_excerpts(shard: Shard, checksums: dict[int, int]) -> dict[int, str]:
    """The documents at these positions, each short enough to read."""
    found, wanted = {}, pa.array(checksums, pa.int64())
    for documents in read_documents(shard):
        is_wanted = pc.is_in(documents.keys["position"], wanted)
        keys, texts = documents.keys.filter(is_wanted), documents.texts.filter(is_wanted)
        for key, text in zip(keys.to_pylist(), texts.to_pylist(), strict=True):
            if key["checksum"] == checksums[key["position"]]:
                found[key["position"]] = _excerpt(text)
        if len(found) == len(checksums):
            return found
    raise ShardError(CHANGED)


def _excerpt(text: str) -> str:
    if len(text) <= 3 * _PIECE:
        return text
    return _GAP.join([text[:_PIECE], text[(len(text) - _PIECE) // 2 :][:_PIECE], text[-_PIECE:]])


def fetch_field(shard: Shard, name: str, answers: Answers, folder: Path) -> bool:
    """Write each document's value into the folder. Return whether any has one."""
    seen, has_any = ContentHash(), False
    with pq.ParquetWriter(folder / f"{shard.shard_id}.parquet", FIELD_VALUES) as file:
        for documents in read_documents(shard, name):
            seen.add(documents.keys)
            values = pa.array(
                [_as_text(field_of(row, name)) for row in documents.rows], pa.string()
            )
            columns = [pa.repeat(shard.name, len(values)), documents.keys["position"], values]
            file.write_batch(pa.record_batch(columns, FIELD_VALUES))
            has_any |= values.null_count < len(values)
    if seen.hexdigest() != answers.content_hash():
        raise ShardError(CHANGED)
    return has_any


def _as_text(value: object) -> str | None:
    if isinstance(value, list | dict | bool):
        value = json.dumps(value, ensure_ascii=False, default=str)
    return None if value is None else repair(str(value))
