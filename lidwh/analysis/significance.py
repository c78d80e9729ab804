"""P-values."""

import math

import numpy as np


def normal_p_value(difference: float, deviation: float) -> float:
    """Two-sided."""
    if deviation == 0:
        return float(difference == 0)
    return math.erfc(abs(difference) / deviation / math.sqrt(2))


def sign_test(worse: int, better: int) -> float:
    """The chance of at least so many changes for the worse, if each were a coin toss."""
    total = worse + better
    steps = np.arange(1, better + 1)
    log_terms = np.cumsum(np.log((total - steps + 1) / steps))
    return min(1.0, math.exp(np.logaddexp.reduce([0.0, *log_terms]) - total * math.log(2)))
