"""The error that users see, and the wording that its messages share."""

import difflib
from collections.abc import Iterable, Sequence

SHOWN_CHARACTERS = 60


class LidwhError(Exception):
    """A problem that the user can put right. The message gives the cause and the fix."""


def listing(values: Iterable[str], most: int = 12) -> str:
    """Quote some values for a message, however many and however long they are."""
    everything = list(values)
    shown = [
        repr(value if len(value) <= SHOWN_CHARACTERS else value[:SHOWN_CHARACTERS] + "…")
        for value in everything[:most]
    ]
    rest = f" and {len(everything) - most:,} more" if len(everything) > most else ""
    return (", ".join(shown) or "none") + rest


def joined(items: Sequence[str]) -> str:
    """Join some words as in "a, b and c"."""
    return items[0] if len(items) == 1 else f"{', '.join(items[:-1])} and {items[-1]}"


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or nothing."""
    nearest = difflib.get_close_matches(name, list(known), n=1)
    return f" Did you mean {nearest[0]!r}?" if nearest else ""


def described_error(error: BaseException) -> str:
    """Our own message, or else a library's with the name of its error."""
    return str(error) if isinstance(error, LidwhError) else f"{type(error).__name__}: {error}"
