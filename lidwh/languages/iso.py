"""Facts about ISO 639-3 languages: codes, names and macrolanguages."""

import re
from functools import cache

import iso639
from iso639.exceptions import DeprecatedLanguageValue, InvalidLanguageValue
from langcodes.data_dicts import NORMALIZED_MACROLANGUAGES

_QUALIFIER = re.compile(r" \((macrolanguage|1453-|post 1500)\)")

# Withdrawn without a recorded successor, yet still in wide use.
_WITHDRAWN = {"sh": "hbs", "mo": "ron", "mol": "ron"}

# Everyday names that ISO lacks, or gives to a language that people seldom mean.
_EVERYDAY_NAMES = {
    "bokmal": "nob",
    "bokmål": "nob",
    "cantonese": "yue",
    "farsi": "fas",
    "greek": "ell",
    "mandarin": "cmn",
    "nynorsk": "nno",
    "slovene": "slv",
    "sotho": "sot",
}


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


def from_name(name: str) -> str | None:
    """Return the code of a lower-case English language name."""
    return _codes_by_name().get(name)


@cache
def _codes_by_name() -> dict[str, str]:
    languages = [language for language in iso639.iter_langs() if language.pt3]
    # Later entries win: a reference name beats another language's alternative name.
    names = {other: language.pt3 for language in languages for other in language.other_names()}
    # "Swahili (macrolanguage)" and "Occitan (post 1500)" are called Swahili and Occitan.
    names |= {language.name.split(" (")[0]: language.pt3 for language in languages if language.pt1}
    names |= {language.name: language.pt3 for language in languages}
    return {name.lower(): code for name, code in names.items()} | _EVERYDAY_NAMES


def name_of(code: str) -> str:
    return _QUALIFIER.sub("", iso639.Lang(code).name)


def macrolanguage_of(code: str) -> str | None:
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
