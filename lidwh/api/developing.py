"""The methods of `Warehouse` that a model's developer needs."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from lidwh.api.base import Base
from lidwh.errors import LidwhError
from lidwh.ingest.readers.options import ReadOptions
from lidwh.results.names import dataset_named
from lidwh.results.scope import open_catalog, open_scope
from lidwh.results.selection import Selection, split_commas
from lidwh.support.in_memory import Given, InMemory, Named, OneGiven, named, one_named
from lidwh.support.keywords import known_keywords
from lidwh.support.paths import Names, as_list, finds_files
from lidwh.warehouse.catalog import current_datasets
from lidwh.workflows.after_ingest import adding_runs

if TYPE_CHECKING:
    from lidwh.ingest.runner import Progress


class DeveloperMethods(Base):
    """What breaks my model, and did it see the test set?"""

    @known_keywords(Selection)
    def robustness(
        self,
        model: Given | None = None,
        dataset: OneGiven | None = None,
        *,
        change: Names | None = None,
        seed: int = 0,
        workers: int | None = None,
        progress: "Progress | None" = None,
        **selection: Any,
    ) -> pa.Table:
        """What each change to the texts costs each model. What has not run yet runs now."""
        from lidwh.ingest.runner import Runner
        from lidwh.languages.changes import change_names
        from lidwh.results.robustness import signed_robustness
        from lidwh.workflows.editions import run_on_editions

        if seed < 0 or (workers is not None and workers < 1):
            raise LidwhError("The seed must be 0 or more, and workers 1 or more.")
        chosen, changes = Selection(**selection), change_names(split_commas(as_list(change)), seed)
        runner = Runner(store=self._store, workers=workers, progress=progress)
        target = None if dataset is None else one_named(dataset)
        ids = run_on_editions(runner, named(model), target, changes)
        catalog = open_catalog(self._store)
        [run] = catalog.runs_where(run_id=ids[0])
        with open_scope(catalog, replace(chosen, model=ids, dataset=run.dataset_id)) as scope:
            return signed_robustness(scope, changes, seed)

    @known_keywords(Selection)
    def overlap(
        self,
        training: OneGiven,
        dataset: Given | None = None,
        *,
        text_column: str | None = None,
        encoding: str = "utf-8",
        **selection: Any,
    ) -> pa.Table:
        """How many rows of each dataset are in a training set, and macro F1 without them."""
        from lidwh.results.overlap import overlap

        options = ReadOptions(text_column=text_column, encoding=encoding)
        texts = self._training_texts(one_named(training), options)
        chosen = Selection(dataset=list(map(self._stored_id, named(dataset))), **selection)
        with open_scope(open_catalog(self._store, chosen.dataset), chosen) as scope:
            return overlap(scope, texts)

    def _training_texts(self, source: Named, options: ReadOptions) -> Iterator[pa.Array]:
        from lidwh.ingest.readers.training import training_texts
        from lidwh.warehouse.datasets import read_samples

        if isinstance(source, InMemory):
            return training_texts(source, options)
        if finds_files(source):
            return training_texts(Path(source).expanduser(), options)
        if not (stored := dataset_named(current_datasets(self._store), source)):
            raise LidwhError(f"No file or stored dataset is called {source!r}.")
        if options.given():
            raise LidwhError(f"{source} is stored, so it takes no option for reading a file.")
        return (batch["text"] for batch in read_samples(self._store, stored, ["text"]))

    def _stored_id(self, name: Named) -> str:
        """A dataset that is new is stored first."""
        from lidwh.ingest.job import make_ready
        from lidwh.ingest.prepare import prepare_dataset
        from lidwh.ingest.readers.options import DatasetOptions

        known = current_datasets(self._store) if self._store.exists() else {}
        if isinstance(name, str) and (stored := dataset_named(known, name)):
            return stored.dataset_id
        with adding_runs(self._store):
            make_ready(self._store)
            return prepare_dataset(self._store, name, DatasetOptions()).dataset_id
