"""Which drops are beyond chance, over every language, kind of class and dataset together."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lidwh.results.stats.permutation import Swaps, chance_of
from lidwh.results.stats.tallies import Floats

FEWEST_GROUPS = 5
# A language can fail the gate only if it gets worse in at least five groups of texts. This is the
# chance that so many all go one way.
_LANGUAGE_LEVEL = 0.5**FEWEST_GROUPS
_OVERALL_LEVEL = 0.025  # The lower side of a test at 5%.


class Gate(NamedTuple):
    """Each draw's largest drops, on each dataset."""

    overall: list[Floats]
    languages: list[Floats]

    @classmethod
    def over(cls, datasets: Sequence[Sequence[Swaps]]) -> "Gate":
        """Each dataset has the swaps of each kind of class that it is checked by."""
        return cls(
            [np.max([each.overall_drops for each in swaps], 0) for swaps in datasets],
            [np.max([each.worst_drops for each in swaps], 0) for swaps in datasets],
        )

    def fails_overall(self, swaps: Swaps) -> bool:
        """Whether a drop in macro F1 is beyond chance."""
        return chance_of(swaps.overall_drops[0], self.overall) < _OVERALL_LEVEL

    def fails_language(self, drop: float) -> bool:
        """Whether one language's drop is beyond chance."""
        return chance_of(drop, self.languages) <= _LANGUAGE_LEVEL

    def can_test(self, groups: int) -> bool:
        """Whether losing a language of so many groups altogether would fail."""
        return groups >= FEWEST_GROUPS and self.fails_language(math.sqrt(groups))
