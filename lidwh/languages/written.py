"""Finds the script that a text is written in, for whole columns of texts at a time."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex
from numpy.typing import NDArray

NO_SCRIPT = "Zyyy"

_CHARACTERS_READ = 200
_SPREAD_CHARACTERS = 32
_IN_WIDE_USE = (
    *("Latn", "Cyrl", "Arab", "Deva", "Hani", "Hang", "Adlm", "Armn", "Beng", "Cans", "Cher"),
    *("Ethi", "Geor", "Grek", "Gujr", "Guru", "Hebr", "Java", "Khmr", "Knda", "Laoo", "Mlym"),
    *("Mong", "Mtei", "Mymr", "Nkoo", "Olck", "Orya", "Sinh", "Syrc", "Taml", "Telu", "Tfng"),
    *("Thaa", "Thai", "Tibt", "Vaii", "Yiii"),
)
# Each group of the pattern is one bit. The first is for what is no letter, the last for any other.
_GROUPS = [r"\P{L}", r"[\p{Hira}\p{Kana}]", *(rf"\p{{sc={x}}}" for x in _IN_WIDE_USE), "."]
_PATTERN = regex.compile("|".join(f"({group})" for group in _GROUPS))
WRITTEN_SCRIPTS = ("Jpan", *_IN_WIDE_USE)
_NAMES = pa.array([None, *WRITTEN_SCRIPTS, None], pa.string())
_NO_LETTER, _KANA, _HAN = 1, 2, 4 << _IN_WIDE_USE.index("Hani")

_bit_of_character = np.zeros(0x110000, np.int64)  # Filled in as characters are met.


def written_scripts(texts: pa.Array) -> pa.Array:
    """The script of most letters at the start of each text. Null if it has none in wide use."""
    starts = pc.utf8_slice_codeunits(texts.fill_null(""), 0, _CHARACTERS_READ)
    whole = pc.binary_join(pa.ListArray.from_arrays([0, len(starts)], starts), " ")[0].as_py()
    return _scripts(whole, pc.utf8_length(starts).to_numpy())


def document_scripts(texts: Sequence[str]) -> pa.Array:
    """The same for web pages, which often begin with an English menu, by letters from all over.

    It gives `NO_SCRIPT` in place of null.
    """
    # An odd step does not fall into the rhythm of a text whose every other character is a space.
    spread = [text[:: len(text) // _SPREAD_CHARACTERS | 1] for text in texts]
    lengths = np.fromiter(map(len, spread), np.int32, len(spread))
    return _scripts(" ".join(spread), lengths).fill_null(NO_SCRIPT)


def _scripts(joined: str, lengths: NDArray[np.int32]) -> pa.Array:
    """`joined` has a space between one text and the next."""
    codes = np.frombuffer(f"{joined} ".encode("utf-32-le", "replace"), "<u4")
    bits, lengths = _bits(codes), lengths + 1
    present = np.bitwise_or.reduceat(bits, lengths.cumsum() - lengths) & ~_NO_LETTER
    found = np.maximum(present, _NO_LETTER)
    if (is_mixed := present & (present - 1) > 0).any():
        is_theirs = is_mixed.repeat(lengths)
        found[is_mixed] = _middle_letters(codes[is_theirs], bits[is_theirs], lengths[is_mixed])
    found[(found == _HAN) & (present & _KANA > 0)] = _KANA
    return _NAMES.take(np.log2(found).astype(np.int8))


def _bits(codes: NDArray[np.uint32]) -> NDArray[np.int64]:
    bits = _bit_of_character.take(codes)
    if bits.all():
        return bits
    for code in pc.unique(codes[bits == 0]).tolist():
        match = _PATTERN.match(chr(code))
        assert match and match.lastindex
        _bit_of_character[code] = 1 << (match.lastindex - 1)
    return _bit_of_character.take(codes)


def _middle_letters(
    codes: NDArray[np.uint32], bits: NDArray[np.int64], lengths: NDArray[np.int32]
) -> NDArray[np.int64]:
    """A script's letters lie together in Unicode, so the middle one in sorted order is of most."""
    rows = np.arange(len(lengths)).repeat(lengths)[bits != _NO_LETTER]
    in_order = np.sort(rows << 32 | codes[bits != _NO_LETTER])
    letters = np.bincount(rows)
    middle = in_order[letters.cumsum() - letters + letters // 2]
    return _bits(middle.astype(np.uint32))
