"""Brings a dataset's runs to its next version, where their answers cover its texts."""

import logging

from lidwh.errors import listing
from lidwh.ingest.combining import store_again
from lidwh.ingest.known_answers import Donor, KnownAnswers
from lidwh.ingest.storing import stage_all
from lidwh.warehouse import staging
from lidwh.warehouse.catalog import Catalog
from lidwh.warehouse.records import Dataset, Run
from lidwh.warehouse.runs import commit_run, plan_run
from lidwh.warehouse.store import Store

log = logging.getLogger(__name__)


def carry_runs(store: Store, old: Dataset, new: Dataset, *, same_rows: bool = False) -> None:
    """Copy the runs before `new` becomes current, so that no reader sees only some of them."""
    catalog = Catalog.open(store)
    histories: dict[str, list[Run]] = {}
    for run in catalog.runs_where(dataset_id=old.dataset_id):
        histories.setdefault(run.model, []).append(run)
    carried: dict[str, str] = {}  # From each current run's id to that of its copy.
    with KnownAnswers(catalog, new) as known:
        if same_rows:
            known.pair_by_position(old)
        for current, *earlier in histories.values():
            if not current.kind.is_ensemble and (donors := _donors(known, current)):
                # Oldest first, so that MODEL~1 means what it did.
                for run in reversed(earlier):
                    if not run.kind.is_ensemble and (own := _donors(known, run)):
                        _copy(store, known, run, own, new)
                carried[current.run_id] = _copy(store, known, current, donors, new)
    kept = [name for name, runs in histories.items() if runs[0].run_id in carried]
    for ensemble in (runs[0] for runs in histories.values() if runs[0].kind.is_ensemble):
        members = [carried.get(member.run_id) for member in ensemble.members]
        if all(members):
            kept.append(store_again(store, ensemble, list(map(str, members))).model)
    if kept:
        log.info(f"{new.dataset} changed. Scored again with no inference: {listing(sorted(kept))}.")


def _donors(known: KnownAnswers, run: Run) -> list[Donor]:
    """Runs that together give this one's answer for every text, or none."""
    if (donors := known.donor(run)) and run.is_pinned and not known.are_complete(donors):
        donors += known.related_donors(run)
    return donors if known.are_complete(donors) else []


def _copy(
    store: Store, known: KnownAnswers, run: Run, donors: list[Donor], dataset: Dataset
) -> str:
    with staging.temporary(store) as staged:
        stage_all(staged, known.stream(donors, run.top_k))
        return commit_run(store, staged, plan_run(run, dataset), dataset.samples)[0].run_id
