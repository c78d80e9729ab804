"""Trigram profiles, through pyfranc."""

from collections.abc import Sequence

from pyfranc import franc

from lidwh.predictors.base import Guess


class Franc:
    """Scores are rescaled distances. The best is always 1, so it carries no confidence."""

    def labels(self) -> frozenset[str]:
        # A script with one language has no profiles, and is listed under that language's code.
        by_script = franc.expressions.keys() - franc.data.keys()
        return frozenset(by_script.union(*franc.data.values()))

    def predict(self, texts: Sequence[str], k: int = 1) -> list[list[Guess]]:
        return [
            [Guess(code, float(score)) for code, score in ranking[:k] if code != "und"]
            for ranking in map(franc.lang_detect, texts)
        ]
