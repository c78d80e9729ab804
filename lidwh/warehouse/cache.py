"""Remembers results that are slow to compute. The folder can be deleted at any time."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

import pyarrow as pa

from lidwh.warehouse.files import atomic
from lidwh.warehouse.store import Store, digest

_MOST_ENTRIES = 50_000

Recall = Callable[[str, Callable[[], float]], float]


@contextmanager
def memo(store: Store) -> Iterator[Recall]:
    """Yield a function of a key, which must cover every input, and a way to compute its value."""
    path = store.root / "cache" / "deviations.json"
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
        _write(path, json.dumps(dict(list(known.items())[-_MOST_ENTRIES:])).encode())


def cached_table(store: Store, question: object, compute: Callable[[], pa.Table]) -> pa.Table:
    """Answer from the cache only if no stored file, and no part of lidwh, has changed since.

    A table whose metadata says keep=no is not remembered.
    """
    store.require()
    state = _state(store)
    path = store.root / "cache" / f"{state}-{digest(question)}.arrow"
    with suppress(OSError, pa.ArrowException):
        return pa.ipc.open_stream(path.read_bytes()).read_all()
    table = compute()
    if table.schema.metadata[b"keep"] == b"yes" and _state(store) == state:
        with pa.ipc.new_stream(sink := pa.BufferOutputStream(), table.schema) as writer:
            writer.write_table(table)
        _write(path, sink.getvalue().to_pybytes())
        for other in path.parent.glob("*.arrow"):
            if not other.name.startswith(state):
                with suppress(OSError):
                    other.unlink()
    return table


def _state(store: Store) -> str:
    packages = [find_spec(name) for name in ("lidwh", "iso639", "langcodes")]
    folders = [Path(package.origin).parent for package in packages if package and package.origin]
    folders += [store.root / name for name in ("datasets", "runs", "profiles")]
    return digest([sorted(_files(str(folder))) for folder in folders])


def _files(folder: str) -> Iterator[tuple[str, int, int]]:
    with suppress(FileNotFoundError), os.scandir(folder) as entries:
        for entry in entries:
            if not entry.is_dir():
                yield entry.path, entry.stat().st_size, entry.stat().st_mtime_ns
            elif entry.name != "__pycache__":
                yield from _files(entry.path)


def _write(path: Path, content: bytes) -> None:
    with suppress(OSError):  # The warehouse may be read-only.
        path.parent.mkdir(exist_ok=True)
        with atomic(path) as scratch:
            scratch.write_bytes(content)
