"""Finds the run that a name means now, and makes it if the model or the data has changed.

A gate must never pass on the run of a model that has since been edited.
"""

import logging
from collections.abc import Sequence

from lidwh.errors import LidwhError, listing
from lidwh.exchange.table_import import import_table
from lidwh.ingest.combining import store_again
from lidwh.ingest.datasets.registry import DEFAULT_DATASET
from lidwh.ingest.job import choose_models, make_ready, run_models
from lidwh.ingest.prepare import prepare_dataset, refresh_dataset
from lidwh.ingest.readers.options import DatasetOptions, PredictionOptions
from lidwh.ingest.runner import Runner
from lidwh.predictors.registry import find_model
from lidwh.predictors.weights import content_hash
from lidwh.results.names import dataset_named, model_named
from lidwh.results.scope import open_scope, run_names
from lidwh.results.selection import Selection
from lidwh.support.credentials import name_without_secrets
from lidwh.support.in_memory import InMemory, Named
from lidwh.support.paths import as_typed, exists, local_path
from lidwh.support.plugins import can_be_found
from lidwh.warehouse.catalog import Catalog, current_datasets
from lidwh.warehouse.database.connection import Database
from lidwh.warehouse.records import Dataset, Run, RunKind
from lidwh.warehouse.store import Store
from lidwh.workflows.ingesting import ingest

log = logging.getLogger(__name__)


def up_to_date_runs(store: Store, models: Sequence[Named], datasets: Sequence[Named]) -> list[str]:
    """Return a run id for each model, on the one dataset. Without models, that of the only run."""
    if len(datasets) > 1:
        raise LidwhError("Name one dataset.")
    if models and not store.exists():
        return [ingest(Runner(store=store), [model], datasets)[0].run_id for model in models]
    catalog = Catalog.open(store)
    if not models:
        only = _stored_run(store, [], datasets)
        models, datasets = [only.model], [only.dataset_id]
    changeable = [model for model in models if not _names_a_run(catalog, model)]
    if not store.is_writable():
        if any(isinstance(each, InMemory) for each in [*models, *datasets]):
            raise LidwhError("The warehouse is read-only, so nothing new can be stored in it.")
        log.warning("The warehouse is read-only, so its runs are used as they were stored.")
    if not (changeable and store.is_writable()):
        return [_stored_run(store, [model], datasets).run_id for model in models]

    dataset = dataset_meant(catalog, datasets[0] if datasets else None, models)
    name = dataset.dataset
    ids = {model: _refresh(store, model, name) for model in changeable}
    if current_datasets(store)[name].dataset_id != dataset.dataset_id:
        # An imported table brought new gold labels, so a run that was found before it is stale.
        ids = {model: _refresh(store, model, name) for model in changeable}
    # MODEL~1 is looked up last, since running MODEL may have changed what it means.
    return [ids[x] if x in ids else _stored_run(store, [x], [name]).run_id for x in models]


def _stored_run(store: Store, models: Sequence[Named], datasets: Sequence[Named]) -> Run:
    selection = Selection(model=list(map(str, models)), dataset=list(map(str, datasets)))
    with open_scope(Catalog.open(store), selection) as scope:
        return scope.one_run()


def _names_a_run(catalog: Catalog, name: Named) -> bool:
    """Whether it is a run id or MODEL~N, rather than a model."""
    if isinstance(name, InMemory):
        return False
    model, _, steps = name.rpartition("~")
    if model and steps.isdecimal() and not (exists(name) or model_named(catalog.runs, name)):
        return True
    return bool(catalog.runs_where(run_id=name))


def _implied(catalog: Catalog, models: Sequence[Named]) -> str:
    """The only dataset on which every stored model has run, or else the only one there is."""
    with Database(catalog) as database:
        names = run_names(database)
    own = [{run.dataset for run in names.matching(str(model))} for model in models]
    stored = {name for name, each in catalog.current_datasets.items() if not each.change}
    found = sorted(stored.intersection(*filter(None, own)) or stored or [DEFAULT_DATASET])
    if len(found) > 1:
        raise LidwhError(f"Choose one with --dataset: {listing(found, most=40)}.")
    return found[0]


