"""Finds the run that a name means now, and makes it if the model or the data has changed.

A gate must never pass on the run of a model that has since been edited.
"""

import json
import logging
from collections.abc import Sequence

from lidwh.errors import LidwhError, listing
from lidwh.exchange.table_import import import_table
from lidwh.ingest.combining import store_again
from lidwh.ingest.datasets.registry import DEFAULT_DATASET
from lidwh.ingest.job import choose_models, ingest, run_models, writing
from lidwh.ingest.prepare import prepare_dataset, refresh_dataset
from lidwh.ingest.readers.options import DatasetOptions, PredictionOptions
from lidwh.ingest.runner import Runner
from lidwh.predictors.registry import find_model
from lidwh.predictors.weights import content_hash
from lidwh.results.names import dataset_named, model_named, runs_named
from lidwh.results.scope import open_scope, stored_runs
from lidwh.results.selection import Selection
from lidwh.support.credentials import name_without_secrets
from lidwh.support.in_memory import Held
from lidwh.support.paths import as_list, as_typed, exists, local_path
from lidwh.support.plugins import can_be_found, is_reference
from lidwh.warehouse.catalog import Catalog, current_datasets
from lidwh.warehouse.database.connection import Database
from lidwh.warehouse.runs import is_imported
from lidwh.warehouse.schemas import Record
from lidwh.warehouse.store import Store

log = logging.getLogger(__name__)


def up_to_date_runs(store: Store, models: Sequence[str], selection: Selection) -> list[str]:
    """Return a run id for each model. Without models, that of the only run."""
    if len(typed := as_list(selection.dataset)) > 1:
        raise LidwhError("Name one dataset.")
    if models and not store.exists():
        return [ingest(Runner(store=store), [model], typed)[0].run_id for model in models]
    catalog = Catalog.open(store)
    if not models:
        only = _one_run(store, [], typed)
        models, typed = [only["model"]], [only["dataset_id"]]
    is_held = any(isinstance(name, Held) for name in [*models, *typed])
    if is_held and not store.is_writable():
        raise LidwhError("The warehouse is read-only, so nothing new can be stored in it.")
    if not store.is_writable():
        log.warning("The warehouse is read-only, so its runs are used as they were stored.")
    if not store.is_writable() or all(_names_a_run(catalog, model) for model in models):
        return [_one_run(store, [model], typed)["run_id"] for model in models]

    name = typed[0] if typed else _implied_dataset(catalog, models)
    with writing(store):
        stored = None if isinstance(name, Held) else dataset_named(catalog.current_datasets, name)
        dataset = (
            refresh_dataset(store, stored)
            if stored
            else prepare_dataset(store, name, DatasetOptions())
        )
    name = dataset["dataset"]
    made = {model: _update(store, model, name) for model in models}
    if current_datasets(store)[name]["dataset_id"] != dataset["dataset_id"]:
        # An imported table brought new gold labels, so a run that was found before it is stale.
        made = {model: _update(store, model, name) for model in models}
    # MODEL~1 is looked up last, since running MODEL may have changed what it means.
    return [made[model] or _one_run(store, [model], [name])["run_id"] for model in models]


def _one_run(store: Store, models: list[str], datasets: list[str]) -> Record:
    with open_scope(Catalog.open(store), Selection(model=models, dataset=datasets)) as scope:
        return scope.one_run()


def _runs(catalog: Catalog, datasets: list[str] | None) -> list[Record]:
    with Database(catalog, datasets) as database:
        return sorted(stored_runs(database), key=lambda run: run["chosen_at"], reverse=True)


def _implied_dataset(catalog: Catalog, models: Sequence[str]) -> str:
    """The only dataset on which every stored model has run, or else the only one there is."""
    runs = _runs(catalog, None)
    own = [{run["dataset"] for run in runs_named(catalog, runs, model)} for model in models]
    stored = set(catalog.current_datasets)
    names = sorted(stored.intersection(*filter(None, own)) or stored or [DEFAULT_DATASET])
    if len(names) > 1:
        raise LidwhError(f"Choose one with --dataset: {listing(names, most=40)}.")
    return names[0]


def _names_a_run(catalog: Catalog, name: str) -> bool:
    """Whether it is a run id or MODEL~N, rather than a model."""
    model, _, steps = name.rpartition("~")
    is_earlier = model and steps.isdecimal() and not (exists(name) or model_named(catalog, name))
    return bool(is_earlier or catalog.runs_where(run_id=name))


def _update(store: Store, name: str, dataset: str) -> str | None:
    """Return the id of a run that was made or checked. None leaves the name to be looked up."""
    if isinstance(name, Held):
        return _ingest(store, name, dataset)
    catalog = Catalog.open(store)
    if _names_a_run(catalog, name):
        return None
    model = model_named(catalog, name)
    has_key = name not in (model, name_without_secrets(name))
    if model is None or has_key:
        return _ingest(store, name, dataset)
    here = [run for run in _runs(catalog, [dataset]) if run["model"] == model]
    current = [run for run in here if run["status"] == "current"]
    # A model that has only run on other datasets is known from there.
    run = (current or here or catalog.runs_where(model=model))[0]
    if run["members"]:
        return _update_ensemble(catalog, run, dataset)
    if is_imported(run) and (here or not find_model(name)):
        return _import_if_changed(store, run) if here else None
    if (current and not _may_have_changed(run)) or (here and not current and not run["spec"]):
        return None  # With no spec it costs money or needs a key, so it is reported as stale.
    if is_reference(run["origin"]) and not run["spec"]:
        raise LidwhError(
            f"{model} was given a key, which is not stored. Name it with its key, so that it can "
            f"be checked for changes, or give the run id {run['run_id']}."
        )
    return _ingest(store, as_typed(run["spec"] or "") or name, dataset, run["top_k"] or 1)


def _may_have_changed(run: Record) -> bool:
    """A user's own file or class may have, if it is here. A named model does not."""
    origin = run["origin"]
    if not (is_reference(origin) or origin.startswith("/")):
        return False
    is_here = can_be_found(origin) if is_reference(origin) else bool(local_path(origin))
    if not is_here:
        log.warning(f"{origin} is not here, so the stored run of {run['model']} is used.")
    return is_here


def _update_ensemble(catalog: Catalog, run: Record, dataset: str) -> str | None:
    store, stored_ids = catalog.store, [member["run_id"] for member in run["members"]]
    members = [found["model"] for each in stored_ids for found in catalog.runs_where(run_id=each)]
    if len(members) < len(stored_ids):
        return None
    ids = [
        _update(store, member, dataset) or _one_run(store, [member], [dataset])["run_id"]
        for member in members
    ]
    return None if ids == stored_ids else store_again(store, run, ids).run_id


def _import_if_changed(store: Store, run: Record) -> str | None:
    file = local_path(run["origin"])
    if not (file and file.is_file()) or run["weights"].startswith(content_hash(file)):
        return None
    if run["is_pinned"]:  # Version 0.1.0 did not store how the file was read.
        raise LidwhError(f"{file} has changed since it was imported. Import it again.")
    options = PredictionOptions(**json.loads(run["options"]))
    return import_table(store, file, run["model"], run["dataset"], options).run_id


def _ingest(store: Store, model: str, dataset: str, top_k: int = 1) -> str:
    models, failures = choose_models([model], None)
    runner = Runner(store=store, top_k=top_k)
    with runner.ready_for(models[0]):
        return run_models(runner, models, [current_datasets(store)[dataset]], failures)[0].run_id
