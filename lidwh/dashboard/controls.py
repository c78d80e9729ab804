"""Controls whose values live in the URL, and the selection that every page of scores shares."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from lidwh.dashboard import data, url
from lidwh.dashboard.widgets import NothingToShow, plain
from lidwh.errors import LidwhError
from lidwh.results.leaderboard import leaderboard
from lidwh.results.scope import NO_ROWS, Scope
from lidwh.results.selection import SCORING, Option, Selection, split_commas
from lidwh.warehouse.records import AnyRun, Run

_IN_VIEW = ("languages", "max_length")  # The others are behind a button.
_WIDE, _NARROW = 200, 150


def row() -> Any:
    """Begin a row of controls, which takes as many lines as it needs."""
    return st.container(horizontal=True, vertical_alignment="bottom")


def _bound(name: str, value: Any) -> dict[str, Any]:
    st.session_state[key := f"widget-{name}"] = value
    return {"key": key, "on_change": lambda: url.choose(**{name: st.session_state[key]})}


def select(label: str, name: str, options: Sequence[str], first: int = 0, **more: Any) -> str:
    """Show a list to choose one entry from, and return the choice."""
    value = url.one_of(name, list(options), options[first])
    more.setdefault("width", _WIDE)
    return str(st.selectbox(label, options, **_bound(name, value), **more))


def number(label: str, name: str, default: Any, low: Any, high: Any, **more: Any) -> Any:
    """Show a field for a number, and return its value."""
    try:
        value = type(low)(url.given(name))
    except (TypeError, ValueError):
        value = default
    bound = _bound(name, value if value is not None and low <= value <= high else default)
    typed = st.number_input(label, low, high, None, width=_NARROW, **bound, **more)
    return default if typed is None else typed


def text(label: str, name: str, *, area: bool = False, **more: Any) -> str:
    """Show a field for a text, and return its value."""
    field: Callable[..., Any] = st.text_area if area else st.text_input
    size = {} if area else {"width": _WIDE}
    return str(field(label, **_bound(name, url.given(name) or ""), **size | more) or "")


def yes_or_no(label: str, name: str, default: bool = False, **more: Any) -> bool:
    """Show a choice of yes or no, and return it."""
    return select(label, name, ("yes", "no"), int(not default), width=_NARROW, **more) == "yes"


def select_run(label: str, name: str, runs: list[AnyRun], first: int = 0) -> AnyRun:
    """Show the runs' models to choose from, and return the chosen one's run."""
    by_model = {run.model: run for run in runs}
    if (asked := url.given(name)) and asked not in by_model:
        plain(f"{asked} is not among these models.", "faint")
    return by_model[select(label, name, list(by_model), first)]


def dataset() -> str:
    """The one in the URL, even if it has gone. At first, the one with the most models."""
    stored = data.dataset_ids()
    if not stored.keys() - data.editions():
        raise NothingToShow(
            "This warehouse has no dataset yet. Rank two models:",
            *("ingest", "--model", "cld2", "--model", "pyfranc"),
        )
    runs, asked = Counter(run.dataset for run in data.runs(Selection())), url.read("dataset")[:1]
    names = list(dict.fromkeys([*sorted(stored.keys() - data.editions()), *asked]))
    name = select("Dataset", "dataset", names, names.index(max(names, key=runs.__getitem__)))
    if name not in stored:
        raise LidwhError(f"This warehouse has no dataset called {name!r}. Choose another.")
    return name


def _control(option: Option) -> Any:
    label, name, hint = option.label, option.name, dict[str, Any](help=option.help)
    if option.choices:
        return select(label, name, option.choices, option.choices.index(option.default), **hint)
    if option.kind is bool:
        return yes_or_no(label, name, option.default, **hint)
    if option.kind is int:
        return number(label, name, None, max(option.least, 1), 10**9, placeholder="any", **hint)
    return split_commas([text(label, name, placeholder="all, or de,fr,Farsi", **hint)])


def selection() -> tuple[Selection, list[Run]]:
    """Return what the page is about, and its runs that have rows to score, best first."""
    with row():
        name = dataset()
        whole = Selection(dataset=data.dataset_ids()[name])
        every = data.runs(whole)
        if not every:
            raise NothingToShow(
                f"No model has a current run on {name}. If it has changed, run them again:",
                *("ingest", "--model", "cld2", "--dataset", name),
            )
        known = [run.model for run in every]
        asked = [model for model in url.read("models") if model in known]
        width = _WIDE * (1 + bool(asked))
        models = st.multiselect(
            "Models", known, placeholder="all", width=width, **_bound("models", asked)
        )
        values = {x.name: _control(x) for x in SCORING if x.name in _IN_VIEW}
        others = [option for option in SCORING if option.name not in _IN_VIEW]
        changed = sum(url.given(x.name) not in (None, str(x.default), "yes") for x in others)
        with st.popover("Scoring" + (f" ({changed} changed)" if changed else ""), key="scoring"):
            values |= {option.name: _control(option) for option in others}
    chosen = replace(whole, model=[x.run_id for x in every if x.model in models], **values)
    data.ask(Scope.with_gold, chosen)
    by_id = {run.run_id: run for run in data.runs(chosen)}
    ranking = data.ask(leaderboard, chosen, None).to_pylist()
    if not (ranked := [by_id[row["run_id"]] for row in ranking if row["macro_f1"] is not None]):
        raise LidwhError(NO_ROWS)
    return chosen, ranked
