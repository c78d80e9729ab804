"""Chooses models, and runs each on stored datasets."""

import logging
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor
from itertools import product
from typing import Any

from lidwh.errors import LidwhError, described_error
from lidwh.ingest.runner import Runner
from lidwh.ingest.storing import Outcome
from lidwh.predictors.choose import choose_model
from lidwh.predictors.model import Model
from lidwh.predictors.spec import parse_spec
from lidwh.support.in_memory import Named
from lidwh.warehouse.database.shell_file import refresh_views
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


def make_ready(store: Store) -> None:
    """Make the warehouse ready for new results."""
    store.create()
    store.sweep()
    refresh_views(store)


def run_models(
    runner: Runner, models: Sequence[Model], stored: Sequence[Dataset], failures: list[str]
) -> list[Outcome]:
    """Run each model on each stored dataset. If some fail, `IngestError` holds the others."""
    finished = []
    try:
        for model, dataset in product(models, stored):
            try:
                finished.append(runner.run(model, dataset))
            except Exception as error:  # One model's failure must not cost the others their runs.
                log.debug("The run failed.", exc_info=True)
                failures.append(f"{model.title} failed on {dataset.dataset}: {cause(error)}")
    finally:
        runner.stop_workers()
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
