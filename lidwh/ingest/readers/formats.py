"""Chooses the reader for a file, and names the file in whatever goes wrong."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lidwh.errors import LidwhError
from lidwh.ingest.readers.bytes import inner_name, read_lines
from lidwh.ingest.readers.columnar import read_arrow_file, read_parquet
from lidwh.ingest.readers.columns import language_share
from lidwh.ingest.readers.delimited import has_header, is_named_as_delimited, read_delimited
from lidwh.ingest.readers.fasttext_lines import LABEL, read_fasttext_lines
from lidwh.ingest.readers.frames import read_frame
from lidwh.ingest.readers.jsonl import read_json
from lidwh.ingest.readers.options import ReadOptions
from lidwh.ingest.readers.table import ClassNames, Table, with_class_names
from lidwh.ingest.readers.tokens import has_tokens, read_tokens
from lidwh.ingest.readers.workbook import read_workbook
from lidwh.support.in_memory import InMemory

Input = Path | InMemory

_HEAD_LINES = 200
_PARQUET = (".parquet", ".pq")
_ARROW = (".arrow", ".feather")
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_JSON = (".jsonl", ".ndjson", ".json")


def is_text(path: Path) -> bool:
    """Whether it is lines of cells, or plain lines."""
    return inner_name(path).suffix.lower() not in (*_PARQUET, *_ARROW, *_WORKBOOKS, *_JSON)


def is_table(path: Path) -> bool:
    """Whether a file's name says that it has columns."""
    return not is_text(path) or is_named_as_delimited(path)


def has_labels_in_lines(path: Path, options: ReadOptions) -> bool:
    """Whether a text file holds more than plain lines: a header, fastText's labels or a column."""
    head = [line for line in read_head(path, options) if line.strip()]
    rows = [line.split("\t") for line in head]
    columns = zip(*rows, strict=False) if all(len(cells) > 1 for cells in rows) else []
    return (
        has_header(head[:1], options)
        or any(map(LABEL.search, head))
        or has_tokens(path, read_head(path, options))
        or any(language_share(column) > 0.9 for column in columns)
    )


def read_head(path: Path, options: ReadOptions) -> list[str]:
    """A text file's first lines, by which its layout is told."""
    return list(itertools.islice(read_lines(path, options.encoding), _HEAD_LINES))


def read_table(source: Input, options: ReadOptions, class_names: ClassNames | None = None) -> Table:
    """Read a file of any format, or a frame, as a table of texts."""
    if isinstance(source, InMemory):
        return read_frame(source.value)
    suffix = inner_name(source).suffix.lower()
    if suffix in _PARQUET:
        return read_parquet(source, class_names or {})
    if suffix in _ARROW:
        return read_arrow_file(source, class_names or {})
    if suffix in _WORKBOOKS:
        return with_class_names(read_workbook(source, options), class_names or {})
    return with_class_names(_read_text(source, suffix, options), class_names or {})


def _read_text(path: Path, suffix: str, options: ReadOptions) -> Table:
    head = read_head(path, options)
    first = next((line.strip() for line in head if line.strip()), None)
    if first is None:
        raise LidwhError("it is empty.")
    if first.count("\0") > len(first) / 4:
        raise LidwhError("it is not UTF-8 text. If it is UTF-16, use --encoding utf-16-le.")
    if suffix in _JSON or first.startswith('{"'):
        return read_json(path, head, options)
    labelled = any(LABEL.search(line) and LABEL.sub("", line).strip() for line in head)
    if suffix != ".csv" and not has_header(head, options):
        if labelled:
            return read_fasttext_lines(path, options)
        if has_tokens(path, head):
            return read_tokens(path, head, options)
    return read_delimited(path, head, options)


class _UnreadableError(LidwhError):
    """Its message names the file."""


@contextmanager
def reading(path: Input | str) -> Iterator[None]:
    """Put the file's name before a reader's message, or before a library's complaint."""
    try:
        yield
    except _UnreadableError:  # A file inside this folder has been named already.
        raise
    except LidwhError as error:
        raise _UnreadableError(f"Cannot read {path}: {error}") from error
    except Exception as error:  # Each format's library has errors of its own for a damaged file.
        raise _UnreadableError(f"Cannot read {path}: {type(error).__name__}: {error}") from error
