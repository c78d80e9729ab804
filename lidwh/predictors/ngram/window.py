"""The passes that find the features in a window on a text: words, hashes, and what is kept.

A feature is a word's row, or `first_bucket` plus an n-gram's bucket. The loops over bytes and
characters have no branch that depends on the text, which the processor would often mispredict.
"""

from typing import Any, NamedTuple

import numpy as np

from lidwh.predictors.ngram.compiling import inlined, signed, u
from lidwh.predictors.ngram.simd import load_eight
from lidwh.predictors.ngram.vocabulary import (
    SKIPPED,
    UNKNOWN,
    Vocabulary,
    eight_bytes,
    key_of,
    prefetch_word,
    row_of,
)
from lidwh.predictors.ngram.weights import LONGEST_NGRAM, Array

WINDOW = 1024  # Bytes. Its arrays stay in the processor's cache, and the longest n-gram fits.

_ROUND = 32  # Characters that are hashed together, so that no scalar loop has to finish the job.
_FNV_START, _FNV_PRIME = np.uint32(2166136261), np.uint32(16777619)
_ALL_BITS = np.uint32(0xFFFFFFFF)
_END_OF_LINE = np.uint64(int.from_bytes(b"</s>", "little"))
_LABEL_START = np.uint64(int.from_bytes(b"__label_", "little"))  # One more underscore follows.


class Settings(NamedTuple):
    """The numbers that say which features a text has."""

    first_bucket: int
    buckets: int
    inverse_of_buckets: int  # In units of 2**-32.
    shortest: int
    longest: int
    word_ngrams: int
    reads_lines: bool
    end_of_line_row: int
    end_of_line_hash: int
    nothing: int  # A feature that no model has, for the places where there is none.


class Window(NamedTuple):
    """The passes' working memory."""

    text: Array  # Its bytes, with zero for each gap: a space, or either end of the text.
    characters: Array  # The four bytes from each one's start on, the first lowest.
    gaps: Array  # Each one's place among the characters, and in the low 16 bits among the bytes.
    keys: Array  # The vocabulary's hash of the word after each gap.
    hashes: Array  # fastText's hash of the n-gram that starts at each character, as it grows.
    closed: Array  # All bits are set once that n-gram has reached the end of its word.
    ngrams: Array  # A line for each size: the feature that starts at each character.
    known: Array  # For each word that has a row: the gap before it, and that row.
    word_hashes: Array  # For word n-grams.


def empty_window(sizes: int, word_hashes: int) -> Window:
    """A window for so many sizes of character n-gram."""
    return Window(
        text=np.zeros(WINDOW + 8, np.uint8),
        characters=np.zeros(WINDOW + LONGEST_NGRAM, np.uint32),
        gaps=np.zeros(WINDOW + 1, np.int32),
        keys=np.zeros(WINDOW, np.uint64),
        hashes=np.zeros(WINDOW, np.uint32),
        closed=np.zeros(WINDOW, np.uint32),
        # Lines that lay a power of two apart would push each other out of the cache.
        ngrams=np.zeros((sizes, WINDOW + 16), np.uint32),
        known=np.zeros((WINDOW, 2), np.int32),
        word_hashes=np.empty(word_hashes, np.int32),
    )


def word_hash(word: bytes) -> int:
    """fastText's hash of an ASCII word."""
    key = int(_FNV_START)
    for byte in word:
        key = (key ^ byte) * int(_FNV_PRIME) % 2**32
    return key


@inlined
def _is_space(byte: Any) -> Any:
    return (byte == 32) | (np.uint8(byte - 9) < 5) | (byte == 0)


@inlined
def _begins_character(byte: Any) -> Any:
    return np.int8(byte) >= -64  # The later bytes of a character are 10xxxxxx.


@inlined
def _hashed(key: Any, byte: Any) -> Any:
    """A step of FNV-1a. fastText extends the byte's sign."""
    return np.uint32((key ^ np.uint32(np.int8(byte))) * _FNV_PRIME)


@inlined
def _unpack(window: Window, text: Array, start: int) -> tuple[int, int]:
    """Fill the window from a place on, which is -1 at first. Count its characters and its gaps."""
    size = min(len(text) + 1 - start, WINDOW)
    window.text[0] = window.text[size - 1] = 0
    for x in range(start < 0, min(len(text) - start, size)):
        byte = text[u(start + x)]
        window.text[u(x)] = 0 if _is_space(byte) else byte
    count = gaps = signed(0)
    for x in range(size):
        value = load_eight(window.text, x)
        window.characters[u(count)], window.gaps[u(gaps)] = value, count << 16 | x
        gaps += np.uint8(value) == 0
        count += _begins_character(value)
    window.gaps[gaps] = count << 16 | size
    return count, gaps


@inlined
def _word_after(window: Window, text: Array, offset: int, gap: int) -> tuple[int, int]:
    """Where the word after a gap starts and ends in the text, also if that is beyond the window."""
    start = offset + (window.gaps[u(gap)] & 0xFFFF) + 1
    end = offset + (window.gaps[u(gap + 1)] & 0xFFFF)
    if end == offset + WINDOW:
        while end < len(text) and not _is_space(text[u(end)]):
            end += 1
    return start, end


