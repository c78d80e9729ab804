"""From a model to a language to a confusion to the texts."""

from collections import Counter

import streamlit as st

from lidwh.dashboard import controls, data, url, viewer, widgets
from lidwh.dashboard.tables import Click, table
from lidwh.report import charts
from lidwh.results import examples
from lidwh.warehouse.glossary.columns import Column
from lidwh.warehouse.schemas import Row

_MISSES, _FALSE_POSITIVES = "misses", "false positives"
_ALL = "all of them"


def show() -> None:
    """Draw the Errors page."""
    selection, runs = controls.selection()
    with (chosen := controls.row()):
        run = controls.select_run("Model", "model", runs)
    every = _worst_first(data.rows("languages", selection, [run]))
    scores = [row for row in every if row["misses"] or row["false_positives"]]
    if not scores:
        st.info("This model makes no error in these languages.")
        return
    by_code = {row["language"]: row for row in [*scores, *every]}
    with chosen:
        language = controls.select(
            "Language",
            "language",
            list(by_code),
            format_func=lambda x: f"{by_code[x]['name']} ({x})",
        )
        own = by_code[language]
        sides = [_MISSES, _FALSE_POSITIVES]
        first = _FALSE_POSITIVES if own["false_positives"] and not own["misses"] else _MISSES
        side = controls.select("Show its", "side", sides, sides.index(first))
    rows = data.ask(examples.mistakes, selection, run, side, language, None)
    column = "predicted" if side == _MISSES else "gold"
    pairs = Counter(zip(rows[column].to_pylist(), rows[f"{column}_name"].to_pylist(), strict=True))
    others: list[Row] = [
        {"code": code or "und", "other": name or "no answer", "samples": count}
        | {"language": language, "side": side}
        for (code, name), count in pairs.most_common()
    ]
    names = {"": _ALL} | {row["code"]: row["other"] for row in others}
    heading = "Taken for" if side == _MISSES else "Truly"
    with chosen:
        other = controls.select(heading, "predicted", list(names), format_func=names.get)

    left, right = st.columns(2, gap="medium")
    with left:
        st.subheader("1. Click a language or a count")
        columns = ["name", "f1", "misses", "false_positives", "is_supported"]
        click = Click(_open_language, ["language"], ["misses", "false_positives"])
        table("languages", scores, columns, most_rows=8, click=click)
        st.subheader("2. Click a confusion")
        table(
            "confusions",
            others,
            ["other", "samples"],
            most_rows=5,
            click=Click(_open_confusion, ["language", "side", "code"], ["samples"]),
            extra={"other": Column(heading, "The other language in the confusion.")},
        )
    with right:
        st.subheader("3. Read the texts")
        title = f"The {side} of {own['name']}" + (
            f", {heading.lower()} {names[other]}" if other else ""
        )
        viewer.texts(title, examples.mistakes, selection, run, side, language, other or None)
    confusions = data.rows("confusions", selection, [run])
    widgets.draw(charts.confusions(confusions, data.palette().colour_of(run.model)))


def _open_language(row: Row) -> None:
    side = {"misses": _MISSES, "false_positives": _FALSE_POSITIVES}.get(row["clicked"])
    url.choose(language=row["language"], side=side)


def _open_confusion(row: Row) -> None:
    url.choose(language=row["language"], side=row["side"], predicted=row["code"])


def _worst_first(scores: list[Row]) -> list[Row]:
    """The languages that the model does not support come last."""
    counted = (
        row
        | {"misses": row["support"] - row["correct"]}
        | {"false_positives": row["predictions"] - row["correct"]}
        for row in scores
    )
    return sorted(counted, key=lambda row: (row["is_supported"] is False, row["f1"]))
