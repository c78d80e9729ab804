"""The dashboard's reads of the warehouse, remembered until the warehouse changes."""

import threading
from collections.abc import Callable
from typing import Any, TypeVar

import duckdb
import streamlit as st

from lidwh.api import Warehouse
from lidwh.errors import LidwhError
from lidwh.queries import figures
from lidwh.queries.reader import Reader
from lidwh.report.style import Palette
from lidwh.warehouse.connection import Database
from lidwh.warehouse.store import Store

Result = TypeVar("Result")


def store() -> Store:
    return Store(Warehouse().path)


def current_state() -> str:
    return store().state()


@st.cache_resource(max_entries=1, show_spinner=False)
def _reader(state: str) -> tuple[Reader, threading.Lock]:
    return Reader(Database(store()).freeze()), threading.Lock()


@st.cache_resource(max_entries=200, show_spinner=False)
def _read(state: str, key: str, _query: Callable[[Reader], Any]) -> Any:
    reader, lock = _reader(state)
    with lock:
        try:
            return _query(reader)
        except duckdb.Error as error:
            raise LidwhError(f"{error}\nIf this persists, run `lidwh check`.") from error


def read(query: Callable[..., Result], *arguments: Any) -> Result:
    """Call `query(reader, *arguments)`. The result is shared, so leave it unchanged."""
    key = repr((query.__module__, query.__qualname__, arguments))
    result: Result = _read(st.session_state["state"], key, lambda reader: query(reader, *arguments))
    return result


def current_runs() -> list[dict[str, Any]]:
    return read(Reader.find_runs, None, None) if store().exists() else []


def rows(figure: str, runs: list[dict[str, Any]], matching: str) -> figures.Rows:
    return read(figures.figure_rows, figure, [run["run_id"] for run in runs], matching)


def palette() -> Palette:
    return Palette(read(figures.models_in_order))
