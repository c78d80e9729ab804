"""What is in each dataset?"""

import streamlit as st

from lidwh.dashboard import data, widgets
from lidwh.report import charts, glossary
from lidwh.report.style import Rows
from lidwh.results.inventory import dataset_summary
from lidwh.results.selection import Selection


def show() -> None:
    names = data.dataset_ids()
    if not names:
        raise widgets.NothingToShow(
            "This warehouse has no datasets yet:", "lidwh ingest --model cld2"
        )
    with st.columns(4)[0]:
        name = widgets.select("Dataset", "dataset", list(names))

    def part(which: str) -> Rows:
        rows: Rows = data.ask(dataset_summary, Selection(dataset=names[name]), which).to_pylist()
        return rows

    for row in part("duplicates"):
        for column, field in zip(st.columns(4), glossary.DUPLICATES, strict=True):
            title, meaning, _ = glossary.COLUMNS[field]
            column.metric(title, f"{row[field]:,}", help=meaning)
    languages = part("languages")
    left, middle, right = st.columns(3, gap="large")
    with left:
        widgets.draw(charts.language_sizes(languages))
    with middle:
        widgets.draw(charts.row_counts(part("scripts"), "script"))
    with right:
        widgets.draw(charts.row_counts(part("lengths"), "bucket"))
    widgets.table(languages, ["language", "name", "script", "samples", "mean_chars", "too_few"])
    if len(sources := part("sources")) > 1:
        widgets.table(sources, glossary.SOURCES)
    if funnel := part("funnel"):
        st.subheader("How it was built")
        widgets.table(funnel, glossary.FUNNEL)
