"""Controls that live in the URL, and output that keeps users' text out of Markdown."""

import html
import io
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pyarrow as pa
import streamlit as st

from lidwh.dashboard import data
from lidwh.exchange.writers import write_csv
from lidwh.report.glossary import COLUMNS
from lidwh.report.style import Rows, specification
from lidwh.results.leaderboard import leaderboard
from lidwh.results.selection import SCORING, Option, Selection, split_commas

STYLE = """<style>
.stMainBlockContainer { padding-top: 4.5rem; }
.plain { white-space: pre-wrap; overflow-wrap: anywhere; margin: 0; }
.faint { color: #5b6b7c; font-size: 0.875rem; }
.problem { background: #fdf0e6; color: #7a3200; padding: 1rem; border-radius: 0.5rem; }
.sample { font-size: 1.1rem; border-inline-start: 3px solid #bbc4cd; padding-inline: 0.7rem; }
.answers { margin: 0.3rem 0 0.9rem; font-size: 0.85rem; }
.answers span { display: inline-block; margin: 0 0.9rem 0 0; }
.answers i { display: inline-block; width: 0.7em; height: 0.7em; margin-right: 0.3em; }
</style>"""


class NothingToShow(Exception):
    def __init__(self, message: str, command: str) -> None:
        self.message, self.command = message, command


def plain(text: str, style: str = "") -> None:
    st.html(f'<p class="plain {style}">{html.escape(text)}</p>')


def problem(text: str) -> None:
    plain(text, "problem")


def choose(name: str, value: object) -> None:
    """Set a control from a callback, as a click on a table does."""
    st.session_state[f"kept-{name}"] = st.query_params[name] = str(value)


def keep_url() -> None:
    """Remember every choice in the URL, so that it holds on pages that are opened later."""
    st.session_state.update({f"kept-{name}": value for name, value in st.query_params.items()})


def _bound(name: str, parse: Callable[[str | None], Any]) -> dict[str, Any]:
    """A widget's arguments. Its value comes from the URL, else from an earlier page."""
    key = f"widget-{name}"
    value = parse(st.query_params.get(name, st.session_state.get(f"kept-{name}")))
    st.session_state[key] = value
    if value not in (None, ""):
        choose(name, value)

    def changed() -> None:
        choose(name, "" if st.session_state[key] is None else st.session_state[key])

    return {"key": key, "on_change": changed}


def select(label: str, name: str, options: Sequence[str], first: int = 0, **more: Any) -> str:
    bound = _bound(name, lambda text: text if text in options else options[first])
    return str(st.selectbox(label, options, **bound, **more))


def number(label: str, name: str, default: Any, low: Any, high: Any, **more: Any) -> Any:
    def parse(text: str | None) -> Any:
        try:
            value = type(low)(text)
        except (TypeError, ValueError):
            return default
        return value if low <= value <= high else default

    return st.number_input(label, low, high, None, **_bound(name, parse), **more) or default


def text(label: str, name: str, default: str = "", *, area: bool = False, **more: Any) -> str:
    field = st.text_area if area else st.text_input
    return str(field(label, **_bound(name, lambda text: text or default), **more) or "")


def _control(option: Option) -> Any:
    """The control for one option of `Selection`, and its value."""
    label, name, hint = option.label, option.name, dict[str, Any](help=option.help)
    if option.choices:
        return select(label, name, option.choices, option.choices.index(option.default), **hint)
    if option.kind is bool:
        return select(label, name, ("yes", "no"), 0 if option.default else 1, **hint) == "yes"
    if option.kind is int:
        return number(label, name, None, max(option.least, 1), 10**9, placeholder="any", **hint)
    return split_commas([text(label, name, placeholder="any", **hint)])


def selection_controls() -> tuple[Selection, list[dict[str, Any]]]:
    """Return what the page is about, and the dataset's runs, best first."""
    current = data.runs(Selection())
    if not current:
        raise NothingToShow(
            "This warehouse has no runs yet. Make some:",
            "lidwh ingest --model cld2 --model pyfranc",
        )
    first, *others = st.columns([1.6] + [1] * len(SCORING), gap="xsmall")
    with first:
        dataset = select("Dataset", "dataset", sorted({run["dataset"] for run in current}))
    values = {}
    for column, option in zip(others, SCORING, strict=True):
        with column:
            values[option.name] = _control(option)
    selection = Selection(dataset=data.dataset_ids()[dataset], **values)
    ranked = data.ask(leaderboard, selection, None)["run_id"].to_pylist()
    places = {run_id: place for place, run_id in enumerate(ranked)}
    runs = data.runs(selection)
    return selection, sorted(runs, key=lambda run: places.get(run["run_id"], len(runs)))


def select_runs(runs: list[dict[str, Any]], most: int) -> list[dict[str, Any]]:
    """Some of the runs: at first, up to `most` of them."""
    models = [run["model"] for run in runs]
    if len(runs) <= most:
        return runs
    in_url = [model for model in st.query_params.get_all("models") if model in models]
    st.session_state["widget-models"] = in_url or models[:most]
    chosen = st.multiselect(
        "Models",
        models,
        key="widget-models",
        on_change=lambda: st.query_params.update(models=st.session_state["widget-models"]),
    )
    return [run for run in runs if run["model"] in chosen]


def select_run(label: str, name: str, runs: list[dict[str, Any]], first: int = 0) -> dict[str, Any]:
    by_model = {run["model"]: run for run in runs}
    return by_model[select(label, name, list(by_model), first)]


def draw(chart: Any) -> None:
    spec = specification(chart, "container") | {
        "autosize": {"type": "fit-x", "contains": "padding"}
    }
    st.vega_lite_chart(spec, width="stretch", height="content", theme=None)


def table(
    rows: Rows,
    names: Sequence[str],
    *,
    most_rows: int = 12,
    pinned: Sequence[str] = (),
    on_click: Callable[[Mapping[str, Any]], None] | None = None,
    key: str | None = None,
    extra: Mapping[str, Any] | None = None,
) -> None:
    """Each heading explains its column on hover. `extra` configures columns not in the glossary."""
    config = {
        name: st.column_config.NumberColumn(
            title, help=meaning, format=shown or "localized", alignment="left"
        )
        if shown or type(rows[0].get(name) if rows else None) is int
        else st.column_config.Column(title, help=meaning, alignment="left", pinned=name in pinned)
        for name, (title, meaning, shown) in COLUMNS.items()
    }

    def clicked() -> None:
        if on_click and key and (cells := st.session_state[key].selection.cells):
            on_click(rows[cells[0][0]])

    st.dataframe(
        pa.table({name: [row.get(name) for row in rows] for name in names}),
        column_config=config | dict(extra or {}),
        hide_index=True,
        height=35 * (min(len(rows), most_rows) + 1) + 3,
        placeholder="",
        key=key,
        on_select=clicked if on_click else "ignore",
        selection_mode="single-cell",
    )


def download(result: pa.Table, name: str) -> None:
    def content() -> bytes:
        file = io.StringIO()
        write_csv(result.to_reader(), file)
        return file.getvalue().encode("utf-8-sig")

    st.download_button("Download as CSV", content, f"{name}.csv", "text/csv", on_click="ignore")
