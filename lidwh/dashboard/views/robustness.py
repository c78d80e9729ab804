"""What breaks my model?"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from lidwh.dashboard import controls, data, downloads, url, viewer, widgets
from lidwh.dashboard.tables import Click, table
from lidwh.report import charts, wording
from lidwh.results.robustness import counted_rows, robustness

_KINDS = ("broken", "fixed", "altered")


def show() -> None:
    """Draw the Robustness page."""
    selection, runs = controls.selection()
    found = data.ask(robustness, selection)
    if not (rows := found.to_pylist()):
        raise widgets.NothingToShow(
            "No model has run on changed texts of this dataset. This runs every change:",
            *("robustness", "--dataset", runs[0].dataset),
        )
    shown = list(map(wording.robustness_row, rows))
    click = Click(_open_texts, ["model", "change"], ["altered", "rows_broken", "rows_fixed"])
    table("robustness", shown, wording.ROBUSTNESS, most_rows=8, click=click)
    downloads.table(lambda: found, "robustness")

    with controls.row():
        tested = [run for run in runs if run.model in found["model"].to_pylist()]
        run = controls.select_run("Model", "model", tested)
        own = {row["change"]: row for row in rows if row["model"] == run.model}
        change = controls.select("Change", "change", list(own))
        kind = controls.select("Read what it has", "rows", _KINDS)
    edition = replace(selection, dataset=own[change]["edition"], model=own[change]["run_id"])
    title = f"What {change} has {kind} for {run.model}"
    viewer.texts(title, counted_rows, selection, run, change, kind, shown_from=edition)
    widgets.draw(charts.robustness(rows, data.palette()))


def _open_texts(row: Mapping[str, Any]) -> None:
    kind = row["clicked"].removeprefix("rows_")
    url.choose(model=row["model"], change=row["change"], rows=kind if kind in _KINDS else _KINDS[0])
