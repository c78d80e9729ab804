"""The retrained model of py3langid 0.4, which knows 139 languages and non-language."""

from collections.abc import Sequence

from py3langid.langid import MODEL_FILE, LanguageIdentifier

from lidwh.predictors.base import Guess, repair


def every_label() -> frozenset[str]:
    """The labels that py3langid can give."""
    return Py3Langid().labels()


class Py3Langid:
    """py3langid, with its scores as probabilities."""

    def __init__(self, *, only: Sequence[str] | None = None) -> None:
        self._model = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
        self._model.set_languages(only and list(only))
        self.library_call = self._model.classify

    def labels(self) -> frozenset[str]:
        return frozenset(self._model.labels)

    def predict(self, texts: Sequence[str], k: int = 1) -> list[list[Guess]]:
        if k == 1:
            return [[Guess(*self._model.classify(repair(text)))] for text in texts]
        return [[Guess(*pair) for pair in self._model.rank(repair(text))[:k]] for text in texts]
