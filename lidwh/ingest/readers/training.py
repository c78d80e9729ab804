"""Streams the texts of a training set, whose labels do not matter and may be missing."""

import itertools
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from lidwh.errors import LidwhError
from lidwh.ingest.readers.bytes import read_lines
from lidwh.ingest.readers.columns import PEEK_ROWS, chosen_column, find_columns, text_by_name
from lidwh.ingest.readers.fasttext_lines import LABEL
from lidwh.ingest.readers.formats import (
    Input,
    has_labels_in_lines,
    is_table,
    read_head,
    read_table,
    reading,
)
from lidwh.ingest.readers.options import ReadOptions
from lidwh.ingest.readers.reshape import one_text_a_row, with_nested
from lidwh.support.folders import find_files, name_passed_over
from lidwh.warehouse.batches import BATCH_BYTES
from lidwh.warehouse.store import is_warehouse_data


def training_texts(source: Input, options: ReadOptions) -> Iterator[pa.Array]:
    """Yield the texts of a file, a folder, a glob or a frame, in batches."""
    files = [source]
    if isinstance(source, Path) and not source.is_file():
        root, names, passed_over = find_files(source, is_warehouse_data)
        name_passed_over(root, passed_over)
        files = [root / name for name in sorted(names)]
    for file in files:
        with reading(file):
            if isinstance(file, Path) and _has_a_text_on_each_line(file, options):
                yield from _lines(file, options.encoding)
            else:
                yield from _text_column(file, options)


def _has_a_text_on_each_line(path: Path, options: ReadOptions) -> bool:
    if is_table(path) or options.text_column:
        return False
    head = [line for line in read_head(path, options) if line.strip()]
    if head and head[0].startswith('{"'):
        return False
    return any(map(LABEL.search, head)) or not has_labels_in_lines(path, options)


def _lines(path: Path, encoding: str) -> Iterator[pa.Array]:
    """Arrow removes fastText's labels several times faster than that format's own reader."""
    lines: list[str] = []
    size = 0
    for line in read_lines(path, encoding):
        lines.append(line)
        if (size := size + len(line) + 1) > BATCH_BYTES:
            yield _without_labels(lines)
            lines, size = [], 0
    yield _without_labels(lines)


def _without_labels(lines: list[str]) -> pa.Array:
    return pc.replace_substring_regex(pa.array(lines, pa.string()), r"__label__\S+", "")


def _text_column(source: Input, options: ReadOptions) -> Iterator[pa.Array]:
    table = with_nested(read_table(source, options), options.text_column)
    header, batches, _ = one_text_a_row(table, options)
    if (first := next(batches, None)) is None:
        raise LidwhError("it has no rows.")
    place = chosen_column(header, first.num_columns, options.text_column)
    if place is None and header:
        place = text_by_name(header, None)
    elif place is None:
        values = [column.to_pylist() for column in first.slice(0, PEEK_ROWS).columns]
        place = find_columns(None, values, options).text
    return (batch.column(place) for batch in itertools.chain([first], batches))
