"""Output that keeps users' text out of Markdown."""

import html
import shlex
from pathlib import Path
from typing import Any

import streamlit as st

from lidwh.dashboard import data
from lidwh.report.style import specification, take_title


class NothingToShow(Exception):
    """A page has no data yet. It holds the arguments of the command that would make some."""

    def __init__(self, message: str, *arguments: str) -> None:
        self.message, self.arguments = message, arguments


def plain(text: str, style: str = "") -> None:
    """Show a text as it is, and never as Markdown."""
    st.html(f'<p class="plain {style}">{html.escape(text)}</p>')


def problem(text: str) -> None:
    """Show a text as an error."""
    plain(text, "problem")


def command(*arguments: str) -> None:
    """Show a command as it must be typed to reach this warehouse."""
    st.code(
        shlex.join(["lidwh", *data.store().options(), *arguments]), language=None, wrap_lines=True
    )


def draw(chart: Any) -> None:
    """Show a chart at the width of its column."""
    spec = specification(chart, "container")
    spec["autosize"] = {"type": "fit-x", "contains": "padding"}
    plain(take_title(spec), "title")  # Within the chart it could not wrap.
    st.vega_lite_chart(spec, width="stretch", height="content", theme=None)


@st.cache_resource(show_spinner=False)
def component(script: Path, markup: str) -> Any:
    """A part of a page that a script of ours runs in the browser. Call it with `key` and `data`."""
    return st.components.v2.component(
        f"lidwh_{script.stem}",
        html=markup,
        js=script.read_text(encoding="utf-8"),
        isolate_styles=False,
    )
