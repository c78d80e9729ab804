"""Says how far a long piece of work has come. Quick work says nothing."""

import logging
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sized
from typing import TypeVar

log = logging.getLogger(__name__)

Item = TypeVar("Item")
Batch = TypeVar("Batch", bound=Sized)

SECONDS_BETWEEN_NOTES = 3.0


def tracked(items: Collection[Item], doing: str) -> Iterator[Item]:
    """Yield the items, and every few seconds log how many are done."""
    return _noting(items, lambda _: 1, lambda done: f"{doing}: {done:,} of {len(items):,}.")


def tracked_rows(batches: Iterable[Batch], doing: str) -> Iterator[Batch]:
    """Like `tracked`, for batches of rows whose number is not known."""
    return _noting(batches, len, lambda done: f"{doing}: {done:,} rows.")


def _noting(
    items: Iterable[Item], size: Callable[[Item], int], note: Callable[[int], str]
) -> Iterator[Item]:
    noted, done = time.monotonic(), 0
    for item in items:
        if done and time.monotonic() - noted >= SECONDS_BETWEEN_NOTES:
            log.info(note(done))
            noted = time.monotonic()
        yield item
        done += size(item)
