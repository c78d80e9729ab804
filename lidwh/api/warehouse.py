"""The one class that programs use."""

import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import duckdb
import pyarrow as pa

from lidwh.api import catalog, shell
from lidwh.api.deciding import Deciding
from lidwh.api.sharing import Sharing
from lidwh.queries import ranking, scores, summary
from lidwh.queries.reader import Names, Parameters, StrPath, as_list, open_reader
from lidwh.queries.scope import Scope
from lidwh.warehouse.connection import connect

log = logging.getLogger(__name__)


class Warehouse(Deciding, Sharing):
    """A folder of results. Methods return Arrow tables, and raise `LidwhError` on a mistake."""

    def connect(self) -> duckdb.DuckDBPyConnection:
        """Open DuckDB with every view and macro, on the runs that are committed now."""
        return connect(self._store)

    def sql(self, query: str, parameters: Parameters = None) -> pa.Table:
        with open_reader(self._store, everything=True) as reader:
            return reader.table(query, parameters)

    @contextmanager
    def stream(self, query: str, parameters: Parameters = None) -> Iterator[pa.RecordBatchReader]:
        """Like `sql`, in batches, for a result that may not fit in memory."""
        with open_reader(self._store, everything=True) as reader:
            yield reader.stream(query, parameters)

    def shell_command(self) -> list[str]:
        """The command line that opens the DuckDB shell on this warehouse."""
        return shell.shell_command(self._store)

    def leaderboard(
        self,
        dataset: Names | None = None,
        *,
        model: Names | None = None,
        intervals: bool = True,
        seed: int = 0,
        **scope: Any,
    ) -> pa.Table:
        """`scope` is matching, scenario, languages, min_support, max_length and other_rows."""
        with open_reader(self._store) as reader:
            runs = reader.find_runs(model, dataset)
            for message in ranking.stale_models(reader, reader.find_datasets(dataset)):
                log.warning(message)
            chosen = Scope(**scope).resolve(reader, runs)
            return ranking.leaderboard(
                self._store, reader, runs, chosen, seed if intervals else None
            )

    def languages(
        self, model: str | None = None, dataset: StrPath | None = None, *, matching: str = "aligned"
    ) -> pa.Table:
        """One run's score in each language, worst first."""
        with open_reader(self._store) as reader:
            return scores.languages(reader, reader.find_run(model, dataset), matching)

    def errors(
        self,
        model: str | None = None,
        dataset: StrPath | None = None,
        *,
        language: str | None = None,
        predicted: str | None = None,
        texts: bool = False,
        matching: str = "aligned",
        limit: int | None = None,
    ) -> pa.Table:
        """One run's confusions, largest first, or with `texts` the rows that it got wrong."""
        with open_reader(self._store) as reader:
            run = reader.find_run(model, dataset)
            return scores.errors(reader, run, matching, language, predicted, texts, limit)

    def runs(self) -> pa.Table:
        with open_reader(self._store) as reader:
            return reader.table("select * from runs order by finished_at")

    def models(self) -> pa.Table:
        return catalog.models()

    def support_matrix(self, model: Names | None = None) -> pa.Table:
        """Which model can emit which language. Without names, the models that are ready."""
        return catalog.support_matrix(as_list(model))

    def datasets(self) -> pa.Table:
        if not self._store.exists():
            return catalog.datasets(None)
        with open_reader(self._store) as reader:
            return catalog.datasets(reader)

    def dataset_summary(self, dataset: StrPath, part: str = "languages") -> pa.Table:
        """A dataset's languages, sources, lengths, duplicates or funnel."""
        with open_reader(self._store) as reader:
            return summary.dataset_summary(reader, os.fspath(dataset), part)

    def predict(
        self,
        model: StrPath,
        texts: str | Iterable[str],
        *,
        top_k: int = 1,
        preprocess: str | None = None,
    ) -> pa.Table:
        """Label texts. Nothing is stored."""
        from lidwh.api.predict import predict
        from lidwh.predictors.choose import choose_model

        chosen = choose_model(os.fspath(model), preprocess)
        return predict(chosen, [texts] if isinstance(texts, str) else texts, top_k).read_all()
