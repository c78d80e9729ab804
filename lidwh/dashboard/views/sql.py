"""Ask anything."""

import pyarrow as pa
import streamlit as st

from lidwh.dashboard import controls, data, downloads, url, widgets
from lidwh.dashboard.tables import table
from lidwh.errors import LidwhError
from lidwh.exchange.writers import plain_rows
from lidwh.results.figures import view_columns
from lidwh.results.sandbox import MOST_ROWS, MOST_SECONDS, run_query
from lidwh.results.selection import Selection
from lidwh.warehouse.glossary.columns import Column
from lidwh.warehouse.glossary.views import public_views

EXAMPLES = {
    "The leaderboard": "select dataset, rank, model, macro_f1, accuracy\nfrom leaderboard",
    "The best model for each language": "select dataset, name, best_model, best_f1\n"
    "from hard_languages",
    "Confident mistakes": "select model, gold, predicted, score, text\nfrom predictions\n"
    "where not correct\norder by score desc\nlimit 100",
    "Scores by script": "from slice_scores('script')",
}
_ABOUT_COLUMNS = {"column_name": "Column", "column_type": "Type", "meaning": "Meaning"}


def _use_example() -> None:
    if example := st.session_state["example"]:
        url.choose(query=EXAMPLES[example])


@st.cache_resource(max_entries=5, show_spinner=False)
def _run(state: tuple[str, str], query: str) -> pa.Table:
    return run_query(data.store(), query)


def show() -> None:
    """Draw the SQL page."""
    if not data.store().exists():
        raise widgets.NothingToShow(
            "There is no warehouse yet. Make one:", "ingest", "--model", "cld2"
        )
    left, right = st.columns(2, gap="large")
    with right:
        view = controls.select("The columns of a view", "view", list(public_views()))
        st.caption(public_views()[view].summary)
        columns = data.ask(view_columns, Selection(), view)
        titles = {name: Column(title, "") for name, title in _ABOUT_COLUMNS.items()}
        table("columns", columns, list(titles), most_rows=7, extra=titles)
    with left:
        st.selectbox("Examples", EXAMPLES, None, key="example", on_change=_use_example)
        query = controls.text(
            "Query", "query", area=True, height=140, placeholder="select * from leaderboard"
        )
        # Leaving the field is what sends the query.
        st.button("Run", type="primary", on_click=url.keep)
        st.caption(
            f"One SELECT on the warehouse, for up to {MOST_SECONDS} s and {MOST_ROWS:,} rows."
        )
    downloads.table(lambda: _result(query).slice(0, MOST_ROWS), "result")
    if query.strip():
        _show_result(_result(query))


def _result(query: str) -> pa.Table:
    if not query.strip():
        raise LidwhError("Type a query first, or choose an example.")
    return _run(data.state(), query)


def _show_result(result: pa.Table) -> None:
    if len(result) > MOST_ROWS:
        st.warning(
            f"These are the first {MOST_ROWS:,} rows. `lidwh export --query` writes them all."
        )
    result = result.slice(0, MOST_ROWS)
    # By position and as plain values, since a result may repeat a name or hold any type.
    titles = {
        f"column-{n}": Column(name, "", "plain") for n, name in enumerate(result.column_names)
    }
    rows = [dict(zip(titles, row, strict=True)) for row in plain_rows(result.to_reader())]
    table("result", rows, list(titles), extra=titles)
