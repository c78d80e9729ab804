"""Which model is best?"""

from collections.abc import Mapping
from typing import Any

import pyarrow as pa
import streamlit as st

from lidwh.dashboard import data, widgets
from lidwh.queries import ranking
from lidwh.queries.reader import Reader
from lidwh.queries.scope import SCENARIOS, Scope
from lidwh.report import charts, glossary


def _rank(reader: Reader, dataset: str, scope: Scope) -> pa.Table:
    runs = reader.find_runs(None, dataset)
    return ranking.leaderboard(data.store(), reader, runs, scope, seed=0)


def _open_errors(row: Mapping[str, Any]) -> None:
    widgets.choose("model", row["model"])
    st.session_state["go-to-errors"] = True


def show() -> None:
    if st.session_state.pop("go-to-errors", False):
        st.switch_page(st.session_state["pages"]["Errors"])
    runs, matching, (third, fourth, fifth) = widgets.dataset_controls(3)
    with third:
        scenario = widgets.select(
            "Languages",
            "scenario",
            SCENARIOS,
            help="**all** gold languages, those that each model has **supported**, or those "
            "**shared** by all the models.",
        )
    with fourth:
        support = widgets.number(
            "Fewest rows a language", "min_support", None, 1, 10**9, placeholder="any"
        )
    with fifth:
        length = widgets.number(
            "Longest text, in characters", "max_length", None, 1, 10**9, placeholder="any"
        )
    scope = Scope(matching=matching, scenario=scenario, min_support=support or 0, max_length=length)
    board = data.read(_rank, runs[0]["dataset"], scope)
    rows = board.to_pylist()

    widgets.table(rows, glossary.LEADERBOARD, most_rows=20, on_click=_open_errors, key="board")
    hint = "Click a model to see its errors; point at a heading to see what it means."
    widgets.plain(f"{scope.describe()} {hint}", "faint")
    for stale in data.read(ranking.stale_models, [runs[0]["dataset"]]):
        widgets.problem(stale)
    if not any(row["macro_f1"] is not None for row in rows):
        st.info("No labelled row is left to score.")
        return
    left, right = st.columns(2, gap="large")
    with left:
        widgets.draw(charts.intervals(rows, data.palette()))
    with right:
        widgets.draw(charts.overview(data.rows("overview", data.current_runs(), matching)))
        widgets.plain("This overview covers all languages and all lengths.", "faint")
    widgets.download(board, "leaderboard")
    widgets.plain(board.schema.metadata[b"signature"].decode(), "faint")
