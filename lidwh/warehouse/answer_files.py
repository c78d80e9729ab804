"""The file of one run's answers for one shard, and the hash of the texts that they are for."""

import hashlib
import io
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from lidwh.warehouse.batches import Rows, with_columns
from lidwh.warehouse.schemas import DOCUMENTS, MAX_LABELS

ANSWER_COLUMNS = ["raw_label", "score", "shares", "second_label", "second_score"]
OPENING_DIGITS = 8

_HASH_DIGITS = OPENING_DIGITS + 16
_GROUP_ROWS = 120_000
_BATCH_ROWS = 40_000


class ContentHash:
    """The hash that a shard is known by.

    Of a shard's texts and their positions, whatever it is called and however it is packed.

    It begins with the first text's checksum, so a glance at a shard tells whether it may be known.
    """

    def __init__(self) -> None:
        self.opening = ""
        self._hashes = {name: hashlib.sha256() for name in ("position", "checksum")}

    def add(self, documents: pa.RecordBatch) -> None:
        """Take in the next documents' positions and checksums."""
        if len(documents) and not self.opening:
            self.opening = f"{documents['checksum'][0].as_py() % 2**32:08x}"
        for name, running in self._hashes.items():
            running.update(documents[name].to_numpy())

    def hexdigest(self) -> str:
        """The hash of all that was added."""
        whole = hashlib.sha256(b"".join(each.digest() for each in self._hashes.values()))
        return (self.opening.zfill(OPENING_DIGITS) + whole.hexdigest())[:_HASH_DIGITS]


class Answers(NamedTuple):
    """A stored file. Its name holds the other fields, so a listing tells them all."""

    shard_id: str
    content: str  # What samples know the shard by. It stays when the answers follow a shard.
    documents: int
    broken_lines: int
    path: Path

    def content_hash(self) -> str:
        """The `ContentHash` of its shard. `content` begins with it, unless it is an older hash."""
        if len(self.content) >= _HASH_DIGITS:
            return self.content[:_HASH_DIGITS]
        content = ContentHash()
        for batch in read_columns(self.path, ["position", "checksum"]):
            content.add(batch)
        return content.hexdigest()


class NewAnswers(NamedTuple):
    """A file that is not stored yet, or its bytes, and the labels in it."""

    file: Path | bytes
    labels: set[str]


class AnswerWriter:
    """Makes such a file in a folder, or else in memory, as on another machine."""

    def __init__(self, folder: Path | None = None) -> None:
        self._path = folder and folder / f"{uuid.uuid4().hex}.tmp"
        self._sink = self._path.open("wb") if self._path else io.BytesIO()
        self._waiting: list[pa.RecordBatch] = []
        self._labels: set[str] = set()
        self._file = pq.ParquetWriter(
            self._sink,
            DOCUMENTS,
            compression="zstd",
            use_dictionary=[
                *("host", "script", "raw_label", "second_label"),
                "shares.list.element.label",
            ],
            # DuckDB 1.5 reads split streams only of floats.
            column_encoding=dict.fromkeys(["score", "second_score"], "BYTE_STREAM_SPLIT")
            | dict.fromkeys(["position", "bytes"], "DELTA_BINARY_PACKED"),
            write_statistics=False,
            write_page_checksum=True,
            store_schema=False,
        )

    def add(self, documents: pa.RecordBatch, said: pa.RecordBatch) -> None:
        """Take the answers from `said`, and every other column from `documents`."""
        columns = {name: documents[name] for name in DOCUMENTS.names if name not in ANSWER_COLUMNS}
        for name in ANSWER_COLUMNS:
            is_given = name in said.schema.names
            columns[name] = (
                said[name] if is_given else pa.nulls(len(said), DOCUMENTS.field(name).type)
            )
        self._waiting.append(pa.record_batch(columns, DOCUMENTS))
        if len(self._labels) <= MAX_LABELS:
            self._labels.update(pc.unique(said["raw_label"]).drop_null().to_pylist())
        if sum(map(len, self._waiting)) >= _GROUP_ROWS:
            self._flush()

    def _flush(self) -> None:
        if self._waiting:
            self._file.write_table(pa.Table.from_batches(self._waiting))
        self._waiting = []

    def finish(self) -> NewAnswers:
        """Close the file, and return it."""
        self._flush()
        self._file.close()
        with self._sink as sink:
            file = sink.getvalue() if isinstance(sink, io.BytesIO) else Path(sink.name)
        return NewAnswers(file, self._labels)


class AnswerReader:
    """Hands out a file's answers in pieces of any length."""

    def __init__(self, file: Path | bytes, columns: list[str] = ANSWER_COLUMNS) -> None:
        empty = pa.RecordBatch.from_pylist([], DOCUMENTS).select(columns)
        stored = read_columns(file, columns)
        self._rows = Rows(batch for batches in ([empty], stored) for batch in batches)

    def take(self, rows: int) -> pa.RecordBatch:
        """The next so many answers."""
        table = self._rows.take(rows)
        return pa.record_batch([column.combine_chunks() for column in table.columns], table.schema)


def with_answers(documents: Path | bytes, answers: Path, folder: Path | None) -> NewAnswers:
    """One file's ids and hosts, with the answers that another has for the same texts."""
    writer, reader = AnswerWriter(folder), AnswerReader(answers)
    for batch in read_columns(documents):
        writer.add(batch, reader.take(len(batch)))
    return writer.finish()


def have_same_answers(one: Path | bytes, other: Path) -> bool:
    """Whether two files for the same texts give each the same label and score."""
    reader = AnswerReader(other)
    return all(
        batch.equals(reader.take(len(batch)).select(batch.schema.names))
        for batch in read_columns(one, ["raw_label", "score"])
    )


def labels_in(answers: Answers) -> set[str]:
    """The raw labels that a stored file holds."""
    batches = read_columns(answers.path, ["raw_label"])
    return {label for batch in batches for label in batch[0].unique().drop_null().to_pylist()}


def read_columns(
    file: Path | bytes, columns: list[str] = DOCUMENTS.names
) -> Iterator[pa.RecordBatch]:
    """Read a file in batches. A column that it lacks is null."""
    schema = pa.schema(map(DOCUMENTS.field, columns))
    source = io.BytesIO(file) if isinstance(file, bytes) else file
    with pq.ParquetFile(source, page_checksum_verification=True, pre_buffer=False) as stored:
        present = [name for name in columns if name in stored.schema_arrow.names]
        for batch in stored.iter_batches(_BATCH_ROWS, columns=present, use_threads=False):
            yield with_columns(batch, schema)
