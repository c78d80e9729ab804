"""The sample texts that Google Fonts shows for each language, mostly from the UDHR."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from lidwh.ingest.readers.table import Table, batch_rows

_FIELDS = ("styles", "tester", *(f"specimen_{size}" for size in (48, 36, 32, 21, 16)))
_FEWEST_LINES = 3
_BEGINNING = 12  # Many lines are one passage, cut at several lengths. They are one group.
_PLACEHOLDER = re.compile(r"[\[(].*missing[\])]", re.IGNORECASE)
_NO_CODE_OF_THEIR_OWN = {"art", "mis", "fr-gallo"}


def read_excerpts() -> Table:
    """Read the sample texts, each with its language and its group."""
    return Table(["text", "label", "group"], batch_rows(_rows()))


def _rows() -> Iterator[tuple[str, str, str]]:
    from gflanguages import LoadLanguages

    entries = LoadLanguages()
    scripts = Counter(entry.language for entry in entries.values())
    seen = set()
    for key, entry in sorted(entries.items()):
        if entry.historical or entry.source or entry.sample_text.note:
            continue
        if key.split("_")[0] in _NO_CODE_OF_THEIR_OWN:
            continue
        if scripts[entry.language] > 1 and _is_transliterated(entry):
            continue
        lines = _distinct_lines(entry.sample_text)
        for line in lines if len(lines) >= _FEWEST_LINES else []:
            if (entry.language, line) not in seen:
                seen.add((entry.language, line))
                yield line, f"{entry.language}_{entry.script}", line[:_BEGINNING].casefold()


def _is_transliterated(entry: Any) -> bool:
    """A specimen that only shows off a script has no readers and no alphabet on record."""
    return entry.id == "ja_Hira" or not (entry.population or entry.exemplar_chars.base)


def _distinct_lines(sample: Any) -> list[str]:
    lines = (line.strip() for field in _FIELDS for line in getattr(sample, field).split("\n"))
    return [line for line in dict.fromkeys(lines) if line and not _PLACEHOLDER.fullmatch(line)]
