"""From what the user typed after --dataset to a stored dataset."""

import json
import logging
from dataclasses import asdict
from pathlib import Path

from lidwh.errors import LidwhError, listing
from lidwh.ingest.datasets.registry import DATASETS, DatasetInfo, find_dataset
from lidwh.ingest.naming import name_for_file, origin_of
from lidwh.ingest.readers.bytes import COMPRESSED
from lidwh.ingest.readers.samples import read_file
from lidwh.ingest.readers.table import ReadOptions
from lidwh.languages.labels import parse_label
from lidwh.languages.sources import PLAIN
from lidwh.predictors.spec import split_alias
from lidwh.warehouse.datasets import StagedDataset, current_datasets
from lidwh.warehouse.schemas import DatasetRecord
from lidwh.warehouse.store import Store

log = logging.getLogger(__name__)


def prepare_dataset(store: Store, text: str, options: ReadOptions) -> DatasetRecord:
    """Read `[NAME=]DATASET`: a registered name, a file, or the name of a stored dataset."""
    alias, target = split_alias(text)
    path = Path(target).expanduser()
    stored = current_datasets(store)
    if alias is None and (info := find_dataset(target)):
        known = stored.get(info.name)
        # A local copy has no revision, and stands until another is given.
        is_usable = known and known["revision"] in (info.revision, None)
        dataset = known if known and is_usable else _store_registered(store, info, None)
    elif alias and (info := find_dataset(alias)):
        dataset = _store_registered(store, info, path)
    elif path.is_file():
        dataset = _store_file(store, path, alias, options)
    elif alias is None and target in stored:
        dataset = _refresh(store, stored[target])
    elif path.exists():
        raise LidwhError(f"{target} is not a regular file. Name a file that holds the samples.")
    else:
        names = listing(dict.fromkeys([*(info.name for info in DATASETS), *stored]), most=40)
        raise LidwhError(f"No dataset or file is called {target!r}. The datasets are {names}.")
    _report_unknown_labels(dataset)
    return dataset


def _store_registered(store: Store, info: DatasetInfo, local_copy: Path | None) -> DatasetRecord:
    with store.scratch_folder() as scratch:
        staged = StagedDataset(store, scratch, info.read(local_copy), info.label_source)
        if info.rows and staged.samples != info.rows:
            log.warning(
                f"{info.name} should have {info.rows:,} rows, and this copy has "
                f"{staged.samples:,}. Its scores cannot be compared with published ones."
            )
        if local_copy:
            return staged.commit(info.name, origin_of(local_copy))
        return staged.commit(info.name, info.source, revision=info.revision)


def _store_file(store: Store, path: Path, alias: str | None, options: ReadOptions) -> DatasetRecord:
    with store.scratch_folder() as scratch:
        staged = StagedDataset(store, scratch, read_file(path, options), PLAIN)
        stored = current_datasets(store)

        def holder(name: str) -> str | None:
            if info := find_dataset(name):
                return info.source
            if name not in stored or stored[name]["dataset_id"] == staged.id_under(name):
                return None
            return stored[name]["origin"]

        stem = (path.with_suffix("") if path.suffix.lower() in COMPRESSED else path).stem
        name = alias or name_for_file(path, stem, holder)
        return staged.commit(name, origin_of(path), read_options=json.dumps(asdict(options)))


def _refresh(store: Store, dataset: DatasetRecord) -> DatasetRecord:
    """Read a stored dataset's file again if it is still there, since it may have changed."""
    path, options = Path(dataset["origin"]), dataset["read_options"]
    if options is None or not path.is_file():
        return dataset
    return _store_file(store, path, dataset["dataset"], ReadOptions(**json.loads(options)))


def _report_unknown_labels(dataset: DatasetRecord) -> None:
    source = dataset["label_source"]
    unknown = [label for label in dataset["gold_labels"] if not parse_label(label, source).is_iso]
    if unknown:
        log.warning(
            f"{dataset['dataset']}: these gold labels name no known language, so each is "
            f"scored as a class of its own: {listing(unknown)}."
        )
