"""Where do I set the threshold?"""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import streamlit as st

from lidwh.dashboard import controls, data, downloads, url, viewer, widgets
from lidwh.dashboard.tables import Click, table
from lidwh.errors import LidwhError, joined
from lidwh.exchange.policies import threshold_policy, what_it_drops
from lidwh.report import charts, wording
from lidwh.results import examples
from lidwh.results.figures import precision_recall
from lidwh.results.notes import why_no_calibration
from lidwh.results.selection import Selection, parse_shares
from lidwh.results.thresholds import thresholds

_COLUMNS = (
    *("name", "raw_label", "status", "threshold", "precision", "recall", "recall_lost"),
    *("precision_before", "contaminants"),
)


def _first_class(row: Mapping[str, Any]) -> str:
    """A label that names no script can count as several classes."""
    return str(row["language"].split(",")[0])


def show() -> None:
    """Draw the Thresholds page."""
    selection, runs = controls.selection()
    confident = [run for run in runs if run.has_confidence]
    if not confident:
        st.info("No model here has a score that carries confidence, so no threshold helps.")
        return
    with (chosen := controls.row()):
        run = controls.select_run("Model", "model", confident)
        target = controls.number(
            "Target precision", "precision", 0.95, 0.01, 0.9999, step=0.01, format="%g"
        )
        hint = "The share of each language in your own text. The others divide what is left."
        shares = parse_shares(
            [controls.text("Shares", "shares", placeholder="en=0.9,cy=0.001", help=hint)]
        )
    found = data.ask(thresholds, selection, target, shares, only=[run])
    rows, palette = found.to_pylist(), data.palette()
    # First those with a threshold, whose curves have something to show.
    by_label = {
        row["raw_label"] or row["language"]: row
        for row in sorted(rows, key=lambda row: row["threshold"] is None)
    }
    with chosen:
        label = controls.select(
            "Label", "label", list(by_label), format_func=lambda x: f"{by_label[x]['name']} ({x})"
        )
    own = by_label[label]

    statuses = Counter(row["status"] for row in rows)
    widgets.plain(
        f"Labels: {', '.join(f'{count:,} {status}' for status, count in statuses.most_common())}. "
        "Half of the rows chose each threshold, and the table's figures are from the other half. "
        + _weighting(shares),
        "status",
    )
    shown = [wording.named(row, "contaminants") | {"label": x} for x, row in by_label.items()]
    click = Click(lambda row: url.choose(label=row["label"]), ["label"], ["name"])
    table("thresholds", shown, _COLUMNS, most_rows=8, click=click)
    with (buttons := controls.row()):
        downloads.table(lambda: found, "thresholds")
    if run.spec or run.members:
        _offer_policy(buttons, selection, run, found, target, shares)
    cut = "with no threshold" if own["threshold"] is None else f"from a score of {own['threshold']}"
    title = f"What {label} lets through {cut}, the wrong ones first"
    viewer.texts(title, examples.let_through, selection, run, label, own["threshold"])

    colour = palette.colour_of(run.model)
    left, middle, right = st.columns(3, gap="large")
    with left:
        if statuses["reached"]:
            widgets.draw(charts.thresholds(rows, colour))
        else:
            st.info("No language is shown to reach this target. A lower one needs fewer rows.")
    with middle:
        curve = data.ask(precision_recall, selection, _first_class(own), only=[run])
        if curve:
            widgets.draw(charts.precision_recall(curve, colour, target, own["name"]))
        else:
            st.info("The model never names this language.")
    with right:
        if reasons := data.ask(why_no_calibration, selection, only=[run]):
            widgets.plain(reasons[0], "notice")
        else:
            widgets.draw(charts.calibration(data.rows("calibration", selection, [run]), palette))


def _offer_policy(buttons: Any, selection: Selection, *made_of: Any) -> None:
    try:
        policy = data.ask(threshold_policy, selection, *made_of)
    except LidwhError as error:  # An ensemble may have a member that cannot be loaded again.
        widgets.plain(str(error), "faint")
        return
    with buttons:
        downloads.policy(lambda: policy)
    files = policy.model_files
    beside = f" It needs {joined(files)} in the same folder." if files else ""
    widgets.plain(what_it_drops(policy) + beside, "policy faint")


def _weighting(shares: Mapping[str, float]) -> str:
    if not shares:
        return "Languages have the dataset's own shares."
    given = ", ".join(f"{name} {share:g}" for name, share in shares.items())
    return f"The table has these shares of languages: {given}. The charts below have the dataset's."
