"""Adds up each text's rows of a model's matrix.

Most rows of a large matrix are far from the processor. So the rows of thousands of texts are
sorted into blocks of the matrix and added block by block, and each comes from memory only once.
The order in which a text's rows are added still depends on that text alone.
"""

from collections.abc import Iterable

import numpy as np

from lidwh.predictors.ngram.compiling import compiled, inlined, signed, u
from lidwh.predictors.ngram.features import FoundRows
from lidwh.predictors.ngram.simd import (
    LANES,
    aligned_zeros,
    load,
    plus,
    prefetch,
    store,
    whole_vectors,
)
from lidwh.predictors.ngram.weights import Array, Vectors, frozen

MOST_TEXTS = 8192  # That are summed together. Their numbers take 16 bits.

SMALL_BYTES = 32_000_000  # A matrix up to this size is decoded once, and added in fastText's order.
BLOCK_BYTES = 4 << 20  # A block stays in the processor's last cache.
WAITING_ROWS = 15_000_000  # At six bytes each.
_AHEAD = 16  # So many rows are on their way from memory while one is added.


class Matrix:
    """A model's input matrix. With `in_order`, rows are always added in the order given."""

    def __init__(self, vectors: Vectors, *, in_order: bool) -> None:
        rows, width = vectors.shape
        self.width = whole_vectors(width)
        is_small = 4 * rows * self.width <= SMALL_BYTES
        self.vectors = Vectors(frozen(decoded(vectors), np.float32)) if is_small else vectors
        self.by_blocks = not (is_small or in_order)
        self.block_bits = max(BLOCK_BYTES // (4 * self.width), 1).bit_length() - 1
        self.blocks = 1 + (rows >> self.block_bits)


class RowAdder:
    """Sums rows for one thread, which gives it at most `most_found` at a time."""

    def __init__(self, matrix: Matrix, most_found: int) -> None:
        self._matrix = matrix
        waiting = most_found + (WAITING_ROWS if matrix.by_blocks else 0)
        self._rows, self._owners = np.empty(waiting, np.uint32), np.empty(waiting, np.uint16)
        # The rows of a quantised matrix that were decoded lately: as many as a block has.
        slots = 1 << matrix.block_bits if len(matrix.vectors.codes) else 0
        self._decoded = np.full(slots, -1, np.int64), aligned_zeros(slots, matrix.width)

    def means(self, found: Iterable[FoundRows], texts: int) -> tuple[Array, Array]:
        """The mean of each text's rows, and how many they were."""
        matrix, counts = self._matrix, np.zeros(texts, np.int64)
        totals = aligned_zeros(texts, matrix.width)
        waiting: list[Array] = []  # For each piece that was sorted, where its blocks start and end.
        for first, rows, ends, begins_long_text in found:
            counts[first] += ends[0]
            counts[first + 1 : first + len(ends)] = ends[1:] - ends[:-1]
            if not matrix.by_blocks:
                _note_owners(ends, first, self._owners)
                self._add(rows, np.array([[0, len(rows)]]), totals)
                continue
            # A long text starts afresh, so that its neighbours cannot decide where it is cut.
            if waiting and (begins_long_text or waiting[-1][-1] > WAITING_ROWS):
                self._add(self._rows, np.array(waiting), totals)
                waiting = []
            bounds = np.zeros(matrix.blocks + 1, np.int64)
            bounds[0] = waiting[-1][-1] if waiting else 0
            _sort_by_block(rows, ends, first, matrix.block_bits, bounds, self._rows, self._owners)
            waiting.append(bounds)
        if waiting:
            self._add(self._rows, np.array(waiting), totals)
        totals *= (1 / np.maximum(counts, 1)).astype(np.float32)[:, None]
        return totals, counts

    def _add(self, rows: Array, bounds: Array, totals: Array) -> None:
        vectors = self._matrix.vectors
        if len(vectors.codes):
            _add_quantised(vectors, *self._decoded, rows, self._owners, bounds, totals)
        else:
            _add_dense(vectors.dense, rows, self._owners, bounds, totals)


def decoded(vectors: Vectors) -> Array:
    """A matrix as plain numbers, with zeros that fill each row's last vector."""
    rows, width = vectors.shape
    plain = aligned_zeros(rows, whole_vectors(width))
    if len(vectors.codes):
        _decode_all(vectors, plain)
    else:
        plain[:, :width] = vectors.dense
    return plain


@inlined
def _decode(vectors: Vectors, row: int, plain: Array) -> None:
    norm = vectors.norms[vectors.norm_codes[row] if len(vectors.norm_codes) else 0]
    codes = vectors.codes[row]
    for x in range(len(vectors.code_of)):
        plain[x] = norm * vectors.centroids[x, codes[u(vectors.code_of[x])]]


@compiled
def _decode_all(vectors: Vectors, plain: Array) -> None:
    for row in range(len(plain)):
        _decode(vectors, row, plain[row])


@compiled
def _note_owners(ends: Array, first: int, owners: Array) -> None:
    """Note which text each row belongs to."""
    start = signed(0)
    for number in range(len(ends)):
        for x in range(start, ends[number]):
            owners[u(x)] = first + number
        start = ends[number]


@compiled
def _sort_by_block(
    found: Array, ends: Array, first: int, bits: int, bounds: Array, rows: Array, owners: Array
) -> None:
    """A stable counting sort into `rows`, from bounds[0] on. The other bounds are zero at first."""
    places = bounds[1:]  # Each block's size, then its next free place, and at last its end.
    for x in range(len(found)):
        places[u(found[x]) >> u(bits)] += 1
    start = bounds[0]
    for block in range(len(places)):
        places[block], start = start, start + places[block]
    start = 0
    for number in range(len(ends)):
        for x in range(start, ends[number]):
            row = found[u(x)]
            block = u(row) >> u(bits)
            place = u(places[block])
            places[block], rows[place], owners[place] = place + u(1), row, first + number
        start = ends[number]


@inlined
def _add_row(matrix: Array, row: int, coming: int, totals: Array, owner: int) -> None:
    width, total = matrix.shape[1], owner * totals.shape[1]
    for vector in range(width // LANES):
        x = vector * LANES
        prefetch(matrix, coming * width + x)
        store(totals, total + x, plus(load(totals, total + x), load(matrix, row * width + x)))
    for x in range(width - width % LANES, width):
        totals[u(owner), u(x)] += matrix[u(row), u(x)]


@inlined
def _add_four_rows(matrix: Array, rows: Array, coming: Array, totals: Array, owner: int) -> None:
    """It rounds as four calls of `_add_row` do, but reads and writes the total only once."""
    width, total = matrix.shape[1], owner * totals.shape[1]
    a, b, c, d = rows[0] * width, rows[1] * width, rows[2] * width, rows[3] * width
    later = coming[0] * width, coming[1] * width, coming[2] * width, coming[3] * width
    for vector in range(width // LANES):
        x = vector * LANES
        for number in range(4):
            prefetch(matrix, later[number] + x)
        summed = plus(plus(load(totals, total + x), load(matrix, a + x)), load(matrix, b + x))
        store(totals, total + x, plus(plus(summed, load(matrix, c + x)), load(matrix, d + x)))
    for x in range(width - width % LANES, width):
        for number in range(4):
            totals[u(owner), u(x)] += matrix[rows[number], u(x)]


@compiled
def _add_dense(matrix: Array, rows: Array, owners: Array, bounds: Array, totals: Array) -> None:
    """Add each row to its owner's total. `bounds` has a line for each piece of `rows`."""
    last = bounds[-1, -1] - 1
    for block in range(bounds.shape[1] - 1):
        for piece in range(len(bounds)):
            x, end = bounds[piece, block], bounds[piece, block + 1]
            while x < end:
                owner = signed(owners[u(x)])
                if x + 3 < end and owners[u(x + 3)] == owner:  # They come in the texts' order.
                    coming = min(x + _AHEAD, last - 3)
                    _add_four_rows(matrix, rows[u(x) :], rows[u(coming) :], totals, owner)
                    x += 4
                else:
                    _add_row(matrix, rows[u(x)], rows[u(min(x + _AHEAD, last))], totals, owner)
                    x += 1


@compiled
def _add_quantised(
    vectors: Vectors,
    held: Array,
    plain: Array,
    rows: Array,
    owners: Array,
    bounds: Array,
    totals: Array,
) -> None:
    """As `_add_dense`. A row is decoded into `plain`, unless `held` says that it is there."""
    for block in range(bounds.shape[1] - 1):
        for piece in range(len(bounds)):
            for x in range(bounds[piece, block], bounds[piece, block + 1]):
                row = rows[u(x)]
                slot = row & len(held) - 1
                if held[u(slot)] != row:
                    held[u(slot)] = row
                    _decode(vectors, row, plain[u(slot)])
                _add_row(plain, slot, slot, totals, owners[u(x)])
