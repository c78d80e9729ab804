"""P-values."""

import math


def normal_p_value(difference: float, deviation: float) -> float:
    """Two-sided."""
    if deviation == 0:
        return float(difference == 0)
    return math.erfc(abs(difference) / deviation / math.sqrt(2))


def f1_drop_p_value(f1: float, fixed: int, broken: int, gained: int, shed: int) -> float:
    """The chance of such a drop in a language's F1, if each changed row were a coin toss.

    One of its own rows moves F1 in proportion to 2 - F1, and a false positive to F1. Counting
    them alike would excuse a model that stops naming the language altogether.
    """
    own, other = 2 - f1, f1
    change = own * (fixed - broken) + other * (shed - gained)
    variance = own**2 * (fixed + broken) + other**2 * (shed + gained)
    return math.erfc(-change / math.sqrt(2 * variance)) / 2 if variance else 1.0
