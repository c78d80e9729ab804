"""Finds the run that a name means now, and makes it if the model or the data has changed.

A gate must never pass on the run of a model that has since been edited.
"""

import json
import logging
from collections.abc import Sequence
from pathlib import Path

from lidwh.credentials import name_without_secrets
from lidwh.errors import LidwhError, listing
from lidwh.exchange.table_import import import_table
from lidwh.ingest.ensembles import store_again
from lidwh.ingest.job import choose_models, ingest, run_models, writing
from lidwh.ingest.prepare import prepare_dataset, refresh_dataset
from lidwh.ingest.readers.options import PredictionOptions, ReadOptions
from lidwh.ingest.runner import Runner
from lidwh.paths import as_list, as_typed, exists, local_path
from lidwh.plugins import can_be_found, is_reference
from lidwh.predictors.registry import find_model
from lidwh.predictors.weights import content_hash
from lidwh.results.names import dataset_named, model_named, runs_named
from lidwh.results.scope import open_scope, stored_runs
from lidwh.results.selection import Selection
from lidwh.warehouse.catalog import Catalog, current_datasets
from lidwh.warehouse.connection import Database
from lidwh.warehouse.runs import is_imported
from lidwh.warehouse.schemas import Record
from lidwh.warehouse.store import Store

log = logging.getLogger(__name__)


def up_to_date_runs(store: Store, models: Sequence[str], selection: Selection) -> list[str]:
    """Return a run id for each model. Without models, that of the only run."""
    if len(typed := as_list(selection.dataset)) > 1:
        raise LidwhError("Name one dataset.")
    if not models:
        with open_scope(Catalog.open(store), Selection(dataset=typed)) as scope:
            only = scope.one_run()
        models, typed = [only["model"]], [only["dataset_id"]]
    if store.exists() and not store.is_writable():
        log.warning("The warehouse is read-only, so its runs are used as they were stored.")
        return [_one_run(store, model, typed) for model in models]
    if store.exists() and all(_names_a_run(Catalog.open(store), model) for model in models):
        return [_one_run(store, model, typed) for model in models]
    dataset = _dataset(store, models, typed)
    before = current_datasets(store).get(dataset or "")
    made = {model: _update(store, model, dataset) for model in models}
    if before and before != current_datasets(store).get(before["dataset"]):
        # An imported table brought new gold labels, so a run that was found earlier is stale.
        made = {model: _update(store, model, dataset) for model in models}
    # MODEL~1 is looked up last, since running MODEL may have changed what it means.
    return [made[model] or _one_run(store, model, as_list(dataset)) for model in models]


def _one_run(store: Store, model: str, datasets: list[str]) -> str:
    with open_scope(Catalog.open(store), Selection(model=model, dataset=datasets)) as scope:
        return str(scope.one_run()["run_id"])


def _dataset(store: Store, models: Sequence[str], typed: list[str]) -> str | None:
    """Its stored name, after its file has been read again. None leaves it to the default."""
    catalog = Catalog.open(store) if store.exists() else None
    known = catalog and typed and dataset_named(catalog, typed[0])
    if catalog and not typed:
        runs = _runs(catalog, None)
        named = {run["dataset"] for model in models for run in runs_named(catalog, runs, model)}
        names = sorted(named or catalog.current_datasets)
        if len(names) > 1:
            names = sorted(_common(catalog, runs, models) or names)
        if len(names) > 1:
            raise LidwhError(f"Choose one with --dataset: {listing(names, most=40)}.")
        known = catalog.current_datasets.get(names[0]) if names else None
    if not (known or typed):
        return None
    with writing(store):
        if known:
            return str(refresh_dataset(store, known)["dataset"])
        return str(prepare_dataset(store, typed[0], ReadOptions())["dataset"])


