"""Runs one model on one stored dataset, part by part."""

import json
import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from lidwh.errors import LidwhError
from lidwh.ingest import worker
from lidwh.ingest.cluster import connect_cluster
from lidwh.ingest.naming import name_for_file, origin_of
from lidwh.ingest.parts import part_rows, read_parts, stage_parts
from lidwh.ingest.pool import default_workers, local_pool
from lidwh.predictors.info import Parallelism
from lidwh.predictors.model import Model
from lidwh.predictors.preprocess import format_steps
from lidwh.predictors.registry import find_model
from lidwh.warehouse.datasets import require_intact
from lidwh.warehouse.runs import StagedRun, earlier_answers, latest_run, reuse_run
from lidwh.warehouse.schemas import DatasetRecord, RunRecord
from lidwh.warehouse.store import Store, digest

log = logging.getLogger(__name__)

Progress = Callable[[str, int, int], None]  # What is running, rows done, rows in all.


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
    scheduler: str | None
    progress: Progress

    def run(self, model: Model, dataset: DatasetRecord) -> Outcome:
        record = self._describe(model, dataset)
        name, title = record["model"], run_title(record)
        # A second process that wants this run waits here, and then finds it stored.
        with self.store.lock(f"run-{record['run_id']}"):
            if stored_id := reuse_run(self.store, record):
                log.info(f"{title}: already stored as run {stored_id}; no inference was needed.")
                return Outcome(name, dataset["dataset"], stored_id, 0)
            require_intact(self.store, dataset)
            staged = StagedRun(self.store, record["run_id"])
            started = time.perf_counter()
            try:
                inferred = self._infer(model, dataset, record, staged)
            finally:
                if model.has_changed():
                    staged.discard()
                    raise LidwhError(f"{model.target} changed while it ran. Run it again.")
            seconds = time.perf_counter() - started
            record["seconds"] = seconds if inferred == dataset["samples"] else None
            staged.commit(record, dataset["samples"])
        resumed = dataset["samples"] - inferred
        log.info(
            f"{title}: {inferred:,} texts in {seconds:.1f} s"
            + (f", after {resumed:,} from an unfinished run." if resumed else ".")
        )
        return Outcome(name, dataset["dataset"], record["run_id"], inferred)

    def _describe(self, model: Model, dataset: DatasetRecord) -> RunRecord:
        name, library = model_name(self.store, model), model.info.library()
        options = json.dumps(model.named_options, sort_keys=True)
        steps = format_steps(model.preprocessing)
        identity = digest(name, model.weights, library, options, steps, dataset["dataset_id"])
        if model.is_local:
            origin = origin_of(Path(str(model.target)))
        else:
            origin = model.target if isinstance(model.target, str) else model.info.source
        return RunRecord(
            run_id=digest(identity, self.top_k),
            identity=identity,
            model=name,
            dataset=dataset["dataset"],
            dataset_id=dataset["dataset_id"],
            origin=origin,
            weights=model.weights,
            library=library,
            options=options,
            preprocessing=steps,
            top_k=self.top_k,
            # An LLM costs money, so it only ever runs when the user names it in full.
            spec=None if model.info.parallelism is Parallelism.REQUESTS else model.spec,
            licence=model.info.licence,
            has_confidence=model.info.has_confidence,
            trained_on=list(model.info.trained_on),
        )

    @contextmanager
    def _executor(self, model: Model) -> Iterator[tuple[Executor, int]]:
        # Requests need no cluster, and a key should not travel to one.
        if self.scheduler and model.info.parallelism is not Parallelism.REQUESTS:
            with connect_cluster(self.scheduler) as cluster:
                yield cluster, self.workers or cluster.threads
        else:
            workers = self.workers or default_workers(model)
            with local_pool(model, workers) as pool:
                yield pool, workers

    def _infer(
        self, model: Model, dataset: DatasetRecord, record: RunRecord, staged: StagedRun
    ) -> int:
        """Stage the missing parts, and note the model's labels in `record`."""
        is_paid = model.info.parallelism is Parallelism.REQUESTS
        answered = earlier_answers(self.store, record) if is_paid else {}

        def progress(done: int) -> None:
            self.progress(run_title(record), done, dataset["samples"])

        with self._executor(model) as (pool, workers):

            def submit(texts: list[str]) -> Future[worker.Columns]:
                if texts[0] in answered:
                    label, answer = answered[texts[0]]
                    return pool.submit(lambda: {"raw_label": [label], "answer": [answer]})
                return pool.submit(worker.predict_part, model, texts, self.top_k)

            progress(0)
            labels = pool.submit(worker.labels, model)
            inferred = stage_parts(
                staged,
                # A paid answer is staged by itself, the moment that it arrives.
                read_parts(self.store, dataset, 1 if is_paid else part_rows(self.store, dataset)),
                submit,
                in_flight=workers if is_paid else 2 * workers,
                is_paid=is_paid,
                progress=progress,
            )
            record["model_labels"] = labels.result()
        record["label_source"] = model.info.source_of(record["model_labels"])
        return inferred


def run_title(record: RunRecord) -> str:
    return f"{record['model']} on {record['dataset']}"


def model_name(store: Store, model: Model) -> str:
    """The name that a model's results are stored under."""
    if model.name is not None:
        return model.name + model.suffix
    holder = model_holder(store, model.weights, model.suffix)
    return name_for_file(Path(str(model.target)), holder) + model.suffix


def model_holder(store: Store, weights: str, suffix: str = "") -> Callable[[str], str | None]:
    def holder(name: str) -> str | None:
        if info := find_model(name):
            return info.source
        other = latest_run(store, name + suffix)
        return None if other is None or other["weights"] == weights else other["origin"]

    return holder
