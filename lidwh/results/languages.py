"""Where does one model do badly, and on which texts?"""

import pyarrow as pa

from lidwh.errors import LidwhError
from lidwh.languages.labels import parse_label
from lidwh.results.names import implied_classes, language_request
from lidwh.results.scope import NO_ROWS, Scope
from lidwh.results.texts import with_texts
from lidwh.warehouse.database.sql_files import whole_view
from lidwh.warehouse.records import Run
from lidwh.warehouse.schemas import Row


def languages(scope: Scope) -> pa.Table:
    """One run's scores in each language, worst first."""
    scope.one_run()
    return scope.table("languages")


def errors(
    scope: Scope, gold: str | None, predicted: str | None, texts: bool, limit: int | None
) -> pa.Table:
    """The confusions, each with an example, or with `texts` the wrong rows."""
    scope.one_run()
    if scope.arguments["classes"] == "auto":
        scope = scope.by(implied_classes(list(filter(None, [gold, predicted])), scope.classes()))
    only = {"only_gold": _request(scope, gold), "only_predicted": _request(scope, predicted)}
    if texts:
        return with_texts(scope, scope.table("wrong_rows", limit=limit, cell=None, **only))
    confusions = scope.table("errors", limit=limit, **only)
    return with_texts(scope, confusions, "example").drop_columns("sample_id")


def matrix_cells(scope: Scope) -> list[Row]:
    """The cells of one run's confusion matrix that have any rows."""
    scope.one_run()
    if not (cells := scope.rows("matrix")):
        raise LidwhError(NO_ROWS)
    return cells


def matrix_axes(cells: list[Row]) -> tuple[list[str], list[str]]:
    """The rows and the columns of a matrix, in an order that puts right answers on the diagonal."""
    golds = list(dict.fromkeys(cell["gold"] for cell in cells))
    single = [gold for gold in golds if gold not in ("zxx", "(other)") and "," not in gold]
    others = sorted({cell["predicted"] for cell in cells} - set(single), reverse=True)
    return [*single, *(gold for gold in golds if gold not in single)], [*single, *others]


def as_matrix(cells: list[Row]) -> pa.Table:
    """A row for each gold class, and a column of counts for each answer."""
    golds, answers = matrix_axes(cells)
    counts = {(cell["gold"], cell["predicted"]): cell["samples"] for cell in cells}
    supported = {cell["gold"]: cell["is_supported"] for cell in cells}
    columns = [[counts.get((gold, answer), 0) for gold in golds] for answer in answers]
    marks = pa.array(map(supported.get, golds), pa.bool_())
    return pa.table([golds, *columns, marks], ["gold", *answers, "is_supported"])


def confused_texts(scope: Scope, run: Run, gold: str, predicted: str, limit: int) -> list[Row]:
    """The texts of one run's confusion between two classes, each with the answer of every run."""
    only = {"only_gold": None, "only_predicted": None, "cell": [gold, predicted], "limit": limit}
    wrong = with_texts(scope, scope.only([run]).table("wrong_rows", **only))
    found = scope.rows("answers", samples=wrong["sample_id"].to_pylist())
    answers = {row["sample_id"]: row for row in found}
    return [row | answers[row["sample_id"]] for row in wrong.to_pylist()]


def _request(scope: Scope, name: str | None) -> list[str] | None:
    if not name:
        return None
    label = parse_label(name)
    if not label.is_iso:
        classes = scope.table(whole_view("language_names"))["language"].to_pylist()
        if label.language not in classes:
            raise LidwhError(
                f"No model on this dataset, nor the dataset, has the language {name!r}."
            )
    return [language_request(name)]
