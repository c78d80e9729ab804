"""What a raw label means. Gold labels and predictions go through the same function."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

import langcodes
from langcodes.data_dicts import TERRITORY_REPLACEMENTS

from lidwh.languages import iso
from lidwh.languages.names import tag_of_name
from lidwh.languages.scripts import script_code
from lidwh.languages.sources import COMMONLID, PLAIN, correct

NON_LANGUAGE = "zxx"
OTHER = "other"  # As a gold label, every language that is not one of the dataset's own.

# A user's corrections: pairs of a label, as `spelling_of` gives it, and what it means.
Corrections = tuple[tuple[str, str], ...]

# Missing values as R, pandas and databases write them. Letter case matters here:
# "nan" is Min Nan and "na" is Nauru.
_MISSING = {"NA", "NaN", "\\N"}
_NO_LANGUAGE = {"", "-", "?", "#n/a", "<na>", "n/a", "none", "null", "un", "unknown", "xx"}
# Tools write these for "unknown". With a script, as in unk_Latn, it is ISO's Enawené-Nawé.
_UNKNOWN = {"unk", "<unk>", "[unk]"}
# fastText's, and those that Python prints before Lingua's values.
_PREFIX = re.compile(r"^(__label__|language\.|isocode639_[13]\.)")
_REGION = re.compile(r"[a-z]{2}|\d{3}")

_LIST = re.compile(r"\[(.*)\]|\((.*)\)|\{(.*)\}", re.DOTALL)
_CHOICES = re.compile(r"""\{\s*["']choices["']\s*:\s*(\[.*\])\s*\}""", re.DOTALL)  # Label Studio's.
_OBJECT = re.compile(r"""\[?\s*\{\s*["'][^"']*["']\s*:""")
_SEPARATOR = re.compile(r"(?:[,;|/+#]|\s(?=__label__)|(?<=['\"])\s+(?=['\"]))(?![^()]*\))", re.I)
_SEVERAL_CODES = re.compile(r"[a-z]{3}(?:_[a-z]{4})?(?:[_ -][a-z]{3}(?:_[a-z]{4})?)+", re.I)
_ONE_CODE = re.compile(r"[a-z]{3}(?:_[a-z]{4})?", re.I)


class Label(NamedTuple):
    """What a raw label means.

    `language` is None for "no answer", and the label itself where `is_iso` is false.
    """

    language: str | None
    script: str | None = None
    variety: str | None = None
    is_iso: bool = True

    @property
    def tag(self) -> str:
        """A spelling that is read back as this label."""
        script = f"_{self.script}" if self.script else ""
        return (self.language or "und") + script + (f"-{self.variety}" if self.variety else "")

    @property
    def name(self) -> str | None:
        """Its language's English name, or the label itself if that is unknown."""
        return iso.name_of(self.language) if self.language and self.is_iso else self.language

    @property
    def is_known(self) -> bool:
        """Whether it is understood, and is no class of its own."""
        return self.is_iso or self.language == OTHER


@lru_cache(maxsize=100_000)
def parse_labels(
    raw: str | None, source: str = PLAIN, corrections: Corrections = ()
) -> tuple[Label, ...]:
    """Read a label or a set of them, in a fixed order. There is always at least one."""
    if meaning := dict(corrections).get(spelling_of(raw or "")):
        return parse_labels(meaning)
    whole = parse_label(raw, source)
    if whole.is_known or (parts := split_set(raw or "")) == [raw]:
        return (whole,)
    labels = {label for part in parts for label in parse_labels(part, source, corrections)}
    named = {label for label in labels if label.language not in (None, NON_LANGUAGE)}
    return tuple(sorted(named, key=lambda label: label.tag)) or (
        max(labels, key=lambda label: label.language or ""),
    )


def parse_label(raw: str | None, source: str = PLAIN, corrections: Corrections = ()) -> Label:
    """Map one code, BCP 47 tag or name, in any letter case."""
    if corrections and (meaning := dict(corrections).get(spelling_of(raw or ""))):
        return parse_label(meaning)
    if raw is None or raw.strip() in _MISSING:
        return Label(None)
    spelling = spelling_of(raw)
    if source == COMMONLID and spelling != "und":  # There even zxx is scored as a language.
        return Label(spelling, is_iso=spelling != NON_LANGUAGE and iso.is_current_code(spelling))
    if spelling in _UNKNOWN:
        return Label(None)
    tag = correct(spelling.replace("_", "-"), source)
    if label := _from_tag(tag) or _from_tag((tag_of_name(spelling) or "no tag").lower()):
        return label
    first, _, rest = tag.partition("-")
    script = script_code(rest)
    own = first if script else OTHER if tag == OTHER else spelling
    return Label(own.replace(",", ";"), script, is_iso=False)  # A comma would make it a set.


def spelling_of(raw: str) -> str:
    """The same for labels that only look different by case, width or how an accent is stored."""
    return _PREFIX.sub("", unicodedata.normalize("NFKC", raw).strip().lower())


def split_set(raw: str) -> list[str]:
    """The labels in a list as JSON or Python writes it, in `a,b`, or in `hrv_Latn_srp_Latn`."""
    if choices := _CHOICES.fullmatch(raw.strip()):
        return split_set(choices[1])
    if _OBJECT.match(raw.strip()):  # Its pieces are no labels.
        return [raw]
    listed = _LIST.fullmatch(raw.strip())
    parts = _SEPARATOR.split("".join(listed.groups("")) if listed else raw)
    if listed or len(parts) > 1:
        parts = [part.strip().strip("'\"") for part in parts]
        is_marked = listed or "," in raw or "__label__" in raw.lower()
        # Other signs may belong to a label, as in "c++".
        return parts if is_marked or any(map(is_language, parts)) else [raw]
    codes = _ONE_CODE.findall(raw) if _SEVERAL_CODES.fullmatch(raw.strip()) else [raw]
    # Three-letter words, such as those of "not_set", are often codes by accident.
    is_set = all(parse_label(code).is_iso for code in codes) and all(
        parse_label(code).script or iso.has_short_code(code.lower()) for code in codes
    )
    return codes if is_set else [raw]


def is_language(raw: str | None) -> bool:
    """Whether a label, or every label of a set, names a language."""
    return all(label.is_known and label.language for label in parse_labels(raw))


def _from_tag(tag: str) -> Label | None:
    """None unless every subtag has a meaning, so that no label is cut short."""
    first, *rest = tag.split("-")
    if tag in _NO_LANGUAGE or (first in _NO_LANGUAGE and len(rest) == 1 and script_code(rest[0])):
        return Label(None, script_code(rest[0]) if rest else None)
    language = iso.from_code(first) if len(first) in (2, 3) else None
    if language is None or not all(subtag.isalnum() for subtag in rest):
        return None
    member = iso.from_code(rest[0]) if rest and len(rest[0]) == 3 else None
    if member and iso.macrolanguage_of(member) == language:  # As in "zh-yue".
        language, rest = member, rest[1:]
    script = next(filter(None, map(script_code, rest[:2])), None) if rest[:1] != ["x"] else None
    rest = [subtag for subtag in rest if not script or script_code(subtag) != script]
    if not _is_variety(rest, has_script=script is not None):
        return None
    variety = "-".join(rest if rest[:1] == ["x"] else map(_variety_subtag, rest))
    if language in ("und", NON_LANGUAGE):
        return Label(None if language == "und" else language, script)
    return Label(language, script, variety or None)


def _is_variety(subtags: list[str], *, has_script: bool) -> bool:
    """Labels such as "not-sure" and "no_label" begin with a valid code by accident."""
    own = subtags[: subtags.index("x")] if "x" in subtags else subtags
    if any(len(subtag) == 3 and subtag.isalpha() for subtag in own):  # A second language.
        return False
    return has_script or not own or langcodes.tag_is_valid("-".join(["und", *own]))


def _variety_subtag(subtag: str) -> str:
    is_region = _REGION.fullmatch(subtag)
    return TERRITORY_REPLACEMENTS.get(subtag, subtag.upper()) if is_region else subtag
