"""Combines the answers of stored runs, and stores the result as a run of its own."""

from collections import Counter
from collections.abc import Iterator

import pyarrow as pa

from lidwh.ingest.storing import Outcome, outcome_of, stage_all
from lidwh.warehouse import staging
from lidwh.warehouse.catalog import Catalog
from lidwh.warehouse.database.connection import Database
from lidwh.warehouse.database.sql_files import read_sql
from lidwh.warehouse.records import EnsembleMember, Provenance, Run, RunKind
from lidwh.warehouse.runs import commit_run, plan_run
from lidwh.warehouse.store import Store


def store_again(store: Store, ensemble: Run, member_ids: list[str]) -> Outcome:
    """Store the same ensemble, of other runs."""
    catalog = Catalog.open(store)
    runs = [catalog.runs_where(run_id=run_id)[0] for run_id in member_ids]
    return combine_runs(catalog, runs, ensemble.model, ensemble.kind, ensemble.cascade_threshold)


def combine_runs(
    catalog: Catalog, runs: list[Run], name: str, kind: RunKind, threshold: float | None
) -> Outcome:
    """Store an ensemble of runs on one dataset. Only a cascade has a threshold."""
    ids, dataset = [run.run_id for run in runs], catalog.versions[runs[0].dataset_id]
    must_agree, asked = kind is RunKind.AGREE, Counter[int]()

    def counted(batches: pa.RecordBatchReader) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            asked.update(batch["asked"].to_pylist())
            yield batch

    with staging.temporary(catalog.store) as staged:
        with Database(catalog, [dataset.dataset]) as database:
            database.read_files(runs, [])
            emitted = database.table(read_sql("commit/listed_tags"), only_runs=ids)["tag"]
            answers = database.stream(
                read_sql("commit/ensemble"), members=ids, threshold=threshold, must_agree=must_agree
            )
            stage_all(staged, counted(answers))
        shares = [
            sum(rows for members, rows in asked.items() if members > place) / dataset.samples
            for place in range(len(ids))
        ]
        provenance = Provenance(
            model=name,
            kind=kind,
            origin=kind.value if threshold is None else f"{kind}@{threshold!r}",
            weights=", ".join(ids),
            is_pinned=False,
            model_labels=tuple(emitted.to_pylist()),
            licence=" and ".join(sorted({run.licence for run in runs})),
            # A cascade's scores are on several scales.
            has_confidence=runs[0].has_confidence if must_agree else kind is RunKind.VOTE,
            trained_on=tuple(sorted({each for run in runs for each in run.trained_on})),
            members=tuple(map(EnsembleMember, ids, shares)),
            cascade_threshold=threshold,
        )
        run, _ = commit_run(catalog.store, staged, plan_run(provenance, dataset), dataset.samples)
    return outcome_of(run)
