"""Languages, scripts and regions by the names that people write: ISO's, CLDR's and Wiktionary's."""

import difflib
import re
from functools import cache
from pathlib import Path
from typing import Any

import iso639
import langcodes
from langcodes.data_dicts import LIKELY_SUBTAGS
from language_data.names import load_trie, normalize_name
from language_data.util import data_filename

from lidwh.languages import iso

_QUALIFIED = re.compile(r"(.+?) ?(?:\((.+)\)|@(\w+)|, (.+))")

# Everyday names that the libraries lack, or give to a language that people seldom mean.
_EVERYDAY_NAMES = {
    "bahasa melayu": "msa",
    "bokmal": "nob",
    "farsi": "fas",
    "greek": "ell",
    "modern standard arabic": "arb",
    "sotho": "sot",
}
_EVERYDAY_QUALIFIERS = {"roman": "Latn", "romanised": "Latn", "romanized": "Latn", "usa": "US"}


def tag_of_name(name: str) -> str | None:
    """The tag that a lower-case name stands for, such as `pt-BR`. Only a whole name counts."""
    if iso.name_of_several(name):  # bih is the code of Bihari, though a language is called Bih.
        return None
    name = name.replace("_", " ")
    if tag := _plain_name(name):
        return tag
    if not (parts := _QUALIFIED.fullmatch(name)):
        return None
    base, qualifier = parts[1], parts[2] or parts[3] or parts[4]
    if tag := _plain_name(f"{qualifier} {base}"):  # As in "German (Swiss)".
        return tag
    if parts[4]:  # "English, French" is a set.
        return None
    return _qualified(iso.from_code(base) or _plain_name(base), qualifier)


def script_of_name(name: str) -> str | None:
    """The code of the script that has this English name."""
    return _look_up("en", "script", name)


def language_of_country(code: str) -> str | None:
    """The main language of the country that has this code, by CLDR. People label Czech as cz."""
    if code.upper() == "ME":  # CLDR counts Montenegrin as Serbian.
        return "cnr"
    return _code_of(LIKELY_SUBTAGS.get(f"und-{code.upper()}")) if code.isalpha() else None


def nearest_name(name: str) -> str | None:
    """The code of the language that a misspelt name is most like. Only good as a suggestion."""
    known = {each: code for each, code in _iso_names().items() if iso.has_short_code(code)}
    known |= {own: tag for tag, own in _own_names().items()}
    for names, likeness in [(known, 0.8), (_iso_names(), 0.87)]:
        if len(name) > 3 and (found := difflib.get_close_matches(name, names, 1, likeness)):
            return _code_of(names[found[0]])
    return _code_of(_look_up("und", "language", name))  # Its name in some other language.


def _plain_name(name: str) -> str | None:
    if tag := _EVERYDAY_NAMES.get(name) or _iso_names().get(name):
        return tag
    if len(normalize_name(name)) < 4 and name.isascii():
        return None
    # The library's names in any language hold many everyday words, so only a language's own count.
    tag = _look_up("und", "language", name)
    is_own = tag and _look_up(tag.split("-")[0], "language", name) == tag
    return tag if is_own else _look_up("en", "language", name)


def _qualified(base: str | None, qualifier: str) -> str | None:
    language, inner = _code_of(base), iso.from_code(qualifier) or _plain_name(qualifier)
    if language is None:
        return None
    named = _code_of(inner)
    is_region = len(qualifier) == 2 and named != language
    if (
        named and not is_region and language in (named, iso.macrolanguage_of(named))
    ):  # "Kurdish (Sorani)"
        return inner
    subtags = (_subtag(part.strip()) for part in qualifier.split(","))
    return "-".join([str(base), *sorted(subtags, key=lambda subtag: subtag.startswith("x-"))])


def _subtag(qualifier: str) -> str:
    """A qualifier that is no script and no region is kept, as a variety of the user's own."""
    known = _EVERYDAY_QUALIFIERS.get(qualifier) or script_of_name(qualifier.removesuffix(" script"))
    known = known or _look_up("en", "territory", qualifier)
    is_subtag = len(qualifier) in (2, 4) and langcodes.tag_is_valid(f"und-{qualifier}")
    return known or (qualifier if is_subtag else "-".join(["x", *re.findall(r"\w+", qualifier)]))


def _code_of(tag: str | None) -> str | None:
    return tag and iso.from_code(tag.split("-")[0])


def _look_up(language: str, kind: str, name: str) -> str | None:
    """The library's own function also takes any name that merely begins like one."""
    found = _names_in(language, kind).get(normalize_name(name)) if name.isprintable() else None
    return found[0].decode() if found else None


@cache
def _names_in(language: str, kind: str) -> Any:
    path = data_filename(f"trie/{language}/name_to_{kind}.marisa")
    return load_trie(path) if Path(path).exists() else {}


@cache
def _own_names() -> dict[str, str]:
    languages = (folder.name for folder in Path(data_filename("trie")).iterdir())
    return {
        language: name
        for language in languages
        for name, tag in _names_in(language, "language").items()
        if tag.decode() == language
    }


@cache
def _iso_names() -> dict[str, str]:
    languages = [language for language in iso639.iter_langs() if language.pt3]
    # Later entries win: a reference name beats another language's alternative name.
    names = {other: language.pt3 for language in languages for other in language.other_names()}
    # "Swahili (macrolanguage)" and "Occitan (post 1500)" are called Swahili and Occitan.
    names |= {language.name.split(" (")[0]: language.pt3 for language in languages if language.pt1}
    names |= {language.name: language.pt3 for language in languages}
    return {name.lower(): code for name, code in names.items()}
