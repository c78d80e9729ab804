"""Writes a confusion matrix as a figure."""

from pathlib import Path

from lidwh.errors import LidwhError
from lidwh.exchange.outputs import output_file
from lidwh.exchange.privacy import WithoutFolders
from lidwh.report import charts
from lidwh.report.pictures import figure_file
from lidwh.results.languages import matrix_axes
from lidwh.results.scope import Scope
from lidwh.warehouse.schemas import Row

_MOST_CLASSES = 60
_CELL_WIDTH = 30


def write_matrix(scope: Scope, cells: list[Row], path: Path, overwrite: bool) -> None:
    """Draw the cells of the scope's one run."""
    if (suffix := path.suffix.lower()) not in (".svg", ".pdf", ".png"):
        raise LidwhError("A figure's name must end in .svg, .pdf or .png.")
    golds, answers = matrix_axes(cells)
    if len(golds) > _MOST_CLASSES:
        raise LidwhError(
            f"A figure has room for {_MOST_CLASSES} classes, and there are {len(golds):,}. "
            "Choose some with --languages."
        )
    run = WithoutFolders(scope.catalog).run(scope.one_run())
    chart, width = charts.matrix(cells, golds, answers), _CELL_WIDTH * len(answers)
    with output_file(scope.catalog, path, overwrite) as scratch:
        scratch.write_bytes(figure_file(chart, run.dataset, [run.model], width, suffix))
