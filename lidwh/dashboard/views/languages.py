"""How does each model do in each language?"""

from collections.abc import Callable
from typing import Any

import streamlit as st

from lidwh.dashboard import controls, data, url, widgets
from lidwh.report import charts
from lidwh.results.figures import f1_scores
from lidwh.results.names import language_request


def _search(query: str) -> Callable[[dict[str, Any]], bool]:
    words, codes = query.strip().casefold(), language_request(query).split(" or ")
    return lambda row: (
        row["language"] in codes or words in f"{row['language']} {row['name']}".casefold()
    )


def show() -> None:
    """Draw the Languages page."""
    selection, runs = controls.selection()
    with controls.row():
        is_wanted = _search(controls.text("Find a language", "search", placeholder="name or code"))
    models = [run.model for run in runs]
    keys = {model: f"model-{place}" for place, model in enumerate(models)}
    scores = data.ask(f1_scores, selection)
    wide: dict[str, dict[str, Any]] = {}
    for row in filter(is_wanted, scores):
        wide.setdefault(row["language"], dict(row))[keys[row["model"]]] = row["f1"]

    palette, width = data.palette(), widgets.width_for(max(map(len, models)))
    names = {key: model for model, key in keys.items()}
    bars = {
        key: st.column_config.ProgressColumn(
            model,
            help="F1",
            min_value=0,
            max_value=1,
            format="%.2f",
            color=palette.colour_of(model),
            width=width,
        )
        for model, key in keys.items()
    }
    st.subheader("F1 in each language")
    if wide:
        widgets.table(
            list(wide.values()),
            ["language", "name", "support", *bars],
            most_rows=10,
            extra=bars,
            pinned=("language", "name"),
            on_click=lambda row: url.jump(
                "Errors", language=row["language"], model=names.get(row["clicked"])
            ),
            key="scores",
        )
        st.caption("Click a score to read the errors behind it.")
    else:
        st.info("No gold language of this dataset matches.")
    if scores:
        widgets.draw(charts.spread(scores, palette, models))

    st.subheader("Which model can emit which language")
    marks = {
        key: st.column_config.CheckboxColumn(model, width=width) for model, key in keys.items()
    }
    matrix = [
        row | {key: model in row["models"] for model, key in keys.items()}
        for row in filter(is_wanted, data.rows("support", selection))
    ]
    widgets.table(
        matrix, ["language", "name", *marks], most_rows=10, extra=marks, pinned=("language", "name")
    )
    st.caption("By each model's own codes. LLMs and imported tables list no languages.")
