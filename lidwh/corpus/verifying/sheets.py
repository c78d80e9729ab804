"""A sheet: the documents that a reader is given, and the rows that come back."""

import os
import re
import unicodedata
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import regex

from lidwh.corpus.fetching import fetch_excerpts
from lidwh.corpus.scope import CorpusScope
from lidwh.corpus.shards import Shard
from lidwh.corpus.tasks import from_every_shard
from lidwh.errors import LidwhError, listing
from lidwh.ingest.readers.columns import positions
from lidwh.ingest.readers.formats import Input, read_table, reading
from lidwh.ingest.readers.options import ReadOptions
from lidwh.support.in_memory import InMemory
from lidwh.warehouse.schemas import Row

SHEET = pa.schema(dict.fromkeys(["id", "language", "text", "verdict"], pa.string()))

# A spreadsheet rewrites what it takes for a number, a date or a truth value, and trims spaces.
_PLAIN_ID = re.compile(r"0|[1-9]\d{0,10}|(?=.*[^\W\de])[\w<][!-~]*", re.ASCII | re.I)
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_LIKE_A_VALUE = re.compile(
    rf"true|false|[\d\W]*{_MONTH}[\d\W]+|\d[\d\W]*({_MONTH}|[ap]m?|t[\d\W]+z?)", re.I
)
# A workbook writes a carriage return as _x000D_.
_NO_LETTER = regex.compile(r"_x00[01][0-9a-f]_|[^\p{L}\p{N}]")
# With the headings of HPLT's inspections.
_COLUMNS = {
    "id": ["id"],
    "language": ["language", "label", "lang"],
    "text": ["text", "text_show"],
    "reader": ["reader"],
}


class Line(NamedTuple):
    """A row of a sheet, as its reader left it."""

    id: str
    language: str
    verdict: str
    text: str = ""
    reader: str = ""

    @property
    def title(self) -> str:
        """What a message calls it."""
        return listing([self.id or self.text])


def letters(text: str) -> str:
    """What is left of a text whichever way a spreadsheet has spaced, quoted or encoded it."""
    return _NO_LETTER.sub("", unicodedata.normalize("NFKC", text).casefold())


def shown_checksum(text: str) -> int:
    """What a draw remembers of the text that its sheet showed."""
    return zlib.crc32(letters(text).encode())


def excerpts(corpus: CorpusScope, documents: Sequence[Row]) -> list[str]:
    """Read the texts of some documents, from whichever shards hold them now."""
    shards = shards_by_content(corpus)
    wanted: dict[Shard, dict[int, int]] = {}
    for each in documents:
        wanted.setdefault(shards[each["content"]], {})[each["position"]] = each["checksum"]
    texts = from_every_shard(fetch_excerpts, {shard: [each] for shard, each in wanted.items()})
    return [texts[shards[each["content"]]][each["position"]] for each in documents]


def shards_by_content(corpus: CorpusScope) -> dict[str, Shard]:
    """The shards as they are now, by what a draw calls them."""
    return {x.content: shard for run in corpus.runs for shard, x in corpus.answers(run).items()}


def give_sheet_ids(draws: list[Row], earlier: list[Row]) -> None:
    """The document's own id, unless a spreadsheet would change it or another document has it."""
    ids = {(draw["id"], draw["checksum"]): draw["sheet_id"] for draw in earlier}
    taken = set(ids.values())
    for draw in draws:
        if (key := (draw["id"], draw["checksum"])) not in ids:
            own = draw["id"]
            is_plain = _PLAIN_ID.fullmatch(own) and not _LIKE_A_VALUE.fullmatch(own)
            shown = own if is_plain else "id:" + re.sub(r"[\s\0-\x1f]", "_", own)
            while shown in taken:
                shown += f"#{draw['checksum'] % 2**32:x}"
            taken.add(ids.setdefault(key, shown))
        draw["sheet_id"] = ids[key]


def read_sheet(sheet: object, options: ReadOptions, *, is_foreign: bool = False) -> list[Line]:
    """Every row of a file or a frame. A foreign sheet needs only verdicts, and ids or texts."""
    is_file = isinstance(sheet, str | os.PathLike)
    source: Input = Path(str(sheet)).expanduser() if is_file else InMemory("sheet", sheet)
    with reading(source):
        header, batches, _ = read_table(source, options)
        places = _places(header or [], options.label_column or "verdict")
        needed = {"verdict", "id" if "id" in places else "text"}
        if lacking := sorted((needed if is_foreign else {"id", "language", "verdict"}) - {*places}):
            raise LidwhError(
                f"it has no column {' or '.join(lacking)}, only {listing(header or [])}."
                + ("" if is_foreign else " A sheet that lidwh did not draw needs --earlier.")
                + (
                    " Name the column of verdicts with --verdict-column."
                    if "verdict" in lacking
                    else ""
                )
            )
        rows = (
            dict(zip(places, cells, strict=True))
            for batch in batches
            for cells in zip(*(batch[place].to_pylist() for place in places.values()), strict=True)
        )
        blank = Line("", "", "")
        return [
            blank._replace(**{x: cell if x == "text" else cell.strip() for x, cell in row.items()})
            for row in rows
        ]


def with_given(lines: Sequence[Line], **given: str | None) -> list[Line]:
    """Fill columns from options. A column of the sheet's own must not say otherwise."""
    values = {name: value.strip() for name, value in given.items() if value}
    for name, value in values.items():
        if others := sorted({getattr(line, name) for line in lines} - {"", value}):
            raise LidwhError(
                f"--{name} is {value!r}, but the sheet's own column has {listing(others)}."
            )
    return [line._replace(**values) for line in lines]


def _places(header: Sequence[str], verdict_column: str) -> dict[str, int]:
    found = {
        role: next(filter(None, (positions(header, [name]) for name in names)), [])
        for role, names in (_COLUMNS | {"verdict": [verdict_column]}).items()
    }
    if not found["verdict"] and verdict_column == "verdict":
        found["verdict"] = [n for n, x in enumerate(header) if letters(x).startswith("langcorrect")]
    if twice := [role for role, places in found.items() if len(places) > 1]:
        raise LidwhError(f"it has more than one column {twice[0]}.")
    return {role: places[0] for role, places in found.items() if places}
