"""Where do I set the threshold?"""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import streamlit as st

from lidwh.dashboard import data, widgets
from lidwh.report import charts
from lidwh.results.figures import precision_recall
from lidwh.results.thresholds import thresholds

_COLUMNS = (
    *(
        "name",
        "raw_label",
        "status",
        "threshold",
        "precision",
        "recall",
        "recall_lost",
        "precision_before",
    ),
    "contaminants",
)


def _first_class(row: Mapping[str, Any]) -> str:
    """A label that names no script can count as several classes."""
    return str(row["language"].split(",")[0])


def show() -> None:
    selection, runs = widgets.selection_controls()
    confident = [run for run in runs if run["has_confidence"]]
    if not confident:
        st.info("No model here has a score that carries confidence, so no threshold helps.")
        return
    first, second, third, _ = st.columns(4)
    with first:
        run = widgets.select_run("Model", "model", confident)
    with second:
        target = widgets.number(
            "Target precision", "precision", 0.95, 0.01, 0.9999, step=0.01, format="%g"
        )
    table = data.ask(thresholds, selection, target, {}, only=[run])
    rows, palette = table.to_pylist(), data.palette()
    if not rows:
        st.info("This dataset has no labelled rows.")
        return
    # First those with a threshold, whose curves have something to show.
    names = {
        _first_class(row): row["name"] for row in sorted(rows, key=lambda r: r["threshold"] is None)
    }
    with third:
        language = widgets.select(
            "Language of the curve", "curve", list(names), format_func=names.get
        )

    statuses = Counter(row["status"] for row in rows)
    widgets.plain(
        f"Labels: {', '.join(f'{count} {status}' for status, count in statuses.most_common())}. "
        "Half of the rows chose each threshold, and the table's figures are from the other half."
    )
    widgets.table(
        rows,
        _COLUMNS,
        most_rows=8,
        on_click=lambda row: widgets.choose("curve", _first_class(row)),
        key="thresholds",
    )
    colour = palette.colour_of(run["model"])
    left, middle, right = st.columns(3, gap="large")
    with left:
        if statuses["reached"]:
            widgets.draw(charts.thresholds(rows, colour))
        else:
            st.info("No language is shown to reach this target. A lower one needs fewer rows.")
    with middle:
        curve = data.ask(precision_recall, selection, language, only=[run])
        if curve:
            widgets.draw(charts.precision_recall(curve, colour, target, names[language]))
        else:
            st.info("The model never names this language.")
    with right:
        widgets.draw(charts.calibration(data.rows("calibration", selection, [run]), palette))
    widgets.download(table, "thresholds")
