"""Writes records in their shard's own format, with every field as it was and three more."""

import csv
import gzip
import io
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Literal

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq
from xopen import xopen

from lidwh.corpus.reading import Chunk
from lidwh.corpus.shards import LINES, PARQUET, TABLE, WET, Shard
from lidwh.warehouse.schemas import Row

# Other names than datatrove's, so that what a corpus already says of its language is kept.
ADDED = pa.schema(
    {"lidwh_language": pa.string(), "lidwh_label": pa.string(), "lidwh_score": pa.float32()}
)

_PACKING: dict[str, Literal["gz", "zst", "bz2", "xz"]] = {
    ".gz": "gz",
    ".zst": "zst",
    ".zstd": "zst",
    ".bz2": "bz2",
    ".xz": "xz",
}
_ROW_GROUP_BYTES = 16_000_000
_BETWEEN_TOKENS = re.compile(r"[\s:,]*")
# It only finds where values end, so it converts no number.
_JSON = json.JSONDecoder(strict=False, parse_int=str, parse_float=str)


def encode(shard: Shard, chunk: Chunk, places: list[int], added: pa.RecordBatch | None) -> bytes:
    """Some of a chunk's records, as a piece for `write_pieces`. Broken ones have nothing added."""
    if shard.format in (PARQUET, TABLE):
        return _arrow_piece(chunk.raw.take(places), added)
    if shard.format == LINES:  # A line has no place for a field.
        return b"".join(chunk.raw[place] + b"\n" for place in places)
    rows: list[Row] = added.to_pylist() if added else [{}] * len(places)
    pairs = zip(places, rows, strict=True)
    if shard.format != WET:
        return b"".join(_json_line(chunk.raw[place], fields) for place, fields in pairs)
    records = (_warc_record(chunk.raw[place], fields) for place, fields in pairs)
    if _packing(shard) == "gz":  # Readers of WARC want each record packed by itself.
        return b"".join(gzip.compress(record, 3, mtime=0) for record in records)
    return b"".join(records)


def write_pieces(shard: Shard, pieces: Iterable[bytes], path: Path) -> None:
    """Write one file, packed as the shard is."""
    if shard.format == TABLE:
        pieces = _delimited(pieces, "\t" if ".tsv" in Path(shard.name.lower()).suffixes else ",")
    with path.open("wb") as file:
        if shard.format == PARQUET:
            _write_parquet(iter(pieces), file)
        elif (packing := _packing(shard)) is None or (shard.format, packing) == (WET, "gz"):
            file.writelines(pieces)
        else:
            with xopen(file, "wb", threads=0, format=packing) as packed:
                for piece in pieces:
                    packed.write(piece)


def _packing(shard: Shard) -> Literal["gz", "zst", "bz2", "xz"] | None:
    return _PACKING.get(Path(shard.name).suffix.lower())


def _arrow_piece(batch: pa.RecordBatch, added: pa.RecordBatch | None) -> bytes:
    batch = batch.drop_columns([name for name in ADDED.names if name in batch.schema.names])
    for field, column in zip(ADDED, added.columns, strict=True) if added else ():
        batch = batch.append_column(field, column)
    batch = batch.replace_schema_metadata()  # It would list the columns as they were.
    with pa.ipc.new_stream(sink := pa.BufferOutputStream(), batch.schema) as stream:
        stream.write_batch(batch)
    return bytes(sink.getvalue())


def _write_parquet(pieces: Iterator[bytes], file: Any) -> None:
    tables = (pa.ipc.open_stream(piece).read_all() for piece in pieces)
    waiting = [next(tables)]
    size = waiting[0].nbytes
    with pq.ParquetWriter(file, waiting[0].schema, compression="zstd") as writer:
        for table in tables:
            if size > _ROW_GROUP_BYTES:
                writer.write_table(pa.concat_tables(waiting))
                waiting, size = [], 0
            waiting.append(table)
            size += table.nbytes
        writer.write_table(pa.concat_tables(waiting))


def _delimited(pieces: Iterable[bytes], separator: str) -> Iterator[bytes]:
    for number, piece in enumerate(pieces):
        table, text = pa.ipc.open_stream(piece).read_all(), io.StringIO()
        writer = csv.writer(text, delimiter=separator)
        if number == 0:
            writer.writerow(table.column_names)
        writer.writerows(
            zip(*(x.cast(pa.string()).to_pylist() for x in table.columns), strict=True)
        )
        yield text.getvalue().encode()


def _warc_record(record: tuple[Any, bytes], fields: Row) -> bytes:
    headers, content = record
    for name, value in fields.items():
        header = name.replace("_", "-").title()
        if value is None:
            headers.remove_header(header)  # An earlier filter's.
        else:
            headers.replace_header(header, " ".join(str(value).split()))
    return bytes(headers.to_bytes(encoding="utf-8")) + content + b"\r\n\r\n"


def _json_line(line: bytes, fields: Row) -> bytes:
    if not fields:
        return line + b"\n"
    if b'"lidwh_' in line:
        text = line.decode(errors="surrogatepass")
        line = f"{{{','.join(_other_members(text))}}}".encode(errors="surrogatepass")
    return b"".join([line[:-1], b",", msgspec.json.encode(fields)[1:], b"\n"])


def _other_members(text: str) -> Iterator[str]:
    """A JSON object's members, to the letter, but for those that an earlier filter added."""

    def next_token(after: int) -> int:
        gap = _BETWEEN_TOKENS.match(text, after)
        return gap.end() if gap else after

    start = next_token(1)
    while text[start] != "}":
        name, end = _JSON.raw_decode(text, start)
        _, end = _JSON.raw_decode(text, next_token(end))
        if name not in ADDED.names:
            yield text[start:end]
        start = next_token(end)
