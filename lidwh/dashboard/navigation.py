"""The links between the pages.

Streamlit's own links hold the choices as they were when the page was drawn, so a click straight
after an edit would lose that edit. Here a plain click asks the server, which has the edit by then.
"""

from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlencode

import streamlit as st

from lidwh.dashboard import url, widgets

_KEY = "pages"


def links(titles: Sequence[str], current: str) -> None:
    """Show a link to each page. One that is opened in a new tab carries the choices too."""
    given = {
        "titles": titles,
        "current": current,
        "folder": st.get_option("server.baseUrlPath"),
        "query": urlencode(url.for_links(), doseq=True),
    }
    draw = widgets.component(Path(__file__).with_suffix(".js"), "<nav></nav>")
    draw(key=_KEY, data=given, on_page_change=_go)


def _go() -> None:
    if title := st.session_state[_KEY].get("page"):
        url.jump(title)
