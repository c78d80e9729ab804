"""Output that keeps users' text out of Markdown."""

import html
import io
import shlex
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pyarrow as pa
import streamlit as st

from lidwh.dashboard import data
from lidwh.exchange.writers import write_csv
from lidwh.report.style import Rows, specification, take_title
from lidwh.warehouse.glossary.columns import COLUMNS

_LONGEST_NAME = 22  # Few languages have a longer one.

STYLE = """<style>
.stMainBlockContainer { padding: 1rem min(3vw, 3rem) 3rem; }
.stAppHeader { display: none; }
.st-key-pages { border-bottom: 1px solid #dde2e7; padding-bottom: 0.4rem; }
.st-key-verdict { min-height: 12rem; }
.notice { background: #e8f2fa; padding: 1rem; border-radius: 0.5rem; }
.plain { white-space: pre-wrap; overflow-wrap: anywhere; margin: 0; }
.title, .question { font-weight: 600; }
.faint { color: #5b6b7c; font-size: 0.875rem; }
.problem { background: #fdf0e6; color: #7a3200; padding: 1rem; border-radius: 0.5rem; }
.sample { font-size: 1.1rem; border-inline-start: 3px solid #bbc4cd; padding-inline: 0.7rem; }
.answers { margin: 0.3rem 0 0.9rem; font-size: 0.85rem; }
.answers span { display: inline-block; margin: 0 0.9rem 0 0; }
.answers i { display: inline-block; width: 0.7em; height: 0.7em; margin-right: 0.3em; }
</style>"""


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


def width_for(characters: int) -> int:
    """The width in pixels of a table's column for so many characters."""
    return min(max(8 * characters + 24, 100), 420)


def table(
    rows: Rows,
    names: Sequence[str],
    *,
    most_rows: int = 12,
    pinned: Sequence[str] = (),
    on_click: Callable[[Mapping[str, Any]], None] | None = None,
    key: str | None = None,
    extra: Mapping[str, Any] | None = None,
) -> None:
    """Each heading explains its column on hover. `extra` configures columns not in the glossary.

    `on_click` gets the row, with the name of the column as `clicked`.
    """
    config = {
        name: st.column_config.NumberColumn(
            title, help=meaning, format=shown or "localized", alignment="left"
        )
        if shown or type(rows[0].get(name) if rows else None) is int
        else st.column_config.Column(title, help=meaning, alignment="left", pinned=name in pinned)
        for name, (title, meaning, shown) in COLUMNS.items()
    }

    for name in {"model", "name"} & set(names):  # The grid would cut a long one short.
        title, meaning, _ = COLUMNS[name]
        longest = max((len(row.get(name) or "") for row in rows), default=0)
        width = width_for(longest if name == "model" else min(longest, _LONGEST_NAME))
        config[name] = st.column_config.Column(
            title, help=meaning, width=width, pinned=name in pinned
        )

    def clicked() -> None:
        if on_click and key and (cells := st.session_state[key].selection.cells):
            # A click on a cell that is still selected would do nothing.
            st.session_state[key] = {"selection": {"cells": []}}
            on_click({**rows[cells[0][0]], "clicked": cells[0][1]})

    st.dataframe(
        pa.table({name: [row.get(name) for row in rows] for name in names}),
        column_config=config | dict(extra or {}),
        hide_index=True,
        height=35 * (min(len(rows), most_rows) + 1) + 3,
        placeholder="",
        key=key,
        on_select=clicked if on_click else "ignore",
        selection_mode="single-cell",
    )


def download(result: pa.Table | Callable[[], pa.Table], name: str) -> None:
    """Show a button that saves a table as CSV."""

    def content() -> bytes:
        file = io.StringIO()
        write_csv((result() if callable(result) else result).to_reader(), file)
        return file.getvalue().encode("utf-8-sig")

    st.download_button(
        "Download as CSV",
        content,
        f"{name}.csv",
        "text/csv",
        key=f"download-{name}",
        on_click="ignore",
    )