def dataset_meant(catalog: Catalog, name: Named | None, models: Sequence[Named]) -> Dataset:
    """Store the named dataset, or bring it up to date. Without a name, the models imply one."""
    name = name or _implied(catalog, models)
    make_ready(catalog.store)
    if isinstance(name, str) and (stored := dataset_named(catalog.current_datasets, name)):
        return refresh_dataset(catalog.store, stored)
    return prepare_dataset(catalog.store, name, DatasetOptions())


def _refresh(store: Store, name: Named, dataset: str) -> str:
    """Return the id of a model's run on a dataset, once that run is up to date."""
    if isinstance(name, InMemory):
        return _ingest(store, name, dataset)
    catalog = Catalog.open(store)
    model = model_named(catalog.runs, name)
    if model is None or name not in (model, name_without_secrets(name)):  # It is new, or has a key.
        return _ingest(store, name, dataset)
    with Database(catalog, [dataset]) as database:
        here = [run for run in database.runs if run.model == model]
        current = [run for run in here if database.statuses[run.run_id] == "current"]
    # A model that has only run on other datasets is known from there.
    run = (current or here or catalog.runs_where(model=model))[0]
    match run.kind:
        case RunKind.VOTE | RunKind.AGREE | RunKind.CASCADE:
            _combine_again(catalog, run, dataset)
        case RunKind.BUNDLE if here or not find_model(name):
            pass  # Nothing that a bundle names is ever run.
        case RunKind.TABLE | RunKind.COMMONLID if here:
            _import_again(store, run)
        case RunKind.TABLE | RunKind.COMMONLID if not find_model(name):
            pass  # Its answers are for another dataset.
        case _ if here and not current and not run.spec:
            pass  # It costs money or needs a key, so it is reported as stale.
        case _ if not current or _may_have_changed(run):
            return _ingest(store, _spec_of(run) or name, dataset, run.top_k)
        case _:
            return run.run_id
    return _stored_run(store, [name], [dataset]).run_id


def _may_have_changed(run: Run) -> bool:
    """A user's own file or class may have, if it is here. A named model does not."""
    if run.kind not in (RunKind.FILE, RunKind.CLASS):
        return False
    is_here = bool(local_path(run.origin)) if run.kind is RunKind.FILE else can_be_found(run.origin)
    if not is_here:
        log.warning(f"{run.origin} cannot be found, so the stored run of {run.model} is used.")
    return is_here


def _spec_of(run: Run) -> str:
    if run.kind is RunKind.CLASS and not run.spec:
        raise LidwhError(
            f"{run.model} was given a key, which is not stored, so it cannot be checked for "
            f"changes. Give the model again with its key, or give the run id {run.run_id}."
        )
    return as_typed(run.spec or "")


def _combine_again(catalog: Catalog, ensemble: Run, dataset: str) -> None:
    stored_ids = [member.run_id for member in ensemble.members]
    members = [run.model for each in stored_ids for run in catalog.runs_where(run_id=each)]
    if len(members) == len(stored_ids):
        ids = [_refresh(catalog.store, member, dataset) for member in members]
        if ids != stored_ids:
            store_again(catalog.store, ensemble, ids)


def _import_again(store: Store, run: Run) -> None:
    file = local_path(run.origin)
    if not (file and file.is_file()) or run.weights.startswith(content_hash(file)):
        return
    if run.is_pinned:  # It is known by the file alone, and does not say how that was read.
        raise LidwhError(f"{file} has changed since it was imported. Import it again.")
    import_table(store, file, run.model, run.dataset, PredictionOptions(**run.option_values))


def _ingest(store: Store, model: Named, dataset: str, top_k: int = 1) -> str:
    models, failures = choose_models([model], None)
    runner = Runner(store=store, top_k=top_k)
    return run_models(runner, models, [current_datasets(store)[dataset]], failures)[0].run_id
