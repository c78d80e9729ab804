"""Finds the rows of a model's matrix that each text adds up, in fastText's order.

A text of any length is read through a `window`. Its features are its rows, unless the model was
pruned: then most have no row, and the others have a new one.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lidwh.predictors.ngram.compiling import compiled, inlined, signed, u
from lidwh.predictors.ngram.simd import count_bits
from lidwh.predictors.ngram.vocabulary import UNKNOWN, Vocabulary, vocabulary_of
from lidwh.predictors.ngram.weights import Array, NgramWeights, frozen
from lidwh.predictors.ngram.window import (
    WINDOW,
    Settings,
    Window,
    empty_window,
    find_words,
    hash_ngrams,
    keep,
    keep_in_order,
    word_hash,
)

ROWS_AT_ONCE = 1 << 20

_WORD_NGRAM_FACTOR = np.uint64(116049371)


class FoundRows(NamedTuple):
    """The rows of some texts that follow each other, or of a part of one long text."""

    first_text: int
    rows: Array  # They are overwritten by the next that are found.
    ends: Array  # Where each text's rows end.
    begins_long_text: bool


class Features:
    """A model's features, indexed."""

    def __init__(self, weights: NgramWeights) -> None:
        self.vocabulary = vocabulary_of(weights)
        self.kept, self.kept_rows = _kept_features(weights)
        counts = np.bitwise_count(self.kept)
        self.kept_before = counts.cumsum(dtype=np.uint32) - counts
        shortest, buckets = max(weights.shortest, 1), max(weights.buckets, 1)
        has_end = weights.reads_lines and b"</s>" in weights.words
        self.settings = Settings(
            first_bucket=weights.first_bucket,
            buckets=buckets,
            inverse_of_buckets=0xFFFFFFFF // buckets,
            shortest=shortest,
            longest=weights.longest if weights.longest >= shortest else 0,
            word_ngrams=max(weights.word_ngrams, 1),
            reads_lines=weights.reads_lines,
            end_of_line_row=weights.word_rows[weights.words.index(b"</s>")] if has_end else UNKNOWN,
            end_of_line_hash=word_hash(b"</s>"),
            nothing=64 * len(self.kept) - 1,
        )


class RowFinder:
    """Finds texts' rows for one thread, in working memory of a fixed size."""

    def __init__(self, features: Features) -> None:
        self._features, settings = features, features.settings
        sizes = len(range(settings.shortest, settings.longest + 1))
        self.most_rows = ROWS_AT_ONCE + (WINDOW + 2) * (sizes + 1 + settings.word_ngrams)
        self._rows = np.empty(self.most_rows, np.uint32)
        self._window = empty_window(sizes, self.most_rows if settings.word_ngrams > 1 else 0)

    def find(self, data: Array, offsets: Array) -> Iterator[FoundRows]:
        """Find the rows of an Arrow array's texts. Where one is cut depends on that text alone."""
        features, ends = self._features, np.empty(len(offsets) - 1, np.int64)
        fixed = features.settings, features.vocabulary, features.kept, self._window, data
        text, resume, was_cut = 0, np.array([-1, 0]), False
        while text < len(ends):
            texts = _find_features(*fixed, offsets[text:], resume, self._rows, ends)
            rows, is_cut = self._rows[: ends[texts - 1]], bool(resume[0] >= 0)
            if features.kept_rows is not None:
                _to_kept_rows(features.kept, features.kept_before, features.kept_rows, rows)
            yield FoundRows(text, rows, ends[:texts], is_cut and not was_cut)
            text, was_cut = text if is_cut else text + texts, is_cut


def _kept_features(weights: NgramWeights) -> tuple[Array, Array | None]:
    """A bit for each feature that has a row, and for a pruned model those rows in that order."""
    rows, pairs = weights.vectors.shape[0], weights.kept_buckets
    if pairs is None or not weights.has_ngrams:
        bits = np.packbits(np.arange(rows + 64 - rows % 64) < rows, bitorder="little")
        return bits.view(np.uint64), None
    pairs = pairs[pairs[:, 0] < weights.buckets][::-1]  # Of two equal buckets the last one counts.
    buckets, places = np.unique(pairs[:, 0].astype(np.int64), return_index=True)
    words = np.arange(weights.first_bucket)
    features = np.concatenate([words, len(words) + buckets]).astype(np.uint64)
    bits = np.zeros((len(words) + weights.buckets) // 64 + 1, np.uint64)
    np.bitwise_or.at(bits, features // 64, 1 << features % 64)
    return bits, frozen(np.concatenate([words, len(words) + pairs[places, 1]]), np.uint32)


@inlined
def _add_word_ngrams(
    settings: Settings, kept: Array, hashes: Array, firsts: int, rows: Array, count: int
) -> int:
    """Append the word n-grams that start at the first words. Return the new count."""
    for first in range(firsts):
        key = u(signed(hashes[first]))
        for last in range(first + 1, min(first + settings.word_ngrams, len(hashes))):
            key = key * _WORD_NGRAM_FACTOR + u(signed(hashes[last]))
            count = keep(kept, u(settings.first_bucket) + key % u(settings.buckets), rows, count)
    return count


@compiled
def _find_features(
    settings: Settings,
    vocabulary: Vocabulary,
    kept: Array,
    window: Window,
    data: Array,
    offsets: Array,
    resume: Array,
    rows: Array,
    ends: Array,
) -> int:
    """Fill `rows` with the features of as many texts as surely fit, and return how many they are.

    If the first does not fit, `resume` keeps the place in it and its number of open word hashes.
    """
    count, most_a_character = signed(0), len(window.ngrams) + 1 + settings.word_ngrams
    room = len(rows) - (WINDOW + 2) * most_a_character  # So much always leaves room for a window.
    for number in range(len(offsets) - 1):
        text = data[offsets[number] : offsets[number + 1]]
        if number and count + (len(text) + 2) * most_a_character > room:
            return number
        place, words = resume[0], resume[1]
        while True:
            done, known, place, words = find_words(settings, vocabulary, window, text, place, words)
            hash_ngrams(settings, window, done)
            count = keep_in_order(kept, window, done, known, rows, count)
            if place >= len(text) or count + words * (settings.word_ngrams - 1) > room:
                break

        is_finished = place >= len(text)
        if is_finished and settings.reads_lines:
            if settings.end_of_line_row >= 0:
                rows[count], count = settings.end_of_line_row, count + 1
            if settings.word_ngrams > 1:
                window.word_hashes[words], words = settings.end_of_line_hash, words + 1
        # The last words of a part also start n-grams with the first words of the next.
        waiting = 0 if is_finished else min(words, settings.word_ngrams - 1)
        hashes = window.word_hashes[:words]
        ends[number] = count = _add_word_ngrams(
            settings, kept, hashes, words - waiting, rows, count
        )
        for x in range(waiting):
            hashes[x] = hashes[words - waiting + x]
        resume[0], resume[1] = -1 if is_finished else place, waiting
        if not is_finished:
            return 1
    return len(offsets) - 1


@compiled
def _to_kept_rows(kept: Array, kept_before: Array, kept_rows: Array, features: Array) -> None:
    """Replace a pruned model's features by their rows, by counting the kept ones before each."""
    for x in range(len(features)):
        word, bit = u(features[x]) >> u(6), u(features[x]) & u(63)
        features[x] = kept_rows[kept_before[word] + count_bits(kept[word] & (u(1) << bit) - u(1))]
