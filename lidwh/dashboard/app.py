"""The script that Streamlit runs for every click."""

from pathlib import Path

import streamlit as st

from lidwh.dashboard import data, navigation, url, widgets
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


def _state() -> tuple[str, str]:
    """The Judge task keeps up with verdicts itself, and must not be redrawn under its reader."""
    return data.state(with_verdicts=url.given("task") != "judge")


@st.fragment(run_every=3)
def _redraw_on_changes() -> None:
    """Within a run of the page this notes the state. Later, on its timer, it compares with that."""
    if (now := _state()) != st.session_state.setdefault("state", now):
        st.rerun()


st.set_page_config(page_title="lidwh", layout="wide")
st.html(Path(__file__).with_name("style.css"))
pages = {
    title: st.Page(view.show, title=title, url_path=title.lower(), default=view is leaderboard)
    for title, view in _VIEWS.items()
}
page = st.navigation(list(pages.values()), position="hidden")
if target := url.take_jump():
    st.switch_page(pages[target], query_params=url.for_links())
url.begin()
st.session_state.pop("state", None)
_redraw_on_changes()  # Before the page, so that one that fails is still drawn again.
navigation.links(list(pages), page.title)
with st.container(key=f"page-{page.title}"):
    try:
        data.take_snapshot(st.session_state["state"][0])
        page.run()
    except widgets.NothingToShow as nothing:
        widgets.plain(nothing.message, "notice")
        widgets.command(*nothing.arguments)
    except (LidwhError, OSError) as error:
        if _state() != st.session_state["state"]:  # What it was reading may have been removed.
            st.rerun()
        widgets.problem(str(error))
st.html(f'<span id="ready" data-page="{page.title}"></span>')  # For tests and the benchmark.
