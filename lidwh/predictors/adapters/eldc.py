"""The Efficient Language Detector, through eldc."""

from collections.abc import Collection, Sequence

import eldc

from lidwh.predictors.base import Guess, without_controls


def every_label() -> frozenset[str]:
    """The labels that eldc can give."""
    return frozenset(eldc.LANGUAGES)


class Eldc:
    """ELD, on all its languages or `only` some. Its scores do not add up to 1."""

    def __init__(self, *, only: Collection[str] | None = None) -> None:
        eldc.init()
        self._labels = frozenset(only or every_label())
        self._model = eldc.instance()
        self._model.set_languages(sorted(only or ()))
        self.library_call = self._model.detect

    def labels(self) -> frozenset[str]:
        return self._labels

    def predict(self, texts: Sequence[str], k: int = 1) -> list[list[Guess]]:
        self._model.set_scores(min(k, eldc.MAX_SCORES))
        # The library refuses a text that has a NUL.
        found = (self._model.detect_details(without_controls(text)) for text in texts)
        return [
            [] if each.language == "und" else [Guess(*pair) for pair in each.scores.items()]
            for each in found
        ]
