"""The compiled loops of the n-gram engine.

Nothing here checks a bound: `weights` checks the arrays, and `engine` sizes the rest.
Every sum has one fixed order, so an answer does not depend on the texts around it.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache

from lidwh.predictors.ngram.weights import Array, Ngrams, Vectors

Function = TypeVar("Function", bound=Callable[..., Any])

LONGEST_KEPT_WORD = 59  # With its length and its number of rows, it fills a cache line.
TEXTS_AT_ONCE = 4  # In `multiply`, which also takes as many columns at once.

_FNV_START, _FNV_PRIME = np.uint32(2166136261), np.uint32(16777619)
_WORD_NGRAM_FACTOR = np.uint64(116049371)
_END_OF_LINE = np.frombuffer(b"</s>", np.uint8)
_LABEL_PREFIX = np.frombuffer(b"__label__", np.uint8)
_LABELS_AT_ONCE = 512
_ABSENT, _LABEL = -1, -2
# Nothing is allocated here, so the counting of references is left out.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False}

u = np.uint64  # Numba tests any signed index for being negative.


class Scratch(NamedTuple):
    """The kernel's working memory, since it allocates none itself."""

    word: Array  # The word in its angle brackets. As long as the longest text, and six more.
    rows: Array  # Those that are waiting to be added. Twice the longest n-gram, and more.
    word_hashes: Array  # As many as the longest text has words.
    # The sums of words that were seen lately. The last entry is for a word that is not kept.
    kept_words: Array
    kept_counts: Array
    kept_sums: Array


class _OptionalCache(FunctionCache):  # type: ignore[misc]
    """A cache only saves time, so one that is damaged or full must not stop the compiling."""

    def load_overload(self, *arguments: Any) -> Any:
        try:
            return super().load_overload(*arguments)
        except Exception:  # Its files are pickles, which fail in any way.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(Exception):
            super().save_overload(*arguments)


def _compiled(function: Function) -> Function:
    compiled = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # Neither the install nor the user's cache folder is writable.
        compiled._cache = _OptionalCache(function)  # As cache=True does, with Numba's own class.
    return cast(Function, compiled)


def _inlined(function: Function) -> Function:
    return cast(Function, numba.njit(forceinline=True, **_OPTIONS)(function))


@_inlined
def _hashed(state: Any, byte: Any) -> Any:
    """A step of FNV-1a. fastText extends the byte's sign."""
    return np.uint32((state ^ np.uint32(np.int8(byte))) * _FNV_PRIME)


@_inlined
def _slot(key: Any, slots: int) -> Any:
    return (u(np.uint32(key * np.uint32(2654435761))) * u(slots)) >> u(32)


@_inlined
def _begins_with(word: Array, length: int, start: Array) -> bool:
    """The word has its opening bracket, which `length` leaves out."""
    if length < len(start):
        return False
    place = 0
    while place < len(start) and word[u(place + 1)] == start[u(place)]:
        place += 1
    return place == len(start)


@_compiled
def index_words(text: Array, offsets: Array, slots: Array) -> None:
    """Fill an empty table, which has more slots than there are words, with their numbers."""
    for entry in range(len(offsets) - 2, -1, -1):  # Of two equal words the last one counts.
        key = _FNV_START
        for place in range(offsets[entry], offsets[entry + 1]):
            key = _hashed(key, text[place])
        slot = _slot(key, len(slots))
        while slots[slot] != _ABSENT:
            slot = (slot + u(1)) % u(len(slots))
        slots[slot] = entry


@_compiled
def index_buckets(pairs: Array, slots: Array) -> None:
    """The same for the (bucket, row) pairs that pruning left."""
    for entry in range(len(pairs) - 1, -1, -1):
        slot = _slot(np.uint32(pairs[entry, 0]), len(slots))
        while slots[slot, 0] != _ABSENT:
            slot = (slot + u(1)) % u(len(slots))
        slots[slot, 0], slots[slot, 1] = pairs[entry, 0], pairs[entry, 1]


@_inlined
def _word_row(ngrams: Ngrams, word: Array, length: int, key: Any) -> Any:
    slots, offsets = ngrams.word_slots, ngrams.word_offsets
    slot = _slot(key, len(slots))
    while slots[slot] != _ABSENT:
        entry = slots[slot]
        known = ngrams.word_text[offsets[entry] : offsets[entry + 1]]
        if len(known) == length and _begins_with(word, length, known):
            return ngrams.word_rows[entry] if ngrams.word_rows[entry] >= 0 else _LABEL
        slot = (slot + u(1)) % u(len(slots))
    is_label = ngrams.reads_lines and _begins_with(word, length, _LABEL_PREFIX)
    return _LABEL if is_label else _ABSENT


