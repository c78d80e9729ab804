"""Files of one text a line, whose labels are in their name or in a parallel file."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from lidwh.errors import LidwhError
from lidwh.ingest.readers.bytes import read_lines
from lidwh.ingest.readers.formats import is_table, reading
from lidwh.ingest.readers.options import ReadOptions
from lidwh.ingest.readers.table import Table, batch_rows

_LINE_NUMBER = re.compile(r"^\d+\t")  # As in the Leipzig corpora.


def count_lines(path: Path, encoding: str) -> int:
    """Count a file's lines, up to the last that is not blank."""
    with reading(path):
        numbered = enumerate(read_lines(path, encoding), 1)
        return max((number for number, line in numbered if line.strip()), default=0)


def read_language_file(path: Path, options: ReadOptions, label: str, group: str | None) -> Table:
    """Read a file whose lines are all in one language.

    With a `group`, line n of every file that has the same one is a translation of one text.
    """
    rows = (
        [text, label, *([] if group is None else [f"line {number} {group}"])]
        for number, text in enumerate(_texts(path, options.encoding), 1)
        if text.strip()
    )
    header = ["text", "label", *([] if group is None else ["group"])]
    return Table(header, batch_rows(rows), "a text from each line, and its label from the path")


def read_parallel(path: Path, labels: Path, options: ReadOptions) -> Table:
    """Read a file of texts beside the file of their labels, line for line."""
    if is_table(path):
        raise LidwhError("--labels goes with a file of one text a line, and this is a table.")
    label_count = count_lines(labels, options.encoding)
    if (count := count_lines(path, options.encoding)) != label_count:
        raise LidwhError(f"it has {count:,} lines, and {labels} has {label_count:,}.")
    rows = zip(_texts(path, options.encoding), read_lines(labels, options.encoding), strict=False)
    layout = f"a text from each line, and its label from {labels.name}"
    return Table(["text", "label"], batch_rows(rows), layout)


def _texts(path: Path, encoding: str) -> Iterator[str]:
    head = itertools.islice(filter(str.strip, read_lines(path, encoding)), 200)
    is_numbered = all(map(_LINE_NUMBER.match, head))
    return (_LINE_NUMBER.sub("", x) if is_numbered else x for x in read_lines(path, encoding))
