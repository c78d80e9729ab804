"""Runs models on a dataset and on editions of it, in each of which the texts are changed."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from lidwh.errors import LidwhError, listing
from lidwh.ingest.job import choose_models, make_ready, run_models
from lidwh.ingest.model_names import runnable_models
from lidwh.ingest.runner import Runner
from lidwh.ingest.versions import edition_of
from lidwh.predictors.model import Model
from lidwh.results.robustness import weights_beside
from lidwh.results.scope import has_gold, open_scope
from lidwh.results.selection import Selection
from lidwh.support.in_memory import Named
from lidwh.support.paths import as_typed
from lidwh.warehouse.catalog import Catalog
from lidwh.warehouse.records import Dataset
from lidwh.workflows.after_ingest import adding_runs
from lidwh.workflows.refresh import dataset_meant

log = logging.getLogger(__name__)


def run_on_editions(
    runner: Runner, names: Sequence[Named], dataset: Named | None, changes: Sequence[str]
) -> list[str]:
    """Return the ids of the models' runs on the dataset itself. No names mean all of its models."""
    store = runner.store
    if not (names or store.exists()):
        raise LidwhError("Name a model with --model, such as cld2.")
    models, failures = choose_models(runnable_models(store, names), None) if names else ([], [])
    with adding_runs(store):
        make_ready(store)
        original = dataset_meant(Catalog.open(store), dataset, names)
        if not has_gold(original):
            raise LidwhError(f"{original.dataset} has no gold labels, so nothing can be scored.")
        models = models or _stored_models(Catalog.open(store), original)
        editions = [edition_of(store, original, change) for change in changes]
        pinned = [model for model in models if model.is_pinned]
        outcomes = run_models(runner, pinned, [original, *editions], failures)
        for model in (model for model in models if not model.is_pinned):
            outcomes += run_models(runner, [model], [original], [])
            beside = replace(model, weights=weights_beside(outcomes[-1].run_id))
            run_models(runner, [beside], editions, [])
    return [each.run_id for each in outcomes if each.dataset_id == original.dataset_id]


def _stored_models(catalog: Catalog, dataset: Dataset) -> list[Model]:
    with open_scope(catalog, Selection(dataset=dataset.dataset_id)) as scope:
        runs = scope.runs
    if left_out := [run.model for run in runs if not run.spec]:
        log.warning(f"Left out, because only their answers are stored: {listing(left_out)}.")
    models, failures = choose_models([as_typed(run.spec) for run in runs if run.spec], None)
    for failure in failures:
        log.warning(f"Left out: {failure}")
    return models
