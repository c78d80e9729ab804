"""The bidirectional LSTM of Toftrup et al., through LanguageIdentifier."""

from collections.abc import Sequence

import LanguageIdentifier
import torch

from lidwh.predictors.base import Guess

_MOST_CHARACTERS = 10_000  # It keeps a vector for each character, so memory sets a limit.


class Lstm:
    """The LSTM, on the start of each text."""

    def labels(self) -> frozenset[str]:
        return frozenset(guess.label for guess in self._rank("a"))

    def predict(self, texts: Sequence[str], k: int = 1) -> list[list[Guess]]:
        return [self._rank(text)[:k] if text else [] for text in texts]

    def _rank(self, text: str) -> list[Guess]:
        with torch.inference_mode():
            scores = LanguageIdentifier.rank(text[:_MOST_CHARACTERS])  # In label order.
        return [Guess(code, float(score)) for code, score in sorted(scores, key=lambda x: -x[1])]
