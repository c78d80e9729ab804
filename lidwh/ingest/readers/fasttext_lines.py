"""fastText's training format: `__label__en Some text`, with its labels at either end."""

import re
from collections.abc import Iterator
from pathlib import Path

from lidwh.ingest.readers.bytes import read_lines
from lidwh.ingest.readers.options import ReadOptions
from lidwh.ingest.readers.table import Table, batch_rows

LABEL = re.compile(r"(?<!\S)__label__(\S+)", re.IGNORECASE)


def read_fasttext_lines(path: Path, options: ReadOptions) -> Table:
    """Read a file in fastText's format as texts and labels."""
    return Table(["text", "label"], batch_rows(_rows(path, options.encoding)), "fastText's format")


def _rows(path: Path, encoding: str) -> Iterator[list[str]]:
    for line in filter(str.strip, read_lines(path, encoding)):
        yield [LABEL.sub("", line).strip(), ",".join(LABEL.findall(line))]
