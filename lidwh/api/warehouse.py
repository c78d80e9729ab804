"""The one class that programs use."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb
import pyarrow as pa

from lidwh.api import catalog, export, scores, shell
from lidwh.api.commonlid_export import write_commonlid
from lidwh.api.reader import Names, Parameters, as_list, open_reader
from lidwh.errors import LidwhError
from lidwh.warehouse import removal
from lidwh.warehouse.connection import connect
from lidwh.warehouse.store import Store

if TYPE_CHECKING:
    from lidwh.ingest.runner import Outcome, Progress

StrPath = str | os.PathLike[str]


class Warehouse:
    """A folder of results. Methods return Arrow tables, and raise `LidwhError` on a mistake."""

    def __init__(self, path: StrPath | None = None) -> None:
        self._store = Store(Path(path or os.environ.get("LIDWH_WAREHOUSE") or "lidwh-data"))

    @property
    def path(self) -> Path:
        return self._store.root

    def ingest(
        self,
        model: Names,
        dataset: Names | None = None,
        *,
        limit: int | None = None,
        seed: int = 0,
        preprocess: str | None = None,
        top_k: int = 1,
        workers: int | None = None,
        progress: "Progress | None" = None,
        **read_options: Any,
    ) -> "list[Outcome]":
        """Run each model on each dataset, and store what it said.

        `read_options` are text_column, label_column, encoding, sheet and quotes.
        """
        from lidwh.ingest.datasets.registry import DEFAULT_DATASET
        from lidwh.ingest.job import ingest
        from lidwh.ingest.readers.table import ReadOptions
        from lidwh.ingest.runner import Runner

        for name, number in {"limit": limit, "top_k": top_k, "workers": workers}.items():
            if number is not None and number < 1:
                raise LidwhError(f"{name} must be 1 or more.")
        runner = Runner(
            store=self._store, top_k=top_k, workers=workers, progress=progress or (lambda *_: None)
        )
        datasets = as_list(dataset) or [DEFAULT_DATASET]
        options = ReadOptions(**read_options)
        return ingest(runner, as_list(model), preprocess, datasets, options, limit, seed)

    def import_results(
        self,
        source: StrPath,
        *,
        model: str | None = None,
        dataset: str | None = None,
        prediction_column: str | None = None,
        score_column: str | None = None,
        **read_options: Any,
    ) -> "list[Outcome]":
        """Store a table of predictions, or commonlid's results from a folder or `hf:owner/name`."""
        from lidwh.ingest.importing import import_table
        from lidwh.ingest.importing_commonlid import import_commonlid
        from lidwh.ingest.job import open_for_writing
        from lidwh.ingest.readers.table import ReadOptions

        path = Path(source).expanduser()
        if not (path.exists() or str(source).startswith("hf:")):
            raise LidwhError(f"There is no file or folder {source}.")
        open_for_writing(self._store)
        if (
            path.name in ("summary.json", "predictions.jsonl")
            and (path.parent / "summary.json").exists()
        ):
            return import_commonlid(self._store, str(path.parent), model, dataset)
        if not path.is_file():
            return import_commonlid(self._store, str(source), model, dataset)
        columns = {"prediction_column": prediction_column, "score_column": score_column}
        options = ReadOptions(**read_options)
        return [import_table(self._store, path, model, dataset, options, **columns)]

    def connect(self) -> duckdb.DuckDBPyConnection:
        """Open DuckDB with every view and macro, on the runs that are committed now."""
        return connect(self._store)

    def sql(self, query: str, parameters: Parameters = None) -> pa.Table:
        with open_reader(self._store) as reader:
            return reader.table(query, parameters)

    @contextmanager
    def stream(self, query: str, parameters: Parameters = None) -> Iterator[pa.RecordBatchReader]:
        """Like `sql`, in batches, for a result that may not fit in memory."""
        with open_reader(self._store) as reader:
            yield reader.stream(query, parameters)

    def shell_command(self) -> list[str]:
        """The command line that opens the DuckDB shell on this warehouse."""
        return shell.shell_command(self._store)

    def leaderboard(
        self,
        dataset: Names | None = None,
        *,
        model: Names | None = None,
        matching: str = "aligned",
        languages: Names | None = None,
        min_support: int = 0,
    ) -> pa.Table:
        with open_reader(self._store) as reader:
            return scores.leaderboard(reader, dataset, model, matching, languages, min_support)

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
        return self.sql("select * from runs order by finished_at")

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

    def export(
        self,
        out: StrPath,
        view: str = "predictions",
        *,
        model: Names | None = None,
        dataset: Names | None = None,
        matching: str = "aligned",
        query: str | None = None,
        overwrite: bool = False,
    ) -> None:
        """Write a view, or the result of a query, as .csv, .parquet, .json or .jsonl."""
        if query and (model or dataset):
            raise LidwhError("A query chooses its own rows. Leave out the model and the dataset.")
        with (
            open_reader(self._store) as reader,
            export.output_file(self._store, Path(out), overwrite) as scratch,
        ):
            if query:
                batches = reader.stream(query)
            else:
                batches = export.select_view(reader, view, model, dataset, matching)
            export.write_file(batches, scratch, Path(out).suffix.lower())

    def export_commonlid(
        self, out: StrPath, *, model: Names | None = None, dataset: Names | None = None
    ) -> None:
        """Write a new folder of results that commonlid can load."""
        with open_reader(self._store) as reader, export.output_folder(Path(out)) as scratch:
            write_commonlid(reader, reader.find_runs(model, dataset), scratch)

    def remove_run(self, run_id: str) -> None:
        """Delete a run. The run that it superseded, if any, becomes current again."""
        removal.remove_run(self._store, run_id)

    def remove_dataset(self, dataset: str) -> None:
        """Delete every version of a dataset, with its texts and its runs."""
        removal.remove_dataset(self._store, dataset)
