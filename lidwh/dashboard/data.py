"""The dashboard's questions to the warehouse, remembered until the warehouse changes."""

import threading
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
from lidwh.warehouse.schemas import Row
from lidwh.warehouse.store import Store

Result = TypeVar("Result")


class _Open(NamedTuple):
    scope: Scope
    lock: threading.Lock
    stack: ExitStack  # Keeps the scope open for as long as anyone holds it.


def store() -> Store:
    """The warehouse that the dashboard was started on."""
    return Store(Warehouse().path)


def current_state() -> str:
    """A hash that changes whenever the warehouse does."""
    return catalog.state(store())


@st.cache_resource(max_entries=1, show_spinner=False)
def _catalog(state: str) -> Catalog:
    return Catalog.open(store())


@st.cache_resource(max_entries=4, show_spinner=False)
def _open(state: str, key: str, _selection: Selection) -> _Open:
    stack = ExitStack()
    scope = stack.enter_context(open_scope(_catalog(state), _selection))
    return _Open(scope, threading.Lock(), stack)


@st.cache_resource(max_entries=200, show_spinner=False)
def _answer(state: str, key: str, _selection: Selection, _question: Callable[[Scope], Any]) -> Any:
    opened = _open(state, repr(_selection), _selection)
    with opened.lock, explained(store()):
        return _question(opened.scope)


def ask(
    question: Callable[..., Result],
    selection: Selection,
    *arguments: Any,
    only: list[Run] | None = None,
) -> Result:
    """Call `question(scope, *arguments)`, for `only` some of the runs if they are given.

    The result is shared, so leave it unchanged.
    """

    def asked(scope: Scope) -> Result:
        return question(scope if only is None else scope.only(only), *arguments)

    key = repr((question.__module__, question.__qualname__, selection, arguments, only))
    result: Result = _answer(st.session_state["state"], key, selection, asked)
    return result


def later(
    question: Callable[..., Result], selection: Selection, *arguments: Any
) -> Callable[[], Result]:
    """Put off a question until its download is clicked. The answer is not cached."""
    opened = _open(st.session_state["state"], repr(selection), selection)

    def answer() -> Result:
        with opened.lock:
            return question(opened.scope, *arguments)

    return answer


def _runs(scope: Scope) -> list[Run]:
    return scope.runs


def runs(selection: Selection) -> list[Run]:
    """The runs of a selection. There are none before the first ingest."""
    return ask(_runs, selection) if store().exists() else []


def dataset_ids() -> dict[str, str]:
    """The id of each dataset's current version, by name."""
    stored = _catalog(st.session_state["state"]).current_datasets if store().exists() else {}
    return {name: stored[name].dataset_id for name in sorted(stored)}


def editions() -> set[str]:
    """The names of the datasets whose texts were changed on purpose."""
    return {each.dataset for each in _catalog(st.session_state["state"]).datasets if each.change}


def rows(name: str, selection: Selection, only: list[Run] | None = None) -> list[Row]:
    """The rows of one of the figures in `results.figures`."""
    return ask(figure, selection, name, only=only)


def palette() -> Palette:
    """The colour of each model."""
    return Palette(ask(models_in_order, Selection()))
