"""The methods of `Warehouse` that lay scores out as a paper does."""

from pathlib import Path
from typing import Any

import pyarrow as pa

from lidwh.api.base import Base
from lidwh.results.selection import Selection, split_commas
from lidwh.results.wide import WideTable
from lidwh.support.keywords import known_keywords
from lidwh.support.paths import Names, StrPath, as_list


class TableMethods(Base):
    """The result of a pivot has `table()`, `description`, `legend` and `signature`."""

    @known_keywords(Selection)
    def leaderboard_pivot(
        self,
        dataset: Names | None = None,
        *,
        metric: Names | None = None,
        mean: bool = False,
        intervals: bool = True,
        seed: int = 0,
        **selection: Any,
    ) -> WideTable:
        """Models by datasets. The `mean` is over the datasets that every model has."""
        from lidwh.results.leaderboard import current_leaderboard
        from lidwh.results.pivot import models_by_datasets

        with self._scope(dataset=dataset, **selection) as scope:
            board = current_leaderboard(scope, seed if intervals else None)
            return models_by_datasets(scope, board, split_commas(as_list(metric)), mean)

    @known_keywords(Selection)
    def languages_pivot(
        self, dataset: StrPath | None = None, *, metric: Names | None = None, **selection: Any
    ) -> WideTable:
        """One dataset's languages by models."""
        from lidwh.results.pivot import languages_by_models

        with self._scope(dataset=dataset, **selection) as scope:
            return languages_by_models(scope.with_gold(), split_commas(as_list(metric)))

    @known_keywords(Selection)
    def confusion_matrix(
        self,
        model: StrPath | None = None,
        dataset: StrPath | None = None,
        *,
        figure: StrPath | None = None,
        overwrite: bool = False,
        **selection: Any,
    ) -> pa.Table:
        """One run's counts by gold class and answer. `figure` also draws them into a file."""
        from lidwh.results.languages import as_matrix, matrix_cells

        with self._scope(every_run=True, model=model, dataset=dataset, **selection) as scope:
            cells = matrix_cells(labelled := scope.with_gold())
            if figure:
                from lidwh.report.matrix import write_matrix

                write_matrix(labelled, cells, Path(figure), overwrite)
        return as_matrix(cells)
