"""Labels an Arrow array of texts with a classifier over hashed n-grams."""

import threading
from collections.abc import Collection, Sequence

import numpy as np
import pyarrow as pa

from lidwh.errors import LidwhError
from lidwh.predictors.answers import ArrowPredictor, ranked_columns
from lidwh.predictors.ngram import kernel as kernel
from lidwh.predictors.ngram.weights import Array, Ngrams, NgramWeights, Output, frozen

_KEPT_WORDS = 1 << 17
_KEPT_BYTES = 64_000_000
_BLOCK_BYTES = 500_000  # A block's scores stay in the processor's cache.
_WAITING_ROWS = 512
_FEW_GUESSES = 16  # So many are found sooner one by one than by sorting.
_SIGMOID_STEPS, _SIGMOID_RANGE = 512, 8  # fastText's table.


class NgramEngine(ArrowPredictor):
    """A classifier over hashed n-grams, on the compiled kernel.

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
        self._weights, self._threshold, self._renormalise = weights, threshold, renormalise
        self._ngrams = _indexed(weights)
        allowed = [n for n, label in enumerate(weights.labels) if only is None or label in only]
        self._allowed = None if only is None else np.array(allowed)
        self._labels = pa.array([weights.labels[n] for n in allowed], pa.string())
        output = weights.output.decoded()
        self._width = output.shape[1]
        self._output = _aligned(_rounded_up(self._width), len(output) + -len(output) % 64)
        self._output[: self._width, : len(output)] = output.T
        self._children = _label_tree(weights.label_counts) if weights.kind is Output.TREE else None
        self._per_thread = threading.local()

    def labels(self) -> frozenset[str]:
        return frozenset(self._labels.to_pylist())

    def predict_arrow(self, texts: pa.Array, k: int) -> pa.RecordBatch:
        texts = texts.cast(pa.large_string())
        _, offset_buffer, data_buffer = texts.buffers()
        offsets = np.frombuffer(offset_buffer, np.int64)[texts.offset :][: len(texts) + 1]
        data = frozen(np.frombuffer(data_buffer or b"", np.uint8), np.uint8)
        scratch = self._scratch(int(np.diff(offsets).max(initial=0)))
        shape = len(texts), min(k, len(self._labels))
        best, scores = np.empty(shape, np.int32), np.empty(shape, np.float32)
        step = _rounded_up(1 + _BLOCK_BYTES // (4 * max(self._output.shape)))
        for start in range(0, len(texts), step):
            block = frozen(offsets[start : start + step + 1], np.int64)
            ranked = self._rank(self._probabilities(scratch, data, block), shape[1])
            best[start : start + step], scores[start : start + step] = ranked
        return ranked_columns(self._labels, best, scores, scores >= max(self._threshold, 0), k)

    def _scratch(self, longest_text: int) -> kernel.Scratch:
        if not hasattr(self._per_thread, "kept"):
            # One rounding can move a sigmoid to its table's next step, so there the rows are added
            # in fastText's own order, and not word by word.
            fitting = min(_KEPT_WORDS, _KEPT_BYTES // (4 * self._width))
            slots = 1 + (0 if self._weights.kind is Output.SIGMOIDS else fitting)
            self._per_thread.kept = (
                np.zeros((slots, kernel.LONGEST_KEPT_WORD + 1), np.uint8),
                np.zeros(slots, np.int64),
                _aligned(slots, self._width),
            )
        return kernel.Scratch(
            np.empty(longest_text + 6, np.uint8),
            np.empty(_WAITING_ROWS, np.int32),
            np.empty(longest_text // 2 + 2, np.int32),
            *self._per_thread.kept,
        )

    def _probabilities(self, scratch: kernel.Scratch, data: Array, offsets: Array) -> Array:
        """A row for each text. It is below zero where the model knows nothing in the text."""
        weights, texts = self._weights, len(offsets) - 1
        means, counts = _aligned(texts, self._width), np.empty(texts, np.int64)
        kernel.mean_vectors(self._ngrams, weights.vectors, scratch, data, offsets, means, counts)
        padded = np.zeros((_rounded_up(texts), len(self._output)), np.float32)
        padded[:texts, : self._width] = means
        logits = _aligned(len(padded), self._output.shape[1])
        kernel.multiply(padded, self._output, logits)
        logits = logits[:texts, : len(weights.labels)]
        if weights.bias is not None:
            logits += weights.bias
        if not np.isfinite(logits).all():
            raise LidwhError("its weights are damaged: some are not numbers.")

        chosen = slice(None) if self._allowed is None else self._allowed
        if self._children is not None:
            found = _down_the_tree(logits, self._children)[:, chosen]
        elif weights.kind is Output.SIGMOIDS:
            found = _sigmoids(logits[:, chosen])
        else:
            found = (
                _softmax(logits[:, chosen]) if self._renormalise else _softmax(logits)[:, chosen]
            )
        if self._renormalise:
            found /= found.sum(1, keepdims=True)
        found[counts == 0] = -1
        return found

    def _rank(self, probabilities: Array, k: int) -> tuple[Array, Array]:
        backwards = probabilities[:, ::-1]  # fastText gives a tie to the last label.
        if k > _FEW_GUESSES:
            places = np.argsort(-backwards, 1, kind="stable")[:, :k]
            scores = np.take_along_axis(backwards, places, 1)
        else:
            backwards, rows = backwards.copy(), np.arange(len(backwards))
            places, scores = np.empty((len(rows), k), np.intp), np.empty((len(rows), k))
            for guess in range(k):
                places[:, guess] = best = backwards.argmax(1)
                scores[:, guess], backwards[rows, best] = backwards[rows, best], -np.inf
        scores = np.minimum(scores, 1)
        return probabilities.shape[1] - 1 - places, scores


def _rounded_up(count: int) -> int:
    return count + -count % kernel.TEXTS_AT_ONCE


def _aligned(rows: int, columns: int) -> Array:
    """Zeros that begin on a cache line, so that no vector instruction straddles two."""
    spare = np.zeros(rows * columns + 16, np.float32)
    start = -spare.ctypes.data % 64 // 4
    return spare[start : start + rows * columns].reshape(rows, columns)


def _softmax(logits: Array) -> Array:
    logits -= logits.max(1, keepdims=True)
    # The floor avoids subnormal numbers, which are very slow and too small to matter.
    weights: Array = np.exp(np.maximum(logits, -80, out=logits), out=logits)
    weights /= weights.sum(1, keepdims=True)
    return weights


def _sigmoids(logits: Array) -> Array:
    steps_a_unit = _SIGMOID_STEPS // (2 * _SIGMOID_RANGE)
    within = np.clip(logits, -_SIGMOID_RANGE, _SIGMOID_RANGE)
    stepped = np.floor((within + _SIGMOID_RANGE) * steps_a_unit) / steps_a_unit - _SIGMOID_RANGE
    found: Array = np.where(logits == within, 1 / (1 + np.exp(-stepped)), logits > 0)
    return found + np.float32(1e-5)  # As fastText adds.


def _down_the_tree(logits: Array, children: Array) -> Array:
    right = 1 / (1 + np.exp(-np.clip(logits, -80, 80)))
    nodes = np.empty((len(logits), 2 * len(children) + 1))
    kernel.descend(right, children, nodes)
    return nodes[:, : len(children) + 1]


def _label_tree(counts: Sequence[int]) -> Array:
    """The two children of each fork of Huffman's tree. Forks are numbered on from the labels."""
    weights, children = list(counts), []
    leaf, fork = len(counts) - 1, len(counts)  # The labels come with the most frequent first.
    for _ in counts[1:]:
        for _ in range(2):
            if leaf >= 0 and (fork == len(weights) or weights[leaf] < weights[fork]):
                children.append(leaf)
                leaf -= 1
            else:
                children.append(fork)
                fork += 1
        weights.append(weights[children[-2]] + weights[children[-1]])
    return np.array(children, np.int64).reshape(-1, 2)


def _indexed(weights: NgramWeights) -> Ngrams:
    text = frozen(np.frombuffer(b"".join(weights.words), np.uint8), np.uint8)
    offsets = np.cumsum([0, *map(len, weights.words)], dtype=np.int64)
    word_slots = np.full(3 * len(weights.words) + 1, -1, np.int32)
    kernel.index_words(text, offsets, word_slots)
    kept = weights.kept_buckets
    bucket_slots = np.full((0 if kept is None else 6 * len(kept) + 1, 2), -1, np.int32)
    if kept is not None:
        kernel.index_buckets(frozen(kept, np.int32), bucket_slots)
    return Ngrams(
        text,
        offsets,
        np.array(weights.word_rows, np.int32),
        word_slots,
        bucket_slots,
        weights.first_bucket,
        weights.buckets,
        weights.shortest,
        weights.longest,
        weights.word_ngrams,
        weights.reads_lines,
    )
