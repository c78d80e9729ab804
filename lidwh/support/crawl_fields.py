"""Where a crawl's records keep their text, id, address and own label, in the usual layouts."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from functools import cached_property
from typing import Any

import msgspec

Record = Mapping[str, Any]

# Each name is looked for at the top of a record, and then in its `metadata`.
_USUAL = {
    "text": ("text", "content", "raw_content"),
    "id": ("id", "warc-record-id", "warc_headers.warc-record-id"),
    "url": ("url", "u", "warc-target-uri", "warc_headers.warc-target-uri"),
    "label": (
        *("language", "lang", "document_lang"),
        *("identification-language", "metadata.identification.label"),
    ),
    "score": ("language_score", "prob", "identification-prob", "metadata.identification.prob"),
}
SCRIPT_FIELD = "language_script"


@dataclass(frozen=True)
class Fields:
    """The names that the user gave to a corpus's fields. None stands for the usual ones.

    The name "none" says that it has no such field.
    """

    text: str | None = None
    id: str | None = None
    url: str | None = None
    label: str | None = None
    score: str | None = None

    def names(self, role: str) -> tuple[str, ...]:
        """The names under which one of these fields is looked for, in order."""
        given = getattr(self, role)
        return () if given == "none" and role != "text" else (given,) if given else _USUAL[role]

    def every_name(self) -> list[str]:
        """All the names that are looked for."""
        return [*(name for role in _USUAL for name in self.names(role)), SCRIPT_FIELD]

    def __bool__(self) -> bool:
        return any(astuple(self))


class Records:
    """Reads a field of many records at once, so that an absent one costs nothing for each."""

    def __init__(self, rows: Sequence[Record]) -> None:
        self.rows = rows
        self._inner: dict[str, Records] = {}

    @cached_property
    def _names(self) -> set[str]:
        return set[str]().union(*self.rows)

    def first_of(self, names: Sequence[str]) -> list[Any]:
        """For each record, the first of these fields that it has. A name may be a dotted path."""
        paths = [[name] for name in names]
        paths += [name.split(".") if "." in name else ["metadata", name] for name in names]
        found: list[Any] = [None] * len(self.rows)
        for number, values in enumerate(filter(None, map(self._at, paths))):
            pairs = zip(found, values, strict=True)
            found = [new if old is None else old for old, new in pairs] if number else values
            if None not in found:
                break
        return found

    def as_text(self, name: str) -> list[str | None]:
        """Each record's value of one field, as it is written on a command line."""
        return list(map(_as_text, self.first_of([name])))

    def _at(self, path: list[str]) -> list[Any] | None:
        key, *rest = path
        if key not in self._names:
            return None
        if not rest:
            return [row.get(key) for row in self.rows]
        if key not in self._inner:
            values = (row.get(key) for row in self.rows)
            self._inner[key] = Records([x if type(x) is dict else _as_record(x) for x in values])
        return self._inner[key]._at(rest)


def parse_record(line: bytes) -> dict[str, Any] | None:
    """Read a JSON object, or return None for anything else."""
    try:
        row = msgspec.json.decode(line)
    except (ValueError, RecursionError, msgspec.DecodeError):
        try:
            row = json.loads(line, strict=False)  # Python writes NaN and lone surrogates.
        except (ValueError, RecursionError):
            return None
    return row if isinstance(row, dict) else None


def _as_record(value: Any) -> Record:
    if isinstance(value, str) and value.startswith("{"):  # datatrove's metadata may be so.
        return parse_record(value.encode(errors="replace")) or {}
    if isinstance(value, list):  # Arrow gives a map as a list of pairs.
        return dict(pair for pair in value if isinstance(pair, tuple))
    return value if isinstance(value, Mapping) else {}


def _as_text(value: object) -> str | None:
    if isinstance(value, list | dict | bool):
        return json.dumps(value, ensure_ascii=False, default=str)
    return None if value is None else str(value)
