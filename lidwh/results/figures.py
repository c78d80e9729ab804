"""The rows behind the charts and tables that the dashboard and the report share."""

from lidwh.results.scope import Scope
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


def enough_length(scope: Scope, accuracy: float) -> list[Row]:
    """The length from which each run reaches an accuracy."""
    return scope.rows("enough_length", accuracy=accuracy)


def view_columns(scope: Scope, view: str) -> list[Row]:
    """The names and types of a view's columns."""
    scope.database.read_files(scope.runs, scope.datasets)
    scope.database.create([view])
    return scope.rows("view_columns", view=view)
