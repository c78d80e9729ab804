"""Scores side by side, with their marks, as a paper prints them."""

from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa

_LOWER_IS_BETTER = ("fpr", "mean_fpr", "abstention_rate", "false_alarm_rate", "peak_memory_mb")


class Cell(NamedTuple):
    """A score, the marks that follow it, and whether it is the best of its kind."""

    value: float | None = None
    marks: str = ""
    is_best: bool = False

    def shown(self, metric: str = "") -> str:
        """As text. A false positive rate needs more digits."""
        digits = 5 if metric.endswith("fpr") else 3
        return "" if self.value is None else f"{self.value:.{digits}f}{self.marks}"


class WideColumn(NamedTuple):
    """One metric, for each row."""

    title: str
    metric: str
    cells: list[Cell]


@dataclass(frozen=True, kw_only=True)
class WideTable:
    """`keys` are the columns that name each row, and `legend` explains the marks."""

    keys: pa.Table
    columns: list[WideColumn]
    description: str
    legend: str
    signature: str

    def table(self, *, for_people: bool = False) -> pa.Table:
        """The scores as numbers, or as text with their marks."""
        table = self.keys
        for title, metric, cells in self.columns:
            values = [cell.shown(metric) if for_people else cell.value for cell in cells]
            kind = pa.string() if for_people else pa.float64()
            table = table.append_column(title, pa.array(values, kind))
        return table


def with_best(cells: list[Cell], metric: str) -> list[Cell]:
    """Mark the best of some scores, and any that equal it."""
    values = [round(cell.value, 12) for cell in cells if cell.value is not None]
    best = (min if metric in _LOWER_IS_BETTER else max)(values, default=None)
    return [x._replace(is_best=x.value is not None and round(x.value, 12) == best) for x in cells]
