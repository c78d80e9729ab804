"""Stores an ensemble of stored runs as a run of its own."""

from collections import Counter
from collections.abc import Iterator

import pyarrow as pa

from lidwh.errors import LidwhError
from lidwh.ingest.storing import Outcome, outcome_of, stage_all
from lidwh.languages.sources import PLAIN
from lidwh.predictors.policy.file import AGREE, VOTE
from lidwh.predictors.registry import find_model
from lidwh.warehouse import staging
from lidwh.warehouse.catalog import Catalog
from lidwh.warehouse.database.connection import Database
from lidwh.warehouse.database.sql_files import read_sql
from lidwh.warehouse.runs import cascade_threshold, commit_run, request
from lidwh.warehouse.schemas import Record
from lidwh.warehouse.store import Store


def store_ensemble(
    catalog: Catalog, runs: list[Record], threshold: float | None, agree: bool, name: str | None
) -> Outcome:
    """Without a threshold the members vote, or must agree; with one they form a cascade."""
    if agree and threshold is not None:
        raise LidwhError("Give either --agree or --cascade, not both.")
    _check(runs, threshold)
    method = (AGREE if agree else VOTE) if threshold is None else f"cascade@{threshold:g}"
    name = name or f"{method}({','.join(run['model'] for run in runs)})"
    if find_model(name) or not all(run["members"] for run in catalog.runs_where(model=name)):
        raise LidwhError(f"{name} is a model's name. Give the ensemble another.")
    return _store(catalog, runs, threshold, agree, name)


def store_again(store: Store, ensemble: Record, member_ids: list[str]) -> Outcome:
    """The same ensemble, of other runs."""
    catalog = Catalog.open(store)
    runs = [catalog.runs_where(run_id=run_id)[0] for run_id in member_ids]
    return _store(
        catalog, runs, cascade_threshold(ensemble), ensemble["origin"] == AGREE, ensemble["model"]
    )


def _store(
    catalog: Catalog, runs: list[Record], threshold: float | None, agree: bool, name: str
) -> Outcome:
    ids, dataset = [run["run_id"] for run in runs], catalog.versions[runs[0]["dataset_id"]]
    asked = Counter[int]()

    def counted(batches: pa.RecordBatchReader) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            asked.update(batch["asked"].to_pylist())
            yield batch

    with staging.temporary(catalog.store) as staged:
        with Database(catalog, [dataset["dataset"]]) as database:
            database.read_files(runs, [])
            emitted = database.table(read_sql("commit/listed_tags"), only_runs=ids)["tag"]
            answers = database.stream(
                read_sql("commit/ensemble"), members=ids, threshold=threshold, must_agree=agree
            )
            stage_all(staged, counted(answers))
        shares = [
            sum(rows for members, rows in asked.items() if members > place) / dataset["samples"]
            for place in range(len(ids))
        ]
        facts = {
            "model": name,
            "origin": (AGREE if agree else VOTE)
            if threshold is None
            else f"cascade@{float(threshold)!r}",
            "weights": ", ".join(ids),
            "library": "",
            "options": "{}",
            "preprocessing": "unknown",
            "is_pinned": False,
            "label_source": PLAIN,
            "model_labels": emitted.to_pylist(),
            "licence": " and ".join(sorted({run["licence"] or "unknown" for run in runs})),
            # A cascade's scores are on several scales.
            "has_confidence": runs[0]["has_confidence"] if agree else threshold is None,
            "trained_on": sorted({each for run in runs for each in run["trained_on"] or []}),
            "members": [{"run_id": i, "share": s} for i, s in zip(ids, shares, strict=True)],
        }
        record = request(dataset, facts)
        return outcome_of(record, commit_run(catalog.store, staged, record, dataset["samples"])[0])


def _check(runs: list[Record], threshold: float | None) -> None:
    if len({run["run_id"] for run in runs}) < max(len(runs), 2):
        raise LidwhError("An ensemble needs two or more different models.")
    if len({run["dataset_id"] for run in runs}) > 1:
        raise LidwhError("The members must be on one dataset. Name it with --dataset.")
    for run in runs:
        if run["status"] != "current" or run["members"]:
            raise LidwhError(f"{run['model']} must be a current run, and not itself an ensemble.")
        if threshold is not None and run is not runs[-1] and not run["has_confidence"]:
            raise LidwhError(f"{run['model']} cannot say when it is unsure, so it must come last.")
