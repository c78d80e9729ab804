"""Which model is best?"""

import streamlit as st

from lidwh.dashboard import controls, data, url, widgets
from lidwh.report import charts, wording
from lidwh.results.checkpoints import checkpoint_series, progress
from lidwh.results.leaderboard import leaderboard, stale_models
from lidwh.results.pivot import pivot
from lidwh.results.selection import Selection

_MOST_DATASETS = 40


def show() -> None:
    """Draw the Leaderboard page."""
    selection, runs = controls.selection()
    board = data.ask(leaderboard, selection)
    rows = board.to_pylist()

    widgets.table(
        rows,
        wording.leaderboard_columns(rows),
        most_rows=20,
        on_click=lambda row: url.jump("Errors", model=row["model"]),
        key="board",
    )
    hint = "Click a model to see its errors; point at a heading to see what it means."
    widgets.plain(f"{board.schema.metadata[b'description'].decode()} {hint}", "faint")
    for stale in data.ask(stale_models, selection):
        widgets.problem(stale)
    if not any(row["macro_f1"] is not None for row in rows):
        st.info("No labelled row is left to score.")
        return
    widgets.draw(charts.intervals(rows, data.palette()))
    for checkpoints in progress(checkpoint_series(runs), rows):
        widgets.draw(charts.progress(checkpoints))
    widgets.download(board, "leaderboard")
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
    columns = {
        key: st.column_config.Column(name, width=widgets.width_for(len(name)))
        for key, name in keys.items()
    }
    widgets.table(rows, ["model", *keys], most_rows=20, extra=columns)
    rest = (
        f", for the first {_MOST_DATASETS} datasets" if len(wide.datasets) > _MOST_DATASETS else ""
    )
    trained = "† marks a model that was trained on the dataset or its source."
    widgets.plain(f"These are the default scores, on all rows{rest}. {trained}", "faint")
