"""Runs one model on one stored dataset, on the texts that it has not answered before."""

import json
import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

import pyarrow as pa

from lidwh.ingest import worker
from lidwh.ingest.known_answers import KnownAnswers
from lidwh.ingest.naming import model_name, origin_of_input
from lidwh.ingest.parts import Tally, read_parts, stage_parts
from lidwh.ingest.pool import InThisThread, LocalWorkers
from lidwh.ingest.storing import Outcome, outcome_of, run_title
from lidwh.predictors.adapters import custom
from lidwh.predictors.adapters.llm_prompt import read_label
from lidwh.predictors.model import Model
from lidwh.predictors.preprocess import format_steps
from lidwh.support.in_memory import InMemory
from lidwh.support.paths import origin_of, storable
from lidwh.warehouse import staging
from lidwh.warehouse.batches import Rows
from lidwh.warehouse.catalog import Catalog
from lidwh.warehouse.datasets import is_stored, require_intact, while_stored
from lidwh.warehouse.records import Dataset, PlannedRun, Provenance, RunKind
from lidwh.warehouse.runs import commit_run, plan_run, planned_id, reuse_run
from lidwh.warehouse.staging import StagedRun
from lidwh.warehouse.store import Store

log = logging.getLogger(__name__)

_FEW_TEXTS = 1000

Progress = Callable[[str, int, int], None]  # What is running, rows done, rows in all.


@dataclass(frozen=True, kw_only=True)
class Runner:
    """Runs models with one ingest's settings, and keeps its workers from run to run."""

    store: Store
    top_k: int = 1
    rerun: bool = False
    workers: int | None = None
    scheduler: str | None = None
    progress: Progress | None = None

    def run(self, model: Model, dataset: Dataset) -> Outcome:
        """Store the model's answers for the dataset, and make them its current run."""
        planned = plan_run(replace(provenance_of(self.store, model), top_k=self.top_k), dataset)
        title, may_reuse = run_title(planned), model.is_pinned and not self.rerun
        with self._staging(planned) as staged, while_stored(self.store, dataset):
            if may_reuse and (stored := reuse_run(self.store, planned)):
                staged.discard()  # Parts outlive their run if it was killed just after its commit.
                log.info(
                    f"{title}: already stored as run {stored.run_id}; no inference was needed."
                )
                return outcome_of(stored)
            require_intact(self.store, dataset)
            staging.begin(staged, planned)
            started = time.perf_counter()
            try:
                tally, labels = self._infer(model, dataset, planned, staged, may_reuse)
            finally:
                if model.has_changed():
                    staged.discard()
                model.require_unchanged()
            seconds, samples = time.perf_counter() - started, dataset.samples
            timed = seconds if tally.inferred == samples else None
            planned = replace(
                planned, model_labels=labels, label_source=model.info.source_of(labels)
            )
            run, is_new = commit_run(self.store, staged, planned, samples, timed)
            staged.discard()
        same = "" if is_new else f" These answers were already stored as run {run.run_id}."
        log.info(f"{title}: {_account(tally, seconds)}.{same}")
        return outcome_of(run, tally.inferred)

    @contextmanager
    def _staging(self, planned: PlannedRun) -> Iterator[StagedRun]:
        if not planned.is_pinned:  # Parts from before may be those of other weights.
            with staging.temporary(self.store) as staged:
                yield staged
            return
        staged = staging.resumable(
            self.store, planned_id(planned) + ("-again" if self.rerun else "")
        )
        # A second process that wants this run waits here, and then finds it stored.
        with self.store.lock(staged.folder.name):
            try:
                yield staged
            finally:
                if not is_stored(self.store, planned):
                    staged.discard()

    @contextmanager
    def ready_for(self, model: Model, *, few_texts: bool = False) -> Iterator[None]:
        """Start a model's workers, while the caller reads a dataset. All stop at the end."""
        try:
            if not (self._uses_cluster(model) or (few_texts and self._is_light(model))):
                self._local.start(model, may_fork=True)
            yield
        finally:
            self.stop_workers()

    def stop_workers(self) -> None:
        """Free the workers' memory. A later run starts new ones."""
        self._local.stop()

    def _is_light(self, model: Model) -> bool:
        """Whether it would label a few texts in this process sooner than a worker starts."""
        return model.info.is_light and self.workers is None and self.scheduler is None

    @cached_property
    def _local(self) -> LocalWorkers:
        return LocalWorkers(self.workers)

    def _uses_cluster(self, model: Model) -> bool:
        # Requests need no cluster, and a key should not travel to one.
        return bool(self.scheduler) and model.can_travel and not model.is_paid

    @contextmanager
    def executor(self, model: Model) -> Iterator[tuple[Executor, int]]:
        """It comes with its number of workers, which last until `stop_workers`."""
        if self._uses_cluster(model):
            from lidwh.ingest.cluster import connect_cluster

            with connect_cluster(str(self.scheduler)) as cluster:
                yield cluster, self.workers or cluster.threads
            return
        try:
            yield self._local.start(model)
        except BaseException:
            self._local.stop()  # They may be broken, or busy with parts that nobody waits for.
            raise

    def _infer(
        self,
        model: Model,
        dataset: Dataset,
        planned: PlannedRun,
        staged: StagedRun,
        may_reuse: bool,
    ) -> tuple[Tally, tuple[str, ...]]:
        """Stage the missing parts. Also return the labels that the model lists."""

        def progress(done: int) -> None:
            if self.progress:
                self.progress(run_title(planned), done, dataset.samples)

        with ExitStack() as stack:
            known = stack.enter_context(KnownAnswers(Catalog.open(self.store), dataset))
            find = known.paid_donors if model.is_paid else known.related_donors
            donors = find(planned) if may_reuse else []
            answers = known.stream(donors, self.top_k)
            rows = Rows(map(_read_again, answers) if model.is_paid else answers) if donors else None

            @cache  # The model is not even loaded until a text needs it.
            def pool() -> tuple[Executor, int]:
                if dataset.samples <= _FEW_TEXTS and self._is_light(model):
                    return InThisThread(), 1
                return stack.enter_context(self.executor(model))

            def submit(texts: pa.Array) -> Future[pa.RecordBatch]:
                return pool()[0].submit(worker.predict_part, model, texts, self.top_k)

            progress(0)
            labels = None if donors else pool()[0].submit(worker.labels, model)
            tally = stage_parts(
                staged,
                read_parts(self.store, dataset, rows, is_paid=model.is_paid),
                submit,
                in_flight=lambda: pool()[1] * (1 if model.is_paid else 2),
                is_paid=model.is_paid,
                progress=progress,
            )
            return tally, tuple(labels.result()) if labels else donors[0].run.model_labels


