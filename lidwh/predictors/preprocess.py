"""Named cleaning steps, applied in order before a model sees a text."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import partial

import regex

from lidwh.errors import LidwhError, listing

_LINK = regex.compile(r"(?:https?://|\bwww\.)\S+", regex.IGNORECASE)
_DIGIT_OR_SYMBOL = regex.compile(r"\d|[^\p{Word}\p{Zs}]")
_REPEATED_SPACE = re.compile(r"\s\s+")


class _KeptCharacters(dict[int, int | None]):
    """A table for `str.translate`, which is much faster than the pattern that fills it."""

    def __missing__(self, point: int) -> int | None:
        self[point] = None if _DIGIT_OR_SYMBOL.match(chr(point)) else point
        return self[point]


_KEPT = _KeptCharacters({ord("\n"): ord(" ")})


def _openlid(text: str) -> str:
    """OpenLID-v2's cleaning. It deletes tabs and may leave a space at either end."""
    kept = text.strip().lower().translate(_KEPT)
    # Every space but U+0020 counts as unprintable.
    return _REPEATED_SPACE.sub(" ", kept) if "  " in kept or not kept.isprintable() else kept


STEPS: dict[str, Callable[[str], str]] = {
    "nfc": partial(unicodedata.normalize, "NFC"),
    "lowercase": str.lower,
    "strip-links": partial(_LINK.sub, ""),
    "openlid": _openlid,
}


def parse_steps(text: str) -> tuple[str, ...]:
    """Read `none`, or step names joined by commas."""
    steps = tuple(step.strip().lower() for step in text.split(","))
    if steps == ("none",):
        return ()
    if unknown := [step for step in steps if step not in STEPS]:
        raise LidwhError(
            f"Unknown preprocessing step {listing(unknown)}. "
            f"Use none, or a list from: {', '.join(STEPS)}."
        )
    return steps


def format_steps(steps: Sequence[str]) -> str:
    """Write steps as --preprocess takes them."""
    return ",".join(steps) or "none"


def preprocess(texts: Sequence[str], steps: Sequence[str]) -> Sequence[str]:
    """Apply the steps to each text."""
    for step in steps:
        texts = list(map(STEPS[step], texts))
    return texts
