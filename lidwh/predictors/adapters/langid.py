"""The 97-language langid.py model, through py3langid 0.3, whose successor is another model."""

from collections.abc import Sequence

import numpy as np
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from lidwh.predictors.base import Guess, repair


def every_label() -> frozenset[str]:
    """The labels that langid can give."""
    return Langid().labels()


class Langid:
    """langid.py, with its scores as probabilities."""

    def __init__(self, *, only: Sequence[str] | None = None) -> None:
        self._model = LanguageIdentifier.from_pickled_model(MODEL_FILE, norm_probs=True)
        self._model.set_languages(only and list(only))
        self.library_call = self._model.classify

    def labels(self) -> frozenset[str]:
        return frozenset(self._model.nb_classes)

    def predict(self, texts: Sequence[str], k: int = 1) -> list[list[Guess]]:
        return [self._rank(repair(text), k) for text in texts]

    def _rank(self, text: str, k: int) -> list[Guess]:
        model = self._model
        # The library's default of 16-bit feature counts overflows on a long text.
        features = model.instance2fv(text, datatype="float32")
        probabilities = model.norm_probs(model.nb_classprobs(features))
        best = np.argsort(-probabilities, kind="stable")[:k]
        return [Guess(model.nb_classes[index], float(probabilities[index])) for index in best]
