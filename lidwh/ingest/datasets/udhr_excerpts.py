"""The sample texts that Google Fonts shows for each language, mostly from the UDHR."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path

from lidwh.ingest.readers.table import Table, batch_rows

Entry = defaultdict[str, str]

_SAMPLES = ("styles", "tester", *(f"specimen_{size}" for size in (48, 36, 32, 21, 16)))
# An indented note is about the sample texts, and not about the language.
_FACTS = ("id", "language", "script", "population", "historical", "source", "base", "(?<= )note")
_FIELD = re.compile(rf"\n[ \t]*({'|'.join(_FACTS + _SAMPLES)}) ?: ?(.*)")
_ESCAPED = re.compile(r"\\(.)")
_FEWEST_LINES = 3
_BEGINNING = 12  # Many lines are one passage, cut at several lengths. They are one group.
_PLACEHOLDER = re.compile(r"[\[(].*missing[\])]", re.IGNORECASE)
_NO_CODE_OF_THEIR_OWN = {"art", "mis", "fr-gallo"}


def read_excerpts() -> Table:
    """Read the sample texts, each with its language and its group."""
    return Table(["text", "label", "group"], batch_rows(_rows()))


def _rows() -> Iterator[tuple[str, str, str]]:
    entries = sorted(_entries(), key=lambda entry: entry["id"])
    scripts = Counter(entry["language"] for entry in entries)
    seen = set()
    for entry in entries:
        language = entry["language"]
        if entry["historical"] == "true" or entry["source"] or entry["note"]:
            continue
        if entry["id"].split("_")[0] in _NO_CODE_OF_THEIR_OWN:
            continue
        if scripts[language] > 1 and _is_transliterated(entry):
            continue
        lines = _distinct_lines(entry)
        for line in lines if len(lines) >= _FEWEST_LINES else []:
            if (language, line) not in seen:
                seen.add((language, line))
                yield line, f"{language}_{entry['script']}", line[:_BEGINNING].casefold()


def _entries() -> Iterator[Entry]:
    """The package's own parser takes a third of a first ingest. Its version is pinned."""
    folder = Path(str(distribution("gflanguages").locate_file("gflanguages/data/languages")))
    for file in folder.glob("*.textproto"):
        fields = _FIELD.findall("\n" + file.read_text(encoding="utf-8"))
        yield defaultdict(str, {name: _unquoted(value.strip()) for name, value in fields})


def _unquoted(value: str) -> str:
    text = value[1:-1] if value.startswith('"') else value
    return _ESCAPED.sub(lambda match: "\n" if match[1] == "n" else match[1], text)


def _is_transliterated(entry: Entry) -> bool:
    """A specimen that only shows off a script has no readers and no alphabet on record."""
    return entry["id"] == "ja_Hira" or not (int(entry["population"] or 0) or entry["base"])


def _distinct_lines(entry: Entry) -> list[str]:
    lines = (line.strip() for field in _SAMPLES for line in entry[field].split("\n"))
    return [line for line in dict.fromkeys(lines) if line and not _PLACEHOLDER.fullmatch(line)]
