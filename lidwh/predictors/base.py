"""What every predictor provides."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Protocol

_SURROGATE = re.compile("[\ud800-\udfff]")


class Guess(NamedTuple):
    """A label in the model's own spelling, and its score."""

    label: str
    score: float | None = None


class Predictor(Protocol):
    def labels(self) -> frozenset[str]:
        """Return every label that the model can emit."""

    def predict(self, texts: Sequence[str], k: int = 1) -> list[list[Guess]]:
        """Return up to `k` guesses for each text, best first. An empty list is an abstention."""


def repair(text: str) -> str:
    """Replace lone surrogates, which UTF-8 cannot hold and which crash most libraries."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)
