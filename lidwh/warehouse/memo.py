"""Remembers numbers that are slow to compute. The file can be deleted at any time."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from lidwh.warehouse.files import atomic
from lidwh.warehouse.store import Store

_MOST_ENTRIES = 50_000

Recall = Callable[[str, Callable[[], float]], float]


@contextmanager
def memo(store: Store) -> Iterator[Recall]:
    """Yield a function of a key, which must cover every input, and a way to compute its value."""
    path = store.root / "memo.json"
    known: dict[str, float] = {}
    with suppress(OSError, ValueError):
        known = json.loads(path.read_bytes())
    size = len(known)

    def recall(key: str, compute: Callable[[], float]) -> float:
        if key not in known:
            known[key] = compute()
        return known[key]

    yield recall
    if len(known) > size:
        with suppress(OSError), atomic(path, durable=False) as scratch:  # It may be read-only.
            scratch.write_text(json.dumps(dict(list(known.items())[-_MOST_ENTRIES:])))
