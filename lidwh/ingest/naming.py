"""Names a file by its stem, unless that would hide the results of another file."""

import itertools
from collections.abc import Callable
from pathlib import Path

from lidwh.ingest.datasets.registry import find_dataset
from lidwh.ingest.readers.bytes import COMPRESSED
from lidwh.ingest.readers.formats import Input
from lidwh.predictors.model import Model
from lidwh.predictors.registry import find_model
from lidwh.support.in_memory import IN_PYTHON, InMemory
from lidwh.support.paths import fixed_part, local_path, origin_of, storable
from lidwh.warehouse.catalog import Catalog, current_datasets
from lidwh.warehouse.corpora import corpus_runs
from lidwh.warehouse.datasets import StagedDataset
from lidwh.warehouse.records import Provenance
from lidwh.warehouse.store import Store


def stem_of(path: Path) -> str:
    """A file's name without its suffixes, or the name of a folder or of a glob's folder."""
    if fixed_part(path).is_dir():
        return Path(origin_of(fixed_part(path))).name
    return (path.with_suffix("") if path.suffix.lower() in COMPRESSED else path).stem


def origin_of_input(source: Input) -> str:
    """What a record says that a file or a frame came from."""
    return f"{source} in {IN_PYTHON}" if isinstance(source, InMemory) else origin_of(source)


def dataset_name(store: Store, path: Input, staged: StagedDataset) -> str:
    """The name that a file's samples are stored under."""
    stored = current_datasets(store)
    origins = {name: [dataset.origin] for name, dataset in stored.items()}
    same = {name for name, each in stored.items() if each.dataset_id == staged.id_under(name)}
    # If the file was moved, or the warehouse was, this one takes its place.
    moved = {name for name, each in stored.items() if _is_gone(each.origin)}
    return _name_for_file(path, origins, same | moved, find_dataset)


def model_name(store: Store, model: Model) -> str:
    """The name that a model's results are stored under."""
    name = model.name or file_model_name(store, Path(str(model.target)), model.weights)
    return storable(name + model.suffix)


def file_model_name(store: Store, path: Path, weights: str) -> str:
    """Name a model's file alike on datasets and on corpora, before any options are added.

    Other weights never take the name of a file that is gone: training deletes old checkpoints.
    """
    holders = runs_by_plain_name(store)
    origins = {name: [run.origin for run in runs] for name, runs in holders.items()}
    same = {name for name, runs in holders.items() if any(x.weights == weights for x in runs)}
    return _name_for_file(path, origins, same, find_model)


def runs_by_plain_name(store: Store) -> dict[str, list[Provenance]]:
    """Each model's latest run, under its name and under that name without its options."""
    found: dict[str, list[Provenance]] = {}
    for runs in (Catalog.open(store).runs, corpus_runs(store)):
        latest = {run.model: run for run in reversed(runs) if run.origin}
        for model, run in latest.items():
            for name in itertools.accumulate(model.split("+"), "{}+{}".format):
                found.setdefault(name, []).append(run)
    return found


def _name_for_file(
    path: Input,
    origins: dict[str, list[str]],
    may_take: set[str],
    is_registered: Callable[[str], object],
) -> str:
    """`origins` says where each stored name came from, and this file `may_take` some of them."""
    origin = origin_of_input(path)
    if isinstance(path, InMemory):
        stem = with_folder = str(path)
    else:
        stem = storable(stem_of(path))
        with_folder = f"{Path(origin).parent.name}/{Path(origin).name}".lstrip("/")
    numbered = (f"{stem}-{number}" for number in range(2, len(origins) + 3))
    names = [name for name in (stem, with_folder, *numbered) if not is_registered(name)]
    # A file keeps the name that it has, even if that is its whole path.
    kept = (name for name in (*names, origin) if origin in origins.get(name, []))
    free = (name for name in names if name in may_take or name not in origins)
    return next(itertools.chain(kept, free))


def _is_gone(origin: str) -> bool:
    return not origin or (origin.startswith("/") and not local_path(origin))