@_inlined
def _to_rows(ngrams: Ngrams, rows: Array, start: int, end: int) -> int:
    """Turn buckets into rows in place, without those that were pruned. Return the new end."""
    slots, kept = ngrams.bucket_slots, start
    for place in range(start, end):
        bucket = row = rows[u(place)]
        if len(slots):
            slot = _slot(np.uint32(bucket), len(slots))
            while slots[slot, 0] != bucket and slots[slot, 0] != _ABSENT:
                slot = slot + u(1) if slot + u(1) < u(len(slots)) else u(0)
            row = slots[slot, 1]
        rows[u(kept)] = ngrams.first_bucket + row
        kept += row != _ABSENT
    return kept


@_inlined
def _add_rows(vectors: Vectors, rows: Array, count: int, total: Array) -> None:
    dense, width = vectors.dense, len(total)
    if len(dense):
        whole = count - count % 4
        for place in range(0, whole, 4):  # Four rows are fetched from memory side by side.
            a, b = dense[u(rows[place])], dense[u(rows[place + 1])]
            c, d = dense[u(rows[place + 2])], dense[u(rows[place + 3])]
            for x in range(width):
                total[x] = total[x] + a[x] + b[x] + c[x] + d[x]
        for place in range(whole, count):
            a = dense[u(rows[place])]
            for x in range(width):
                total[x] += a[x]
        return
    for place in range(count):
        row = u(rows[place])
        norm = vectors.norms[vectors.norm_codes[row] if len(vectors.norm_codes) else 0]
        for x in range(width):
            total[x] += norm * vectors.centroids[x, vectors.codes[row, u(vectors.code_of[x])]]


@_inlined
def _add_word(
    ngrams: Ngrams, vectors: Vectors, scratch: Scratch, size: int, row: int, total: Array
) -> int:
    """Add the word's own row and those of its character n-grams. Return how many they were."""
    word, rows = scratch.word, scratch.rows
    rows[0] = row
    own = waiting = int(row >= 0)
    added = 0
    for first in range(size + 1):
        if first < size and word[u(first)] & 0xC0 != 0x80:  # Not the middle of a character.
            key, end = _FNV_START, first
            for characters in range(1, ngrams.longest + 1):
                key, end = _hashed(key, word[u(end)]), end + 1
                while end < size and word[u(end)] & 0xC0 == 0x80:
                    key, end = _hashed(key, word[u(end)]), end + 1
                is_bracket = characters == 1 and (first == 0 or end == size)
                if characters >= ngrams.shortest and not is_bracket:
                    rows[u(waiting)] = np.uint32(key) % np.uint32(ngrams.buckets)
                    waiting += 1
                if end == size:
                    break
        if first == size or waiting + ngrams.longest > len(rows):
            waiting = _to_rows(ngrams, rows, own, waiting)
            _add_rows(vectors, rows, waiting, total)
            added, waiting, own = added + waiting, 0, 0
    return added


@_inlined
def _add_word_ngrams(
    ngrams: Ngrams, vectors: Vectors, scratch: Scratch, words: int, total: Array
) -> int:
    added = 0
    for first in range(words):
        key, waiting = u(np.int64(scratch.word_hashes[first])), 0
        for last in range(first + 1, min(first + ngrams.word_ngrams, words)):
            key = key * _WORD_NGRAM_FACTOR + u(np.int64(scratch.word_hashes[last]))
            scratch.rows[waiting] = key % u(ngrams.buckets)
            waiting += 1
        waiting = _to_rows(ngrams, scratch.rows, 0, waiting)
        _add_rows(vectors, scratch.rows, waiting, total)
        added += waiting
    return added


@_inlined
def _is_space(byte: Any) -> Any:
    return byte <= 32 and (byte == 32 or 9 <= byte <= 13 or byte == 0)


