"""From what the user typed after --dataset to a stored dataset."""

import json
import logging
import re
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path

from lidwh.errors import LidwhError, listing
from lidwh.hub import AccessError, HubError
from lidwh.ingest.datasets.info import DatasetInfo, HubDataset
from lidwh.ingest.datasets.registry import (
    DEFAULT_DATASET,
    find_dataset,
    hub_dataset,
    known_datasets,
)
from lidwh.ingest.naming import name_for_file, origin_of
from lidwh.ingest.readers.samples import read_file
from lidwh.ingest.readers.table import ReadOptions
from lidwh.ingest.subsets import limit_dataset, nano_dataset
from lidwh.languages.labels import parse_label
from lidwh.languages.sources import PLAIN
from lidwh.plugins import is_reference, load_reference
from lidwh.predictors.spec import split_alias
from lidwh.warehouse.datasets import StagedDataset, current_datasets
from lidwh.warehouse.schemas import DatasetRecord
from lidwh.warehouse.store import Store, is_intact

log = logging.getLogger(__name__)

_LIMITED = re.compile(r"(.+)\+limit=([1-9]\d*)(?:\+seed=(-?\d+))?")
_NANO = re.compile(r"(.+)_nano(_rebuilt)?", re.IGNORECASE)


def prepare_dataset(store: Store, text: str, options: ReadOptions) -> DatasetRecord:
    """Read `[NAME=]DATASET`: a registered or stored name, a file, or `hf:owner/name`."""
    dataset = _prepare(store, *split_alias(text), options)
    report_unknown_labels(dataset)
    return dataset


def _prepare(store: Store, alias: str | None, target: str, options: ReadOptions) -> DatasetRecord:
    path, stored = Path(target).expanduser(), current_datasets(store)
    if alias and (info := find_dataset(alias)):
        if not path.exists():
            raise LidwhError(f"There is no local copy of {info.name} at {target}.")
        return _store_named(store, info, path)
    # A sample is drawn again, since its parent may have changed.
    is_own = target in stored and not stored[target]["origin"].startswith("sample of")
    if (limited := _LIMITED.fullmatch(target)) and not (is_own or alias or path.exists()):
        parent = _prepare(store, None, limited[1], options)
        return limit_dataset(store, parent, int(limited[2]), int(limited[3] or 0))
    if info := _describe(target, options):
        return _reuse_or_store(store, replace(info, name=alias or info.name), options)
    if path.is_file():
        return _store_file(store, path, alias, options)
    if (nano := _NANO.fullmatch(target)) and not is_own:
        parent = _prepare(store, None, nano[1], options)
        return nano_dataset(store, parent, alias or f"{parent['dataset']}_nano{nano[2] or ''}")
    if alias is None and target in stored:
        return _refresh(store, stored[target])
    if path.exists():
        raise LidwhError(f"{target} is not a regular file. Name a file that holds the samples.")
    names = listing(dict.fromkeys([*stored, *(info.name for info in known_datasets())]), most=40)
    raise LidwhError(f"No dataset or file is called {target!r}. The datasets are {names}.")


def _describe(target: str, options: ReadOptions) -> DatasetInfo | None:
    if target.startswith("hf:"):
        return hub_dataset(target, options.text_column, options.label_column)
    if is_reference(target) and not Path(target).exists():
        if not isinstance(info := load_reference(target), DatasetInfo):
            raise LidwhError(f"{target} is not a dataset entry, such as a HubDataset.")
        return info
    return find_dataset(target)


def _reuse_or_store(store: Store, info: DatasetInfo, options: ReadOptions) -> DatasetRecord:
    stored = current_datasets(store)
    known = stored.get(info.name)
    known = known if known and is_intact(store.dataset_folder(known), "dataset") else None
    # A local copy has no revision. It stands until another is given, and may have changed.
    if known and known["revision"] is None and known["read_options"] is None:
        local_copy = Path(known["origin"])
        return _store_named(store, info, local_copy) if local_copy.exists() else known
    # Our own entries never change within a revision. Others are read again from the hub's cache.
    is_pinned = known and info.revision and str(known["revision"]).startswith(info.revision)
    if known and is_pinned and find_dataset(info.name) == info:
        return known
    try:
        return _store_named(store, info, None)
    except HubError as error:
        if known and known["origin"] == info.source and (is_pinned or info.revision == "main"):
            log.warning(f"{error} Using the stored {info.name}, at {known['revision']}.")
            return known
        if info.fallback and (isinstance(error, AccessError) or info.fallback in stored):
            log.warning(
                f"{error} Using {info.fallback}, whose rows may differ from published ones."
            )
            return _prepare(store, None, info.fallback, options)
        files = info.files if isinstance(info, HubDataset) and info.files else "its files"
        own_copy = f"{info.name}=PATH" if find_dataset(info.name) else "PATH"
        raise LidwhError(
            f"{error}\nTwo ways on:\n"
            f"  --dataset {DEFAULT_DATASET}  is built in and needs no network\n"
            f"  --dataset {own_copy}  reads a local copy of {files}"
        ) from error


def _store_named(store: Store, info: DatasetInfo, local_copy: Path | None) -> DatasetRecord:
    batches, revision = info.open(local_copy)
    with store.scratch_folder() as scratch:
        staged = StagedDataset(store, scratch, batches, info.label_source)
        if info.rows and staged.samples != info.rows:
            log.warning(
                f"{info.name} should have {info.rows:,} rows, and this copy has "
                f"{staged.samples:,}. Its scores cannot be compared with published ones."
            )
        origin = origin_of(local_copy) if local_copy else info.source
        return staged.commit(info.name, origin, revision=revision)


def _store_file(store: Store, path: Path, alias: str | None, options: ReadOptions) -> DatasetRecord:
    with store.scratch_folder() as scratch:
        staged = StagedDataset(store, scratch, read_file(path, options), PLAIN)
        name = alias or name_for_file(path, dataset_holder(store, staged))
        return staged.commit(name, origin_of(path), read_options=json.dumps(asdict(options)))


def dataset_holder(store: Store, staged: StagedDataset) -> Callable[[str], str | None]:
    stored = current_datasets(store)

    def holder(name: str) -> str | None:
        if info := find_dataset(name):
            return info.source
        if name not in stored or stored[name]["dataset_id"] == staged.id_under(name):
            return None
        return stored[name]["origin"]

    return holder


def _refresh(store: Store, dataset: DatasetRecord) -> DatasetRecord:
    """Read a stored dataset's file again if it is still there, since it may have changed."""
    path, options = Path(dataset["origin"]), dataset["read_options"]
    if options is None or not path.is_file():
        return dataset
    return _store_file(store, path, dataset["dataset"], ReadOptions(**json.loads(options)))


def report_unknown_labels(dataset: DatasetRecord) -> None:
    source = dataset["label_source"]
    unknown = [label for label in dataset["gold_labels"] if not parse_label(label, source).is_iso]
    if unknown:
        log.warning(
            f"{dataset['dataset']}: these gold labels name no known language, so each is "
            f"scored as a class of its own: {listing(unknown)}."
        )
