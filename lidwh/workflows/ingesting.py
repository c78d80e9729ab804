"""One ingest: every model on every dataset."""

from collections.abc import Sequence
from pathlib import Path

from lidwh.errors import LidwhError, listing
from lidwh.ingest.datasets.registry import DEFAULT_DATASET
from lidwh.ingest.job import choose_models, make_ready, run_models
from lidwh.ingest.model_names import runnable_models
from lidwh.ingest.prepare import prepare_dataset
from lidwh.ingest.readers.options import DatasetOptions
from lidwh.ingest.runner import Runner
from lidwh.ingest.storing import Outcome
from lidwh.ingest.versions import limit_dataset
from lidwh.predictors.spec import split_alias
from lidwh.support.in_memory import InMemory, Named
from lidwh.warehouse.records import Dataset
from lidwh.workflows.after_ingest import adding_runs

_SMALL_FILE_BYTES = 50_000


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
    store, names = runner.store, list(dict.fromkeys(datasets or [DEFAULT_DATASET]))
    models, failures = choose_models(runnable_models(store, model_names), preprocess)
    # The workers start first: they can be forked only while this process has no other thread.
    with (
        runner.ready_for(models[0], few_texts=all(map(_looks_small, names))),
        adding_runs(store) as changed,
    ):
        make_ready(store)
        # Every file is read before any inference, so a mistake in the last one costs no time.
        stored = [prepare_dataset(store, x, options or DatasetOptions(), drawn_from) for x in names]
        _refuse_shared_names(stored)
        if limit is not None:
            stored = [limit_dataset(store, dataset, limit, seed) for dataset in stored]
        outcomes = run_models(runner, models, stored, failures)
        changed += [outcome.dataset_id for outcome in outcomes]
    return outcomes


def _looks_small(dataset: Named) -> bool:
    """A wrong guess only means that the workers start later."""
    if isinstance(dataset, InMemory):
        return True
    path = Path(split_alias(dataset)[1]).expanduser()
    return path.is_file() and path.stat().st_size <= _SMALL_FILE_BYTES


def _refuse_shared_names(datasets: Sequence[Dataset]) -> None:
    ids = {dataset.dataset: dataset.dataset_id for dataset in datasets}
    if shared := {d.dataset for d in datasets if ids[d.dataset] != d.dataset_id}:
        raise LidwhError(f"Two datasets are called {listing(shared)}. Give each its own name.")
