"""How short a text can each model identify?"""

import streamlit as st

from lidwh.dashboard import controls, data, widgets
from lidwh.dashboard.tables import table
from lidwh.report import charts
from lidwh.results.lengths import fewest_texts, length_ranges, length_verdict, span
from lidwh.warehouse.glossary.columns import Column
from lidwh.warehouse.schemas import Row

_MOST_LINES = 6  # More cannot be told apart.


def show() -> None:
    """Draw the Length page."""
    selection, every = controls.selection()
    runs = every if selection.model else every[:_MOST_LINES]
    with controls.row():
        target = controls.number("Accuracy", "accuracy", 0.9, 0.01, 0.999, step=0.01, format="%g")
    if not (ranges := data.ask(length_ranges, selection, target, only=runs)):
        st.info("This dataset was imported without its texts, so their lengths are unknown.")
        return
    by_run = ([row for row in ranges if row["run_id"] == run.run_id] for run in runs)
    widgets.plain("\n".join(length_verdict(own, target) for own in by_run if own), "reached notice")
    if len(runs) < len(every):
        st.caption(f"These are the {_MOST_LINES} best models. Choose others above.")

    left, right = st.columns(2, gap="large")
    with left:
        _show_table(ranges, [run.model for run in runs])
        st.caption(
            f"Lengths are merged until a range has {fewest_texts(target):,} texts. "
            "Each range has its own mix of languages, so the accuracy can jump."
        )
    with right:
        widgets.draw(charts.accuracy_by_range(ranges, data.palette(), target))
        lengths = data.rows("lengths", selection, runs)
        if charts.has_a_point(lengths, "cumulative_samples"):
            widgets.draw(charts.accuracy_up_to_length(lengths, data.palette()))


def _show_table(ranges: list[Row], models: list[str]) -> None:
    """Models that are scored on the same rows have the same ranges, and so share the lines."""
    lines: dict[tuple[str, int], Row] = {}
    for row in sorted(ranges, key=lambda row: row["min_chars"]):
        line = lines.setdefault((span(row), row["samples"]), row | {"bucket": span(row)})
        line[f"model {row['model']}"] = row["accuracy"]
    columns = {f"model {x}": Column(x, "Its accuracy on these texts.", "%.3f") for x in models}
    names = ["bucket", "samples", *columns]
    table("ranges", list(lines.values()), names, most_rows=25, extra=columns)
