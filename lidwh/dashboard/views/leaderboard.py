"""Which model is best?"""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from lidwh.dashboard import data, widgets
from lidwh.report import charts, glossary
from lidwh.results.leaderboard import leaderboard, stale_models
from lidwh.results.selection import Selection


def _open_errors(row: Mapping[str, Any]) -> None:
    widgets.choose("model", row["model"])
    st.session_state["go-to-errors"] = True


def show() -> None:
    if st.session_state.pop("go-to-errors", False):
        st.switch_page(st.session_state["pages"]["Errors"])
    selection, _ = widgets.selection_controls()
    board = data.ask(leaderboard, selection)
    rows = board.to_pylist()

    widgets.table(
        rows, glossary.leaderboard_columns(rows), most_rows=20, on_click=_open_errors, key="board"
    )
    hint = "Click a model to see its errors; point at a heading to see what it means."
    widgets.plain(f"{board.schema.metadata[b'description'].decode()} {hint}", "faint")
    for stale in data.ask(stale_models, selection):
        widgets.problem(stale)
    if not any(row["macro_f1"] is not None for row in rows):
        st.info("No labelled row is left to score.")
        return
    left, right = st.columns(2, gap="large")
    with left:
        widgets.draw(charts.intervals(rows, data.palette()))
    with right:
        everything = data.ask(leaderboard, Selection(matching=selection.matching), None)
        widgets.draw(
            charts.overview(everything.select(["dataset", "model", "macro_f1"]).to_pylist())
        )
        widgets.plain("This overview covers all languages and all lengths.", "faint")
    widgets.download(board, "leaderboard")
    widgets.plain(board.schema.metadata[b"signature"].decode(), "faint")
