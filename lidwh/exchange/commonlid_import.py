"""Imports commonlid's results: DATASET/MODEL/summary.json beside predictions.jsonl."""

import json
import logging
from collections.abc import Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

import pyarrow as pa

from lidwh.errors import LidwhError
from lidwh.exchange.table_import import sample_columns, store_import
from lidwh.ingest.datasets.registry import find_dataset
from lidwh.ingest.job import IngestError
from lidwh.ingest.readers.formats import reading
from lidwh.ingest.readers.options import PredictionOptions
from lidwh.ingest.readers.predictions import read_predictions
from lidwh.ingest.storing import Outcome
from lidwh.languages.sources import COMMONLID
from lidwh.predictors.weights import content_hash
from lidwh.support.hub import Repository
from lidwh.support.paths import origin_of
from lidwh.warehouse.catalog import current_datasets
from lidwh.warehouse.datasets import StagedDataset
from lidwh.warehouse.records import DatasetSource, Provenance, RunKind
from lidwh.warehouse.store import Store

log = logging.getLogger(__name__)


def import_commonlid(
    store: Store, source: str, model: str | None, dataset: str | None
) -> list[Outcome]:
    """Store each of commonlid's results as a run.

    `source` is a folder or `hf:owner/name`. `model` and `dataset` choose among its runs.
    """
    folders = _run_folders(source, model, dataset)
    if not folders:
        raise LidwhError(f"{source} has no matching DATASET/MODEL/summary.json.")
    finished, failures = [], []
    for folder in folders:
        try:
            finished.append(_import_run(store, folder, source))
        except LidwhError as error:
            failures.append(str(error))
    if failures:
        raise IngestError(failures, finished)
    return finished


def _run_folders(source: str, model: str | None, dataset: str | None) -> list[Path]:
    def is_wanted(file: PurePosixPath | Path) -> bool:
        found = (file.parent.name.lower(), file.parent.parent.name.lower())
        wanted = ((model or found[0]).lower(), (dataset or found[1]).lower())
        return file.name in ("summary.json", "predictions.jsonl") and found == wanted

    if source.startswith("hf:"):
        commit, files, _ = Repository(source[3:], kind="dataset").listing()
        names = [name for name in files if is_wanted(PurePosixPath(name))]
        if not names:
            return []
        root, _ = Repository(source[3:], commit, "dataset").download(names)
    else:
        root = Path(source).expanduser().absolute()
    return [file.parent for file in sorted(root.rglob("summary.json")) if is_wanted(file)]


def _import_run(store: Store, folder: Path, source: str) -> Outcome:
    with reading(folder / "summary.json"):
        summary = json.loads((folder / "summary.json").read_bytes())
        model, benchmark = str(summary["model_id"]), str(summary["dataset_id"])
    path = folder / "predictions.jsonl"
    if not path.exists():
        raise LidwhError(f"{folder} has no predictions.jsonl, and a summary alone is not enough.")
    batches = partial(_batches, path)

    with store.scratch_folder() as scratch:
        staged = StagedDataset(
            store, scratch, sample_columns(batches()), COMMONLID, group_names=["text_hash"]
        )
        if staged.samples != summary.get("n_samples", staged.samples):
            raise LidwhError(
                f"{path} has {staged.samples:,} rows, and its summary says {summary['n_samples']}."
            )
        name = _dataset_name(store, staged, benchmark, summary)
        info = find_dataset(benchmark) or find_dataset(benchmark.removesuffix("_nano"))
        revision = summary.get("dataset_revision")
        results = DatasetSource(
            origin="commonlid results",
            revision=None if revision is None else str(revision),
            lineage=tuple(info.lineage) if info else (benchmark,),
        )
        target = staged.commit(name, results)
    provenance = Provenance(
        model=model,
        kind=RunKind.COMMONLID,
        origin=source if source.startswith("hf:") else origin_of(folder),
        weights=content_hash(path),
        library=f"commonlid {summary.get('commonlid_version', '')}".strip(),
        label_source=COMMONLID,
        model_labels=tuple(summary.get("supported_languages") or ()),
    )
    return store_import(store, target, batches(), provenance)


def _batches(path: Path) -> Iterator[pa.RecordBatch]:
    options = PredictionOptions(label_column="gold", prediction_column="pred")
    return read_predictions(path, options, kept=("text_hash",))


def _dataset_name(
    store: Store, staged: StagedDataset, benchmark: str, summary: dict[str, Any]
) -> str:
    # Never the benchmark's own name: these rows have no texts, and must not replace it.
    name = f"{benchmark}_imported" + (f"+limit={summary['limit']}" if summary.get("limit") else "")
    other = current_datasets(store).get(name)
    is_free = other is None or other.dataset_id == staged.id_under(name)
    return name if is_free else f"{name}_{staged.id_under(name)[:6]}"
