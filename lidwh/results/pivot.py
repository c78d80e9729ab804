"""A leaderboard as one table of models by datasets."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import pyarrow as pa

Row = Mapping[str, Any]

LEGEND = (
    "The best is in bold. = marks a score that a paired test at 5% does not tell from the best, "
    "and † a model that was trained on the dataset or its source."
)


class Pivot(NamedTuple):
    """A ranking's rows, by model and dataset."""

    models: list[str]
    datasets: list[str]
    cells: dict[tuple[str, str], Row]

    def cell(self, model: str, dataset: str) -> Row | None:
        """A model's row on a dataset, if it has one."""
        return self.cells.get((model, dataset))

    def shown(self, model: str, dataset: str) -> str:
        """A cell's score as text, with its marks."""
        if (row := self.cell(model, dataset)) is None:
            return ""
        is_level = row.get("tied_with_best") and row["rank"] > 1
        return (
            f"{row['macro_f1']:.3f}"
            + ("=" if is_level else "")
            + ("†" if row["trained_on_dataset"] else "")
        )

    def is_best(self, model: str, dataset: str) -> bool:
        """Whether a model ranks first on a dataset."""
        return (self.cell(model, dataset) or {}).get("rank") == 1

    def table(self, *, for_people: bool) -> pa.Table:
        """The scores as a table: as text with their marks, or as numbers."""

        def value(model: str, dataset: str) -> object:
            score = (self.cell(model, dataset) or {}).get("macro_f1")
            return self.shown(model, dataset) if for_people else score

        columns = [[value(model, dataset) for model in self.models] for dataset in self.datasets]
        return pa.table([pa.array(self.models, pa.string()), *columns], ["model", *self.datasets])


def pivot(board: Iterable[Row]) -> Pivot:
    """The models with the best mean rank come first."""
    scored = [row for row in board if row["macro_f1"] is not None]
    cells = {(row["model"], row["dataset"]): row for row in reversed(scored)}
    ranks: dict[str, list[int]] = {}
    for (model, _), row in cells.items():
        ranks.setdefault(model, []).append(row["rank"])
    models = sorted(ranks, key=lambda model: (sum(ranks[model]) / len(ranks[model]), model))
    return Pivot(models, sorted({dataset for _, dataset in cells}), cells)
