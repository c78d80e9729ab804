"""The public views, as views.toml describes them."""

import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple

from lidwh.warehouse.glossary.columns import MEANINGS


class ViewColumn(NamedTuple):
    """A column of a public view."""

    name: str
    type: str
    meaning: str


class View(NamedTuple):
    """A public view."""

    summary: str
    columns: list[ViewColumn]


@cache
def public_views() -> dict[str, View]:
    """Every view that `show tables` lists, by name."""
    entries = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {
        name: View(entry["summary"], [_column(*each) for each in entry["columns"].items()])
        for name, entry in entries.items()
    }


def _column(name: str, entry: str | list[str]) -> ViewColumn:
    kind, meaning = (entry, MEANINGS[name]) if isinstance(entry, str) else entry
    return ViewColumn(name, kind, meaning)
