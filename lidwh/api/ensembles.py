"""Stores an ensemble of stored runs as a run of its own."""

import hashlib
from collections import Counter
from typing import Any

from lidwh.errors import LidwhError
from lidwh.ingest.importing import store_run
from lidwh.ingest.runner import Outcome
from lidwh.languages.sources import PLAIN
from lidwh.predictors.registry import find_model
from lidwh.queries.reader import Reader
from lidwh.warehouse.datasets import current_datasets
from lidwh.warehouse.sql_files import read_sql
from lidwh.warehouse.store import Store, digest


def store_ensemble(
    store: Store,
    reader: Reader,
    runs: list[dict[str, Any]],
    threshold: float | None,
    name: str | None,
) -> Outcome:
    """Without a threshold the members vote; with one they form a cascade."""
    _check(runs, threshold)
    ids, names = [run["run_id"] for run in runs], [run["model"] for run in runs]
    method = "vote" if threshold is None else f"cascade@{threshold:g}"
    name = name or f"{method}({','.join(names)})"
    if find_model(name) or reader.rows("from runs where model = ? and members is null", [name]):
        raise LidwhError(f"{name} is a model's name. Give the ensemble another.")
    answers = reader.table(
        read_sql("commit/ensemble.sql"), {"members": ids, "threshold": threshold}
    )
    asked = Counter(answers["asked"].to_pylist())
    shares = [
        sum(rows for n, rows in asked.items() if n > place) / len(answers)
        for place in range(len(ids))
    ]
    # A corrected label mapping changes the answers, and so the run.
    content = hashlib.sha256(repr(answers["raw_label"].to_pylist()).encode()).hexdigest()
    emitted = reader.tuples("select distinct language from run_languages('exact', ?)", [ids])
    return store_run(
        store,
        current_datasets(store)[runs[0]["dataset"]],
        answers.to_batches(),
        model=name,
        origin=method,
        weights=digest(method, ids, content),
        library="",
        label_source=PLAIN,
        model_labels=sorted(language for (language,) in emitted),
        licence=" and ".join(sorted({run["licence"] or "unknown" for run in runs})),
        has_confidence=threshold is None,  # A cascade's scores are on several scales.
        trained_on=sorted({dataset for run in runs for dataset in run["trained_on"] or []}),
        members=[{"run_id": i, "share": share} for i, share in zip(ids, shares, strict=True)],
    )


def _check(runs: list[dict[str, Any]], threshold: float | None) -> None:
    if len({run["run_id"] for run in runs}) < max(len(runs), 2):
        raise LidwhError("An ensemble needs two or more different models.")
    if len({run["dataset_id"] for run in runs}) > 1:
        raise LidwhError("The members must be on one dataset. Name it with --dataset.")
    for run in runs:
        if run["status"] != "current" or run["members"]:
            raise LidwhError(f"{run['model']} must be a current run, and not itself an ensemble.")
        if threshold is not None and run is not runs[-1] and not run["has_confidence"]:
            raise LidwhError(f"{run['model']} cannot say when it is unsure, so it must come last.")
