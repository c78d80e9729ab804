"""A model's whole words, in a hash table that is searched eight bytes at a time."""

from typing import Any, NamedTuple

import numpy as np

from lidwh.predictors.ngram.compiling import compiled, inlined, signed, u
from lidwh.predictors.ngram.simd import load_eight, prefetch
from lidwh.predictors.ngram.weights import Array, NgramWeights, frozen

UNKNOWN, SKIPPED = -1, -2

_MIXER = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio, which spreads keys well.
_LOW_HALF = np.uint64(0xFFFFFFFF)


class Vocabulary(NamedTuple):
    """The words, joined into one text, and a table of them."""

    text: Array
    offsets: Array
    rows: Array
    slots: Array  # Half of a word's key, then its number plus one. Zero where there is no word.


def vocabulary_of(weights: NgramWeights) -> Vocabulary:
    """Index a model's words."""
    rows = np.array(weights.word_rows, np.int32)
    vocabulary = Vocabulary(
        frozen(np.frombuffer(b"".join(weights.words), np.uint8), np.uint8),
        np.cumsum([0, *map(len, weights.words)], dtype=np.int64),
        np.where(rows < 0, np.int32(SKIPPED), rows),
        # In a sparse table, most unknown words meet an empty slot at once.
        np.zeros(max(2 * len(rows) + 1, 1 << 16), np.uint64),
    )
    _fill_slots(vocabulary.text, vocabulary.offsets, vocabulary.slots)
    return vocabulary


@inlined
def eight_bytes(text: Array, start: int, end: int) -> Any:
    """The first bytes of text[start:end] as a number, with zeros for any that it lacks."""
    if start + 8 <= len(text):
        missing = u(4 * max(start + 8 - end, 0))
        return load_eight(text, start) & (~u(0) >> missing >> missing)  # 64 at once is undefined.
    value = u(0)
    while end > start:
        end -= 1
        value = value << u(8) | u(text[u(end)])
    return value


@inlined
def key_of(text: Array, start: int, end: int) -> Any:
    """The hash of the word text[start:end]."""
    key = u(0)
    while start < end:
        key = (key ^ eight_bytes(text, start, end)) * _MIXER
        key, start = key ^ key >> u(32), start + 8
    return key


@inlined
def _first_slot(slots: Array, key: Any) -> Any:
    return (key >> u(32)) * u(len(slots)) >> u(32)


@compiled
def _fill_slots(text: Array, offsets: Array, slots: Array) -> None:
    for word in range(len(offsets) - 2, -1, -1):  # Of two equal words the last one counts.
        key = key_of(text, offsets[word], offsets[word + 1])
        slot = _first_slot(slots, key)
        while slots[slot]:
            slot = (slot + u(1)) % u(len(slots))
        slots[slot] = key << u(32) | u(word + 1)


@inlined
def prefetch_word(vocabulary: Vocabulary, key: Any) -> None:
    """Start to fetch what `row_of` will read."""
    prefetch(vocabulary.slots, signed(_first_slot(vocabulary.slots, key)))


@inlined
def row_of(vocabulary: Vocabulary, key: Any, text: Array, start: int, end: int) -> Any:
    """The row of the word text[start:end], or else UNKNOWN or SKIPPED."""
    slots = vocabulary.slots
    slot = _first_slot(slots, key)
    while slots[slot]:
        if slots[slot] >> u(32) == key & _LOW_HALF:
            word = (slots[slot] & _LOW_HALF) - u(1)
            first, last = vocabulary.offsets[word], vocabulary.offsets[word + u(1)]
            is_same, place = last - first == end - start, start
            while is_same and place < end:
                is_same = eight_bytes(text, place, end) == eight_bytes(vocabulary.text, first, last)
                first, place = first + 8, place + 8
            if is_same:
                return vocabulary.rows[word]
        slot = slot + u(1) if slot + u(1) < u(len(slots)) else u(0)
    return UNKNOWN
