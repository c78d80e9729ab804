"""The dashboard's questions to the warehouse, remembered until the warehouse changes."""

import threading
import uuid
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, NamedTuple, TypeVar

import streamlit as st

from lidwh.api import Warehouse
from lidwh.report.style import Palette
from lidwh.results.figures import figure
from lidwh.results.inventory import models_in_order
from lidwh.results.scope import Scope, open_scope
from lidwh.results.selection import Selection
from lidwh.warehouse import catalog
from lidwh.warehouse.catalog import Catalog
from lidwh.warehouse.database.engine import explained
from lidwh.warehouse.records import Run
from lidwh.warehouse.scan import scan_corpora
from lidwh.warehouse.schemas import Row
from lidwh.warehouse.store import Store, digest

Result = TypeVar("Result")


class _Snapshot(NamedTuple):
    """One look at the warehouse. A page takes all its answers from one, so that they agree."""

    name: str
    catalog: Catalog


class _Open(NamedTuple):
    scope: Scope
    lock: threading.Lock
    stack: ExitStack  # Keeps the scope open for as long as anyone holds it.


def store() -> Store:
    """The warehouse that the dashboard was started on."""
    return Store(Warehouse().path)


def state(*, with_verdicts: bool = True) -> tuple[str, str]:
    """Two hashes, which change with the results on datasets and with the corpora."""
    corpora = scan_corpora(store(), with_verdicts=with_verdicts)
    return digest(store().exists(), catalog.state(store())), digest(sorted(corpora.items()))


def take_snapshot(of_datasets: str) -> None:
    """Fix what this run of the page sees. `of_datasets` is the first hash of `state`."""
    st.session_state["snapshot"] = _shared_snapshot(of_datasets)


@st.cache_resource(max_entries=1, show_spinner=False)
def _shared_snapshot(of_datasets: str) -> _Snapshot:
    # The hash cannot name it: two looks after the same hash may differ, if a run lands between.
    return _Snapshot(
        uuid.uuid4().hex, (Catalog.open if store().exists() else Catalog.empty)(store())
    )


def _snapshot() -> _Snapshot:
    taken: _Snapshot = st.session_state["snapshot"]
    return taken


@st.cache_resource(max_entries=4, show_spinner=False)
def _open(snapshot: str, key: str, _catalog: Catalog, _selection: Selection) -> _Open:
    stack = ExitStack()
    scope = stack.enter_context(open_scope(_catalog, _selection))
    return _Open(scope, threading.Lock(), stack)


@st.cache_resource(max_entries=200, show_spinner=False)
def _cached(snapshot: str, key: str, _compute: Callable[[], Any]) -> Any:
    return _compute()


def ask_afresh(question: Callable[..., Result], selection: Selection, *arguments: Any) -> Result:
    """Call `question(scope, *arguments)`, and keep no copy of the answer."""
    name, looked_at = _snapshot()
    opened = _open(name, repr(selection), looked_at, selection)
    with opened.lock, explained(store()):
        return question(opened.scope, *arguments)


def ask(
    question: Callable[..., Result],
    selection: Selection,
    *arguments: Any,
    only: list[Run] | None = None,
) -> Result:
    """Like `ask_afresh`, but cached, and for `only` some of the runs if they are given.

    The result is shared, so leave it unchanged.
    """

    def asked(scope: Scope) -> Result:
        return question(scope if only is None else scope.only(only), *arguments)

    key = repr((question.__module__, question.__qualname__, selection, arguments, only))
    result: Result = _cached(_snapshot().name, key, lambda: ask_afresh(asked, selection))
    return result


def _runs(scope: Scope) -> list[Run]:
    return scope.runs


def runs(selection: Selection) -> list[Run]:
    """The runs of a selection."""
    return ask(_runs, selection)


def dataset_ids() -> dict[str, str]:
    """The id of each dataset's current version, by name."""
    stored = _snapshot().catalog.current_datasets
    return {name: stored[name].dataset_id for name in sorted(stored)}


def editions() -> set[str]:
    """The names of the datasets whose texts were changed on purpose."""
    return {each.dataset for each in _snapshot().catalog.datasets if each.change}


def rows(name: str, selection: Selection, only: list[Run] | None = None) -> list[Row]:
    """The rows of one of the figures in `results.figures`."""
    return ask(figure, selection, name, only=only)


def palette() -> Palette:
    """The colour of each model."""
    return Palette(ask(models_in_order, Selection()))