@inlined
def find_words(
    settings: Settings,
    vocabulary: Vocabulary,
    window: Window,
    text: Array,
    offset: int,
    words: int,
) -> tuple[int, int, int, int]:
    """Look up the words that start in the window, and blank out those that are skipped.

    Return how many characters are dealt with, how many words are known, the place of the next
    window, and the new number of word hashes.
    """
    count, gaps = _unpack(window, text, offset)
    # The last characters only complete earlier n-grams, and start the next window.
    done, resume = count - 1, len(text)
    if offset + WINDOW <= len(text):
        done, resume = count, offset + WINDOW
        while done > max(count - settings.longest - 1, 1):
            resume -= 1
            done -= _begins_character(text[resume])
    while gaps and window.gaps[gaps - 1] >> 16 >= done:
        gaps -= 1
    known = signed(0)
    for number in range(gaps):  # A large vocabulary's slots are fetched side by side.
        start, end = _word_after(window, text, offset, number)
        window.keys[number] = key_of(text, start, end)
        prefetch_word(vocabulary, window.keys[number])
    for number in range(gaps):
        gap, next_gap = window.gaps[number] >> 16, window.gaps[number + 1] >> 16
        start, end = _word_after(window, text, offset, number)
        if start == end:
            continue
        row = row_of(vocabulary, window.keys[number], text, start, end)
        if settings.reads_lines:  # It stops at </s>, and skips what begins with __label__.
            first_bytes = eight_bytes(text, start, end)
            if first_bytes == _END_OF_LINE:
                return gap, known, len(text), words
            if first_bytes == _LABEL_START and row == UNKNOWN and end > start + 8:
                row = SKIPPED if text[start + 8] == ord("_") else row
        if row == SKIPPED:
            for x in range(gap, next_gap):
                window.characters[x] = 0
            resume = max(resume, end)
            continue
        window.known[u(known), 0], window.known[u(known), 1] = gap, row
        known += row != UNKNOWN
        if settings.word_ngrams > 1:
            key = _FNV_START
            for place in range(start, end):
                key = _hashed(key, text[u(place)])
            window.word_hashes[words], words = key, words + 1
    return done, known, resume, words


@inlined
def _with_character(key: Any, character: Any, bracket: Any) -> Any:
    """Hash a character's one to four bytes, or for a gap the bracket that it stands for."""
    lead = np.uint32(character & 0xFF)
    one = _hashed(key, lead if lead else np.uint32(bracket))
    two = _hashed(one, np.uint32(character >> 8))
    three = _hashed(two, np.uint32(character >> 16))
    four = _hashed(three, np.uint32(character >> 24))
    key = two if lead >= 0xC0 else one
    key = three if lead >= 0xE0 else key
    return four if lead >= 0xF0 else key


@inlined
def _bits_if_gap(character: Any) -> Any:
    return np.uint32(0) if character & 0xFF else _ALL_BITS


@inlined
def _feature(settings: Settings, key: Any, closed: Any) -> Any:
    """The feature of an n-gram's hash, or `nothing` if it is closed."""
    buckets = np.uint32(settings.buckets)
    # Processors cannot divide vectors. This quotient is right, or one too small.
    quotient = np.uint32(u(key) * u(np.uint32(settings.inverse_of_buckets)) >> u(32))
    rest = np.uint32(key - quotient * buckets)
    feature = np.uint32(settings.first_bucket + min(rest, np.uint32(rest - buckets)))
    return min(np.uint32(feature | closed), np.uint32(settings.nothing))


@inlined
def hash_ngrams(settings: Settings, window: Window, count: int) -> None:
    """Find the n-grams that start at the first characters. LLVM turns this into vector code."""
    characters, hashes, closed = window.characters, window.hashes, window.closed
    count += -count % _ROUND
    for x in range(count):
        hashes[x] = _with_character(_FNV_START, characters[x], np.uint32(ord("<")))
        closed[x] = _bits_if_gap(characters[x] | characters[x + 1])  # No word is between them.
        if settings.shortest == 1 <= settings.longest:
            window.ngrams[0, x] = _feature(settings, hashes[x], _bits_if_gap(characters[x]))
    for size in range(2, settings.longest + 1):
        # Those that are too short are overwritten by the shortest that count.
        line = window.ngrams[max(size - settings.shortest, 0)]
        for x in range(count):
            hashes[x] = _with_character(hashes[x], characters[u(x + size - 1)], np.uint32(ord(">")))
        for x in range(count):
            line[x] = _feature(settings, hashes[x], closed[x])
            closed[x] |= _bits_if_gap(characters[u(x + size - 1)])


@inlined
def keep(kept: Array, feature: Any, rows: Array, count: int) -> int:
    """Append a feature if it has a row, with no branch. Return the new count."""
    rows[u(count)] = feature
    is_kept: int = signed(kept[u(feature) >> u(6)] >> (u(feature) & u(63)) & u(1))
    return count + is_kept


@inlined
def keep_in_order(
    kept: Array, window: Window, done: int, known: int, rows: Array, count: int
) -> int:
    """Append a window's features: each word's own, then its n-grams by where they start."""
    x = u(0)
    for word in range(known + 1):
        end = u(window.known[word, 0] if word < known else done)
        while x < end:
            for line in range(len(window.ngrams)):
                count = keep(kept, window.ngrams[line, x], rows, count)
            x += u(1)
        if word < known:
            rows[u(count)], count = window.known[word, 1], count + 1
    return count
