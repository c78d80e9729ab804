"""How short a text can each model identify?"""

import streamlit as st

from lidwh.dashboard import controls, data, widgets
from lidwh.report import charts
from lidwh.results.figures import enough_length

_MOST_LINES = 6  # More cannot be told apart.


def show() -> None:
    """Draw the Length page."""
    selection, every = controls.selection()
    runs = every if selection.model else every[:_MOST_LINES]
    buckets, palette = data.rows("buckets", selection, runs), data.palette()
    if not buckets:
        st.info("This dataset has no labelled texts, so it has no scores by length.")
        return
    with controls.row():
        target = controls.number("Accuracy", "accuracy", 0.9, 0.01, 1.0, step=0.01, format="%g")
    reached = data.ask(enough_length, selection, target, only=runs)
    sentences = [
        f"{row['model']} does not reach {target:g} even on the longest texts."
        if row["n_chars"] is None
        else f"{row['model']} reaches {target:g} from {row['n_chars']:,} characters on."
        for row in reached
    ]
    widgets.plain(
        "\n".join(sentences) or "There are too few texts to tell from which length.", "reached"
    )
    if len(runs) < len(every):
        st.caption(f"These are the {_MOST_LINES} best models. Choose others above.")

    lengths = data.rows("lengths", selection, runs)
    drawn = [charts.accuracy_by_length(lengths, palette, cumulative=each) for each in (False, True)]
    for column, chart in zip(st.columns(2, gap="large"), drawn, strict=True):
        with column:
            widgets.draw(chart)
    st.caption(
        f"Up to 500 characters. No accuracy is shown for under {charts.FEWEST_ROWS} texts. "
        "Each length has its own mix of languages, so the first curve can jump."
    )
    left, right = st.columns(2, gap="large")
    with left:
        widgets.draw(charts.accuracy_by_bucket(buckets, palette))
    with right:
        rows = [x | {"accuracy": None} if x["samples"] < charts.FEWEST_ROWS else x for x in buckets]
        widgets.table(rows, ["model", "bucket", "samples", "accuracy"])
