"""Did my model see the test set, and what are the scores without the rows that it saw?"""

import logging
from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from lidwh.errors import LidwhError
from lidwh.languages.letters import NO_LETTERS, Keys, letter_keys
from lidwh.results.scope import Scope
from lidwh.support.overlap import overlapped
from lidwh.warehouse.datasets import read_samples, require_intact
from lidwh.warehouse.records import Dataset

log = logging.getLogger(__name__)


def overlap(scope: Scope, training: Iterable[pa.Array]) -> pa.Table:
    """Read the training texts once. Only the datasets' own keys are kept in memory."""
    if not scope.datasets:
        raise LidwhError("There is no dataset to compare it with. Name one with --dataset.")
    keys = {dataset.dataset_id: _keys_of(scope, dataset) for dataset in scope.datasets}
    seen = _found_in(training, np.unique(np.concatenate(list(keys.values()))))
    rows = {version: np.flatnonzero(np.isin(own, seen)) for version, own in keys.items()}
    parts = (
        pa.table({"dataset_id": pa.repeat(version, len(own)), "sample_id": own})
        for version, own in rows.items()
    )
    scope.database.load("seen_samples", pa.concat_tables(parts))
    notes = {"description": scope.describe(), "signature": scope.signature()}
    return scope.table("overlap").replace_schema_metadata(notes)


def _keys_of(scope: Scope, dataset: Dataset) -> Keys:
    require_intact(scope.catalog.store, dataset)
    keys = []
    for batch in read_samples(scope.catalog.store, dataset, ["text"]):
        if batch["text"].null_count:
            raise LidwhError(f"{dataset.dataset} has no texts. Choose others with --dataset.")
        keys.append(letter_keys(batch["text"]))
    return np.concatenate(keys)


def _found_in(training: Iterable[pa.Array], wanted: Keys) -> Keys:
    """`wanted` is in order."""
    is_found, texts = np.zeros(len(wanted), bool), 0
    for keys in overlapped(letter_keys, training):
        keys = keys[keys != NO_LETTERS]
        places = np.searchsorted(wanted, keys).clip(max=len(wanted) - 1)
        is_found[places[wanted[places] == keys]] = True
        texts += len(keys)
    if not texts:
        raise LidwhError("The training set has no text with a letter in it.")
    log.info(f"Read {texts:,} training texts.")
    return wanted[is_found]
