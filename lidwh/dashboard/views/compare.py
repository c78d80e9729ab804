"""Is B better than A, and what did it break?"""

import shlex

import streamlit as st

from lidwh.dashboard import data, widgets
from lidwh.report import charts
from lidwh.results.comparing import compare

_COLUMNS = (
    "name",
    "f1_a",
    "f1_b",
    "change",
    "fixed",
    "broken",
    "regressed",
    "went_to",
    "gained_from",
)


def show() -> None:
    selection, runs = widgets.selection_controls()
    if len(runs) < 2:
        command = shlex.join(
            ["lidwh", "ingest", "--model", "pyfranc", "--dataset", runs[0]["dataset"]]
        )
        raise widgets.NothingToShow("A comparison needs a second model, such as:", command)
    first, second, *_ = st.columns(4)
    with first:
        a = widgets.select_run("A, the baseline", "a", runs)
    with second:
        b = widgets.select_run("B, the candidate", "b", runs, first=1)
    result = data.ask(compare, selection, a, b)

    change, interval, fixed, broken = st.columns(4)
    change.metric("Change in macro F1", f"{result.difference:+.3f}", help="B's less A's.")
    interval.metric(
        "95% interval",
        f"{result.low:+.3f} to {result.high:+.3f}",
        help="From a paired bootstrap of the groups.",
    )
    fixed.metric("Rows fixed", f"{result.fixed:,}", help="Only B gets them right.")
    broken.metric("Rows broken", f"{result.broken:,}", help="Only A gets them right.")
    widgets.plain(result.summary())
    if moved := result.moved_most(8, regressed=False).to_pylist():
        widgets.draw(charts.changes(moved))
    widgets.table(result.languages.to_pylist(), _COLUMNS)
    widgets.download(result.languages, "comparison")