def provenance_of(store: Store, model: Model) -> Provenance:
    """What a run's record says of its model, but for the labels, which only a loaded one knows."""
    if model.is_local:
        kind, origin = RunKind.FILE, origin_of(Path(str(model.target)))
    elif isinstance(model.target, InMemory):
        kind, origin = RunKind.FUNCTION, origin_of_input(model.target)
    else:
        kind = RunKind.CLASS if model.info.predictor == custom.PREDICTOR else RunKind.NAMED
        origin = model.target if isinstance(model.target, str) else model.info.source
    only = {"labels": model.only} if model.only else {}
    return Provenance(
        model=model_name(store, model),
        kind=kind,
        origin=origin,
        inputs=tuple(map(origin_of, model.inputs)),
        weights=model.weights,
        library=model.info.library(),
        options=json.dumps(model.named_options | only, sort_keys=True),
        preprocessing=format_steps(model.preprocessing),
        code_revision=model.info.code_revision,
        is_pinned=model.is_pinned,
        spec=model.spec and storable(model.spec),
        licence=model.info.licence,
        has_confidence=model.info.has_confidence,
        trained_on=model.info.trained_on,
    )


def _read_again(answers: pa.RecordBatch) -> pa.RecordBatch:
    """Parse stored LLM replies again, so that a fix to the parser needs no new requests."""
    labels = [read_label(reply or "") for reply in answers["answer"].to_pylist()]
    place = answers.schema.get_field_index("raw_label")
    return answers.set_column(place, "raw_label", pa.array(labels, pa.string()))


def _account(tally: Tally, seconds: float) -> str:
    if tally.reused and not (tally.inferred or tally.resumed):
        return f"all {tally.reused:,} answers were stored; no inference was needed"
    earlier = {"from an unfinished run": tally.resumed, "from stored answers": tally.reused}
    after = " and ".join(f"{count:,} {source}" for source, count in earlier.items() if count)
    texts = "1 text" if tally.inferred == 1 else f"{tally.inferred:,} texts"
    return f"{texts} in {seconds:.1f} s" + (f", after {after}" if after else "")
