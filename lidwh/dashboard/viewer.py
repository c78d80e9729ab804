"""The one viewer of the texts behind a count: with their total, pages and a download."""

import html
import math
from collections.abc import Callable
from typing import Any

import pyarrow as pa
import streamlit as st

from lidwh.dashboard import data, downloads, url, widgets
from lidwh.report.wording import direction
from lidwh.results.examples import with_answers, with_their_texts
from lidwh.results.scope import Scope
from lidwh.results.selection import Selection
from lidwh.warehouse.schemas import Row

Question = Callable[..., pa.Table]

_PAGE_ROWS = 20
_FIRST_CHARACTERS = 1000  # The rest of a text is one click away.
_MOST_CHARACTERS = 200_000  # Twenty texts of this length still make a page that responds.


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
        key = f"paging-{hash(repr(asked))}-{total}"
        pages = math.ceil(total / _PAGE_ROWS)
        paging: dict[str, Any] = {
            "max_visible_pages": 5,
            "width": 300,
            "key": key,
            "on_change": url.keep,
        }
        page = st.pagination(pages, **paging) if pages > 1 else 1
        downloads.table(lambda: data.ask_afresh(with_their_texts, selection, rows), "texts")

    def shown(scope: Scope, *_: object) -> list[Row]:
        return with_answers(scope, rows.slice((page - 1) * _PAGE_ROWS, _PAGE_ROWS))

    found = data.ask(shown, selection, asked, page)
    # As one element, so that other texts begin at the top again.
    st.html(f'<div class="texts">{"".join(_sample(x["text"]) + _notes(x) for x in found)}</div>')


def _sample(text: str | None) -> str:
    if text is None:
        return '<p class="plain sample faint">(imported without its text)</p>'
    if len(text) <= _FIRST_CHARACTERS:
        return _paragraph(text)
    beyond = len(text) - _MOST_CHARACTERS
    rest = f"… (the download has {beyond:,} more characters)" if beyond > 0 else ""
    return (
        f'<div class="long">{_paragraph(text[:_FIRST_CHARACTERS] + "…")}<details>'
        f"<summary>All {len(text):,} characters</summary>"
        f"{_paragraph(text[:_MOST_CHARACTERS] + rest)}</details></div>"
    )


def _paragraph(text: str) -> str:
    way = direction(text[:_FIRST_CHARACTERS])
    return f'<p class="plain sample" dir="{way}">{html.escape(text)}</p>'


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
