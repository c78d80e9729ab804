"""What a worker does to filter a shard: it writes each record, whole, to its language's file."""

import gzip
import json
import re
import resource
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq
from xopen import xopen

from lidwh.corpus.documents import Documents, read_documents
from lidwh.corpus.fetching import CHANGED
from lidwh.corpus.labelling import ContentHash
from lidwh.corpus.reading import Chunk
from lidwh.corpus.shards import JSON_LINES, PARQUET, Shard
from lidwh.errors import LidwhError
from lidwh.languages.labels import parse_label
from lidwh.predictors.policy.file import Policy
from lidwh.predictors.policy.loaded import combine, is_kept
from lidwh.support.paths import as_typed
from lidwh.warehouse.batches import Rows, parquet_batches
from lidwh.warehouse.corpora import Answers
from lidwh.warehouse.files import sync

UNFINISHED = ".lidwh-unfinished"

# Other names than datatrove's, so that what a corpus already says of its language is kept.
_ADDED = pa.schema(
    {"lidwh_language": pa.string(), "lidwh_label": pa.string(), "lidwh_score": pa.float32()}
)
_BROKEN = "broken"


class Job(NamedTuple):
    policy: Policy
    is_applied: bool  # Whether the answers are the policy's own, and not its members'.
    out: Path
    removed: Path | None


class Split(NamedTuple):
    kept: dict[str, int]
    removed: dict[str, int]
    files: dict[str, int]  # The size of each that was written.


def split_shard(job: Job, shard: Shard, answers: Sequence[Answers]) -> Split:
    _allow_many_open_files()
    counts = {True: Counter[str](), False: Counter[str]()}
    writers: dict[tuple[Path, str], _Writer] = {}
    with ExitStack() as stack:
        for documents, added, kept in _decided(job, shard, answers):
            groups = defaultdict[tuple[bool, str], list[int]](list)
            for row, key in enumerate(zip(kept, added["lidwh_language"].to_pylist(), strict=True)):
                groups[key].append(row)
            broken = documents.broken_places
            for (stays, language), rows in (groups | {(False, _BROKEN): broken}).items():
                counts[stays].update({language: len(rows)} if rows else {})
                if rows and (root := job.out if stays else job.removed):
                    if (root, language) not in writers:
                        path = (
                            _scratch(root, shard)
                            / _folder_name(language)
                            / Path(as_typed(shard.name)).name
                        )
                        writers[root, language] = _Writer(stack, shard, path)
                    if language == _BROKEN:
                        writers[root, language].write(documents.chunk, rows, None)
                    else:
                        places = [documents.places[row] for row in rows]
                        writers[root, language].write(documents.chunk, places, added.take(rows))
    return Split(dict(counts[True]), dict(counts[False]), _publish(job, shard, writers))


def _decided(
    job: Job, shard: Shard, answers: Sequence[Answers]
) -> Iterator[tuple[Documents, pa.RecordBatch, list[bool]]]:
    """Raises, at the latest after the last chunk, if the shard is not the one that was labelled."""
    stored = [Rows(_stored(each)) for each in answers]
    content, count = ContentHash(), 0
    for documents in read_documents(shard, is_whole=True):
        content.add(documents.keys)
        if (count := count + len(documents.rows)) > min(each.documents for each in answers):
            raise LidwhError(CHANGED)
        said = [_as_batch(each.take(len(documents.rows))) for each in stored]
        final = said[0] if job.is_applied else combine(job.policy, said)
        coded = final["raw_label"].dictionary_encode()
        raw_labels = coded.dictionary.to_pylist()
        known = [parse_label(raw, job.policy.label_source).language for raw in raw_labels]
        languages = pa.array(known, pa.string()).take(coded.indices)
        added = [languages.fill_null("und"), final["raw_label"], final["score"]]
        kept = is_kept(job.policy, final) & languages.is_valid().to_numpy(zero_copy_only=False)
        yield documents, pa.record_batch(added, _ADDED), kept.tolist()
    if any(each.content != content.hexdigest() for each in answers):
        raise LidwhError(CHANGED)


