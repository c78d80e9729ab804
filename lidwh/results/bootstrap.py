"""The uncertainty of macro F1, by resampling confusion cells.

Each cell's count is drawn from a Poisson distribution. That is the Poisson bootstrap of the rows,
and it costs nothing more for a larger dataset.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

DRAWS = 1000
Z_95 = 1.96

_DRAWS_AT_ONCE = 250
_POOL_SIZE = 4096


class Cells(NamedTuple):
    """Lists with an entry for each cell. `predicted` and `correct` have one for each model."""

    gold: Sequence[str]
    predicted: Sequence[Sequence[str | None]]
    correct: Sequence[Sequence[bool]]
    samples: Sequence[int]


def describe_draws(seed: int) -> str:
    return f"{DRAWS},seed={seed}"


def macro_f1_deviation(
    cells: Cells, languages: Sequence[Sequence[str]], seed: int, *, other_rows: bool = True
) -> float:
    """The standard deviation of one model's macro F1, or of the difference between two models'.

    `languages` holds, for each model, the gold languages that its average is over.
    """
    columns: list[list[int]] = []
    for averaged, predicted, correct in zip(languages, cells.predicted, cells.correct, strict=True):
        numbers, other = {code: n for n, code in enumerate(sorted(averaged))}, len(averaged)
        gold = [numbers.get(code, other) for code in cells.gold]
        said = [
            numbers.get(code or "", other) if other_rows or own != other else other
            for code, own in zip(predicted, gold, strict=True)
        ]
        found = [own if is_right else other for own, is_right in zip(gold, correct, strict=True)]
        columns += [gold, said, found]
    # Whatever lies outside the averaged languages is all one, which leaves far fewer cells.
    merged = Counter[tuple[int, ...]]()
    for key, samples in zip(zip(*columns, strict=True), cells.samples, strict=True):
        merged[key] += samples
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
            _macro_f1(draws, keys[:, 3 * model : 3 * model + 3], len(averaged))
            for model, averaged in enumerate(languages)
        ]
        values.append(scores[0] if len(scores) == 1 else scores[1] - scores[0])
    return float(np.nanstd(np.concatenate(values), ddof=1))


def _macro_f1(
    draws: NDArray[np.float32], classes: NDArray[np.int64], size: int
) -> NDArray[np.float64]:
    """Both have a row for each cell. The class `size` stands for every other language."""
    support, predictions, right = (_totals(draws, column, size) for column in classes.T)
    f1 = 2 * right / np.maximum(support + predictions, 1)
    # A language that a draw leaves out is no gold language of that draw.
    with np.errstate(invalid="ignore"):
        return np.asarray(f1.sum(0) / (support > 0).sum(0), np.float64)


def _totals(
    draws: NDArray[np.float32], classes: NDArray[np.int64], size: int
) -> NDArray[np.float64]:
    """The sum of the draws within each class."""
    order = np.argsort(classes, kind="stable")[: np.count_nonzero(classes < size)]
    present, starts = np.unique(classes[order], return_index=True)
    totals = np.zeros((size, draws.shape[1]))
    totals[present] = np.add.reduceat(draws[order], starts)
    return totals
