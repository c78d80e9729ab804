"""Trigram profiles: pyfranc itself, and the same arithmetic on its tables as matrices."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray
from pyfranc import franc
from pyfranc.trigram_utils import clean

from lidwh.predictors.base import Guess, repair

_FEWEST_CHARACTERS = 10
_MOST_CHARACTERS = 2048
_PLANE = 0x10000  # The library's patterns match nothing beyond the first plane.


class Franc:
    """Scores are rescaled distances. The best is always 1, so it carries no confidence."""

    def labels(self) -> frozenset[str]:
        # A script with one language has no profiles, and is listed under that language's code.
        by_script = franc.expressions.keys() - franc.data.keys()
        return frozenset(by_script.union(*franc.data.values()))

    def predict(self, texts: Sequence[str], k: int = 1) -> list[list[Guess]]:
        return [
            [Guess(code, float(score)) for code, score in ranking[:k] if code != "und"]
            for ranking in map(franc.lang_detect, map(repair, texts))
        ]


class VectorisedFranc(Franc):
    def __init__(self) -> None:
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
        return _profiles(script).rank(text, k) if script in franc.data else [Guess(script, 1.0)]

    def _main_script(self, text: str) -> str | None:
        points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
        sets = self._set_of_character.take(points, mode="clip")
        counts = np.bincount(sets, minlength=len(self._scripts_in_set)) @ self._scripts_in_set
        best = counts.argmax()
        return self._scripts[best] if counts[best] else None


class _Profiles:
    """The languages of one script."""

    def __init__(self, script: str) -> None:
        profiles: dict[str, dict[str, int]] = franc.numericData[script]
        self._codes = list(profiles)
        trigrams = {trigram for profile in profiles.values() for trigram in profile}
        self._row = {trigram: row for row, trigram in enumerate(trigrams)}
        # A trigram's rank in each language, counted from 1. Zero where the language lacks it.
        self._ranks: NDArray[np.int16] = np.zeros((len(trigrams), len(profiles)), np.int16)
        for column, profile in enumerate(profiles.values()):
            rows = [self._row[trigram] for trigram in profile]
            self._ranks[rows, column] = np.array(list(profile.values())) + 1

    def rank(self, text: str, k: int) -> list[Guess]:
        padded = f" {clean(text)} "
        counts = Counter([padded[start : start + 3] for start in range(len(padded) - 2)])
        known = counts.keys() & self._row.keys()
        ranks = self._ranks.take(np.array([self._row[trigram] for trigram in known], np.intp), 0)
        occurrences = np.array([counts[trigram] for trigram in known], np.int16)[:, None]
        # The library sets a trigram's count, not its rank, against the profile's rank.
        saved = (franc.MAX_DIFFERENCE - np.abs(ranks - occurrences)) * (ranks > 0)
        distances = franc.MAX_DIFFERENCE * len(counts) - saved.sum(0, np.int32)
        order = [distances.argmin()] if k == 1 else np.argsort(distances, kind="stable")[:k]
        least = int(distances[order[0]])
        span = len(text) * franc.MAX_DIFFERENCE - least
        return [
            Guess(self._codes[index], 1 - (int(distances[index]) - least) / span if span else 0.0)
            for index in order
        ]


_profiles = cache(_Profiles)
