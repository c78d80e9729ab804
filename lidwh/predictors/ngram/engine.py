"""Labels an Arrow array of texts with a classifier over hashed n-grams."""

import threading
from collections.abc import Collection

import numpy as np
import pyarrow as pa

from lidwh.predictors.answers import ArrowPredictor, ranked_columns, text_buffers
from lidwh.predictors.ngram.features import Features, RowFinder
from lidwh.predictors.ngram.output import OutputLayer
from lidwh.predictors.ngram.sums import MOST_TEXTS, Matrix, RowAdder
from lidwh.predictors.ngram.weights import NgramWeights, Output, frozen


class NgramEngine(ArrowPredictor):
    """A classifier over hashed n-grams: it finds a text's rows, adds them up, and ranks labels.

    Scores are probabilities. Guesses below `threshold` are left out.

    With `only`, no other label is given. Its scores are the model's own, unless `renormalise`
    scales them to add up to 1.
    """

    def __init__(
        self,
        weights: NgramWeights,
        *,
        threshold: float = 0.0,
        only: Collection[str] | None = None,
        renormalise: bool = False,
    ) -> None:
        allowed = [n for n, label in enumerate(weights.labels) if only is None or label in only]
        self._labels = pa.array([weights.labels[n] for n in allowed], pa.string())
        self._threshold = max(threshold, 0)
        self._features = Features(weights)
        # One rounding can move a sigmoid to its table's next step, so its sums must be fastText's.
        self._matrix = Matrix(weights.vectors, in_order=weights.kind is Output.SIGMOIDS)
        self._output = OutputLayer(
            weights, None if only is None else np.array(allowed), renormalise
        )
        self._per_thread = threading.local()

    def labels(self) -> frozenset[str]:
        return frozenset(self._labels.to_pylist())

    def predict_arrow(self, texts: pa.Array, k: int) -> pa.RecordBatch:
        data, offsets = text_buffers(texts)
        shape = len(texts), min(k, len(self._labels))
        best, scores = np.empty(shape, np.int32), np.empty(shape, np.float32)
        finder, adder = self._passes()
        for start in range(0, len(texts), MOST_TEXTS):
            end = min(start + MOST_TEXTS, len(texts))
            found = finder.find(frozen(data, np.uint8), frozen(offsets[start : end + 1], np.int64))
            self._output.rank(*adder.means(found, end - start), best[start:end], scores[start:end])
        return ranked_columns(self._labels, best, scores, scores >= self._threshold, k)

    def _passes(self) -> tuple[RowFinder, RowAdder]:
        """Each thread has its own, since they hold working memory."""
        if not hasattr(self._per_thread, "finder"):
            finder = RowFinder(self._features)
            self._per_thread.adder = RowAdder(self._matrix, finder.most_rows)
            self._per_thread.finder = finder
        return self._per_thread.finder, self._per_thread.adder
