"""Any fastText classifier: on lidwh's engine, or on fasttext-predict as one would deploy it."""

import os
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from lidwh.predictors.base import Guess, Predictor, repair, with_same_first

_LABEL_PREFIX = "__label__"


def load_fasttext(path: Path, *, shares_weights: bool = False, **options: Any) -> Predictor:
    """Load a model file into lidwh's engine."""
    from lidwh.predictors.ngram.engine import NgramEngine
    from lidwh.predictors.ngram.fasttext_file import BYTES_AFTER_ROWS, read_fasttext
    from lidwh.predictors.ngram.weights import weights_in

    # Rows that begin on a cache line are added faster.
    data = weights_in(path, is_shared=shares_weights, tail=BYTES_AFTER_ROWS)
    return NgramEngine(read_fasttext(path, data), **options)


class FastText:
    """A model on fastText's own library. It takes the options of `NgramEngine`."""

    def __init__(
        self,
        path: Path,
        *,
        threshold: float = 0.0,
        only: Collection[str] | None = None,
        renormalise: bool = False,
    ) -> None:
        import fasttext

        self._predict = fasttext.load_model(os.fsencode(path)).predict
        self._threshold, self._renormalise = threshold, renormalise
        self._only = None if only is None else {f"{_LABEL_PREFIX}{x}" for x in only} | set(only)
        if only is None:
            self.library_call = self._predict

    def labels(self) -> frozenset[str]:
        """The library does not list them."""
        return frozenset()

    def predict(self, texts: Sequence[str], k: int = 1) -> list[list[Guess]]:
        # One text a call: given a list, the library mixes up labels and scores.
        return [with_same_first(partial(self._rank, text), k) for text in texts]

    def _rank(self, text: str, k: int) -> list[Guess]:
        line = repair(text).replace("\n", " ")
        if self._only is None:
            pairs = list(zip(*self._predict(line, k=k, threshold=self._threshold), strict=True))
        else:  # Only a threshold below zero keeps a hierarchical model from leaving labels out.
            every = zip(*self._predict(line, k=-1, threshold=-1), strict=True)
            pairs = [pair for pair in every if pair[0] in self._only]
            total = sum(score for _, score in pairs) if self._renormalise else 1
            pairs = [
                (x, score / total) for x, score in pairs[:k] if score / total >= self._threshold
            ]
        # The library adds 1e-5 to each probability.
        return [Guess(x.removeprefix(_LABEL_PREFIX), min(float(score), 1.0)) for x, score in pairs]
