"""The script that Streamlit runs for every click."""

import streamlit as st

from lidwh.dashboard import data, url, widgets
from lidwh.dashboard.views import (
    compare,
    corpora,
    cost,
    datasets,
    errors,
    languages,
    leaderboard,
    length,
    robustness,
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
    "Robustness": robustness,
    "Thresholds": thresholds,
    "Datasets": datasets,
    "Corpora": corpora,
    "SQL": sql,
}


@st.fragment(run_every=3)
def _watch_for_new_runs() -> None:
    if data.current_state() != st.session_state["state"]:
        st.rerun()


st.set_page_config(page_title="lidwh", layout="wide")
st.html(widgets.STYLE)
st.session_state["state"] = data.current_state()
pages = {
    title: st.Page(view.show, title=title, url_path=title.lower(), default=view is leaderboard)
    for title, view in _VIEWS.items()
}
# Streamlit's own links would drop the selection from the URL.
page = st.navigation(list(pages.values()), position="hidden")
if target := url.take_jump():
    st.switch_page(pages[target.page], query_params=target.parameters)
with st.container(horizontal=True, gap="xxsmall", key="pages"):
    for each in pages.values():
        st.page_link(each, query_params=url.for_links())
with st.container(key=f"page-{page.title}"):
    try:
        page.run()
    except widgets.NothingToShow as nothing:
        widgets.plain(nothing.message, "notice")
        widgets.command(*nothing.arguments)
    except LidwhError as error:
        widgets.problem(str(error))
_watch_for_new_runs()
st.html(f'<span id="ready" data-page="{page.title}"></span>')  # For tests and the benchmark.
