"""The methods of `Warehouse` that add and remove results."""

import os
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from lidwh.errors import LidwhError
from lidwh.queries.names import Names, StrPath, as_list
from lidwh.warehouse.store import Store

if TYPE_CHECKING:
    from lidwh.ingest.runner import Outcome, Progress
    from lidwh.queries.reader import Reader


class Storing:
    def __init__(self, path: StrPath | None = None) -> None:
        self._store = Store(Path(path or os.environ.get("LIDWH_WAREHOUSE") or "lidwh-data"))

    @property
    def path(self) -> Path:
        return self._store.root

    def _read(self, users_query: str | None = None) -> "AbstractContextManager[Reader]":
        # Methods import what they need, so that a cached leaderboard never loads DuckDB.
        from lidwh.queries.reader import open_reader

        return open_reader(self._store, users_query)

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
        scheduler: str | None = None,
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
            store=self._store,
            top_k=top_k,
            workers=workers,
            scheduler=scheduler,
            progress=progress or (lambda *_: None),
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
        from lidwh.ingest.job import writing
        from lidwh.ingest.readers.table import ReadOptions

        path = Path(source).expanduser()
        if not (path.exists() or str(source).startswith("hf:")):
            raise LidwhError(f"There is no file or folder {source}.")
        with writing(self._store):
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

    def build(
        self,
        name: str,
        source: StrPath | Sequence[StrPath | Mapping[str, Any]] = (),
        *,
        recipe: StrPath | None = None,
        overwrite: bool = False,
        memory_mb: int = 1000,
        **options: Any,
    ) -> pa.Table:
        """Make a dataset from raw sources, and return its funnel. `options` are a recipe's keys."""
        from lidwh.api.building import build

        return build(self._store, name, source, recipe, options, overwrite, memory_mb)

    def check(self) -> pa.Table:
        """Hash every stored file. One row for each that is damaged or missing, with the fix."""
        from lidwh.warehouse.check import Problem, find_problems

        schema = pa.schema(dict.fromkeys(Problem._fields, pa.string()))
        return pa.Table.from_pylist([each._asdict() for each in find_problems(self._store)], schema)

    def remove_run(self, run_id: str) -> None:
        """Delete a run. The run that it superseded, if any, becomes current again."""
        from lidwh.warehouse.removal import remove_run

        remove_run(self._store, run_id)

    def remove_dataset(self, dataset: str) -> None:
        """Delete every version of a dataset, with its texts and its runs."""
        from lidwh.warehouse.removal import remove_dataset

        remove_dataset(self._store, dataset)
