"""What a raw label means. Gold labels and predictions go through the same function."""

import re
from functools import lru_cache
from typing import NamedTuple

import langcodes
from langcodes.data_dicts import ALL_SCRIPTS, SCRIPT_REPLACEMENTS

from lidwh.languages import iso
from lidwh.languages.sources import COMMONLID, PLAIN, correct

NON_LANGUAGE = "zxx"

# Missing values as R, pandas and databases write them. Letter case matters here:
# "nan" is Min Nan and "na" is Nauru.
_MISSING = {"NA", "NaN", "\\N"}
_NO_LANGUAGE = {"", "-", "?", "#n/a", "<na>", "n/a", "none", "null", "un", "unknown", "xx"}
# With the scripts of Unicode 15 to 17, which langcodes does not list.
_SCRIPTS = ALL_SCRIPTS | {
    *("Berf", "Gara", "Gukh", "Kawi", "Krai", "Nagm", "Onao"),
    *("Sidt", "Sunu", "Tayo", "Todr", "Tols", "Tutg"),
}
_REGION_TAGS = {"sr-me": "cnr"}


class Label(NamedTuple):
    """`language` is None for "no answer", and the label itself where `is_iso` is false."""

    language: str | None
    script: str | None = None
    is_iso: bool = True


@lru_cache(maxsize=100_000)
def parse_label(raw: str | None, source: str = PLAIN) -> Label:
    """Map a code, a BCP 47 tag or an English name, in any letter case."""
    if raw is None or raw.strip() in _MISSING:
        return Label(None)
    spelling = raw.strip().lower().removeprefix("__label__")
    if source == COMMONLID and spelling != "und":  # There even zxx is scored as a language.
        return Label(spelling, is_iso=spelling != NON_LANGUAGE and _is_current_code(spelling))
    tag = correct(spelling.replace("_", "-"), source)
    first, *rest = _REGION_TAGS.get(tag, tag).split("-")
    script = next(filter(None, map(_script, rest)), None)

    if tag in _NO_LANGUAGE or (script and first in _NO_LANGUAGE):
        return Label(None, script)
    language = _from_tag(first, rest, script) or _from_name(spelling)
    if language:
        return Label(None if language == "und" else language, script)
    return Label(first if script and len(rest) == 1 else spelling, script, is_iso=False)


def is_language(raw: str | None) -> bool:
    label = parse_label(raw)
    return label.is_iso and label.language is not None


def _is_current_code(code: str) -> bool:
    return iso.from_code(code) == code


def _script(subtag: str) -> str | None:
    script = SCRIPT_REPLACEMENTS.get(subtag, subtag).title()
    return script if script in _SCRIPTS else None


def _from_tag(first: str, rest: list[str], script: str | None) -> str | None:
    language = iso.from_code(first) if len(first) in (2, 3) else None
    if language is None or not rest:
        return language
    # In "zh-yue" and "zh-min-nan" the last three-letter subtag is the language.
    for subtag in reversed(rest):
        member = iso.from_code(subtag) if len(subtag) == 3 else None
        if member and iso.macrolanguage_of(member) == language:
            return member
    # "not-sure" and "no_label" begin with a valid code by accident.
    is_private = rest[0] == "x"  # As in "zxx-x-pdf".
    return language if script or is_private or _is_valid_tail(rest) else None


def _is_valid_tail(subtags: list[str]) -> bool:
    return langcodes.tag_is_valid("-".join(["und", *subtags]))


def _from_name(name: str) -> str | None:
    # "Portuguese (Brazil)" is Portuguese, unless ISO lists the whole name.
    plain = re.sub(r" ?\([^()]*\)$", "", name)
    return iso.from_name(name) or iso.from_name(plain.replace("_", " "))
