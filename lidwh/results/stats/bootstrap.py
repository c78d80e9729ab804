"""How far macro F1 would move on other groups of rows.

Each draw keeps each group on the toss of a coin: the double-or-nothing bootstrap. Unlike drawing
with replacement, it does not understate the spread where groups, or a language's rows, are few.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from lidwh.results.stats.tallies import Floats, Tallies, groups_of, toss_coins


class Spread(NamedTuple):
    """A standard deviation, and the effective number of groups that it was estimated from."""

    deviation: float
    groups: float

    @property
    def margin(self) -> float:
        """Half the width of a 95% interval."""
        return _student_95(self.groups - 1) * self.deviation if self.groups > 1 else 1.0

    def interval(self, score: float) -> tuple[float, float]:
        """The 95% interval of a score: Wilson's, at the sample size that this spread implies."""
        if self.groups <= 1:
            return 0.0, 1.0
        variance = score * (1 - score)
        is_measured = variance > 1e-12 and self.deviation > 1e-9
        size = variance / self.deviation**2 if is_measured else self.groups
        pull = _student_95(self.groups - 1) ** 2 / size
        middle = (score + pull / 2) / (1 + pull)
        half = (pull * (variance + pull / 4)) ** 0.5 / (1 + pull)
        return max(min(middle - half, score), 0.0), min(max(middle + half, score), 1.0)


def spread(runs: list[Tallies], seed: int) -> Spread:
    """Resample one run's macro F1, or the difference between two runs' on the same groups."""
    groups = groups_of(runs)
    tosses = toss_coins(len(groups), seed)
    scores = []
    for run in runs:
        total, counted, whole = np.zeros(len(tosses)), np.zeros(len(tosses)), run.totals()
        for part, counts in run.sums(groups, tosses):
            # A language whose rows a draw leaves out is no gold language of that draw.
            f1 = counts.f1
            is_gold = ((counts.support > 0) | (whole.support[part] == 0)) & ~np.isnan(f1)
            total += np.where(is_gold, f1, 0).sum(1)
            counted += is_gold.sum(1)
        scores.append(total / np.where(counted > 0, counted, np.nan))
    values = scores[0] if len(runs) == 1 else scores[1] - scores[0]
    sizes = np.bincount(runs[0].places_in(groups), runs[0].counts.support)
    return Spread(_deviation(values), float(sizes.sum() ** 2 / max((sizes**2).sum(), 1)))


def _deviation(values: Floats) -> float:
    known = values[~np.isnan(values)]
    return float(known.std()) if len(known) else 0.0


@lru_cache
def _student_95(freedom: float) -> float:
    """The two-sided 95% point of Student's t. As an angle, its density is a power of the cosine."""
    freedom = max(freedom, 1)
    edges = np.linspace(0, min(np.pi / 2, 10 / freedom**0.5), 2001)
    mass = np.cumsum(np.cos((edges[1:] + edges[:-1]) / 2) ** (freedom - 1))
    return float(freedom**0.5 * np.tan(np.interp(0.95 * mass[-1], mass, edges[1:])))
