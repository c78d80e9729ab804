"""Counts each text's letters, digits and symbols, and finds the script that it is written in."""

from contextlib import suppress
from functools import cache

import numpy as np
import pyarrow as pa
import regex
from langcodes.data_dicts import ALL_SCRIPTS
from numpy.typing import NDArray

from lidwh.curation.columns import with_columns

# The first classes of characters. Each script is one more.
_SPACE, _DIGIT, _SYMBOL, _SHARED_LETTER, _FIRST_SCRIPT = range(5)
_NO_SCRIPT = {"Zinh", "Zyyy", "Zzzz", "Qaai", "Qaac"}
# In these a character is a word or a syllable, and says as much as several Latin letters.
_WEIGHTS = {"Hani": 3, "Yiii": 3, "Hang": 2, "Hira": 2, "Kana": 2, "Ethi": 2, "Vaii": 2}


def measure(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Add each text's counts of letters, digits and symbols, and its script.

    Combining marks are letters: without them Thai or Hindi would be half symbols.
    """
    classes, scripts = _character_classes()
    texts = batch["text"].to_pylist()
    codes = np.frombuffer("".join(texts).encode("utf-32-le"), "<u4")
    rows = np.repeat(np.arange(len(texts)), [len(text) for text in texts])
    found, width = classes[codes], _FIRST_SCRIPT + len(scripts)
    counts = np.bincount(rows * width + found, minlength=len(texts) * width).reshape(-1, width)
    weights = np.array([_WEIGHTS.get(script, 1) for script in scripts])
    weighted = counts[:, _FIRST_SCRIPT:] * weights
    repeats = (codes[1:] == codes[:-1]) & (rows[1:] == rows[:-1]) & (found[1:] >= _SHARED_LETTER)
    measures = {
        "letters": counts[:, _SHARED_LETTER:].sum(axis=1),
        "weighted_letters": weighted.sum(axis=1) + counts[:, _SHARED_LETTER],
        "repeated_letters": np.bincount(rows[1:][repeats], minlength=len(texts)),
        "digits": counts[:, _DIGIT],
        "symbols": counts[:, _SYMBOL],
    }
    columns = {name: pa.array(values, pa.int32()) for name, values in measures.items()}
    return with_columns(batch, columns | {"written_script": _main_script(weighted, scripts)})


def _main_script(letters: NDArray[np.int64], scripts: list[str]) -> pa.Array:
    han, hiragana, katakana, hangul = map(scripts.index, ("Hani", "Hira", "Kana", "Hang"))
    votes = letters.copy()
    votes[:, hiragana] += votes[:, katakana]
    # Han characters beside kana are Japanese, and beside Hangul they are Korean.
    for partner in (hiragana, hangul):
        votes[:, partner] += (10 * votes[:, partner] > votes[:, han]) * votes[:, han]
    names = pa.array(["Jpan" if script in ("Hira", "Kana") else script for script in scripts])
    return names.take(pa.array(votes.argmax(axis=1), mask=~votes.any(axis=1)))


@cache
def _character_classes() -> tuple[NDArray[np.uint8], list[str]]:
    """The class of every code point, and the ISO 15924 codes of the classes that are scripts."""
    everything = np.arange(0x110000, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
    classes = np.full(len(everything), _SYMBOL, np.uint8)
    patterns = {_SPACE: r"[\s\p{Cf}]+", _DIGIT: r"\p{N}+", _SHARED_LETTER: r"[\p{L}\p{M}]+"}
    for number, pattern in patterns.items():
        for run in regex.finditer(pattern, everything):
            classes[run.start() : run.end()] = number
    # Variation selectors are marks, but what they follow is nearly always an emoji.
    classes[0xFE00:0xFE10] = _SPACE
    codes = np.flatnonzero(classes == _SHARED_LETTER)
    letters = "".join(map(chr, codes))
    scripts: list[str] = []
    for script in sorted(ALL_SCRIPTS - _NO_SCRIPT):
        # ISO 15924 also has codes, such as Hans and Latf, that are no script to Unicode.
        with suppress(regex.error):
            for run in regex.finditer(rf"\p{{Script={script}}}+", letters):
                classes[codes[run.start() : run.end()]] = _FIRST_SCRIPT + len(scripts)
            scripts.append(script)
    return classes, scripts
