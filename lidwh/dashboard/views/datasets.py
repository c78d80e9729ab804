"""What is in each dataset?"""

import json

import streamlit as st

from lidwh.dashboard import controls, data, url, viewer, widgets
from lidwh.dashboard.tables import Click, table
from lidwh.report import charts, wording
from lidwh.report.style import Rows
from lidwh.results import examples
from lidwh.results.inventory import dataset_summary, recipe
from lidwh.results.labels import labels
from lidwh.results.selection import Selection
from lidwh.warehouse.glossary.columns import COLUMNS, Column


def show() -> None:
    """Draw the Datasets page."""
    with controls.row():
        name = controls.dataset()
    selection = Selection(dataset=data.dataset_ids()[name])

    def part(which: str) -> Rows:
        rows: Rows = data.ask(dataset_summary, selection, which).to_pylist()
        return rows

    for row in part("duplicates"):
        figures = st.container(horizontal=True)
        for field in wording.DUPLICATES:
            title, meaning, _ = COLUMNS[field]
            figures.metric(title, f"{row[field]:,}", help=meaning)
    languages = part("languages")
    left, middle, right = st.columns(3, gap="large")
    with left:
        widgets.draw(charts.language_sizes(languages))
    with middle:
        widgets.draw(charts.row_counts(part("scripts"), "script"))
    with right:
        widgets.draw(charts.row_counts(part("lengths"), "bucket"))
    table(
        "languages", languages, ["name", "language", "script", "samples", "mean_chars", "too_few"]
    )
    if len(sources := part("sources")) > 1:
        table("sources", sources, wording.SOURCES)
    if funnel := part("funnel"):
        _build(selection, funnel)
    st.subheader("How each label was read")
    gold = [row for row in data.ask(labels, selection).to_pylist() if row["side"] == "gold"]
    titles = {
        "raw_label": Column("Label", "As the dataset spells it."),
        "status": Column("Note", "Whether it was corrected, or needs a look."),
    }
    table("labels", gold, ["raw_label", "read_as", "name", "samples", "status"], extra=titles)
    st.caption("To correct one:")
    widgets.command("labels", name, "--set", "LABEL=LANGUAGE")


def _build(selection: Selection, funnel: Rows) -> None:
    st.subheader("How it was built")
    click = Click(lambda row: url.choose(step=row["step"]), ["step"], ["dropped"])
    table(
        "funnel", [wording.named(row, "lost_most") for row in funnel], wording.FUNNEL, click=click
    )
    with st.expander("The recipe"):
        st.code(json.dumps(data.ask(recipe, selection), indent=2, ensure_ascii=False), "json")
    steps = ["", *(row["step"] for row in funnel)]
    step = controls.select("Dropped by", "step", steps, format_func=lambda x: x or "any step")
    viewer.texts(f"Dropped by {step or 'any step'}", examples.dropped, selection, step or None)
