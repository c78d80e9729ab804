"""Counts by group and language, and the coin tosses that resample them."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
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
    """Entries that add up to the counts by group and language. `language` indexes `languages`."""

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

    def places_in(self, groups: NDArray[np.int64]) -> NDArray[np.int64]:
        """The place of each entry's group among these."""
        return np.array(pc.index_in(self.group, pa.array(groups)), np.int64)

    def groups_with_rows(self) -> Floats:
        """In how many groups each language has support."""
        rows, size = self.places_in(groups_of([self])), len(self.languages)
        pairs = np.unique((rows * size + self.language)[self.counts.support > 0])
        return np.bincount(pairs % size, minlength=size).astype(np.float64)

    def sums(self, groups: NDArray[np.int64], tosses: Tosses) -> Iterator[tuple[slice, Counts]]:
        """Each draw's totals over the groups that it tosses heads for, some languages at a time."""
        rows = self.places_in(groups)
        for start in range(0, len(self.languages), _LANGUAGES_AT_ONCE):
            width = min(_LANGUAGES_AT_ONCE, len(self.languages) - start)
            inside = (start <= self.language) & (self.language < start + width)
            places, size = rows * width + self.language - start, len(groups) * width
            places[~inside] = size
            dense = [np.bincount(places, each, size)[:size] for each in self.counts]
            drawn = tosses @ np.array(dense, np.float32).reshape(3, len(groups), width)
            yield slice(start, start + width), Counts(*drawn.astype(np.float64))


def groups_of(runs: Iterable[Tallies]) -> NDArray[np.int64]:
    """The groups that have an entry, in order."""
    return np.sort(pc.unique(pa.chunked_array([run.group for run in runs])))


@lru_cache(maxsize=2)  # The runs on one dataset follow each other.
def toss_coins(groups: int, seed: int) -> Tosses:
    """A row of 0s and 1s for each draw. Few groups get every possible row, which is exact."""
    if groups <= _MOST_ENUMERATED:
        return (np.arange(2**groups)[:, None] >> np.arange(groups) & 1).astype(np.float32)
    return np.random.default_rng(seed).integers(2, size=(DRAWS, groups), dtype=np.int8).astype("f4")
