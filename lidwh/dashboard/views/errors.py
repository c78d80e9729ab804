"""From a model to a language to a confusion to the texts."""

import html
from typing import Any

import streamlit as st

from lidwh.dashboard import data, widgets
from lidwh.report import charts
from lidwh.results.languages import confused_texts

_MOST_TEXTS = 30
_MOST_CHARACTERS = 1000


def show() -> None:
    selection, runs = widgets.selection_controls()
    first, second, third, _ = st.columns(4)
    with first:
        run = widgets.select_run("Model", "model", runs)
    confusions = data.rows("confusions", selection, [run])
    if not confusions:
        st.info("This model makes no error on this dataset.")
        return
    names = {row["gold"]: f"{row['gold_name']} ({row['gold']})" for row in confusions}
    with second:
        gold = widgets.select("Language", "language", list(names), format_func=names.get)
    own = [row for row in confusions if row["gold"] == gold]
    answers = {row["predicted"] or "und": row["predicted_name"] for row in own}
    with third:
        predicted = widgets.select("Taken for", "predicted", list(answers), format_func=answers.get)

    left, middle, right = st.columns([5, 3, 5], gap="medium")
    with left:
        st.subheader("1. Click a language")
        scores = [
            row for row in data.rows("languages", selection, [run]) if row["language"] in names
        ]
        widgets.table(
            sorted(scores, key=lambda row: (row["is_supported"] is False, row["f1"])),
            ["name", "support", "f1", "is_supported"],
            most_rows=10,
            on_click=lambda row: widgets.choose("language", row["language"]),
            key="languages",
            extra={"name": st.column_config.Column("Language", width=180)},
        )
    with middle:
        st.subheader("2. Click a confusion")
        widgets.table(
            own,
            ["predicted_name", "samples"],
            most_rows=10,
            on_click=lambda row: widgets.choose("predicted", row["predicted"] or "und"),
            key="confusions",
        )
    with right:
        st.subheader("3. Read the texts")
        texts = data.ask(confused_texts, selection, run, gold, predicted, _MOST_TEXTS)
        with st.container(height=388, key="texts"):
            widgets.plain(
                f"{names[gold]} → {answers[predicted]}, the most confident first.", "faint"
            )
            st.html("".join(map(_sample, texts)))
    widgets.draw(charts.confusions(confusions, data.palette().colour_of(run["model"])))


def _sample(row: dict[str, Any]) -> str:
    text = "(imported without its text)" if row["text"] is None else row["text"]
    shown = html.escape(text[:_MOST_CHARACTERS]) + "…" * (len(text) > _MOST_CHARACTERS)
    answers = "".join(map(_answer, row["answers"]))
    return f'<p class="plain sample" dir="auto">{shown}</p><p class="answers">{answers}</p>'


def _answer(answer: dict[str, Any]) -> str:
    score = "" if answer["score"] is None else f" {answer['score']:.2f}"
    said = html.escape(f"{answer['model']}: {answer['name'] or 'no answer'}{score}")
    colour = data.palette().colour_of(answer["model"])
    mark = "✓" if answer["correct"] else "✗"
    return f'<span><i style="background:{colour}"></i>{said} {mark}</span>'
