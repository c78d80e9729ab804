"""Any fastText classifier: through fasttext-predict, or faster where it is a plain softmax."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import fasttext

from lidwh.predictors.base import Guess, Predictor, repair, with_same_first
from lidwh.predictors.fasttext_file import LABEL_PREFIX, FastTextFile, Matrix, read_layout
from lidwh.predictors.ngram_softmax import NgramSoftmax, map_matrix

_END_OF_LINE = b"</s>"


def load_fasttext(path: Path, *, threshold: float = 0.0) -> Predictor:
    layout = read_layout(path)
    if layout.softmax_matrices is None:
        return FastText(path, threshold=threshold)
    return BatchedFastText(path, layout, *layout.softmax_matrices, threshold)


class FastText:
    """Scores are probabilities. Guesses below `threshold` are left out."""

    def __init__(self, path: Path, *, threshold: float = 0.0) -> None:
        self._labels = frozenset(read_layout(path).labels)
        self.library_call = fasttext.load_model(os.fsencode(path)).predict
        self._threshold = threshold

    def labels(self) -> frozenset[str]:
        return self._labels

    def predict(self, texts: Sequence[str], k: int = 1) -> list[list[Guess]]:
        # One text a call: given a list, the library mixes up labels and scores.
        return [with_same_first(partial(self._rank, text), k) for text in texts]

    def _rank(self, text: str, k: int) -> list[Guess]:
        line = repair(text).replace("\n", " ")
        labels, scores = self.library_call(line, k=k, threshold=self._threshold)
        return [
            # The library adds 1e-5 to each probability.
            Guess(label.removeprefix(LABEL_PREFIX), min(float(score), 1.0))
            for label, score in zip(labels, scores, strict=True)
        ]


class BatchedFastText:
    """Gives the library's answers, but for the order of ties and the last digits of a score."""

    def __init__(
        self, path: Path, layout: FastTextFile, vectors: Matrix, output: Matrix, threshold: float
    ) -> None:
        self._row = {word: row for row, word in enumerate(layout.words)}
        self._threshold = threshold
        self._engine = NgramSoftmax(
            labels=layout.labels,
            vectors=map_matrix(path, *vectors),
            output=map_matrix(path, *output).copy().view("<f4"),
            first_bucket=len(layout.words),
            buckets=layout.buckets,
            shortest=layout.shortest_ngram,
            longest=layout.longest_ngram,
        )

    def labels(self) -> frozenset[str]:
        return frozenset(self._engine.labels)

    def predict(self, texts: Sequence[str], k: int = 1) -> list[list[Guess]]:
        split = list(map(_words, texts))
        rows = [
            [row for row in map(self._row.get, [*words, _END_OF_LINE]) if row is not None]
            for words in split
        ]
        return [
            [guess for guess in guesses if (guess.score or 0) >= self._threshold]
            for guesses in self._engine.rank(split, rows, k)
        ]


def _words(text: str) -> list[bytes]:
    """fastText's tokens: it stops at its end-of-line token, and skips labels."""
    words = repair(text).replace("\0", " ").encode().split()
    if "</s>" in text and _END_OF_LINE in words:
        words = words[: words.index(_END_OF_LINE)]
    if LABEL_PREFIX in text:
        words = [word for word in words if not word.startswith(LABEL_PREFIX.encode())]
    return words
