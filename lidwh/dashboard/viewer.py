"""The one viewer of the texts behind a count: with their total, pages and a download."""

import html
import math
from collections.abc import Callable
from typing import Any

import pyarrow as pa
import streamlit as st

from lidwh.dashboard import data, widgets
from lidwh.report.wording import direction
from lidwh.results.examples import with_answers, with_their_texts
from lidwh.results.scope import Scope
from lidwh.results.selection import Selection
from lidwh.warehouse.schemas import Row

Question = Callable[..., pa.Table]

_PAGE_ROWS = 20
_MOST_CHARACTERS = 1000


def texts(
    title: str,
    question: Question,
    selection: Selection,
    *arguments: Any,
    shown_from: Selection | None = None,
) -> None:
    """Show the texts that a question from `results.examples` finds, a page at a time.

    `shown_from` is an edition of the selected dataset, whose texts and answers are then shown.
    """
    total = len(rows := data.ask(question, selection, *arguments))
    asked, selection = (question.__name__, selection, arguments), shown_from or selection
    widgets.plain(f"{title}: {total:,} {'text' if total == 1 else 'texts'}.", "total")
    if not total:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        key = f"paging-{hash(repr(asked))}"
        pages = math.ceil(total / _PAGE_ROWS)
        page = st.pagination(pages, max_visible_pages=5, width=300, key=key) if pages > 1 else 1
        widgets.download(data.later(with_their_texts, selection, rows), "texts")

    def shown(scope: Scope, *_: object) -> list[Row]:
        return with_answers(scope, rows.slice((page - 1) * _PAGE_ROWS, _PAGE_ROWS))

    found = data.ask(shown, selection, asked, page)
    with st.container(height=430 if len(found) > 4 else "content", border=True, key="texts"):
        st.html("".join(sample(row["text"]) + _notes(row) for row in found))


def sample(text: str | None, most: int = _MOST_CHARACTERS) -> str:
    """The HTML for one text, shortened and in its own direction."""
    if text is None:
        return '<p class="plain sample faint">(imported without its text)</p>'
    shown = html.escape(text[:most]) + ("…" if len(text) > most else "")
    return f'<p class="plain sample" dir="{direction(text[:most])}">{shown}</p>'


def _notes(row: Row) -> str:
    facts = [row.get("gold_name") or row.get("gold"), row.get("reason"), row.get("detail")]
    gold = f"<span><b>{html.escape(' · '.join(filter(None, facts)))}</b></span>"
    return f'<p class="answers">{gold}{"".join(map(_answer, row.get("answers", [])))}</p>'


def _answer(answer: Row) -> str:
    score = "" if answer["score"] is None else f" {answer['score']:.2f}"
    said = html.escape(f"{answer['model']}: {answer['name'] or 'no answer'}{score}")
    colour = data.palette().colour_of(answer["model"])
    mark = "✓" if answer["correct"] else "✗"
    return f'<span><i style="background:{colour}"></i>{said} {mark}</span>'
