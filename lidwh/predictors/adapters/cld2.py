"""Compact Language Detector 2, through pycld2."""

from collections.abc import Sequence
from functools import cache, partial
from typing import Any

import pycld2

from lidwh.predictors.base import Guess, without_controls


class Cld2:
    """Google's CLD2. Its scores are shares of the text's bytes, not probabilities."""

    def __init__(self, *, best_effort: bool = False) -> None:
        trying_harder = partial(pycld2.detect, isPlainText=True, bestEffort=True)
        self.library_call = trying_harder if best_effort else _detect

    def labels(self) -> frozenset[str]:
        codes = dict(pycld2.LANGUAGES)
        return frozenset(codes[name] for name in pycld2.DETECTED_LANGUAGES)

    def predict(self, texts: Sequence[str], k: int = 1) -> list[list[Guess]]:
        return [self._rank(text, k) for text in texts]

    def _rank(self, text: str, k: int) -> list[Guess]:
        _, _, found = self.library_call(without_controls(text))
        if found[0][1] == "un":  # The first slot is the verdict, whatever the others hold.
            return []
        if k == 1:
            return [_guess(found[0][1], found[0][2])]
        return [_guess(code, percent) for _, code, percent, _ in found[:k] if code != "un"]


def _detect(text: str) -> Any:
    return pycld2.detect(text, True)  # isPlainText. Keywords make a short text take far longer.


@cache
def _guess(code: str, percent: int) -> Guess:
    return Guess(code, percent / 100)
