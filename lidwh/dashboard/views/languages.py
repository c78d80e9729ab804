"""How does each model do in each language?"""

from collections.abc import Callable
from typing import Any

import streamlit as st

from lidwh.dashboard import controls, data, url, widgets
from lidwh.dashboard.tables import Click, table
from lidwh.report import charts
from lidwh.results.figures import f1_scores
from lidwh.results.names import language_request
from lidwh.warehouse.glossary.columns import Column
from lidwh.warehouse.schemas import Row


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
    keys = {model: f"model {model}" for model in models}
    scores = data.ask(f1_scores, selection)
    wide: dict[str, dict[str, Any]] = {}
    for row in filter(is_wanted, scores):
        wide.setdefault(row["language"], dict(row))[keys[row["model"]]] = row["f1"]

    palette, names = data.palette(), {key: model for model, key in keys.items()}

    def open_errors(row: Row) -> None:
        model = {"model": names[row["clicked"]]} if row["clicked"] in names else {}
        url.jump("Errors", language=row["language"], **model)

    st.subheader("F1 in each language")
    if wide:
        table(
            "scores",
            list(wide.values()),
            ["name", "language", "support", *names],
            most_rows=10,
            click=Click(open_errors, ["language"], list(names)),
            extra={key: Column(model, "F1", "%.2f") for key, model in names.items()},
            bars={key: palette.colour_of(model) for key, model in names.items()},
        )
        st.caption("Click a score to read the errors behind it.")
    else:
        st.info("No gold language of this dataset matches.")
    if scores:
        widgets.draw(charts.spread(scores, palette, models))

    st.subheader("Which model can emit which language")
    marks = {key: Column(model, "Whether it can emit it.") for key, model in names.items()}
    matrix = [
        row | {key: "✓" if model in row["models"] else "" for model, key in keys.items()}
        for row in filter(is_wanted, data.rows("support", selection))
    ]
    table("support", matrix, ["name", "language", *marks], most_rows=10, extra=marks)
    st.caption("By each model's own codes. LLMs and imported tables list no languages.")
