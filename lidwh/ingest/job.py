"""One ingest: every model on every dataset."""

import logging
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

from lidwh.errors import LidwhError, described_error, listing
from lidwh.ingest.datasets.registry import DEFAULT_DATASET
from lidwh.ingest.prepare import prepare_dataset
from lidwh.ingest.readers.options import DatasetOptions
from lidwh.ingest.runner import Runner
from lidwh.ingest.storing import Outcome
from lidwh.ingest.versions import limit_dataset
from lidwh.predictors.choose import choose_model
from lidwh.predictors.model import Model
from lidwh.predictors.spec import parse_spec
from lidwh.support.in_memory import Named
from lidwh.warehouse.database.shell_file import refresh_shell
from lidwh.warehouse.records import Dataset
from lidwh.warehouse.store import Store

log = logging.getLogger(__name__)


class IngestError(LidwhError):
    """Some runs failed. Those in `finished` are stored."""

    def __init__(self, failures: Sequence[str], finished: list[Any]) -> None:
        super().__init__("\n".join(failures))
        self.finished = finished


def choose_models(texts: Sequence[Named], preprocess: str | None) -> tuple[list[Model], list[str]]:
    """Return the models that are ready, and a message for each of the others."""
    models: dict[str, Model] = {}
    failures = []
    for text in dict.fromkeys(texts):
        target = parse_spec(str(text)).target  # Its options may hold a key, pasted by mistake.
        try:
            model = choose_model(text, preprocess)
        except Exception as error:
            log.debug("The model is not ready.", exc_info=True)
            failures.append(f"{target}: {cause(error)}")
            continue
        if models.setdefault(model.title, model) != model:
            raise LidwhError(f"Two models are called {model.title!r}. Give each its own name.")
    if not models:
        raise IngestError(failures or ["Name at least one model."], [])
    return list(models.values()), failures


@contextmanager
def writing(store: Store) -> Iterator[None]:
    """Make the warehouse ready for new results. The shell's file is updated meanwhile."""
    store.create()
    store.sweep()
    with ThreadPoolExecutor(1) as background:
        refreshed = background.submit(refresh_shell, store)
        yield
        refreshed.result()


def ingest(
    runner: Runner,
    model_names: Sequence[Named],
    datasets: Sequence[Named],
    *,
    preprocess: str | None = None,
    options: DatasetOptions | None = None,
    limit: int | None = None,
    seed: int = 0,
    drawn_from: Sequence[str] = (),
) -> list[Outcome]:
    """Store the datasets, and then run each model on each."""
    for name, number in {"limit": limit, "top_k": runner.top_k, "workers": runner.workers}.items():
        if number is not None and number < 1:
            raise LidwhError(f"{name} must be 1 or more.")
    store = runner.store
    models, failures = choose_models(model_names, preprocess)
    with runner.ready_for(models[0]), writing(store):
        # Every file is read before any inference, so a mistake in the last one costs no time.
        stored = [
            prepare_dataset(store, text, options or DatasetOptions(), drawn_from)
            for text in dict.fromkeys(datasets or [DEFAULT_DATASET])
        ]
        _refuse_shared_names(stored)
        if limit is not None:
            stored = [limit_dataset(store, dataset, limit, seed) for dataset in stored]
        return run_models(runner, models, stored, failures)


def run_models(
    runner: Runner, models: Sequence[Model], stored: Sequence[Dataset], failures: list[str]
) -> list[Outcome]:
    """Run each model on each stored dataset. If some fail, `IngestError` holds the others."""
    finished = []
    for model in models:
        for dataset in stored:
            try:
                finished.append(runner.run(model, dataset))
            except Exception as error:  # One model's failure must not cost the others their runs.
                log.debug("The run failed.", exc_info=True)
                failures.append(f"{model.title} failed on {dataset.dataset}: {cause(error)}")
    if failures:
        raise IngestError(failures, finished)
    return finished


def cause(error: Exception) -> str:
    """Say why a run failed, in words that tell what to do."""
    if isinstance(error, BrokenExecutor):
        return (
            "a worker crashed or ran out of memory. "
            "The same command resumes the run; fewer --workers need less memory."
        )
    return described_error(error)


def _refuse_shared_names(datasets: Sequence[Dataset]) -> None:
    ids = {dataset.dataset: dataset.dataset_id for dataset in datasets}
    if shared := {d.dataset for d in datasets if ids[d.dataset] != d.dataset_id}:
        raise LidwhError(f"Two datasets are called {listing(shared)}. Give each its own name.")
