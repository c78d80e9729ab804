"""Deletes runs and datasets."""

from lidwh.errors import LidwhError, listing
from lidwh.warehouse.datasets import current_datasets
from lidwh.warehouse.store import Store, read_records


def remove_run(store: Store, run_id: str) -> None:
    """Find the run by its folder, so that one with damaged files can be removed too."""
    store.require()
    folders = [path for path in store.root.glob("runs/[!_]*/*/*") if path.name == run_id]
    if not folders:
        raise LidwhError(f"There is no run {run_id!r}. `lidwh runs` lists them.")
    store.remove(folders[0])


def remove_dataset(store: Store, name: str) -> None:
    store.require()
    stored = current_datasets(store)
    if name not in stored:
        raise LidwhError(f"No stored dataset is called {name!r}. There are {listing(stored)}.")
    versions = store.dataset_folder(stored[name]).parent
    for parent in (store.root / "runs" / versions.name).glob("*"):
        for run in read_records(parent, "run"):
            if run["dataset"] == name:
                store.remove(store.run_folder(run))
    # Oldest first, so that an interruption never brings an old version back.
    for version in reversed(read_records(versions, "dataset")):
        if version["dataset"] == name:
            store.remove(store.dataset_folder(version))
