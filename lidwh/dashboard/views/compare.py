"""Is B better than A, and what did it break?"""

import streamlit as st

from lidwh.dashboard import controls, data, url, viewer, widgets
from lidwh.errors import LidwhError
from lidwh.report import charts, wording
from lidwh.results import examples
from lidwh.results.comparing import compare, language_changes
from lidwh.results.comparison import Comparison, moved_most
from lidwh.results.leaderboard import leaderboard

_COLUMNS = (
    "name",
    "f1_a",
    "f1_b",
    "change",
    "fixed",
    "broken",
    "went_to",
    "gained_from",
)


def show() -> None:
    """Draw the Compare page."""
    selection, runs = controls.selection()
    if len(runs) < 2:
        other = "cld2" if runs[0].model == "pyfranc" else "pyfranc"
        raise widgets.NothingToShow(
            "A comparison needs a second model. Choose one above, or run one:",
            *("ingest", "--model", other, "--dataset", runs[0].dataset),
        )
    with controls.row():
        a = controls.select_run("A, the baseline", "a", runs)
        b = controls.select_run("B, the candidate", "b", runs, first=1)
    changes = data.ask(language_changes, selection, a, b)

    board = data.ask(leaderboard, selection, None).to_pylist()
    for row in board:
        if row["trained_on_dataset"] and row["run_id"] in (a.run_id, b.run_id):
            trained = (
                f"† {row['model']} was trained on this dataset or its source, which flatters it."
            )
            widgets.plain(trained, "notice")
    scores = {row["run_id"]: row["macro_f1"] for row in board}
    if None in (before := scores[a.run_id], after := scores[b.run_id]):
        raise LidwhError("No labelled row is left to compare.")
    # The tests take longest, so their result comes last, in a place that is kept for it.
    with (verdict := st.container(key="verdict").empty()).container():
        st.metric("Change in macro F1", f"{after - before:+.3f}")
        st.caption("Testing whether that is beyond chance…")
    if moved := moved_most(changes, 8).to_pylist():
        widgets.draw(charts.changes(moved))
    rows = [wording.named(row, "went_to", "gained_from") for row in changes.to_pylist()]
    widgets.table(
        rows,
        _COLUMNS,
        most_rows=8,
        on_click=lambda row: url.choose(
            changed=row["language"], rows="fixed" if row["clicked"] == "fixed" else "broken"
        ),
        key="changes",
    )
    widgets.download(changes, "comparison")

    names = {"": "every language"} | {row["language"]: row["name"] for row in rows}
    with controls.row():
        kind = controls.select("Read what B has", "rows", ["broken", "fixed"])
        language = controls.select("In", "changed", list(names), format_func=names.get)
    title = f"What {b.model} has {kind} in {names[language]}"
    viewer.texts(title, examples.changes, selection, a, b, kind == "fixed", language or None)
    result = data.ask(compare, selection, a, b, changes)
    with verdict.container():
        _show_verdict(result)


def _show_verdict(result: Comparison) -> None:
    figures = st.container(horizontal=True)
    figures.metric("Change in macro F1", f"{result.difference:+.3f}", help="B's less A's.")
    figures.metric(
        "95% interval",
        f"{result.low:+.3f} to {result.high:+.3f}",
        help="From a paired bootstrap of the groups.",
        width=340,
    )
    figures.metric("Rows fixed", f"{result.fixed:,}", help="Only B gets them right.")
    figures.metric("Rows broken", f"{result.broken:,}", help="Only A gets them right.")
    widgets.plain(result.summary(wording.with_names), "summary")
