"""The one class that programs use."""

import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from lidwh.api.deciding import Deciding
from lidwh.api.sharing import Sharing
from lidwh.queries.names import Names, Parameters, StrPath, as_list
from lidwh.warehouse.cache import cached_table

if TYPE_CHECKING:
    import duckdb

log = logging.getLogger(__name__)


class Warehouse(Deciding, Sharing):
    """A folder of results. Methods return Arrow tables, and raise `LidwhError` on a mistake."""

    def connect(self) -> "duckdb.DuckDBPyConnection":
        """Open DuckDB with every view and macro, on the runs that are committed now."""
        from lidwh.warehouse.connection import connect

        return connect(self._store)

    def sql(self, query: str, parameters: Parameters = None) -> pa.Table:
        with self._read(query) as reader:
            return reader.table(query, parameters)

    @contextmanager
    def stream(self, query: str, parameters: Parameters = None) -> Iterator[pa.RecordBatchReader]:
        """Like `sql`, in batches, for a result that may not fit in memory."""
        with self._read(query) as reader:
            yield reader.stream(query, parameters)

    def shell_command(self) -> list[str]:
        """The command line that opens the DuckDB shell on this warehouse."""
        from lidwh.api import shell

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

        def rank() -> pa.Table:
            from lidwh.queries.ranking import leaderboard_with_notes
            from lidwh.queries.scope import Scope

            with self._read() as reader:
                bootstrap_seed = seed if intervals else None
                return leaderboard_with_notes(
                    self._store, reader, model, dataset, Scope(**scope), bootstrap_seed
                )

        # A name may be a path, which means another file in another working folder.
        question = [as_list(dataset), as_list(model), intervals, seed, repr(scope), str(Path.cwd())]
        table = cached_table(self._store, question, rank)
        for message in table.schema.metadata[b"warnings"].decode().splitlines():
            log.warning(message)
        return table

    def languages(
        self, model: str | None = None, dataset: StrPath | None = None, *, matching: str = "aligned"
    ) -> pa.Table:
        """One run's score in each language, worst first."""
        from lidwh.queries import scores

        with self._read() as reader:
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
        from lidwh.queries import scores

        with self._read() as reader:
            run = reader.find_run(model, dataset)
            return scores.errors(reader, run, matching, language, predicted, texts, limit)

    def runs(self) -> pa.Table:
        with self._read() as reader:
            return reader.table("select * from runs order by finished_at")

    def models(self) -> pa.Table:
        from lidwh.api import catalog

        return catalog.models()

    def support_matrix(self, model: Names | None = None) -> pa.Table:
        """Which model can emit which language. Without names, the models that are ready."""
        from lidwh.api import catalog

        return catalog.support_matrix(as_list(model))

    def datasets(self) -> pa.Table:
        from lidwh.api import catalog

        if not self._store.exists():
            return catalog.datasets(None)
        with self._read() as reader:
            return catalog.datasets(reader)

    def dataset_summary(self, dataset: StrPath, part: str = "languages") -> pa.Table:
        """A dataset's languages, sources, lengths, duplicates or funnel."""
        from lidwh.queries import summary

        with self._read() as reader:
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