def _common(catalog: Catalog, runs: list[Record], models: Sequence[str]) -> set[str]:
    """The datasets on which each stored model has a run."""
    each = ({run["dataset"] for run in runs_named(catalog, runs, model)} for model in models)
    found = [datasets for datasets in each if datasets]
    return set.intersection(*found) if found else set()


def _runs(catalog: Catalog, dataset: str | None) -> list[Record]:
    with Database(catalog, [dataset] if dataset else None) as database:
        return sorted(stored_runs(database), key=lambda run: run["chosen_at"], reverse=True)


def _update(store: Store, name: str, dataset: str | None) -> str | None:
    """Return the id of the model's run, or None where the name is that of one particular run."""
    catalog = Catalog.open(store) if store.exists() else None
    model = catalog and model_named(catalog, name)
    if not (catalog and model) or (name != model and name != name_without_secrets(name)):
        is_a_run = catalog and _names_a_run(catalog, name)
        return None if is_a_run else _ingest(store, name, dataset)
    here = [run for run in _runs(catalog, dataset) if run["model"] == model]
    current = [run for run in here if run["status"] == "current"]
    # A model that has only run on other datasets is known from there.
    run = (current or here or catalog.runs_where(model=model))[0]
    if here and not current and not (run["spec"] or run["members"] or is_imported(run)):
        return None  # It costs money or needs a key, so it is reported as stale and not run.
    return _update_run(catalog, run, name, dataset, is_current=bool(current))


def _names_a_run(catalog: Catalog, name: str) -> bool:
    model, _, steps = name.rpartition("~")
    is_earlier = model and steps.isdecimal() and not (exists(name) or model_named(catalog, name))
    return bool(is_earlier or catalog.runs_where(run_id=name))


def _update_run(
    catalog: Catalog, run: Record, name: str, dataset: str | None, *, is_current: bool
) -> str | None:
    store, file = catalog.store, local_path(run["origin"])
    if run["members"]:
        members = [catalog.runs_where(run_id=member["run_id"]) for member in run["members"]]
        ids = [_update(store, found[0]["model"], dataset) if found else None for found in members]
        if is_current and ids == [member["run_id"] for member in run["members"]]:
            return str(run["run_id"])
        return store_again(store, run, list(map(str, ids))).run_id if all(ids) else None
    if is_imported(run) and (is_current or not find_model(name)):
        if file and file.is_file() and run["dataset"] == dataset:
            return _import_if_changed(store, run, file)
        return None
    is_class = is_reference(run["origin"])
    if is_current and not (is_class or run["origin"].startswith("/")):
        return str(run["run_id"])  # A named model does not change under its user.
    if is_current and not (file or (is_class and can_be_found(run["origin"]))):
        log.warning(f"{run['origin']} is not here, so the stored run of {run['model']} is used.")
        return str(run["run_id"])
    if is_class and not run["spec"]:
        raise LidwhError(
            f"{run['model']} was given a key, which is not stored. Name it with its key, so that "
            f"it can be checked for changes, or give the run id {run['run_id']}."
        )
    spec = as_typed(run["spec"]) if run["spec"] else name
    return _ingest(store, spec, dataset, run["top_k"] or 1)


def _import_if_changed(store: Store, run: Record, file: Path) -> str | None:
    weights, _, columns = run["weights"].partition(", ")
    if weights == content_hash(file):
        return None
    if run["is_pinned"] or columns:  # Version 0.1.0 did not store how the file was read.
        raise LidwhError(f"{file} has changed since it was imported. Import it again.")
    options = PredictionOptions(**json.loads(run["options"]))
    return import_table(store, file, run["model"], run["dataset"], options).run_id


def _ingest(store: Store, model: str, dataset: str | None, top_k: int = 1) -> str:
    runner = Runner(store=store, top_k=top_k)
    if dataset is None:
        return ingest(runner, [model], [])[0].run_id
    models, failures = choose_models([model], None)
    return run_models(runner, models, [current_datasets(store)[dataset]], failures)[0].run_id
