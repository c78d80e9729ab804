"""A softmax over the mean of hashed character n-gram vectors: fastText's and ConLID's shape.

Hashing is done for many texts at once, and the output layer is one matrix product. The vectors
stay in the model's file, mapped into memory, so all workers share one copy.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from lidwh.predictors.base import Guess

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]

_FNV_START = np.uint32(2166136261)
_FNV_PRIME = np.uint32(16777619)
_BATCH_TEXTS = 256
_GATHER_ROWS = 256  # Few enough to be summed while they are still in the processor's cache.


def map_matrix(path: Path, offset: int, rows: int, columns: int) -> NDArray[np.uint8]:
    """Map float32 rows as bytes. NumPy would copy the whole of a misaligned float array."""
    return np.asarray(np.memmap(path, np.uint8, "r", offset, (rows, 4 * columns)))


@dataclass(frozen=True, kw_only=True)
class NgramSoftmax:
    labels: Sequence[str]
    vectors: NDArray[np.uint8]
    output: Floats  # One row a label.
    bias: Floats | None = None
    first_bucket: int  # Rows before it belong to whole words.
    buckets: int
    shortest: int
    longest: int

    def rank(
        self, words: Sequence[list[bytes]], word_rows: Sequence[list[int]], k: int
    ) -> list[list[Guess]]:
        """Each text is given as its words, and the rows of those that are in the vocabulary."""
        rankings = []
        for start in range(0, len(words), _BATCH_TEXTS):
            batch = slice(start, start + _BATCH_TEXTS)
            rankings += self._top(*self._means(words[batch], word_rows[batch]), k)
        return rankings

    def _means(
        self, words: Sequence[list[bytes]], word_rows: Sequence[list[int]]
    ) -> tuple[Floats, list[int]]:
        sums = np.zeros((len(words), self.output.shape[1]), np.float32)
        ones = np.ones(_GATHER_ROWS, np.float32)
        counts = []
        for total, known, hashed in zip(sums, word_rows, self.ngram_rows(words), strict=True):
            rows = np.concatenate([np.array(known, np.int64), hashed])
            counts.append(len(rows))
            for start in range(0, len(rows), _GATHER_ROWS):
                gathered = self.vectors.take(rows[start : start + _GATHER_ROWS], 0).view("<f4")
                total += ones[: len(gathered)] @ gathered
        return sums / np.maximum(counts, 1).astype(np.float32)[:, None], counts

    def ngram_rows(self, words: Sequence[list[bytes]]) -> list[Integers]:
        """For each text, the rows of every n-gram of every `<word>`."""
        flat = [word for text in words for word in text]
        if not flat:
            return [np.empty(0, np.int64)] * len(words)
        data = np.frombuffer(b"<" + b"><".join(flat) + b">", np.int8)
        starts = np.flatnonzero(data >= -64)  # Every byte but UTF-8's continuation bytes.
        byte_ends = np.cumsum(np.fromiter(map(len, flat), np.int64, len(flat)) + 2)
        word_ends = np.searchsorted(starts, byte_ends)
        lengths = np.diff(word_ends, prepend=0)
        characters_left = np.repeat(word_ends, lengths) - np.arange(len(starts))

        sizes = np.arange(max(self.shortest, 1), self.longest + 1)
        fits = characters_left[:, None] >= sizes
        if sizes[0] == 1:  # A bracket alone is no n-gram.
            fits[word_ends - 1, 0] = fits[word_ends - lengths, 0] = False
        hashes = _hashes(data, starts, self.longest)[sizes[0] - 1 :].T
        rows = (hashes[fits] % np.uint32(self.buckets)).astype(np.int64) + self.first_bucket

        rows_before = np.concatenate([[0], np.cumsum(fits.sum(1))])
        text_ends = np.concatenate([[0], word_ends])[np.cumsum(list(map(len, words)))]
        return np.split(rows, rows_before[text_ends[:-1]])

    def _top(self, means: Floats, counts: list[int], k: int) -> list[list[Guess]]:
        logits = means @ self.output.T
        if self.bias is not None:
            logits += self.bias
        best = logits.argmax(1)[:, None] if k == 1 else np.argsort(-logits, 1, kind="stable")[:, :k]
        logits -= logits.max(1, keepdims=True)
        # The floor avoids subnormal numbers, which are very slow and too small to matter.
        weights = np.exp(np.maximum(logits, -80, out=logits), out=logits)
        scores = np.take_along_axis(weights, best, 1) / weights.sum(1, keepdims=True)
        return [
            [Guess(self.labels[i], score) for i, score in zip(*row, strict=True)] if count else []
            for count, *row in zip(counts, best.tolist(), scores.tolist(), strict=True)
        ]


def _hashes(data: NDArray[np.int8], starts: Integers, longest: int) -> NDArray[np.uint32]:
    """Row n holds, for each character, the FNV-1a hash of the n + 1 characters from there."""
    signed = data.astype(np.uint32)  # fastText extends each byte's sign.
    widths = np.diff(starts, append=len(data))
    first_bytes = signed[starts]
    later = [np.flatnonzero(widths > offset) for offset in range(1, int(widths.max()))]
    later_bytes = [signed[starts[wide] + offset] for offset, wide in enumerate(later, 1)]

    # Kept by the n-gram's last character, so that each step only shifts the previous one.
    table = np.zeros((longest, len(starts)), np.uint32)
    previous = np.full(len(starts), _FNV_START)
    for size in range(min(longest, len(starts))):
        current = (previous ^ first_bytes) * _FNV_PRIME
        for wide, values in zip(later, later_bytes, strict=True):
            current[wide] = (current[wide] ^ values) * _FNV_PRIME
        table[size, : len(starts) - size] = current[size:]
        previous = np.roll(current, 1)
    return table
