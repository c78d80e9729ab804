"""Models by datasets, and languages by models, each as one table."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import pyarrow as pa

from lidwh.errors import LidwhError, listing
from lidwh.results.scope import Scope
from lidwh.results.wide import Cell, WideColumn, WideTable, with_best

Row = Mapping[str, Any]

MARKS = (
    "= marks a score that a paired test at 5% does not tell from the best, "
    "and † a model that was trained on the dataset or its source."
)
LEGEND = f"The best is in bold. {MARKS}"


class Pivot(NamedTuple):
    """A ranking's rows, by model and dataset."""

    models: list[str]
    datasets: list[str]
    cells: dict[tuple[str, str], Row]

    def cell(self, model: str, dataset: str) -> Row | None:
        """A model's row on a dataset, if it has one."""
        return self.cells.get((model, dataset))

    def shown(self, model: str, dataset: str) -> str:
        """A cell's macro F1 as text, with its marks."""
        return _cell(self.cell(model, dataset), "macro_f1").shown()

    def is_best(self, model: str, dataset: str) -> bool:
        """Whether a model ranks first on a dataset."""
        return (self.cell(model, dataset) or {}).get("rank") == 1


def _cell(row: Row | None, metric: str) -> Cell:
    if row is None:
        return Cell()
    is_level = metric == "macro_f1" and row.get("tied_with_best") and row["rank"] > 1
    return Cell(row[metric], ("=" if is_level else "") + ("†" if row["trained_on_dataset"] else ""))


def pivot(board: Iterable[Row]) -> Pivot:
    """The models with the best mean rank come first."""
    scored = [row for row in board if row["macro_f1"] is not None]
    cells = {(row["model"], row["dataset"]): row for row in reversed(scored)}
    ranks: dict[str, list[int]] = {}
    for (model, _), row in cells.items():
        ranks.setdefault(model, []).append(row["rank"])
    models = sorted(ranks, key=lambda model: (sum(ranks[model]) / len(ranks[model]), model))
    return Pivot(models, sorted({dataset for _, dataset in cells}), cells)


def models_by_datasets(
    scope: Scope, board: pa.Table, metrics: Sequence[str], with_mean: bool
) -> WideTable:
    """A column for each dataset and metric of a leaderboard, and then for each mean."""
    metrics, wide = _checked(metrics, "macro_f1", board), pivot(board.to_pylist())
    notes = {key.decode(): value.decode() for key, value in board.schema.metadata.items()}
    means = _means(scope, wide, board.schema, metrics) if with_mean else {}
    models = wide.models
    if means:
        common = ", ".join(means[models[0]]["datasets"])
        notes["description"] += f" The mean is over the datasets that every model has: {common}."
        models = sorted(models, key=lambda model: -(means[model]["macro_f1"] or 0))
    groups = [(name, [wide.cell(model, name) for model in models]) for name in wide.datasets]
    groups += [("mean", [means[model] for model in models])] if means else []
    columns = [
        WideColumn(
            _title(name, metric, metrics, "macro_f1"),
            metric,
            with_best([_cell(row, metric) for row in rows], metric),
        )
        for name, rows in groups
        for metric in metrics
    ]
    keys = pa.table({"model": pa.array(models, pa.string())})
    is_tested = metrics == ["macro_f1"] and not means
    legend = LEGEND if is_tested else f"{LEGEND} Only each dataset's macro F1 is tested."
    return WideTable(keys=keys, columns=columns, legend=legend, **notes)


def _means(scope: Scope, wide: Pivot, schema: pa.Schema, metrics: list[str]) -> dict[str, Row]:
    scope.database.load("board", pa.Table.from_pylist(list(wide.cells.values()), schema))
    if not (rows := scope.rows("pivot_means", metrics=list({"macro_f1", *metrics}))):
        raise LidwhError("No dataset has all of these models, so they have no mean.")
    return {row["model"]: row for row in rows}


def languages_by_models(scope: Scope, metrics: Sequence[str]) -> WideTable:
    """A row for each gold language of one dataset, and a column for each model and metric."""
    scope.one_dataset()
    scores = scope.table("gold_scores")
    metrics, rows = _checked(metrics, "f1", scores), scores.to_pylist()
    names = {row["language"]: row["name"] for row in rows}
    found = {(row["run_id"], row["language"]): row for row in rows}

    def cell(row: Row | None, metric: str) -> Cell:
        return Cell(row[metric], "‡" if row["is_supported"] is False else "") if row else Cell()

    lines = {
        metric: [
            with_best([cell(found.get((run.run_id, x)), metric) for run in scope.runs], metric)
            for x in names
        ]
        for metric in metrics
    }
    columns = [
        WideColumn(_title(run.model, x, metrics, "f1"), x, [line[place] for line in lines[x]])
        for place, run in enumerate(scope.runs)
        for x in metrics
    ]
    keys = {"language": list(names), "name": list(names.values())}
    return WideTable(
        keys=pa.table(keys, pa.schema(dict.fromkeys(keys, pa.string()))),
        columns=columns,
        description=scope.describe().replace("Macro F1 over", "Scores in", 1),
        legend="The best is in bold. ‡ marks a language that the model cannot emit.",
        signature=scope.signature(),
    )


def _checked(metrics: Sequence[str], default: str, table: pa.Table) -> list[str]:
    known = [field.name for field in table.schema if pa.types.is_floating(field.type)]
    if unknown := [metric for metric in metrics if metric not in known]:
        raise LidwhError(f"There is no metric {listing(unknown)}. Use {listing(known, most=40)}.")
    return list(dict.fromkeys(metrics)) or [default]


def _title(name: str, metric: str, metrics: Sequence[str], default: str) -> str:
    return name if list(metrics) == [default] else f"{name} {metric}"
