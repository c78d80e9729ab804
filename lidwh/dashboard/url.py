"""The URL holds every choice. It is written only when the user makes one, so Back undoes that."""

from typing import NamedTuple

import streamlit as st

Values = dict[str, list[str]]

# A new value for one of these voids the choices that were made under it.
_DEPENDENTS = {
    "dataset": ("models", "model", "a", "b", "language", "predicted", "label", "step"),
    "model": ("predicted", "label"),
    "language": ("predicted",),
    "side": ("predicted",),
    "corpus": ("labeller", "asked"),
    "labeller": ("asked",),
}


class Jump(NamedTuple):
    """Another page to go to, and the choices to take along."""

    page: str
    parameters: Values


def read(name: str) -> list[str]:
    """The values that the URL has for a choice."""
    return st.query_params.get_all(name)


def for_links() -> Values:
    """The choices that a link to another page carries."""
    return {name: read(name) for name in st.query_params}


def _with(choices: dict[str, object]) -> Values:
    voided = {dependent for name in choices for dependent in _DEPENDENTS.get(name, ())}
    values = {name: value for name, value in for_links().items() if name not in voided}
    if "dataset" not in values and (shown := st.session_state.get("first dataset")):
        values["dataset"] = [shown]  # So that the link means the same tomorrow.
    for name, value in choices.items():
        given = value if isinstance(value, list) else [] if value in (None, "") else [value]
        values[name] = list(map(str, given))
    return {name: value for name, value in values.items() if value}


def choose(**choices: object) -> None:
    """Write some choices into the URL."""
    st.query_params.from_dict(_with(choices))


def jump(page: str, **choices: object) -> None:
    """Ask for another page. This is for a callback, which cannot change the page itself."""
    st.session_state["jump"] = Jump(page, _with(choices))


def take_jump() -> Jump | None:
    """Return the page that a callback asked for, once."""
    found: Jump | None = st.session_state.pop("jump", None)
    return found
