"""Runs one model on one stored dataset, part by part."""

import json
import logging
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from dataclasses import dataclass

from lidwh.errors import LidwhError
from lidwh.ingest import worker
from lidwh.ingest.naming import name_for_file, origin_of
from lidwh.ingest.pool import default_workers, local_pool
from lidwh.languages.sources import recognise_source
from lidwh.predictors.model import Model
from lidwh.predictors.preprocess import format_steps
from lidwh.predictors.registry import find_model
from lidwh.warehouse.datasets import read_samples, stored_bytes
from lidwh.warehouse.runs import StagedRun, latest_run, reuse_run
from lidwh.warehouse.schemas import DatasetRecord, RunRecord
from lidwh.warehouse.store import Store, digest

log = logging.getLogger(__name__)

Progress = Callable[[str, int, int], None]  # What is running, rows done, rows in all.

_PART_BYTES = 8_000_000


@dataclass(frozen=True)
class Outcome:
    """`inferred` counts the texts that the model was given now: 0 for a stored run."""

    model: str
    dataset: str
    run_id: str
    inferred: int


@dataclass(frozen=True, kw_only=True)
class Runner:
    store: Store
    top_k: int
    workers: int | None
    progress: Progress

    def run(self, model: Model, dataset: DatasetRecord) -> Outcome:
        file_state = model.file_state()
        record = self._describe(model, dataset)
        name, title = record["model"], f"{record['model']} on {dataset['dataset']}"
        # A second process that wants this run waits here, and then finds it stored.
        with self.store.lock(f"run-{record['run_id']}"):
            if stored_id := reuse_run(self.store, record):
                log.info(f"{title}: already stored as run {stored_id}; no inference was needed.")
                return Outcome(name, dataset["dataset"], stored_id, 0)
            staged = StagedRun(self.store, record["run_id"])
            workers = self.workers or default_workers(model)
            started = time.perf_counter()
            try:
                with local_pool(workers) as pool:
                    labels = pool.submit(worker.labels, model)
                    inferred = self._infer(pool, workers, model, dataset, staged, title)
                    record["model_labels"] = labels.result()
            finally:
                if model.file_state() != file_state:
                    staged.discard()
                    raise LidwhError(f"{model.path} changed while it ran. Run it again.")
            seconds = time.perf_counter() - started
            record["seconds"] = seconds if inferred == dataset["samples"] else None
            record["label_source"] = model.info.label_source or recognise_source(
                record["model_labels"]
            )
            staged.commit(record, dataset["samples"])
        resumed = dataset["samples"] - inferred
        log.info(
            f"{title}: {inferred:,} texts in {seconds:.1f} s"
            + (f", after {resumed:,} from an unfinished run." if resumed else ".")
        )
        return Outcome(name, dataset["dataset"], record["run_id"], inferred)

    def _describe(self, model: Model, dataset: DatasetRecord) -> RunRecord:
        weights, library = model.weights(), model.library()
        name = self._name(model, weights) + model.suffix
        options = json.dumps(model.options, sort_keys=True)
        steps = format_steps(model.preprocessing)
        identity = digest(name, weights, library, options, steps, dataset["dataset_id"])
        return RunRecord(
            run_id=digest(identity, self.top_k),
            identity=identity,
            model=name,
            dataset=dataset["dataset"],
            dataset_id=dataset["dataset_id"],
            origin=origin_of(model.path) if model.path else model.info.source,
            weights=weights,
            library=library,
            options=options,
            preprocessing=steps,
            top_k=self.top_k,
        )

    def _name(self, model: Model, weights: str) -> str:
        if model.alias or model.path is None:
            return model.alias or model.info.name

        def holder(name: str) -> str | None:
            if info := find_model(name):
                return info.source
            other = latest_run(self.store, name + model.suffix)
            return None if other is None or other["weights"] == weights else other["origin"]

        return name_for_file(model.path, model.path.stem, holder)

    def _infer(
        self,
        pool: Executor,
        workers: int,
        model: Model,
        dataset: DatasetRecord,
        staged: StagedRun,
        title: str,
    ) -> int:
        """Stage every part that is missing, and return the number of texts in those."""
        pending: dict[Future[worker.Columns], int] = {}
        done = inferred = 0

        def collect(most_pending: int) -> None:
            nonlocal done
            while len(pending) > most_pending:
                for future in wait(pending, return_when=FIRST_COMPLETED).done:
                    columns = future.result()
                    staged.write_part(pending.pop(future), columns)
                    done += len(columns["raw_label"])
                    self.progress(title, done, dataset["samples"])

        self.progress(title, 0, dataset["samples"])
        first_id = 0
        for batch in read_samples(self.store, dataset, self._part_rows(dataset), ["text"]):
            if staged.has_part(first_id, len(batch)):
                done += len(batch)
            else:
                texts = batch["text"].to_pylist()
                pending[pool.submit(worker.predict_part, model, texts, self.top_k)] = first_id
                inferred += len(batch)
                collect(2 * workers)  # Enough to keep every worker busy, and memory flat.
            first_id += len(batch)
        collect(0)
        return inferred

    def _part_rows(self, dataset: DatasetRecord) -> int:
        # From the dataset alone, so that a run resumes with any number of workers.
        by_count = min(max(dataset["samples"] // 64, 64), 8192)
        by_size = _PART_BYTES * dataset["samples"] // stored_bytes(self.store, dataset)
        return max(1, min(by_count, by_size))
