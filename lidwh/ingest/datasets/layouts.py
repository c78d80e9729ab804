"""The native layouts of the datasets that are no plain tables."""

import io
import itertools
import json
import re
import tarfile
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from lidwh.errors import LidwhError
from lidwh.ingest.readers.bytes import decode_lines, read_lines
from lidwh.ingest.readers.formats import read_table
from lidwh.ingest.readers.options import ReadOptions
from lidwh.ingest.readers.table import Table, batch_rows

_MYSQL_ESCAPE = re.compile(r"\\([\\\t\n])")


def _inside(path: Path, name: str) -> Path:
    if not path.is_dir():
        return path
    if found := next(iter(sorted(path.rglob(name))), None):
        return found
    raise LidwhError(f"it has no {name}.")


def _fields(lines: Iterable[str], width: int) -> Iterator[list[str]]:
    """Split on tabs, with no quoting. The last field keeps any further tabs."""
    for number, line in enumerate(lines, 1):
        fields = line.split("\t", width - 1)
        if len(fields) == width:
            yield fields
        elif line.strip():
            raise LidwhError(
                f"line {number:,} has {len(fields)} fields where {width} are expected."
            )


def read_tweetlid(path: Path) -> Table:
    """Read TweetLID's tweets and their labels."""
    file = _inside(path, "train_complete_clean.txt")
    rows: Iterable[list[str]] = _fields(read_lines(file, "utf-8"), 4)
    if file.name.startswith("test"):  # Its labels are all "?", and the true ones come apart.
        answers = read_lines(_inside(file.parent, "tweetLID-test_ids*.tsv"), "utf-8")
        gold = {tweet: label for tweet, _, label in _fields(answers, 3)}
        rows = ([tweet, user, gold.get(tweet, ""), text] for tweet, user, _, text in rows)
    available = (row for row in rows if row[3].strip() != "Not Available")
    return Table(["tweet_id", "user", "label", "text"], batch_rows(available))


def read_opensubtitles(path: Path) -> Table:
    """Read OpenSubtitles, which has a file for each language."""
    files = sorted(path.glob("*.txt"))
    rows = ((line, file.stem) for file in files for line in read_lines(file, "utf-8") if line)
    return Table(["text", "label"], batch_rows(rows))


def read_saji(path: Path) -> Table:
    """Read Saji's one CSV file."""
    return read_table(_inside(path, "Language Detection.csv"), ReadOptions())


def read_bibles(path: Path) -> Table:
    """Read the Bibles' table, whose translations are named after their language."""
    lines = read_lines(_inside(path, "bibles_with_lang_labels.tsv"), "utf-8")
    # A translation is named by its language and a suffix, as in eng_kjv.
    rows = ((text, name.split("_")[0], name) for name, text in _fields(lines, 2))
    return Table(["text", "label", "translation"], batch_rows(rows))


def read_tatoeba(path: Path) -> Table:
    """Read Tatoeba's export of sentences."""
    rows = _fields(_unescape(_tatoeba_lines(_inside(path, "sentences.*"))), 3)
    return Table(["tatoeba_id", "label", "text"], batch_rows(rows))


def _tatoeba_lines(path: Path) -> Iterator[str]:
    if ".tar" not in path.suffixes:
        yield from read_lines(path, "utf-8")
        return
    with tarfile.open(path, "r|*") as archive:
        for member in archive:
            if member.name.endswith(".csv") and (file := archive.extractfile(member)):
                yield from decode_lines(file, "utf-8")
                return


def _unescape(lines: Iterable[str]) -> Iterator[str]:
    """In a MySQL export a backslash protects a backslash, a tab or a line break."""
    pieces = []
    for line in lines:
        pieces.append(line)
        if (len(line) - len(line.rstrip("\\"))) % 2 == 0:
            yield _MYSQL_ESCAPE.sub(r"\1", "\n".join(pieces))
            pieces = []
    yield "\n".join(pieces)


def read_wili(path: Path) -> Table:
    """The test half."""

    def lines(name: str) -> Iterator[str]:
        if path.is_dir():
            return read_lines(_inside(path, name), "utf-8")
        with zipfile.ZipFile(path) as archive:
            member = next((each for each in archive.namelist() if Path(each).name == name), name)
            return decode_lines(io.BytesIO(archive.read(member)), "utf-8")

    def rows() -> Iterator[tuple[str, str]]:
        for text, label in itertools.zip_longest(lines("x_test.txt"), lines("y_test.txt")):
            if text is None or label is None:
                raise LidwhError("x_test.txt and y_test.txt differ in their number of lines.")
            yield text, label

    return Table(["text", "label"], batch_rows(rows()))


def read_chalis(path: Path) -> Table:
    """Read every section of CHALIS. An item with no label is non-language only in that section."""

    def rows() -> Iterator[tuple[str, ...]]:
        for section, items in json.loads(path.read_bytes()).items():
            for item in items:
                # A label's script is that of the original, which the text may no longer be in.
                languages = ",".join(label.partition("_")[0] for label in item["label"])
                label = languages or ("zxx" if section == "non-language" else "")
                yield item["text"], label, section, item.get("original") or ""

    return Table(["text", "label", "section", "original"], batch_rows(rows()))
