"""Is B better than A, and what did it break?"""

import pyarrow as pa
import streamlit as st

from lidwh.dashboard import controls, data, downloads, url, viewer, widgets
from lidwh.dashboard.tables import Click, table
from lidwh.report import charts, wording
from lidwh.results import examples
from lidwh.results.comparing import compare, language_changes
from lidwh.results.comparison import Comparison, moved_most
from lidwh.warehouse.schemas import Row

_COLUMNS = (
    *("name", "f1_a", "f1_b", "change", "regressed"),
    *("fixed", "broken", "gained", "shed", "went_to", "gained_from"),
)
_KINDS = {
    "broken": "Rows that B broke",
    "fixed": "Rows that B fixed",
    "gained": "False positives gained",
    "shed": "False positives shed",
}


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
        b = controls.select_run("B, the candidate", "b", runs, first=int(a == runs[0]))
    changes = data.ask(language_changes, selection, a, b)

    def tested() -> Comparison:
        return data.ask(compare, selection, a, b, changes)

    # The tests take longest. The first time, the page is drawn without them, and they come last.
    verdict, listing, subject = st.container(), st.container(), (selection, a, b)
    if st.session_state.get("compared") != subject:
        verdict, listing = verdict.empty(), listing.empty()
        verdict.caption("Testing whether the changes are beyond chance…")
        with listing:
            _show_languages("untested", changes)
    downloads.table(lambda: tested().languages, "comparison")

    names = {"": "every language"} | {row["language"]: row["name"] for row in changes.to_pylist()}
    with controls.row():
        kind = controls.select("Read", "rows", list(_KINDS), format_func=_KINDS.get, width=230)
        language = controls.select("In", "changed", list(names), format_func=names.get)
    title = f"{_KINDS[kind]} in {names[language]}"
    viewer.texts(title, examples.changes, selection, a, b, kind, language or None)
    if moved := moved_most(changes, 8).to_pylist():
        widgets.draw(charts.changes(moved))
    result = tested()
    with verdict.container():
        _show_verdict(result)
    with listing:
        _show_languages("changes", result.languages)
    st.session_state["compared"] = subject


def _show_languages(key: str, changes: pa.Table) -> None:
    rows = [wording.named(row, "went_to", "gained_from") for row in changes.to_pylist()]
    click = Click(_open_texts, ["language", "broken", "gained"], list(_KINDS))
    table(key, rows, _COLUMNS, most_rows=8, click=click)


def _open_texts(row: Row) -> None:
    """A count opens its own texts. Any other cell opens what cost the language more."""
    loss = "gained" if row["gained"] > row["broken"] else "broken"
    url.choose(changed=row["language"], rows=row["clicked"] if row["clicked"] in _KINDS else loss)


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
