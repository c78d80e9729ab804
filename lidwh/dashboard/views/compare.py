"""Is B better than A, and what did it break?"""

import streamlit as st

from lidwh.dashboard import controls, data, url, viewer, widgets
from lidwh.report import charts, glossary
from lidwh.results import behind
from lidwh.results.comparing import compare
from lidwh.results.leaderboard import leaderboard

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
    selection, runs = controls.selection()
    if len(runs) < 2:
        other = "cld2" if runs[0]["model"] == "pyfranc" else "pyfranc"
        raise widgets.NothingToShow(
            "A comparison needs a second model. Choose one above, or run one:",
            *("ingest", "--model", other, "--dataset", runs[0]["dataset"]),
        )
    with controls.row():
        a = controls.select_run("A, the baseline", "a", runs)
        b = controls.select_run("B, the candidate", "b", runs, first=1)
    result = data.ask(compare, selection, a, b)

    board = data.ask(leaderboard, selection, None).to_pylist()
    for row in board:
        if row["trained_on_dataset"] and row["run_id"] in (a["run_id"], b["run_id"]):
            trained = (
                f"† {row['model']} was trained on this dataset or its source, which flatters it."
            )
            widgets.plain(trained, "notice")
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
    widgets.plain(result.summary(glossary.with_names), "summary")
    if moved := result.moved_most(8, regressed=False).to_pylist():
        widgets.draw(charts.changes(moved))
    rows = [glossary.named(row, "went_to", "gained_from") for row in result.languages.to_pylist()]
    widgets.table(
        rows,
        _COLUMNS,
        most_rows=8,
        on_click=lambda row: url.choose(
            changed=row["language"], rows="fixed" if row["clicked"] == "fixed" else "broken"
        ),
        key="changes",
    )
    widgets.download(result.languages, "comparison")

    names = {"": "every language"} | {row["language"]: row["name"] for row in rows}
    with controls.row():
        kind = controls.select("Read what B has", "rows", ["broken", "fixed"])
        language = controls.select("In", "changed", list(names), format_func=names.get)
    title = f"What {b['model']} has {kind} in {names[language]}"
    viewer.texts(title, behind.changes, selection, a, b, kind == "fixed", language or None)
