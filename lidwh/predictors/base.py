"""What every predictor provides."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

_SURROGATE = re.compile("[\ud800-\udfff]")
_PLANE_ENDS = "".join(chr(plane << 16 | end) for plane in range(17) for end in (0xFFFE, 0xFFFF))
_CONTROL = re.compile(f"[\0-\x08\x0b\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef{_PLANE_ENDS}]")


class Guess(NamedTuple):
    """A label in the model's own spelling, and its score."""

    label: str
    score: float | None = None


class Reply(list[Guess]):
    """An LLM's guesses, with what it wrote and what that cost."""

    def __init__(
        self, guesses: list[Guess], answer: str, input_tokens: int | None, output_tokens: int | None
    ) -> None:
        super().__init__(guesses)
        self.answer = answer
        self.input_tokens = input_tokens
        self.output_tokens = output_tokens


class Predictor(Protocol):
    """A fast one also has `library_call`, the bare call on one text, for `lidwh profile`."""

    def labels(self) -> frozenset[str]:
        """Return every label that the model can emit; none if that is unknown."""

    def predict(self, texts: Sequence[str], k: int = 1) -> list[list[Guess]]:
        """Return up to `k` guesses for each text, best first. An empty list is an abstention."""


def with_same_first(rank: Callable[[int], list[Guess]], k: int) -> list[Guess]:
    """Rank `k` guesses whose first is the one that the library gives when asked for one."""
    first = rank(1)
    others = (
        [guess for guess in rank(k) if guess.label != first[0].label] if first and k > 1 else []
    )
    return [*first, *others[: k - 1]]


def repair(text: str) -> str:
    """Replace lone surrogates, which UTF-8 cannot hold and which crash most libraries."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def without_controls(text: str) -> str:
    """Turn controls, surrogates and noncharacters, which Google's detectors refuse, into spaces."""
    return text if text.isprintable() else _CONTROL.sub(" ", text)
