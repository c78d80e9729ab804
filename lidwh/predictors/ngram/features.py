"""Finds the rows of a model's matrix that each text adds up, in fastText's order.

A text is read through a window of characters, by passes that each do one thing. Nearly none has a
branch that depends on the text, since the processor would guess it wrongly at every word.

A feature is a word's row, or `first_bucket` plus an n-gram's bucket. That is also its row, unless
the model was pruned.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from lidwh.predictors.ngram.compiling import compiled, inlined, u
from lidwh.predictors.ngram.simd import count_bits, load_eight
from lidwh.predictors.ngram.vocabulary import (
    SKIPPED,
    UNKNOWN,
    Vocabulary,
    eight_bytes,
    key_of,
    prefetch_word,
    row_of,
    vocabulary_of,
)
from lidwh.predictors.ngram.weights import LONGEST_NGRAM, Array, NgramWeights, frozen

WINDOW = 1024  # Bytes. Its arrays stay in the processor's cache, and the longest n-gram fits.
ROWS_AT_ONCE = 1 << 20

_ROUND = 32  # Characters that are hashed together, so that no scalar loop has to finish the job.
_FNV_START, _FNV_PRIME = np.uint32(2166136261), np.uint32(16777619)
_WORD_NGRAM_FACTOR = np.uint64(116049371)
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
        self.settings = Settings(
            weights.first_bucket,
            buckets,
            0xFFFFFFFF // buckets,
            shortest,
            weights.longest if weights.longest >= shortest else 0,
            max(weights.word_ngrams, 1),
            weights.reads_lines,
            *_end_of_line(weights),
            nothing=64 * len(self.kept) - 1,
        )


class RowFinder:
    """Finds texts' rows for one thread, in working memory of a fixed size."""

    def __init__(self, features: Features) -> None:
        self._features, settings = features, features.settings
        lines = len(range(settings.shortest, settings.longest + 1))
        self.most_rows = ROWS_AT_ONCE + (WINDOW + 2) * (lines + 1 + settings.word_ngrams)
        self._rows = np.empty(self.most_rows, np.uint32)
        self._window = Window(
            text=np.zeros(WINDOW + 8, np.uint8),
            characters=np.zeros(WINDOW + LONGEST_NGRAM, np.uint32),
            gaps=np.zeros(WINDOW + 1, np.int32),
            keys=np.zeros(WINDOW, np.uint64),
            hashes=np.zeros(WINDOW, np.uint32),
            closed=np.zeros(WINDOW, np.uint32),
            # Lines that lay a power of two apart would push each other out of the cache.
            ngrams=np.zeros((lines, WINDOW + 16), np.uint32),
            known=np.zeros((WINDOW, 2), np.int32),
            word_hashes=np.empty(self.most_rows if settings.word_ngrams > 1 else 0, np.int32),
        )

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


def _end_of_line(weights: NgramWeights) -> tuple[int, int]:
    """The row and the hash of the word </s>."""
    key = int(_FNV_START)
    for byte in b"</s>":
        key = (key ^ byte) * int(_FNV_PRIME) % 2**32
    pairs = zip(weights.words, weights.word_rows, strict=True)
    return [UNKNOWN, *(row for word, row in pairs if word == b"</s>")][-1], key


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
    count = gaps = np.int64(0)
    for x in range(size):
        value = load_eight(window.text, x)
        window.characters[u(count)], window.gaps[u(gaps)] = value, count << 16 | x
        gaps += np.uint8(value) == 0
        count += _begins_character(value)
    window.gaps[gaps] = count << 16 | size
    return count, gaps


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
    buckets = np.uint32(settings.buckets)
    # Processors cannot divide vectors. This quotient is right, or one too small.
    quotient = np.uint32(u(key) * u(np.uint32(settings.inverse_of_buckets)) >> u(32))
    rest = np.uint32(key - quotient * buckets)
    feature = np.uint32(settings.first_bucket + min(rest, np.uint32(rest - buckets)))
    return min(np.uint32(feature | closed), np.uint32(settings.nothing))


@inlined
def _hash_ngrams(settings: Settings, window: Window, count: int) -> None:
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
def _keep(kept: Array, feature: Any, rows: Array, count: int) -> int:
    """Append a feature if it has a row, with no branch. Return the new count."""
    rows[u(count)] = feature
    return count + np.int64(kept[u(feature) >> u(6)] >> (u(feature) & u(63)) & u(1))


@inlined
def _keep_in_order(
    kept: Array, window: Window, done: int, known: int, rows: Array, count: int
) -> int:
    """Append a window's features: each word's own, then its n-grams by where they start."""
    x = u(0)
    for word in range(known + 1):
        end = u(window.known[word, 0] if word < known else done)
        while x < end:
            for line in range(len(window.ngrams)):
                count = _keep(kept, window.ngrams[line, x], rows, count)
            x += u(1)
        if word < known:
            rows[u(count)], count = window.known[word, 1], count + 1
    return count


@inlined
def _word_after(window: Window, text: Array, offset: int, gap: int) -> tuple[int, int]:
    start = offset + (window.gaps[u(gap)] & 0xFFFF) + 1
    end = offset + (window.gaps[u(gap + 1)] & 0xFFFF)
    if end == offset + WINDOW:
        while end < len(text) and not _is_space(text[u(end)]):
            end += 1
    return start, end


@inlined
def _find_words(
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
    known = np.int64(0)
    for number in range(gaps):
        start, end = _word_after(window, text, offset, number)
        window.keys[number] = key_of(text, start, end)
        prefetch_word(vocabulary, window.keys[number])
    for number in range(gaps):
        gap, next_gap = window.gaps[number] >> 16, window.gaps[number + 1] >> 16
        start, end = _word_after(window, text, offset, number)
        if start == end:
            continue
        row = row_of(vocabulary, window.keys[number], text, start, end)
        if settings.reads_lines:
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
def _add_word_ngrams(
    settings: Settings, kept: Array, hashes: Array, firsts: int, rows: Array, count: int
) -> int:
    """Append the word n-grams that start at the first words. Return the new count."""
    for first in range(firsts):
        key = u(np.int64(hashes[first]))
        for last in range(first + 1, min(first + settings.word_ngrams, len(hashes))):
            key = key * _WORD_NGRAM_FACTOR + u(np.int64(hashes[last]))
            count = _keep(kept, u(settings.first_bucket) + key % u(settings.buckets), rows, count)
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
    count, most_a_character = np.int64(0), len(window.ngrams) + 1 + settings.word_ngrams
    room = len(rows) - (WINDOW + 2) * most_a_character  # So much always leaves room for a window.
    for number in range(len(offsets) - 1):
        text = data[offsets[number] : offsets[number + 1]]
        if number and count + (len(text) + 2) * most_a_character > room:
            return number
        place, words = resume[0], resume[1]
        while True:
            done, known, place, words = _find_words(
                settings, vocabulary, window, text, place, words
            )
            _hash_ngrams(settings, window, done)
            count = _keep_in_order(kept, window, done, known, rows, count)
            if place >= len(text) or count + words * (settings.word_ngrams - 1) > room:
                break

        is_finished = place >= len(text)
        if is_finished and settings.reads_lines:
            if settings.end_of_line_row >= 0:
                rows[count], count = settings.end_of_line_row, count + 1
            if settings.word_ngrams > 1:
                window.word_hashes[words], words = settings.end_of_line_hash, words + 1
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
