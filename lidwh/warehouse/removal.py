"""Deletes runs and datasets."""

import json
import logging
from contextlib import suppress

from lidwh.errors import LidwhError, listing
from lidwh.support.paths import storable
from lidwh.warehouse.catalog import Catalog
from lidwh.warehouse.staging import unfinished_runs
from lidwh.warehouse.store import Store

log = logging.getLogger(__name__)


def remove_run(store: Store, run_id: str) -> None:
    """Delete a run on a dataset."""
    runs = Catalog.open(store).runs_where(run_id=run_id)
    if not runs:
        raise LidwhError(f"There is no run {run_id!r}. `lidwh runs` lists them.")
    store.remove(store.root / runs[0].folder)
    Catalog.open(store)  # So that the catalog forgets it now.


def remove_dataset(store: Store, name: str) -> None:
    """Delete a dataset, its samples and runs, and any unfinished work that holds its texts."""
    store.require()
    with store.lock("datasets"):
        catalog = Catalog.open(store)
        if storable(name) not in catalog.current_datasets:
            known = listing(catalog.current_datasets)
            raise LidwhError(f"No stored dataset is called {name!r}. There are {known}.")
        names = _with_samples(catalog, storable(name))
        # Samples before their parent, and old versions first, so that after an interruption the
        # same command finds the rest, and no old version has come back.
        for each in reversed(names):
            versions = [version for version in catalog.datasets if version.dataset == each]
            runs = [run for run in catalog.runs if run.dataset == each]
            for record in [*runs[::-1], *versions[::-1]]:
                store.remove(store.root / record.folder)
    for staged, run in unfinished_runs(store):
        if run.dataset in names:
            with suppress(TimeoutError), store.lock(staged.folder.name, seconds=0):
                staged.discard()  # One that is running discards its own parts.
    store.sweep()
    if names[1:]:
        log.info(f"Its samples and editions were removed with it: {listing(names[1:])}.")
    if built := _built_from(Catalog.open(store), names):
        log.warning(
            f"These datasets were built from it, and still hold its texts: {listing(built)}."
        )


def _with_samples(catalog: Catalog, name: str) -> list[str]:
    names = [name]
    for parent in names:
        samples = {each.dataset for each in catalog.datasets if each.parent == parent}
        names += sorted(samples - set(names))
    return names


def _built_from(catalog: Catalog, names: list[str]) -> list[str]:
    recipes = ((d.dataset, json.loads(d.recipe)) for d in catalog.datasets if d.recipe)
    return sorted(
        {name for name, recipe in recipes for each in recipe["sources"] if each["dataset"] in names}
    )
