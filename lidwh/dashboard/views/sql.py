"""Ask anything."""

import time

import pyarrow as pa
import streamlit as st

from lidwh.dashboard import controls, data, url, widgets
from lidwh.exchange.writers import cell_text, plain_rows
from lidwh.results.figures import view_columns
from lidwh.results.sandbox import MOST_ROWS, MOST_SECONDS, run_query
from lidwh.results.selection import Selection
from lidwh.warehouse.glossary.views import public_views

EXAMPLES = {
    "The leaderboard": "select dataset, rank, model, macro_f1, accuracy\nfrom leaderboard",
    "The best model for each language": "select dataset, name, best_model, best_f1\n"
    "from hard_languages",
    "Confident mistakes": "select model, gold, predicted, score, text\nfrom predictions\n"
    "where not correct\norder by score desc\nlimit 100",
    "Scores by script": "from slice_scores('script')",
}
# The click that starts a download also ends an edit, which needs a moment to arrive.
_EDIT_SECONDS = 0.7


def _use_example() -> None:
    if example := st.session_state["example"]:
        url.choose(query=EXAMPLES[example])


@st.cache_resource(max_entries=5, show_spinner=False)
def _run(state: str, query: str) -> pa.Table:
    return run_query(data.store(), query)


def show() -> None:
    """Draw the SQL page."""
    if not data.store().exists():
        raise widgets.NothingToShow(
            "There is no warehouse yet. Make one:", "ingest", "--model", "cld2"
        )
    left, right = st.columns([3, 1], gap="large")
    with right:
        view = controls.select("The columns of a view", "view", list(public_views()))
        st.caption(public_views()[view].summary)
        columns = data.ask(view_columns, Selection(), view)
        titles = {"column_name": "Column", "column_type": "Type", "meaning": "Meaning"}
        widgets.table(columns, list(titles), most_rows=16, extra=titles)
    with left:
        st.selectbox("Examples", EXAMPLES, None, key="example", on_change=_use_example)
        query = controls.text(
            "Query", "query", area=True, height=140, placeholder="select * from leaderboard"
        )
        st.button("Run", type="primary")  # Leaving the field is what sends the query.
        st.caption(
            f"One SELECT on the warehouse, for up to {MOST_SECONDS} s and {MOST_ROWS:,} rows."
        )
        (latest := st.session_state.setdefault("latest", {})).update(query=query)
        state = st.session_state["state"]

        def current_result() -> pa.Table:
            time.sleep(_EDIT_SECONDS)
            return _run(state, latest["query"]).slice(0, MOST_ROWS)

        widgets.download(current_result, "result")
        if query.strip():
            _show_result(_run(state, query))


def _is_plain(value: object) -> bool:
    """A browser would round a larger number."""
    return not isinstance(value, list | dict) and not (
        isinstance(value, int) and abs(value) > 2**53
    )


def _show_result(result: pa.Table) -> None:
    if len(result) > MOST_ROWS:
        st.warning(
            f"These are the first {MOST_ROWS:,} rows. `lidwh export --query` writes them all."
        )
    result = result.slice(0, MOST_ROWS)
    # By position and as plain values, since a result may repeat a name or hold any type.
    titles = {f"column-{place}": name for place, name in enumerate(result.column_names)}
    rows = [dict(zip(titles, row, strict=True)) for row in plain_rows(result.to_reader())]
    for key in titles:
        if not all(map(_is_plain, (row[key] for row in rows))):
            rows = [row | {key: cell_text(row[key])} for row in rows]
    widgets.table(rows, list(titles), extra=titles)
