"""What follows whenever runs are added: their scores are kept, and doubtful labels are named."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from lidwh.results.scope import open_catalog, open_scope
from lidwh.results.selection import Selection
from lidwh.warehouse.catalog import Catalog
from lidwh.warehouse.database.connection import explained
from lidwh.warehouse.store import Store


@contextmanager
def adding_runs(store: Store) -> Iterator[list[str]]:
    """Yield a list, for the ids of the datasets whose labels are then to be checked."""
    from lidwh.ingest.job import IngestError

    dataset_ids: list[str] = []
    try:
        with explained(store):
            yield dataset_ids
    except IngestError as error:
        if error.finished:
            _score_and_doubt(store, [outcome.dataset_id for outcome in error.finished])
        raise
    _score_and_doubt(store, dataset_ids)


def _score_and_doubt(store: Store, dataset_ids: list[str]) -> None:
    from lidwh.results.leaderboard import complete_catalog

    catalog = Catalog.open(store)
    with ThreadPoolExecutor(1) as background:  # Both mostly plan queries, on one core.
        doubted = background.submit(doubt_labels, store, dataset_ids) if dataset_ids else None
        complete_catalog(catalog)
    if doubted:
        doubted.result()


def doubt_labels(store: Store, dataset_ids: Iterable[str]) -> None:
    """Warn of the labels on these datasets that are probably misread."""
    from lidwh.results.doubts import name_doubts

    chosen = Selection(dataset=sorted({*dataset_ids}))
    with open_scope(open_catalog(store, chosen.dataset), chosen) as scope:
        name_doubts(scope)
