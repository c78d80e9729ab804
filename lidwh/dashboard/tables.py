"""The one table. Streamlit's grid cuts cells short, and repeats a click when its rows change."""

import math
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import streamlit as st

from lidwh.dashboard import widgets
from lidwh.exchange.writers import cell_text
from lidwh.report.style import Rows
from lidwh.warehouse.glossary.columns import COLUMNS, Column
from lidwh.warehouse.schemas import Row

_MARKUP = '<div class="table" tabindex="0"></div><p class="more"></p>'


class Click(NamedTuple):
    """What a click on a row does.

    `act` gets the row's `fields`, and the name of the column as `clicked`. They come with the
    click, so they are those that the user saw. The `links` are the columns that invite a click.
    """

    act: Callable[[Row], None]
    fields: Sequence[str]
    links: Sequence[str]


def table(
    key: str,
    rows: Rows,
    names: Sequence[str],
    *,
    most_rows: int = 12,
    click: Click | None = None,
    extra: Mapping[str, Column] | None = None,
    bars: Mapping[str, str] | None = None,
) -> None:
    """Show some columns of the rows. It scrolls after `most_rows`, and says so.

    `extra` has the columns that the glossary lacks, and `bars` a colour for columns of fractions.
    """
    known = COLUMNS | dict(extra or {})
    columns = [
        _column(name, known[name], [row.get(name) for row in rows])
        | {"isLink": bool(click and name in click.links), "bar": (bars or {}).get(name)}
        for name in names
    ]
    clicks = [{name: row[name] for name in click.fields} for row in rows] if click else None

    def clicked() -> None:
        if click and (row := st.session_state[key].get("click")):
            click.act(row)

    widgets.component(Path(__file__).with_suffix(".js"), _MARKUP)(
        key=key,
        data={"columns": columns, "clicks": clicks, "mostRows": most_rows},
        on_click_change=clicked,
    )


def _column(name: str, column: Column, values: list[Any]) -> Row:
    is_numeric = any(type(value) in (int, float) for value in values)
    return {
        "name": name,
        "title": column.title,
        "meaning": column.meaning,
        "texts": [_text(value, column.format) for value in values],
        "numbers": list(map(_finite, values)) if is_numeric else None,
    }


def _text(value: Any, printf: str) -> str:
    if value is None or printf == "plain":
        return cell_text(value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    return printf % value if printf else f"{value:,}" if isinstance(value, int) else str(value)


def _finite(value: Any) -> float | None:
    """JSON has no NaN."""
    return float(value) if value is not None and math.isfinite(value) else None
