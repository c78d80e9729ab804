"""Reads a dataset as the sender of some runs does, so that they get the same scores and marks."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import replace

from lidwh.ingest.versions import redraw_samples
from lidwh.warehouse.catalog import Catalog
from lidwh.warehouse.datasets import amend
from lidwh.warehouse.records import Correction, Dataset
from lidwh.warehouse.store import Store

log = logging.getLogger(__name__)


def as_the_sender_reads_it(
    store: Store,
    own: Dataset,
    lineage: Collection[str],
    corrections: Sequence[Correction],
    models: Collection[str],
) -> Dataset:
    """Add the sender's lineage and corrections. Where the two disagree, the user's own count."""
    corrected = {(each.label, each.model) for each in own.corrections}
    added = tuple(each for each in corrections if (each.label, each.model) not in corrected)
    for_all = [f"{each.label}={each.meaning}" for each in added if each.model not in models]
    if for_all and Catalog.open(store).runs_where(dataset_id=own.dataset_id):
        log.warning(
            f"The sender's label corrections now apply to all your runs on {own.dataset}: "
            f"{', '.join(for_all)}."
        )
    if any(x.model in (None, *models) and x not in corrections for x in own.corrections):
        log.warning(
            f"Your {own.dataset} has its own corrections, so scores may differ from the sender's."
        )
    names = tuple(sorted({*(own.lineage or ()), *lineage}))
    dataset = amend(store, replace(own, lineage=names, corrections=own.corrections + added))
    if added:
        redraw_samples(store, dataset)
    return dataset