@_inlined
def _add_text(ngrams: Ngrams, vectors: Vectors, scratch: Scratch, text: Array, total: Array) -> int:
    word, slots = scratch.word, len(scratch.kept_counts) - 1
    place = added = words = 0
    while True:
        while place < len(text) and _is_space(text[u(place)]):
            place += 1
        if place == len(text):
            if not ngrams.reads_lines:
                break
            text, place = _END_OF_LINE, 0
        key, length = _FNV_START, 0
        while place < len(text) and not _is_space(text[u(place)]):
            word[u(length + 1)], key = text[u(place)], _hashed(key, text[u(place)])
            length, place = length + 1, place + 1
        word[0], word[u(length + 1)] = ord("<"), ord(">")

        slot = _slot(key, slots) if length <= LONGEST_KEPT_WORD else u(slots)
        kept, summed = scratch.kept_words[slot], scratch.kept_sums[slot]
        is_end = ngrams.reads_lines and length == 4 and _begins_with(word, 4, _END_OF_LINE)
        if kept[0] != length or not _begins_with(word, length, kept[1 : length + 1]):
            row = _word_row(ngrams, word, length, key)
            if row == _LABEL and not is_end:
                continue
            target = summed if slots else total
            for x in range(len(summed)):
                summed[x] = 0
            size = 0 if is_end else length + 2  # The end of a line has no n-grams.
            scratch.kept_counts[slot] = _add_word(ngrams, vectors, scratch, size, row, target)
            if slot < u(slots):
                kept[0] = length
                for x in range(1, length + 1):
                    kept[u(x)] = word[u(x)]
        if slots:
            for x in range(len(total)):
                total[x] += summed[x]
        added += scratch.kept_counts[slot]
        if ngrams.word_ngrams > 1:
            scratch.word_hashes[words], words = np.int32(key), words + 1
        if is_end:
            break
    return added + _add_word_ngrams(ngrams, vectors, scratch, words, total)


@_compiled
def mean_vectors(
    ngrams: Ngrams,
    vectors: Vectors,
    scratch: Scratch,
    data: Array,
    offsets: Array,
    means: Array,
    counts: Array,
) -> None:
    """For each text of an Arrow array, the mean of its rows and how many they were."""
    for text in range(len(offsets) - 1):
        total = means[text]
        for x in range(len(total)):
            total[x] = 0
        counts[text] = _add_text(
            ngrams, vectors, scratch, data[offsets[text] : offsets[text + 1]], total
        )
        share = np.float32(1 / max(counts[text], 1))
        for x in range(len(total)):
            total[x] *= share


@_compiled
def multiply(means: Array, weights: Array, logits: Array) -> None:
    """Add means @ weights to logits. A BLAS would round differently in each size of batch."""
    for start in range(0, weights.shape[1], _LABELS_AT_ONCE):
        end = min(start + _LABELS_AT_ONCE, weights.shape[1])
        for text in range(0, len(means), TEXTS_AT_ONCE):
            p, q = logits[text, start:end], logits[text + 1, start:end]
            r, s = logits[text + 2, start:end], logits[text + 3, start:end]
            for row in range(0, len(weights), TEXTS_AT_ONCE):
                a, b = weights[row, start:end], weights[row + 1, start:end]
                c, d = weights[row + 2, start:end], weights[row + 3, start:end]
                mp, mq = _four(means[text], row), _four(means[text + 1], row)
                mr, ms = _four(means[text + 2], row), _four(means[text + 3], row)
                for x in range(end - start):
                    column = a[x], b[x], c[x], d[x]
                    p[x], q[x] = _plus_dot(p[x], mp, column), _plus_dot(q[x], mq, column)
                    r[x], s[x] = _plus_dot(r[x], mr, column), _plus_dot(s[x], ms, column)


@_inlined
def _four(values: Array, first: int) -> Any:
    return values[first], values[first + 1], values[first + 2], values[first + 3]


@_inlined
def _plus_dot(total: Any, a: Any, b: Any) -> Any:
    return total + a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]


@_compiled
def descend(right: Array, children: Array, nodes: Array) -> None:
    """Give each node of a label tree its probability, from each fork's of turning `right`."""
    labels = len(children) + 1
    for text in range(len(right)):
        reached, turns = nodes[text], right[text]
        reached[len(reached) - 1] = 1
        for fork in range(len(children) - 1, -1, -1):
            above = reached[u(labels + fork)]
            # fastText adds 1e-5 at each step.
            reached[u(children[fork, 0])] = above * (1 - turns[u(fork)] + 1e-5)
            reached[u(children[fork, 1])] = above * (turns[u(fork)] + 1e-5)
