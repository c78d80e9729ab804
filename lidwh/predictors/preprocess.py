"""Named cleaning steps, applied in order before a model sees a text."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import partial

import regex

from lidwh.errors import LidwhError, listing

_LINK = regex.compile(r"(?:https?://|\bwww\.)\S+", regex.IGNORECASE)
_DIGIT_OR_SYMBOL = regex.compile(r"\d|[^\p{Word}\p{Zs}]")
_REPEATED_SPACE = re.compile(r"[^\S\n][^\S\n]+")
_FEWEST_FOR_NUMPY, _MOST_FOR_NUMPY = 500, 1_000_000  # Characters.

Step = Callable[[Sequence[str]], list[str]]


class _KeptCharacters(dict[int, int | None]):
    """A table for `str.translate`, which is much faster than the pattern that fills it."""

    def __missing__(self, point: int) -> int | None:
        self[point] = None if _DIGIT_OR_SYMBOL.match(chr(point)) else point
        return self[point]


_KEPT = _KeptCharacters({ord("\n"): ord("\n")})


def _openlid(texts: Sequence[str]) -> list[str]:
    """OpenLID-v2's cleaning, of all texts at once. It deletes tabs, and may leave an end space."""
    lines = "\n".join([text.strip().lower().replace("\n", " ") for text in texts])
    starts = range(0, len(lines), _MOST_FOR_NUMPY)
    kept = "".join([_translated(lines[start : start + _MOST_FOR_NUMPY]) for start in starts])
    return _REPEATED_SPACE.sub(" ", kept).split("\n") if texts else []


def _translated(text: str) -> str:
    """What `text.translate(_KEPT)` gives, in a tenth of the time."""
    if len(text) < _FEWEST_FOR_NUMPY:
        return text.translate(_KEPT)
    import numpy as np

    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
    is_kept = np.zeros(int(codes.max()) + 1, bool)
    is_kept[codes] = True
    is_kept[[code for code in np.flatnonzero(is_kept).tolist() if _KEPT[code] is None]] = False
    return codes[is_kept.take(codes)].tobytes().decode("utf-32-le")


def _for_each(clean: Callable[[str], str]) -> Step:
    return lambda texts: list(map(clean, texts))


STEPS: dict[str, Step] = {
    "nfc": _for_each(partial(unicodedata.normalize, "NFC")),
    "lowercase": _for_each(str.lower),
    "strip-links": _for_each(partial(_LINK.sub, "")),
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
        texts = STEPS[step](texts)
    return texts
