"""Tells whether two texts have the same letters, whatever their case, punctuation and spacing."""

import unicodedata
from functools import cache

import numba
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Keys = NDArray[np.uint64]

NO_LETTERS = 0  # The key of a text that has none. Such texts are not the same.

_BASE, _MODULUS = 0x9E3779B97F4A7C15, 2**64
_END_OF_LETTERS = 0x40000
_VARIATION_SELECTORS = range(0xFE00, 0xFE10)  # They are marks, and mostly follow an emoji.
# Tools disagree on the cases of Turkish İ and ı, so the dot above never counts.
_WITHOUT_DOTS = str.maketrans({"\u0307": None, "ı": "i"})


def letter_keys(texts: pa.Array) -> Keys:
    """A 64-bit hash of each text's letters and marks, in Unicode's NFKD and case folding."""
    filled = texts.fill_null("").cast(pa.large_string())
    _, offsets, data = filled.buffers()
    ends = np.frombuffer(offsets, np.int64, len(filled) + 1, 8 * filled.offset)
    keys: Keys = _hash_texts(np.frombuffer(data or b"", np.uint8), ends, _steps())
    return keys


@cache
def _steps() -> Keys:
    """For each character, what the hash is multiplied by and what is then added to it.

    A character that folds into several letters takes their steps at once, and any other none.
    """
    steps = np.zeros((_END_OF_LETTERS + 1, 2), np.uint64)
    steps[:, 0] = 1
    for code in range(_END_OF_LETTERS):
        if _is_letter(character := chr(code)):
            folded = unicodedata.normalize("NFKD", character).casefold().translate(_WITHOUT_DOTS)
            factor, added = 1, 0
            for letter in filter(_is_letter, folded):
                factor, added = factor * _BASE, added * _BASE + ord(letter)
            steps[code] = factor % _MODULUS, added % _MODULUS
    return steps


def _is_letter(character: str) -> bool:
    return unicodedata.category(character)[0] in "LM" and ord(character) not in _VARIATION_SELECTORS


@numba.njit(nogil=True)  # type: ignore[untyped-decorator]
def _hash_texts(data: NDArray[np.uint8], ends: NDArray[np.int64], steps: Keys) -> Keys:
    keys = np.zeros(len(ends) - 1, np.uint64)
    for row in range(len(keys)):
        key, place = np.uint64(0), ends[row]
        while place < ends[row + 1]:
            code = np.int64(data[place])
            following = int(code >= 0xC0) + int(code >= 0xE0) + int(code >= 0xF0)  # In UTF-8.
            if following:
                code &= 0x3F >> following
            for byte in range(place + 1, place + 1 + following):
                code = code << 6 | np.int64(data[byte]) & 0x3F
            code = min(code, np.int64(_END_OF_LETTERS))
            key = key * steps[code, 0] + steps[code, 1]
            place += 1 + following
        keys[row] = key
    return keys
