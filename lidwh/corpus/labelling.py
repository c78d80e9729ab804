"""What a worker does with a shard: it reads it, and returns the answers as a Parquet file."""

import hashlib
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from lidwh.corpus.documents import read_documents
from lidwh.corpus.shards import Shard
from lidwh.errors import LidwhError
from lidwh.ingest import worker
from lidwh.predictors.model import Model
from lidwh.warehouse.schemas import DOCUMENTS

_GROUP_ROWS = 120_000
_NAMED_LINES = 5


class AnswerFile(NamedTuple):
    content: bytes
    labels: set[str]


class Labelled(NamedTuple):
    content: str
    documents: int
    broken_lines: int
    first_broken: list[int]
    answers: AnswerFile
    own_answers: AnswerFile | None


class _Writer:
    def __init__(self) -> None:
        self._sink, self._waiting, self._labels = (
            pa.BufferOutputStream(),
            list[pa.RecordBatch](),
            set[str](),
        )
        self._file = pq.ParquetWriter(
            self._sink,
            DOCUMENTS,
            compression="zstd",
            use_dictionary=["host", "raw_label", "shares.list.element.label"],
            column_encoding={"position": "DELTA_BINARY_PACKED"}
            | dict.fromkeys(["bytes", "score"], "BYTE_STREAM_SPLIT"),
            write_statistics=False,
            write_page_checksum=True,
            store_schema=False,
        )

    def add(self, facts: dict[str, pa.Array], said: pa.RecordBatch) -> None:
        has_shares = "shares" in said.schema.names
        shares = (
            said["shares"] if has_shares else pa.nulls(len(said), DOCUMENTS.field("shares").type)
        )
        columns = facts | {"raw_label": said["raw_label"], "score": said["score"], "shares": shares}
        self._waiting.append(pa.record_batch(columns, DOCUMENTS))
        self._labels.update(pc.unique(said["raw_label"]).drop_null().to_pylist())
        if sum(map(len, self._waiting)) >= _GROUP_ROWS:
            self._flush()

    def _flush(self) -> None:
        if self._waiting:
            self._file.write_table(pa.Table.from_batches(self._waiting))
        self._waiting = []

    def finish(self) -> AnswerFile:
        self._flush()
        self._file.close()
        return AnswerFile(self._sink.getvalue().to_pybytes(), self._labels)


def label_shard(model: Model, shard: Shard, with_own: bool) -> Labelled:
    ours, own = _Writer(), _Writer() if with_own else None
    content, count, broken, first_broken = ContentHash(), 0, 0, list[int]()
    for documents in read_documents(shard):
        lines = [documents.chunk.positions[place] + 1 for place in documents.broken_places]
        count, broken = count + len(documents.rows), broken + len(lines)
        first_broken = [*first_broken, *lines][:_NAMED_LINES]
        content.add(keys := documents.keys)
        facts = dict(zip(keys.schema.names, keys.columns, strict=True))
        facts |= {
            "bytes": pc.binary_length(documents.texts).cast(pa.int32()),
            "host": documents.hosts(),
        }
        ours.add(facts, worker.predict_part(model, documents.texts, 1))
        if own:
            own.add(facts, documents.own_answers())
    if broken and not count:
        raise LidwhError(
            "no line is a JSON object with a text. A shard has a document on each line, and "
            "--text-column names its text field."
        )
    theirs = own.finish() if own else None
    theirs = theirs if theirs and theirs.labels else None
    return Labelled(content.hexdigest(), count, broken, first_broken, ours.finish(), theirs)


class ContentHash:
    """Of the documents' positions, ids and texts, however they are compressed or chunked."""

    def __init__(self) -> None:
        self._hashes = [hashlib.sha256() for _ in range(3)]

    def add(self, keys: pa.RecordBatch) -> None:
        ids = "".join(f"{each}\0" for each in keys["id"].to_pylist()).encode()
        parts = [keys["position"].to_numpy(), keys["checksum"].to_numpy(), ids]
        for running, part in zip(self._hashes, parts, strict=True):
            running.update(part)

    def hexdigest(self) -> str:
        return hashlib.sha256(b"".join(each.digest() for each in self._hashes)).hexdigest()[:16]