def _stored(answers: Answers) -> Iterator[pa.RecordBatch]:
    yield pa.RecordBatch.from_pylist(
        [], pa.schema({"raw_label": pa.string(), "score": pa.float32()})
    )
    yield from parquet_batches(answers.path, ["raw_label", "score"])


def _as_batch(table: pa.Table) -> pa.RecordBatch:
    return pa.record_batch([column.combine_chunks() for column in table.columns], table.schema)


class _Writer:
    def __init__(self, stack: ExitStack, shard: Shard, path: Path) -> None:
        self.path, self._stack, self._format = path, stack, shard.format
        self._is_gzipped = path.suffix.lower() == ".gz"
        self._parquet: pq.ParquetWriter | None = None
        path.parent.mkdir(parents=True, exist_ok=True)
        is_packed_whole = self._format != PARQUET and (
            self._format == JSON_LINES or not self._is_gzipped
        )
        kind = "zst" if path.suffix.lower() == ".zstd" else None
        opened = xopen(path, "wb", threads=0, format=kind) if is_packed_whole else path.open("wb")
        self._file = stack.enter_context(opened)

    def write(self, chunk: Chunk, places: list[int], added: pa.RecordBatch | None) -> None:
        if self._format == PARQUET:
            return self._write_batch(chunk.raw.take(places), added)
        fields = added.to_pylist() if added else [{}] * len(places)
        record = _json_line if self._format == JSON_LINES else self._warc_record
        self._file.write(b"".join(map(record, (chunk.raw[x] for x in places), fields)))
        return None

    def _write_batch(self, batch: pa.RecordBatch, added: pa.RecordBatch | None) -> None:
        batch = batch.drop_columns([name for name in _ADDED.names if name in batch.schema.names])
        for field in _ADDED if added else ():
            batch = batch.append_column(field, added[field.name])  # type: ignore[index]
        batch = batch.replace_schema_metadata()  # It would list the columns as they were.
        if self._parquet is None:
            self._parquet = self._stack.enter_context(
                pq.ParquetWriter(self._file, batch.schema, compression="zstd")
            )
        self._parquet.write_batch(batch)

    def _warc_record(self, record: tuple[Any, bytes], fields: dict[str, Any]) -> bytes:
        headers, content = record
        for name, value in fields.items():
            if value is not None:
                headers.replace_header(name.replace("_", "-").title(), " ".join(str(value).split()))
        whole: bytes = headers.to_bytes(encoding="utf-8") + content + b"\r\n\r\n"
        # Readers of WARC want each record packed by itself.
        return gzip.compress(whole, 3, mtime=0) if self._is_gzipped else whole


def _json_line(line: bytes, fields: dict[str, Any]) -> bytes:
    """The record's own bytes stay as they are, unless it has been through a filter before."""
    if not fields:
        return line + b"\n"
    if b'"lidwh_language"' in line:
        return json.dumps(json.loads(line, strict=False) | fields).encode() + b"\n"
    return b"".join([line[:-1], b",", msgspec.json.encode(fields)[1:], b"\n"])


def _publish(job: Job, shard: Shard, writers: dict[tuple[Path, str], _Writer]) -> dict[str, int]:
    """Each file appears whole, in place of any that an earlier state of the shard gave."""
    name, sizes = as_typed(shard.name), {}
    for writer in writers.values():
        sync(writer.path)
    for root in filter(None, (job.out, job.removed)):
        for folder in root.glob("[!.]*/"):
            (folder / name).unlink(missing_ok=True)
    for (root, language), writer in writers.items():
        (target := root / _folder_name(language) / name).parent.mkdir(parents=True, exist_ok=True)
        sizes[str(target)] = writer.path.rename(target).stat().st_size
    for root in filter(None, (job.out, job.removed)):
        shutil.rmtree(_scratch(root, shard), ignore_errors=True)
    return sizes


def _scratch(root: Path, shard: Shard) -> Path:
    return root / UNFINISHED / shard.shard_id


def _folder_name(language: str) -> str:
    """A model's own label may be anything."""
    return re.sub(r"[^\w-]", lambda match: f"%{ord(match[0]):x}", language)


def _allow_many_open_files() -> None:
    """There is one for each language."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 10_000)), hard))
