"""Trigram profiles: pyfranc itself, and the same arithmetic on its tables as matrices."""

import re
from collections.abc import Sequence
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray
from pyfranc import franc

from lidwh.predictors.base import Guess, repair

_FEWEST_CHARACTERS = 10
_MOST_CHARACTERS = 2048
_ABSENT = 30_000  # A rank so far off that it always costs the most.
_NOT_A_LETTER = re.compile("[!-@]+")
_PLANE = 0x10000  # The library's patterns match nothing beyond the first plane.


def every_label() -> frozenset[str]:
    """The labels that pyfranc can give."""
    # A script with one language has no profiles, and is listed under that language's code.
    by_script = franc.expressions.keys() - franc.data.keys()
    return frozenset(by_script.union(*franc.data.values()))


class Franc:
    """pyfranc itself.

    Scores are rescaled distances. The best is always 1, so it carries no confidence.
    """

    def __init__(self, *, only: Sequence[str] | None = None) -> None:
        self._detect = partial(franc.lang_detect, whitelist=only)
        self._labels = frozenset(only or every_label())

    def labels(self) -> frozenset[str]:
        return self._labels

    def predict(self, texts: Sequence[str], k: int = 1) -> list[list[Guess]]:
        return [
            [Guess(code, float(score)) for code, score in ranking[:k] if code != "und"]
            for ranking in map(self._detect, map(repair, texts))
        ]


class VectorisedFranc(Franc):
    """pyfranc's answers, computed on its tables as matrices."""

    def __init__(self, *, only: Sequence[str] | None = None) -> None:
        super().__init__(only=only)
        self._scripts = list(franc.expressions)
        # A character may belong to two scripts, so each gets the number of its set of scripts.
        characters = repair("".join(map(chr, range(_PLANE))))
        masks = np.zeros(_PLANE + 1, np.int64)
        for bit, pattern in enumerate(franc.expressions.values()):
            for run in re.finditer(f"(?:{pattern})+", characters):
                masks[run.start() : run.end()] |= 1 << bit
        sets, self._set_of_character = np.unique(masks, return_inverse=True)
        self._scripts_in_set = sets[:, None] >> np.arange(len(self._scripts)) & 1

    def predict(self, texts: Sequence[str], k: int = 1) -> list[list[Guess]]:
        return [self._rank(text[:_MOST_CHARACTERS], k) for text in texts]

    def _rank(self, text: str, k: int) -> list[Guess]:
        script = self._main_script(text) if len(text) >= _FEWEST_CHARACTERS else None
        if script is None:
            return []
        if script in franc.data:
            return _profiles(script, self._labels).rank(text, k)
        return [Guess(script, 1.0)] if script in self._labels else []

    def _main_script(self, text: str) -> str | None:
        sets = self._set_of_character.take(_code_points(text), mode="clip")
        counts = np.bincount(sets, minlength=len(self._scripts_in_set)) @ self._scripts_in_set
        best = counts.argmax()
        return self._scripts[best] if counts[best] else None


class _Profiles:
    """The languages of one script."""

    def __init__(self, script: str, only: frozenset[str]) -> None:
        profiles = {code: each for code, each in franc.numericData[script].items() if code in only}
        self._codes = list(profiles)
        trigrams = sorted(
            {each for profile in profiles.values() for each in profile if len(each) == 3}
        )
        row = {trigram: place for place, trigram in enumerate(trigrams)}
        # In order, and closed by a key above all others, so that a search always lands on a row.
        self._keys = np.append(_trigram_keys("".join(trigrams))[::3], np.iinfo(np.int64).max)
        # A trigram's rank in each language, counted from 1.
        self._ranks = np.full((len(self._keys), len(profiles)), _ABSENT, np.int16)
        for column, profile in enumerate(profiles.values()):
            known = [trigram for trigram in profile if trigram in row]
            self._ranks[[row[each] for each in known], column] = [
                profile[each] + 1 for each in known
            ]

    def rank(self, text: str, k: int) -> list[Guess]:
        if not self._codes:
            return []
        # The library's cleaning: ASCII punctuation and digits part words, as white space does.
        words = _NOT_A_LETTER.sub(" ", text).lower().split()
        keys, counts = np.unique(_trigram_keys(f" {' '.join(words)} "), return_counts=True)
        rows = self._keys.searchsorted(keys)
        is_known = self._keys[rows] == keys
        gaps = self._ranks.take(rows[is_known], 0)
        # The library sets a trigram's count, not its rank, against the profile's rank.
        gaps -= counts[is_known, None].astype(np.int16)
        np.abs(np.minimum(gaps, franc.MAX_DIFFERENCE, out=gaps), out=gaps)
        distances = gaps.sum(0, np.int32) + franc.MAX_DIFFERENCE * (len(keys) - len(gaps))
        order = [distances.argmin()] if k == 1 else np.argsort(distances, kind="stable")[:k]
        least = int(distances[order[0]])
        span = len(text) * franc.MAX_DIFFERENCE - least
        return [
            Guess(self._codes[index], 1 - (int(distances[index]) - least) / span if span else 0.0)
            for index in order
        ]


def _code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def _trigram_keys(text: str) -> NDArray[np.int64]:
    points = _code_points(text).astype(np.int64)
    return points[:-2] << 42 | points[1:-1] << 21 | points[2:]


_profiles = cache(_Profiles)
