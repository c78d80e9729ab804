"""The rows behind the charts and tables that the dashboard and the report share."""

from lidwh.results.scope import Scope
from lidwh.warehouse.datasets import RESERVED_COLUMNS
from lidwh.warehouse.glossary.views import ViewColumn, public_views
from lidwh.warehouse.schemas import Row

_QUESTIONS = {
    "languages": "gold_scores",
    "support": "support",
    "confusions": "named_confusions",
    "lengths": "short_lengths",
    "latency": "latency_by_length",
}
_MACROS = {"buckets": "length_scores", "pareto": "pareto", "calibration": "calibration"}


def figure(scope: Scope, name: str) -> list[Row]:
    """The rows of the chart or table that has this name."""
    table = scope.call(_MACROS[name]) if name in _MACROS else scope.table(_QUESTIONS[name])
    rows: list[Row] = table.to_pylist()
    return rows


def f1_scores(scope: Scope) -> list[Row]:
    """The few columns of the figure `languages` that a table of models by languages needs."""
    names = ["model", "language", "name", "support", "f1"]
    rows: list[Row] = scope.table("gold_scores").select(names).to_pylist()
    return rows


def precision_recall(scope: Scope, language: str) -> list[Row]:
    """A language's precision and recall at each threshold."""
    return scope.rows("curve", language=language)


def view_columns(scope: Scope, view: str) -> list[Row]:
    """The names, types and meanings of a public view's columns."""
    columns = list(public_views()[view].columns)
    if view == "samples":
        stored = scope.table("sample_columns").column_names
        own = [name for name in stored if name not in RESERVED_COLUMNS]
        columns += [ViewColumn(name, "varchar", "A column of the source.") for name in own]
    return [
        {"column_name": name, "column_type": kind.upper(), "meaning": meaning}
        for name, kind, meaning in columns
    ]
