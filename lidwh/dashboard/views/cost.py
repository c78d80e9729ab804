"""Which model fits my budget, and what does each point of accuracy cost?"""

import streamlit as st

from lidwh.dashboard import controls, data, widgets
from lidwh.dashboard.tables import table
from lidwh.errors import listing
from lidwh.report import charts, wording
from lidwh.results.recommendations import recommend


def show() -> None:
    """Draw the Cost page."""
    selection, runs = controls.selection()
    with controls.row():
        no_limit = {"placeholder": "no limit", "format": "%g"}
        latency_ms = controls.number(
            "p99 latency, ms", "max_latency_ms", None, 0.0, 1e9, **no_limit
        )
        memory_mb = controls.number("Memory, MB", "max_memory_mb", None, 0.0, 1e9, **no_limit)
        commercial = controls.yes_or_no("Commercial use", "commercial")
    judged = data.ask(recommend, selection, latency_ms, memory_mb, commercial, ())
    widgets.plain(judged.schema.metadata[b"advice"].decode(), "notice")
    columns = ["model", "verdict", "macro_f1", "p99_ms", "peak_memory_mb", "licence", "why_out"]
    table("verdicts", judged.to_pylist(), columns, most_rows=20)
    widgets.plain(judged.schema.metadata[b"description"].decode(), "faint")

    points, palette = data.rows("pareto", selection), data.palette()
    measured = {row["model"] for row in points if row["p50_ms"] is not None}
    if lacking := [run.model for run in runs if run.model not in measured]:
        widgets.plain(
            f"Not yet timed on texts like these: {listing(lacking, most=40)}. To measure them:"
        )
        widgets.command("profile", "--dataset", runs[0].dataset)
    if not points:
        return
    for column, memory in zip(st.columns(2, gap="large"), (False, True), strict=True):
        with column:
            widgets.draw(charts.pareto(points, palette, memory=memory))
    table("costs", points, wording.COSTS, most_rows=20)
    conditions = {f"{row['hardware']}, with texts from {row['profiled_on']}" for row in points}
    widgets.plain(f"Measured on {'; '.join(sorted(conditions))}.", "faint")
    if latency := data.rows("latency", selection):
        widgets.draw(charts.latency(latency, palette))
