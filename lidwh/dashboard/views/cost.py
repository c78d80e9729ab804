"""What does each point of accuracy cost?"""

import shlex

import streamlit as st

from lidwh.dashboard import data, widgets
from lidwh.report import charts, glossary


def show() -> None:
    selection, runs = widgets.selection_controls()
    command = shlex.join(["lidwh", "profile", "--dataset", runs[0]["dataset"]])
    points, palette = data.rows("pareto", selection), data.palette()
    if not points:
        raise widgets.NothingToShow(
            "No model's speed has been measured yet. Measure them:", command
        )
    for column, memory in zip(st.columns(2, gap="large"), (False, True), strict=True):
        with column:
            widgets.draw(charts.pareto(points, palette, memory=memory))
    widgets.table(points, glossary.COSTS, most_rows=20)
    conditions = {f"{row['hardware']}, with texts from {row['profiled_on']}" for row in points}
    widgets.plain(f"Measured on {'; '.join(sorted(conditions))}.", "faint")
    if latency := data.rows("latency", selection):
        widgets.draw(charts.latency(latency, palette))
    if len(points) < len(runs) or not latency:
        st.caption("To measure every model on this dataset's own texts:")
        st.code(command, language=None)
