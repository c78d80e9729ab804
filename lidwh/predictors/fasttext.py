"""Any fastText classifier, through fasttext-predict."""

from collections.abc import Sequence
from pathlib import Path

import fasttext

from lidwh.predictors.base import Guess, repair
from lidwh.predictors.fasttext_file import LABEL_PREFIX, read_layout


class FastText:
    """Scores are probabilities. Guesses below `threshold` are left out."""

    def __init__(self, path: Path, *, threshold: float = 0.0) -> None:
        self._labels = frozenset(read_layout(path).labels)
        self._model = fasttext.load_model(str(path))
        self._threshold = threshold

    def labels(self) -> frozenset[str]:
        return self._labels

    def predict(self, texts: Sequence[str], k: int = 1) -> list[list[Guess]]:
        # One text a call: given a list, the library mixes up labels and scores.
        return [self._rank(text, k) for text in texts]

    def _rank(self, text: str, k: int) -> list[Guess]:
        line = repair(text).replace("\n", " ")
        labels, scores = self._model.predict(line, k=k, threshold=self._threshold)
        return [
            # The library adds 1e-5 to each probability.
            Guess(label.removeprefix(LABEL_PREFIX), min(float(score), 1.0))
            for label, score in zip(labels, scores, strict=True)
        ]
