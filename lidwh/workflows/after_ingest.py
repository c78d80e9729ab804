"""What follows whenever runs are added: their scores are kept, and doubtful labels are named."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from lidwh.results.scope import open_catalog, open_scope
from lidwh.results.selection import Selection
from lidwh.warehouse.database.engine import explained
from lidwh.warehouse.store import Store
from lidwh.workflows.shell_tables import changing


@contextmanager
def adding_runs(store: Store) -> Iterator[list[str]]:
    """Yield a list, for the ids of the datasets whose labels are then to be checked."""
    from lidwh.ingest.job import IngestError

    dataset_ids: list[str] = []
    try:
        with changing(store), explained(store):
            yield dataset_ids
    except IngestError as error:
        doubt_labels(store, [outcome.dataset_id for outcome in error.finished])
        raise
    doubt_labels(store, dataset_ids)


def doubt_labels(store: Store, dataset_ids: Iterable[str]) -> None:
    """Warn of the labels on these datasets that are probably misread."""
    from lidwh.results.doubts import name_doubts
    from lidwh.results.notes import log_notes

    if not (chosen := Selection(dataset=sorted({*dataset_ids}))).dataset:
        return
    with open_scope(open_catalog(store, chosen.dataset), chosen) as scope:
        name_doubts(scope)
        log_notes(scope)
