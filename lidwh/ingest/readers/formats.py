"""Chooses the reader for a file, and names the file in whatever goes wrong."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lidwh.errors import LidwhError
from lidwh.ingest.readers.bytes import inner_name, read_lines
from lidwh.ingest.readers.delimited import has_header, read_delimited
from lidwh.ingest.readers.fasttext_lines import LABEL, read_fasttext_lines
from lidwh.ingest.readers.jsonl import read_json
from lidwh.ingest.readers.options import ReadOptions
from lidwh.ingest.readers.parquet import read_parquet
from lidwh.ingest.readers.table import Table
from lidwh.ingest.readers.workbook import read_workbook

_HEAD_LINES = 200


def read_table(path: Path, options: ReadOptions) -> Table:
    suffix = inner_name(path).suffix.lower()
    if suffix in (".parquet", ".pq"):
        return read_parquet(path)
    if suffix in (".xlsx", ".xlsm", ".xls", ".ods"):
        return read_workbook(path, options)

    head = list(itertools.islice(read_lines(path, options.encoding), _HEAD_LINES))
    first = next((line.strip() for line in head if line.strip()), None)
    if first is None:
        raise LidwhError("it is empty.")
    if first.count("\0") > len(first) / 4:
        raise LidwhError("it is not UTF-8 text. If it is UTF-16, use --encoding utf-16-le.")
    if suffix in (".jsonl", ".ndjson", ".json") or first.startswith('{"'):
        return read_json(path, options, is_array=first.startswith("["))
    labelled = any(LABEL.search(line) for line in head)
    if labelled and suffix != ".csv" and not has_header(head, options):
        return read_fasttext_lines(path, options)
    return read_delimited(path, head, options)


@contextmanager
def reading(path: Path | str) -> Iterator[None]:
    """Put the file's name before a reader's message, or before a library's complaint."""
    try:
        yield
    except LidwhError as error:
        raise LidwhError(f"Cannot read {path}: {error}") from error
    except Exception as error:  # Each format's library has errors of its own for a damaged file.
        raise LidwhError(f"Cannot read {path}: {type(error).__name__}: {error}") from error
