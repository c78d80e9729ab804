"""The uncertainty of macro F1, by resampling confusion cells.

Each cell's count is drawn from a Poisson distribution. That is the Poisson bootstrap of the rows,
and it costs nothing more for a larger dataset.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

DRAWS = 1000
Z_95 = 1.96

Cell = tuple[str, Sequence[str | None], int]  # gold, each model's prediction, rows

_DRAWS_AT_ONCE = 250
_POOL_SIZE = 4096


def macro_f1_deviation(
    cells: Iterable[Cell], languages: Sequence[Sequence[str]], seed: int
) -> float:
    """The standard deviation of one model's macro F1, or of the difference between two models'.

    `languages` holds, for each model, the gold languages that its average is over.
    """
    numbers = [{language: n for n, language in enumerate(sorted(each))} for each in languages]
    # Whatever lies outside the averaged languages is all one, which leaves far fewer cells.
    merged = Counter[tuple[int, ...]]()
    for gold, predictions, rows in cells:
        sides = zip(numbers, predictions, strict=True)
        merged[tuple(n.get(x or "", len(n)) for n, guess in sides for x in (gold, guess))] += rows
    keys, counts = map(np.array, zip(*sorted(merged.items()), strict=True))

    # Most cells share a few small counts, and picking from a pool is far cheaper than drawing.
    generator = np.random.default_rng(seed)
    distinct, pool_of_cell = np.unique(counts, return_inverse=True)
    pools = generator.poisson(distinct[:, None], (len(distinct), _POOL_SIZE)).astype(np.float32)
    values = []
    for _ in range(DRAWS // _DRAWS_AT_ONCE):
        picks = generator.integers(_POOL_SIZE, size=(len(counts), _DRAWS_AT_ONCE), dtype=np.int32)
        picks += _POOL_SIZE * pool_of_cell[:, None].astype(np.int32)
        draws = pools.take(picks)
        scores = [
            _macro_f1(draws, keys[:, 2 * m], keys[:, 2 * m + 1], len(n))
            for m, n in enumerate(numbers)
        ]
        values.append(scores[0] if len(scores) == 1 else scores[1] - scores[0])
    return float(np.nanstd(np.concatenate(values), ddof=1))


def _macro_f1(
    draws: NDArray[np.float32], gold: NDArray[np.int64], predicted: NDArray[np.int64], size: int
) -> NDArray[np.float64]:
    """`draws` has a row for each cell. The class `size` stands for every other language."""

    def totals(classes: NDArray[np.int64]) -> NDArray[np.float64]:
        order = np.argsort(classes, kind="stable")
        bounds = np.searchsorted(classes[order], np.arange(size + 1))
        return np.array([draws[order[a:b]].sum(0) for a, b in pairwise(bounds)], np.float64)

    support, right = totals(gold), totals(np.where(gold == predicted, gold, size))
    f1 = 2 * right / np.maximum(support + totals(predicted), 1)
    # A language that a draw leaves out is no gold language of that draw.
    with np.errstate(invalid="ignore"):
        return np.asarray(f1.sum(0) / (support > 0).sum(0), np.float64)
