"""A paired test. If two models are equal, any group's answers could as well have been swapped.

Only the groups that the models answer differently take part. Where they are few, every way of
swapping them is tried, and the test is exact.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from lidwh.results.stats.tallies import Counts, Floats, Tallies, groups_of, toss_coins

_ROUNDING = 1e-9


class Pair(NamedTuple):
    """Two runs on the same languages: A's totals, and by group B's counts less A's."""

    a: Counts
    changes: Tallies


class Swaps(NamedTuple):
    """What each draw gives. The first swaps nothing, and so is what was observed.

    A drop is in standard deviations, and is minus infinity where it is within the tolerance.
    """

    differences: Floats  # In macro F1.
    overall_drops: Floats
    worst_drops: Floats  # Of any watched language.
    drops: Floats  # Of each language, as observed.

    @property
    def p_value(self) -> float:
        """The two-sided p-value of the difference in macro F1."""
        return chance_of(abs(self.differences[0]), [abs(self.differences)])

    @property
    def chance_margin(self) -> float:
        """The difference that equal models stay within in 95% of draws."""
        return float(np.quantile(abs(self.differences), 0.95, method="higher"))


def swap(
    pairs: Sequence[Pair], seed: int, tolerance: float = 0.0, watched: Sequence[Floats] = ()
) -> list[Swaps]:
    """Swap two runs' answers at random, group by group, and score each draw.

    Several pairs are views of the same rows, and swap the same groups in each draw.
    """
    groups = groups_of(pair.changes for pair in pairs)
    tosses = toss_coins(len(groups), seed)
    if tosses[0].any():
        tosses = np.vstack([0 * tosses[0], tosses])
    masks = watched or [np.ones(len(pair.changes.languages)) for pair in pairs]
    return [
        _swaps(pair, pair.changes.sums(groups, tosses), len(tosses), tolerance, mask)
        for pair, mask in zip(pairs, masks, strict=True)
    ]


def chance_of(drop: float, families: Sequence[Floats]) -> float:
    """The chance that equal models show so large a drop in any of these independent families.

    A language with too few changed rows to show it adds nothing, so it costs the others no power.
    """
    if drop == -np.inf:
        return 1.0
    return float(1 - np.prod([np.mean(each < drop - _ROUNDING) for each in families]))


def _swaps(
    pair: Pair,
    moved: Iterable[tuple[slice, Counts]],
    draws: int,
    tolerance: float,
    watched: Floats,
) -> Swaps:
    a, changes = np.array(pair.a), pair.changes
    b = a + np.array(changes.totals())
    # To first order a group moves F1 by 2 for each right row, less F1 for each row or answer.
    pooled = np.nan_to_num(Counts(*(a + b)).f1)
    effects = _effect(changes.counts, pooled[changes.language])
    scales = np.sqrt(changes.by_language(effects**2))

    # Each draw stands for its opposite too, which makes the two tails alike.
    signs = np.array([1, -1])[:, None, None]
    sums, sizes = np.zeros((2, draws)), np.zeros((2, draws))
    worst, observed = np.full(2 * draws, -np.inf), np.full(len(changes.languages), -np.inf)
    for part, counts in moved:
        shift = np.array(counts)
        first, second = a[:, None, part] + shift, b[:, None, part] - shift
        f1 = np.array([Counts(*first).f1, Counts(*second).f1])
        sums += np.nansum(f1, 2)
        sizes += (~np.isnan(f1)).sum(2)
        if not watched[part].any():
            continue
        rise = _effect(Counts(*(second - first)), pooled[part]) / np.maximum(
            scales[part], _ROUNDING
        )
        has_fallen = (signs * (f1[1] - f1[0]) < -tolerance - _ROUNDING) & (watched[part] > 0)
        drops = np.where(has_fallen, -signs * rise, -np.inf)
        worst, observed[part] = np.maximum(worst, drops.max(2).ravel()), drops[0, 0]
    means = sums / np.maximum(sizes, 1)
    differences = np.hstack([means[1] - means[0], means[0] - means[1]])
    scale = max(float(np.sqrt(np.mean(differences**2))), _ROUNDING)
    overall = np.where(differences < -tolerance - _ROUNDING, -differences / scale, -np.inf)
    return Swaps(differences, overall, worst, observed)


def _effect(counts: Counts, f1: Floats) -> Floats:
    return 2 * counts.correct - f1 * (counts.support + counts.predictions)
