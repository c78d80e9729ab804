"""A classifier's output layer: from the mean of each text's rows to its best labels."""

import math
from collections.abc import Sequence

import numpy as np

from lidwh.errors import LidwhError
from lidwh.predictors.ngram.compiling import compiled, signed, u
from lidwh.predictors.ngram.simd import (
    LANES,
    aligned_zeros,
    load,
    plus,
    store,
    times,
    whole_vectors,
)
from lidwh.predictors.ngram.sums import decoded
from lidwh.predictors.ngram.weights import Array, NgramWeights, Output

_BLOCK_BYTES = 250_000  # A block's scores stay in the processor's cache.
_FEW_GUESSES = 100  # So many are found sooner by insertion than by sorting.
_LN_2 = math.log(2)
_SIGMOID_STEPS, _SIGMOID_RANGE = 512, 8  # fastText's table.


class OutputLayer:
    """Ranks the `allowed` labels, or all. `renormalise` scales their scores to add up to 1."""

    def __init__(self, weights: NgramWeights, allowed: Array | None, renormalise: bool) -> None:
        self._weights, self._allowed, self._renormalise = weights, allowed, renormalise
        labels, width = weights.output.shape
        padded = np.zeros((whole_vectors(labels), width), np.float32)
        padded[:labels] = decoded(weights.output)[:, :width]
        # For each vector of labels, its weights in the order in which they are read.
        self._panels = aligned_zeros(len(padded) // LANES, width, LANES)
        self._panels[:] = padded.reshape(-1, LANES, width).transpose(0, 2, 1)
        self._children = _label_tree(weights.label_counts) if weights.kind is Output.TREE else None
        self._step = 4 * (1 + _BLOCK_BYTES // (16 * max(padded.shape)))

    def rank(self, means: Array, counts: Array, best: Array, scores: Array) -> None:
        """Fill in each text's best labels. Scores are below zero if it has no rows."""
        for start in range(0, len(means), self._step):
            block = slice(start, start + self._step)
            best[block], scores[block] = _best(self._probabilities(means[block]), best.shape[1])
        np.minimum(scores, 1, out=scores)
        scores[counts == 0] = -1

    def _probabilities(self, means: Array) -> Array:
        weights = self._weights
        logits = np.empty((len(means), LANES * len(self._panels)), np.float32)
        _multiply(means, self._panels, logits)
        logits = logits[:, : len(weights.labels)]
        if weights.bias is not None:
            logits += weights.bias
        if not np.isfinite(logits).all():
            raise LidwhError("its weights are damaged: some are not numbers.")

        if self._children is not None:
            found = self._chosen(_down_the_tree(logits, self._children))
        elif weights.kind is Output.SIGMOIDS:
            found = _sigmoids(self._chosen(logits))
        elif self._renormalise:
            found = _softmax(self._chosen(logits))
        else:
            found = self._chosen(_softmax(logits))
        if self._renormalise:
            found /= found.sum(1, keepdims=True)
        return found

    def _chosen(self, values: Array) -> Array:
        return values if self._allowed is None else values.take(self._allowed, 1)


def _best(probabilities: Array, k: int) -> tuple[Array, Array]:
    """Each text's best labels, and their scores. fastText gives a tie to the last label."""
    if k > _FEW_GUESSES:
        places = (
            probabilities.shape[1] - 1 - np.argsort(-probabilities[:, ::-1], 1, "stable")[:, :k]
        )
        return places, np.take_along_axis(probabilities, places, 1)
    shape = len(probabilities), k
    places, scores = np.zeros(shape, np.int32), np.full(shape, -1, probabilities.dtype)
    _insert_best(np.ascontiguousarray(probabilities), places, scores)
    return places, scores


def _softmax(logits: Array) -> Array:
    weights: Array = logits - logits.max(1, keepdims=True)
    exponentiate(weights.reshape(-1))
    weights /= weights.sum(1, keepdims=True)
    return weights


def _sigmoids(logits: Array) -> Array:
    steps_a_unit = _SIGMOID_STEPS // (2 * _SIGMOID_RANGE)
    within = np.clip(logits, -_SIGMOID_RANGE, _SIGMOID_RANGE)
    stepped = np.floor((within + _SIGMOID_RANGE) * steps_a_unit) / steps_a_unit - _SIGMOID_RANGE
    found: Array = np.where(logits == within, 1 / (1 + np.exp(-stepped)), logits > 0)
    return found + np.float32(1e-5)  # As fastText adds.


def _down_the_tree(logits: Array, children: Array) -> Array:
    turns, leaves = -logits, np.empty(logits.shape)
    exponentiate(turns.reshape(-1))
    np.reciprocal(np.add(turns, 1, out=turns), out=turns)
    _descend(turns, children, np.empty(2 * len(children) + 1), leaves)
    return leaves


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


@compiled
def _multiply(means: Array, panels: Array, logits: Array) -> None:
    """Find the logits, four texts at a time. A BLAS would round differently in each batch size."""
    width, last, stride = panels.shape[1], len(means) - 1, logits.shape[1]
    for panel in range(len(panels)):
        weights = panels[panel]
        for first in range(0, len(means), 4):
            a, b, c, d = (
                u(first),
                u(min(first + 1, last)),
                u(min(first + 2, last)),
                u(min(first + 3, last)),
            )
            column = load(weights, 0)
            p, q = times(column, means[a, 0]), times(column, means[b, 0])
            r, s = times(column, means[c, 0]), times(column, means[d, 0])
            for x in range(1, width):
                column = load(weights, x * LANES)
                p, q = plus(p, times(column, means[a, x])), plus(q, times(column, means[b, x]))
                r, s = plus(r, times(column, means[c, x])), plus(s, times(column, means[d, x]))
            store(logits, signed(a) * stride + panel * LANES, p)
            store(logits, signed(b) * stride + panel * LANES, q)
            store(logits, signed(c) * stride + panel * LANES, r)
            store(logits, signed(d) * stride + panel * LANES, s)


@compiled
def exponentiate(values: Array) -> None:
    """exp in place, faster than NumPy's: a power of two, times Taylor's series of the rest."""
    f = np.float32
    for x in range(len(values)):
        # The floor avoids subnormal numbers, which are very slow and too small to matter.
        value = min(max(values[x], f(-80)), f(80))
        biased = np.int32(value * f(1 / _LN_2) + f(127.5))  # As a float holds its exponent.
        rest = value - (f(biased) - f(127)) * f(_LN_2)
        series = f(1 / 24) + rest * (f(1 / 120) + rest * f(1 / 720))
        series = f(1) + rest * (f(1) + rest * (f(1 / 2) + rest * (f(1 / 6) + rest * series)))
        values[x] = series * np.int32(biased << 23).view(np.float32)


@compiled
def _insert_best(probabilities: Array, places: Array, scores: Array) -> None:
    """Keep each text's best labels in order. `scores` start below zero."""
    last = places.shape[1] - 1
    for text in range(len(probabilities)):
        given, least = probabilities[text], scores[text, last]
        for label in range(len(given) - 1, -1, -1):
            if given[u(label)] > least:
                rank = last
                while rank and given[label] > scores[text, rank - 1]:
                    places[text, rank] = places[text, rank - 1]
                    scores[text, rank] = scores[text, rank - 1]
                    rank -= 1
                places[text, rank], scores[text, rank] = label, given[label]
                least = scores[text, last]


@compiled
def _descend(right: Array, children: Array, reached: Array, leaves: Array) -> None:
    """Give each leaf of a label tree its probability, from each fork's of turning `right`."""
    labels = len(children) + 1
    reached[len(reached) - 1] = 1
    for text in range(len(right)):
        for fork in range(len(children) - 1, -1, -1):
            above, turn = reached[u(labels + fork)], right[text, u(fork)]
            # fastText adds 1e-5 at each step.
            reached[u(children[u(fork), 0])] = above * (1 - turn + 1e-5)
            reached[u(children[u(fork), 1])] = above * (turn + 1e-5)
        for label in range(labels):
            leaves[text, label] = reached[label]
