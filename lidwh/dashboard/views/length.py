"""How short a text can each model identify?"""

import streamlit as st

from lidwh.dashboard import data, widgets
from lidwh.report import charts


def show() -> None:
    selection, runs = widgets.selection_controls()
    runs = widgets.select_runs(runs, most=6)  # More lines than that cannot be told apart.
    buckets, palette = data.rows("buckets", selection, runs), data.palette()
    if not buckets:
        st.info("This dataset has no labelled texts, so it has no scores by length.")
        return
    if lengths := data.rows("lengths", selection, runs):
        for column, cumulative in zip(st.columns(2, gap="large"), (False, True), strict=True):
            with column:
                widgets.draw(charts.accuracy_by_length(lengths, palette, cumulative=cumulative))
        st.caption(
            f"Up to 500 characters, without lengths that have under {charts.FEWEST_ROWS} texts. "
            "Each length has its own mix of languages, so the left curve can jump."
        )
    left, right = st.columns(2, gap="large")
    with left:
        widgets.draw(charts.accuracy_by_bucket(buckets, palette))
    with right:
        widgets.table(buckets, ["model", "bucket", "samples", "accuracy"])
