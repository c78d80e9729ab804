"""Ways to change a text that leave its language as it was."""

import unicodedata
from collections.abc import Callable, Iterable
from functools import partial
from random import Random

import regex
from anyascii import anyascii

from lidwh.errors import LidwhError, listing

DEFAULT_CHANGES = (
    *("upper", "lower", "no-accents", "words=3"),
    *("typos", "links", "boilerplate", "romanised"),
)

_NAME = regex.compile(r"words=([1-9]\d{0,5})|([a-z-]+)(?:\+seed=(\d+))?")

# Elsewhere a mark is a vowel or part of a letter, as in Devanagari, Thai, kana and Cyrillic й.
_ACCENTS = regex.compile(r"(?<=[\p{Latin}\p{Greek}])\p{Mn}+")
_OPTIONAL_MARKS = regex.compile(
    r"(?<=\p{Cyrillic})[\u0300\u0301]|[\u064b-\u0652\u0670]|(?=\p{Hebrew})\p{Mn}"
)

_HAN_OR_KANA = r"\p{Han}\p{Hiragana}\p{Katakana}"
_OTHER_UNSPACED = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
# Where no space parts the words, about as many characters as a word has stand for one.
_WORD = regex.compile(
    rf"""[^\s\p{{L}}\p{{N}}]*+(?:
        (?:(?=[{_HAN_OR_KANA}])\X){{1,2}} | (?:(?=[{_OTHER_UNSPACED}])\X){{1,4}}
    ) | [^\s\u1361{_HAN_OR_KANA}{_OTHER_UNSPACED}]+""",
    regex.VERBOSE,
)

_LETTER = regex.compile(r"\p{L}\p{M}*")
_LETTERS_FOR_EACH_TYPO = 20

_NOT_LATIN = regex.compile(r"\p{Han}|[^\p{Latin}\p{Common}\p{Inherited}]\p{M}*")

_WORDS_OF_LINKS = ("news", "photo", "story", "live", "daily", "share", "watch", "best", "world")
_EMOJI = "😂😍🔥👍🙏🎉😭✨👀💯"
_MENUS = (
    *("Home", "About us", "Contact", "Search", "Log in", "Sign up", "Privacy policy"),
    *("Terms of use", "Read more", "Share this page", "All rights reserved", "Skip to content"),
)


def _without_accents(text: str) -> str:
    composed = unicodedata.normalize("NFC", text)
    bare = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", text)))
    bare = _OPTIONAL_MARKS.sub("", bare)
    return text if bare == composed else bare


def _first_words(count: int, text: str) -> str:
    ends = [word.end() for word, _ in zip(_WORD.finditer(text), range(count + 1), strict=False)]
    return text[: ends[count - 1]] if len(ends) > count else text


def _romanised(text: str) -> str:
    def spell(letter: regex.Match[str]) -> str:
        latin: str = anyascii(letter[0])
        if unicodedata.name(letter[0][0], "").startswith("CJK"):  # Each is a syllable of pinyin.
            return f"{latin.lower()} "
        return latin if letter[0].isupper() else latin.lower()

    return _NOT_LATIN.sub(spell, text)


def _with_typos(text: str, draw: Random) -> str:
    """Drop a letter, double it, or swap it with the next. No other letter comes in."""
    letters = list(_LETTER.finditer(text))
    if len(letters) < 2:
        return text
    places = draw.sample(range(len(letters)), max(len(letters) // _LETTERS_FOR_EACH_TYPO, 1))
    for place in sorted(places, reverse=True):
        (start, end), letter = letters[place].span(), letters[place][0]
        slips = [(end, ""), (end, letter * 2)]
        if (following := _LETTER.match(text, end)) and following[0] != letter:
            slips.append((following.end(), following[0] + letter))
        end, typed = draw.choice(slips)
        text = text[:start] + typed + text[end:]
    return text


def _with_links(text: str, draw: Random) -> str:
    user, host, page = draw.sample(_WORDS_OF_LINKS, 3)
    number, emoji = draw.randrange(10, 10_000), "".join(draw.choices(_EMOJI, k=2))
    return f"@{user}_{number % 100} {text} {emoji} https://{host}.example.com/{page}/{number}"


def _with_boilerplate(text: str, draw: Random) -> str:
    items = draw.sample(_MENUS, 5)
    return f"{' | '.join(items[:3])} {text} {' | '.join(items[3:])}"


_FIXED: dict[str, Callable[[str], str]] = {
    "upper": str.upper,
    "lower": str.lower,
    "no-accents": _without_accents,
    "romanised": _romanised,
}
_RANDOM = {"typos": _with_typos, "links": _with_links, "boilerplate": _with_boilerplate}


def change_names(given: Iterable[str], seed: int = 0) -> list[str]:
    """Check what the user asked for. A change that draws at random has any seed in its name."""
    names = [name.lower().replace("romanized", "romanised") for name in given] or DEFAULT_CHANGES
    seeded = [f"{name}+seed={seed}" if seed and name in _RANDOM else name for name in names]
    for name in seeded:
        changer(name)
    return list(dict.fromkeys(seeded))


def changer(name: str) -> Callable[[str], str]:
    """The function of a change. It alters a text alike wherever that stands."""
    words, kind, seed = match.groups() if (match := _NAME.fullmatch(name)) else (None, None, None)
    if words:
        return partial(_first_words, int(words))
    if kind in _RANDOM:
        return lambda text: _RANDOM[kind](text, Random(f"{seed or 0} {text}"))
    if kind not in _FIXED or seed:
        known = listing([*_FIXED, "words=N", *_RANDOM])
        raise LidwhError(f"There is no change called {name!r}. The changes are {known}.")
    return _FIXED[kind]
