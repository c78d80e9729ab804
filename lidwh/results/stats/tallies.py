"""Counts by group and language, and the coin tosses that resample them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

DRAWS = 1000

Floats = NDArray[np.float64]
Tosses = NDArray[np.float32]

_MOST_ENUMERATED = 12
_LANGUAGES_AT_ONCE = 500


class Counts(NamedTuple):
    """Arrays of one shape, whose last axis is the languages."""

    support: Floats
    predictions: Floats
    correct: Floats

    @property
    def f1(self) -> Floats:
        """Each language's F1 as language_tallies defines it, for the counts of a draw."""
        with np.errstate(invalid="ignore"):
            return 2 * self.correct / (self.support + self.predictions)


class Tallies(NamedTuple):
    """An entry for each group and language that has a count. `language` indexes `languages`."""

    group: NDArray[np.int64]
    language: NDArray[np.int64]
    counts: Counts
    languages: list[str]

    def totals(self) -> Counts:
        """Each language's counts over all groups."""
        return Counts(*map(self.by_language, self.counts))

    def by_language(self, values: Floats) -> Floats:
        """Sums a value that each entry has."""
        return np.bincount(self.language, values, len(self.languages)).astype(np.float64)

    def sums(self, groups: NDArray[np.int64], tosses: Tosses) -> Iterator[tuple[slice, Counts]]:
        """Each draw's totals over the groups that it tosses heads for, some languages at a time."""
        rows = np.searchsorted(groups, self.group)
        for start in range(0, len(self.languages), _LANGUAGES_AT_ONCE):
            width = min(_LANGUAGES_AT_ONCE, len(self.languages) - start)
            inside = (start <= self.language) & (self.language < start + width)
            dense = np.zeros((3, len(groups), width), np.float32)
            dense[:, rows[inside], self.language[inside] - start] = np.array(self.counts)[:, inside]
            yield slice(start, start + width), Counts(*(tosses @ dense).astype(np.float64))


def toss_coins(groups: int, seed: int) -> Tosses:
    """A row of 0s and 1s for each draw. Few groups get every possible row, which is exact."""
    if groups <= _MOST_ENUMERATED:
        return (np.arange(2**groups)[:, None] >> np.arange(groups) & 1).astype(np.float32)
    return np.random.default_rng(seed).integers(2, size=(DRAWS, groups), dtype=np.int8).astype("f4")
