"""NeuML's export of lid.176, through staticvectors."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from staticvectors import StaticVectors

from lidwh.predictors.base import Guess, repair, with_same_first
from lidwh.predictors.ngram.fasttext_file import LABEL_PREFIX


class NeuML:
    """A fastText model as staticvectors runs it."""

    def __init__(self, folder: Path) -> None:
        self._model = StaticVectors(str(folder))

    def labels(self) -> frozenset[str]:
        return frozenset(label.removeprefix(LABEL_PREFIX) for label in self._model.labels)

    def predict(self, texts: Sequence[str], k: int = 1) -> list[list[Guess]]:
        return [
            with_same_first(partial(self._rank, repair(text)), k) if text.split() else []
            for text in texts
        ]

    def _rank(self, text: str, k: int) -> list[Guess]:
        # A hierarchical model gives its guesses worst first.
        ranked = sorted(self._model.predict(text, limit=k), key=lambda guess: -guess[1])
        return [Guess(label, min(float(score), 1.0)) for label, score in ranked]
