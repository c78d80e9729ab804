"""The uncertainty of macro F1, by resampling confusion cells.

Drawing cell counts from a multinomial is the same as drawing rows with replacement, and costs
nothing more for a larger dataset.
"""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

DRAWS = 1000
Z_95 = 1.96

Cell = tuple[str, Sequence[str | None], int]  # gold, each model's prediction, rows

_DRAWS_AT_ONCE = 100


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

    generator, total, values = np.random.default_rng(seed), counts.sum(), []
    for _ in range(DRAWS // _DRAWS_AT_ONCE):
        draws = generator.multinomial(total, counts / total, _DRAWS_AT_ONCE)
        scores = [
            _macro_f1(draws, keys[:, 2 * m], keys[:, 2 * m + 1], len(n))
            for m, n in enumerate(numbers)
        ]
        values.append(scores[0] if len(scores) == 1 else scores[1] - scores[0])
    return float(np.nanstd(np.concatenate(values), ddof=1))


def _macro_f1(
    draws: NDArray[np.int64], gold: NDArray[np.int64], predicted: NDArray[np.int64], size: int
) -> NDArray[np.float64]:
    def totals(classes: NDArray[np.int64]) -> NDArray[np.float64]:
        places = classes + (size + 1) * np.arange(len(draws))[:, None]
        sums = np.bincount(places.ravel(), draws.ravel(), (size + 1) * len(draws))
        return np.asarray(sums.reshape(len(draws), -1)[:, :size], np.float64)

    support, right = totals(gold), totals(np.where(gold == predicted, gold, size))
    f1 = 2 * right / np.maximum(support + totals(predicted), 1)
    # A language that a draw leaves out is no gold language of that draw.
    with np.errstate(invalid="ignore"):
        return np.asarray(f1.sum(1) / (support > 0).sum(1), np.float64)
