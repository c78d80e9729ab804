"""The script that Streamlit runs for every click."""

import streamlit as st

from lidwh.dashboard import data, widgets
from lidwh.dashboard.views import (
    compare,
    cost,
    datasets,
    errors,
    languages,
    leaderboard,
    length,
    sql,
    thresholds,
)
from lidwh.errors import LidwhError

_VIEWS = {
    "Leaderboard": leaderboard,
    "Languages": languages,
    "Errors": errors,
    "Length": length,
    "Cost": cost,
    "Compare": compare,
    "Thresholds": thresholds,
    "Datasets": datasets,
    "SQL": sql,
}


@st.fragment(run_every=3)
def _watch_for_new_runs() -> None:
    if data.current_state() != st.session_state["state"]:
        st.rerun()


st.set_page_config(page_title="lidwh", layout="wide")
st.html(widgets.STYLE)
widgets.keep_url()
st.session_state["state"] = data.current_state()
st.session_state["pages"] = {
    title: st.Page(view.show, title=title, url_path=title.lower(), default=view is leaderboard)
    for title, view in _VIEWS.items()
}
page = st.navigation(list(st.session_state["pages"].values()), position="top")
with st.container(key=f"page-{page.title}"):
    try:
        page.run()
    except widgets.NothingToShow as nothing:
        st.info(nothing.message)
        st.code(nothing.command, language=None)
    except LidwhError as error:
        widgets.problem(str(error))
_watch_for_new_runs()
st.html(f'<span id="ready" data-page="{page.title}"></span>')  # For tests and the benchmark.
