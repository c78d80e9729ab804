"""Which model is best?"""

import streamlit as st

from lidwh.dashboard import controls, data, downloads, url, widgets
from lidwh.dashboard.tables import Click, table
from lidwh.report import charts, wording
from lidwh.results.checkpoints import checkpoint_series, progress
from lidwh.results.leaderboard import leaderboard, stale_models
from lidwh.results.pivot import MARKS, pivot
from lidwh.results.selection import Selection
from lidwh.warehouse.glossary.columns import Column

_MOST_DATASETS = 40


def show() -> None:
    """Draw the Leaderboard page."""
    selection, runs = controls.selection()
    board = data.ask(leaderboard, selection)
    rows = board.to_pylist()

    click = Click(lambda row: url.jump("Errors", model=row["model"]), ["model"], ["model"])
    table("board", rows, wording.leaderboard_columns(rows), most_rows=20, click=click)
    hint = "Click a model to see its errors; point at a heading to see what it means."
    widgets.plain(f"{board.schema.metadata[b'description'].decode()} {hint}", "faint")
    for stale in data.ask(stale_models, selection):
        widgets.problem(stale)
    widgets.draw(charts.intervals(rows, data.palette()))
    for checkpoints in progress(checkpoint_series(runs), rows):
        widgets.draw(charts.progress(checkpoints))
    downloads.table(lambda: board, "leaderboard")
    widgets.plain(board.schema.metadata[b"signature"].decode(), "faint")
    if len(data.dataset_ids().keys() - data.editions()) > 1:
        _every_dataset([run.model for run in runs])


def _every_dataset(models: list[str]) -> None:
    st.subheader("Macro F1 on every dataset")
    wide = pivot(data.ask(leaderboard, Selection(), None).to_pylist())
    keys = {f"dataset-{place}": name for place, name in enumerate(wide.datasets[:_MOST_DATASETS])}
    rows = [
        {"model": model} | {key: wide.shown(model, name) for key, name in keys.items()}
        for model in wide.models
        if model in models
    ]
    columns = {key: Column(name, "Macro F1 on this dataset.") for key, name in keys.items()}
    table("pivot", rows, ["model", *keys], most_rows=20, extra=columns)
    rest = (
        f", for the first {_MOST_DATASETS} datasets" if len(wide.datasets) > _MOST_DATASETS else ""
    )
    widgets.plain(f"These are the default scores, on all rows{rest}. {MARKS}", "faint")
