"""fastText's training format: `__label__en Some text`, with the label at either end."""

import re
from collections.abc import Iterator
from pathlib import Path

from lidwh.errors import LidwhError
from lidwh.ingest.readers.bytes import read_lines
from lidwh.ingest.readers.options import ReadOptions
from lidwh.ingest.readers.table import Table, batch_rows

LABEL = re.compile(r"(?<!\S)__label__(\S+)", re.IGNORECASE)


def read_fasttext_lines(path: Path, options: ReadOptions) -> Table:
    return Table(["text", "label"], batch_rows(_rows(path, options.encoding)))


def _rows(path: Path, encoding: str) -> Iterator[list[str]]:
    for number, line in enumerate(read_lines(path, encoding), 1):
        labels = LABEL.findall(line)
        if len(labels) > 1:
            raise LidwhError(f"line {number:,} has {len(labels)} labels. A text can have one.")
        if line.strip():
            yield [LABEL.sub("", line).strip(), labels[0] if labels else ""]
