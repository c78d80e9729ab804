"""What the methods of `Warehouse` share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lidwh.results.scope import Scope, open_catalog, open_scope
from lidwh.results.selection import Selection
from lidwh.support.paths import StrPath
from lidwh.warehouse.store import Store, default_path


class Base:
    """The folder, and the way to open a selection of it."""

    def __init__(self, path: StrPath | None = None) -> None:
        self._store = Store(Path(path or default_path()))

    @property
    def path(self) -> Path:
        """The warehouse's folder."""
        return self._store.path

    @contextmanager
    def _scope(self, *, every_run: bool = False, **selection: Any) -> Iterator[Scope]:
        """Open a scope. Writers load every run, to refuse to overwrite a run's name or input."""
        chosen = Selection(**selection)
        catalog = open_catalog(self._store, None if every_run else chosen.dataset)
        with open_scope(catalog, chosen) as scope:
            yield scope
