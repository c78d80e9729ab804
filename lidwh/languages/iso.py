"""Facts about ISO 639-3 languages: codes, names and macrolanguages."""

import re
from functools import cache

import iso639
from iso639.exceptions import DeprecatedLanguageValue, InvalidLanguageValue
from langcodes.data_dicts import NORMALIZED_MACROLANGUAGES

_QUALIFIER = re.compile(r" \((macrolanguage|1453-|post 1500)\)")

# Withdrawn without a recorded successor, yet still in wide use.
_WITHDRAWN = {"sh": "hbs", "mo": "ron", "mol": "ron"}

# One language under two codes, which neither ISO nor CLDR's macrolanguages join.
_TWINS = {"fil": "tgl", "tgl": "fil"}


@cache
def from_code(code: str) -> str | None:
    """Return the ISO 639-3 form of a lower-case ISO 639 code, following retirements."""
    try:
        return iso639.Lang(code).pt3 or None
    except DeprecatedLanguageValue as retired:
        successor = getattr(retired, "change_to", None)
        return from_code(successor) if successor else _WITHDRAWN.get(code)
    except InvalidLanguageValue:
        return None


@cache
def name_of_several(code: str) -> str | None:
    """ISO's name for a code that covers no single language: a family's, or one that was split."""
    try:
        name = iso639.Lang(code).name
    except DeprecatedLanguageValue as retired:
        name = vars(retired)["name"]
    except InvalidLanguageValue:
        return None
    return None if from_code(code) else name


def is_current_code(code: str) -> bool:
    """Whether it is an ISO 639-3 code that has not been retired."""
    return from_code(code) == code


def has_short_code(code: str) -> bool:
    """Whether a language is common enough to have two letters, or belongs to one that has."""
    language = from_code(code)
    kin = [language, *stands_for(language)] if language else []
    return any(len(shortest_code(each)) == 2 for each in kin)


@cache
def shortest_code(code: str) -> str:
    """A language's two-letter code, if it has one, or else its own."""
    return str(iso639.Lang(code).pt1 or code)


def spellings_of(code: str) -> list[str]:
    """The codes and English names that can mean a language, in lower case, its own first."""
    return [spelling for each in equivalents(code) for spelling in _own_spellings(each)]


def equivalents(code: str) -> list[str]:
    """A code, and those that are used for the same language, as zho is for cmn."""
    return [code, *(each for each in stands_for(code) if code in stands_for(each))]


@cache
def _own_spellings(code: str) -> tuple[str, ...]:
    language = iso639.Lang(code)
    spellings = [code, language.pt1, language.pt2b, name_of(code), *language.other_names()]
    return tuple(spelling.lower() for spelling in dict.fromkeys(spellings) if spelling)


@cache
def name_of(code: str) -> str:
    """A language's English name."""
    return _QUALIFIER.sub("", iso639.Lang(code).name)


def stands_for(code: str) -> list[str]:
    """The codes that this one may meet under aligned matching, best first."""
    return list(
        filter(None, [macrolanguage_of(code), *dominant_members_of(code), _TWINS.get(code)])
    )


def same_in_use(code: str) -> list[str]:
    """The codes that people use for this very language. Malay is not one of Indonesian's."""
    if not is_current_code(code):
        return []
    macrolanguage = macrolanguage_of(code)
    is_usual = macrolanguage and code in dominant_members_of(macrolanguage)
    return [each for each in stands_for(code) if each != macrolanguage or is_usual]


@cache
def macrolanguage_of(code: str) -> str | None:
    """The macrolanguage that a language belongs to, if any."""
    macrolanguage = iso639.Lang(code).macro()
    return macrolanguage.pt3 if macrolanguage else None


def dominant_members_of(code: str) -> list[str]:
    """Return the members that a macrolanguage code stands for in common use, best first."""
    return _dominant_members().get(code, [])


@cache
def _dominant_members() -> dict[str, list[str]]:
    members = {"nor": ["nob"], "aka": ["twi"]}  # CLDR has none for one, and two for the other.
    for alias in NORMALIZED_MACROLANGUAGES:
        member = from_code(alias)
        macrolanguage = member and macrolanguage_of(member)
        if member and macrolanguage and member not in members.setdefault(macrolanguage, []):
            members[macrolanguage].append(member)
    return members
