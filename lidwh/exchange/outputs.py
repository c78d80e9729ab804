"""Files and folders for the user. Each appears whole, and never in place of what lidwh needs."""

import glob
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from lidwh.errors import LidwhError
from lidwh.support.paths import as_typed
from lidwh.warehouse.catalog import Catalog
from lidwh.warehouse.corpora import corpus_runs, stored_corpora
from lidwh.warehouse.datasets import source_paths
from lidwh.warehouse.files import atomic
from lidwh.warehouse.store import belongs_to_a_warehouse


@contextmanager
def output_file(
    catalog: Catalog, path: Path, overwrite: bool, read_now: Iterable[str] = ()
) -> Iterator[Path]:
    """Yield a scratch path that becomes `path`. `read_now` are patterns of further inputs."""
    target = outside_warehouses(path)
    if target.exists():
        inputs = {*_inputs(catalog), *read_now}
        matched = (file for each in inputs for file in glob.glob(each, recursive=True))  # noqa: PTH207
        if any(_holds(Path(each), target) for each in {*inputs, *matched}):
            raise LidwhError(f"{path} is an input of these results. Choose another name.")
        if not (overwrite and target.is_file()):
            raise LidwhError(f"{path} exists. Choose another name, or use --overwrite.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with atomic(target) as scratch:
        yield scratch


@contextmanager
def output_folder(path: Path) -> Iterator[Path]:
    """Yield a scratch folder that becomes `path` once it is complete."""
    target = outside_warehouses(path)
    if target.is_file() or any(target.glob("*")):
        raise LidwhError(f"{path} exists. Name a new or empty folder.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".lidwh-") as scratch:
        (folder := Path(scratch, "out")).mkdir()
        yield folder
        folder.rename(target)


def outside_warehouses(path: Path) -> Path:
    """Resolve the path of an output, and fail if it is among a warehouse's own files."""
    # Both spellings, since a warehouse's folder may itself be a link to another disk.
    typed, target = (
        Path(os.path.normpath(path.expanduser().absolute())),
        path.expanduser().resolve(),
    )
    if belongs_to_a_warehouse(typed) or belongs_to_a_warehouse(target):
        raise LidwhError(f"{path} is among the warehouse's own files. Choose another place.")
    return target


def _inputs(catalog: Catalog) -> Iterator[str]:
    """Every file or folder that a dataset or a run was made from."""
    named = [path for dataset in catalog.datasets for path in source_paths(dataset)]
    for corpus in stored_corpora(catalog.store):
        named += [f"{corpus.root}/{listed.shard}" for listed in corpus.shards]
    for run in [*catalog.runs, *corpus_runs(catalog.store)]:
        named += [run.origin, *run.inputs]
    return (as_typed(each) for each in set(named) if each.startswith("/") and each != "/")


def _holds(source: Path, target: Path) -> bool:
    return os.path.exists(source) and target.is_relative_to(source.resolve())  # noqa: PTH110
