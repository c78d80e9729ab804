"""How charts look. Users' text only ever enters a chart as data, never as a field or a formula."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import altair as alt

from lidwh.warehouse.glossary.columns import COLUMNS

# Checking each object against Vega-Lite's schema as it is made costs more than drawing it.
alt.utils.schemapi.disable_debug_mode()

Rows = Sequence[Mapping[str, Any]]

NEUTRAL, GOOD, BAD = "#5b6b7c", "#0072b2", "#d55e00"
# Okabe and Ito's colours, then Paul Tol's: both sets are made for colour-blind readers. No
# twenty colours are all distinct, so each model also has a shape and a dash.
_COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#000000", "#332288"),
    *("#999933", "#882255", "#44aa99", "#aa4499", "#117733", "#cc6677", "#ddcc77", "#77aadd"),
    *("#ee8866", "#777777", "#bbcc33", "#663333"),
)
_SHAPES = ("circle", "square", "triangle-up", "diamond", "triangle-down", "cross")
_DASHES = ([1, 0], [7, 3], [2, 2])


class Palette:
    """One look for each model, the same in every chart."""

    def __init__(self, models: Sequence[str]) -> None:
        self._place = {model: place for place, model in enumerate(models)}

    def colour_of(self, model: str) -> str:
        """The colour that a model has in every chart."""
        return _COLOURS[self._place[model] % len(_COLOURS)]

    def _scale(self, rows: Rows, looks: Sequence[Any], every: int = 1) -> alt.Scale:
        models = sorted({row["model"] for row in rows}, key=self._place.__getitem__)
        chosen = [looks[self._place[model] // every % len(looks)] for model in models]
        return alt.Scale(domain=models, range=chosen)

    def colour(self, rows: Rows, *, legend: bool = True) -> alt.Color:
        """Tell the rows' models apart by colour."""
        key = alt.Legend(title=None, orient="bottom") if legend else None
        return alt.Color("model:N", scale=self._scale(rows, _COLOURS), legend=key)

    def shape(self, rows: Rows) -> alt.Shape:
        """Tell the rows' models apart by the shape of their marks."""
        return alt.Shape("model:N", scale=self._scale(rows, _SHAPES), title=None)

    def dash(self, rows: Rows) -> alt.StrokeDash:
        """Tell the rows' models apart by the dashes of their lines."""
        return alt.StrokeDash("model:N", scale=self._scale(rows, _DASHES, every=7), legend=None)


def chart(rows: Rows, fields: Iterable[str], title: str) -> alt.Chart:
    """A chart of only these fields, so that no sample text rides along in its data."""
    names = list(fields)
    # Altair copies a list at each step of making a chart, and leaves a tuple alone.
    values = tuple(json.loads(json.dumps([{name: row[name] for name in names} for row in rows])))
    tips = [
        alt.Tooltip(f"{name}:Q", title=COLUMNS[name].title, format=".4~g")
        if COLUMNS[name].format
        else alt.Tooltip(f"{name}:N", title=COLUMNS[name].title)
        for name in names
        if name in COLUMNS
    ]
    made: alt.Chart = alt.Chart({"values": values}, title=title).encode(tooltip=tips)
    return made


def category(field: str, order: Iterable[str]) -> alt.Y:
    """A row for each value, in the given order."""
    scale = alt.Scale(domain=list(dict.fromkeys(order)))
    has_lines = any("\n" in label for label in scale.domain)
    lines = "split(datum.label, '\\n')"
    axis = alt.Axis(labelExpr=lines, labelOffset=-6 if has_lines else 0)
    return alt.Y(f"{field}:N", scale=scale, title=None, axis=axis)


def specification(made: Any, width: int | str) -> dict[str, Any]:
    """Finish a chart in lidwh's style, as Vega-Lite's JSON."""
    finished = (
        made.properties(width=width)
        .configure(font="sans-serif")
        .configure_view(stroke=None)
        .configure_title(anchor="start", fontSize=14, offset=10)
        .configure_axis(
            labelFontSize=12, titleFontSize=12, titleFontWeight="normal", gridColor="#eee"
        )
        .configure_axisY(labelLimit=280)
        .configure_legend(labelFontSize=12, symbolStrokeWidth=3, columns=3, labelLimit=260)
    )
    spec: dict[str, Any] = finished.to_dict(validate=False)
    return spec


def narrow_specification(made: Any, width: int) -> dict[str, Any]:
    """Like `specification`, where the labels and the legend must fit into the width too."""
    spec = specification(made, width)
    # Labels are measured in one font, and shown in the reader's, which can be wider.
    spec["padding"] = {"left": 18, "right": 10, "top": 5, "bottom": 5}
    spec["autosize"] = {"type": "fit-x", "contains": "padding"}
    spec["config"]["legend"] |= {"columns": 1}
    spec["config"]["axisY"] |= {"labelLimit": width // 2}
    spec["config"]["axisXQuantitative"] = {"labelOverlap": "greedy", "labelSeparation": 8}
    return spec


def take_title(spec: dict[str, Any]) -> str:
    """Remove the title from a specification and from its layers, and return it."""
    titles = [spec.pop("title", ""), *map(take_title, spec.get("layer", []))]
    return next(filter(None, titles), "")
