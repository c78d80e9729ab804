"""Runs one model on a corpus, and decides whether that run becomes its current one."""

import logging
import shutil
import time
import uuid
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from lidwh.corpus.known_answers import DAMAGE
from lidwh.corpus.labelling import label_shard
from lidwh.corpus.scope import run_statuses
from lidwh.corpus.shards import Shard, ShardError
from lidwh.corpus.tasks import Failures, ShardProgress, Workers, described
from lidwh.corpus.updating import CorpusUpdate
from lidwh.ingest import worker
from lidwh.ingest.runner import Runner, provenance_of
from lidwh.predictors.model import Model
from lidwh.warehouse.answer_files import have_same_answers
from lidwh.warehouse.record_files import later_than, now
from lidwh.warehouse.records import CorpusRun, Provenance, fields_of
from lidwh.warehouse.runs import redescribed
from lidwh.warehouse.store import digest

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class CorpusOutcome:
    """What an ingest returns for a run. `inferred` counts the documents that it labelled now."""

    model: str
    corpus: str
    run_id: str
    inferred: int


def label_corpus(
    runner: Runner, update: CorpusUpdate, model: Model, problems: list[str]
) -> list[CorpusOutcome]:
    """Label the shards that the model's run lacks. There is no outcome if it then has none."""
    # A second guess lets a plan rank the documents that this model just misses.
    guesses = 2 if model.info.has_runner_up and not model.by_lines else 1
    provenance, failures = replace(provenance_of(runner.store, model), top_k=guesses), Failures()
    current = _current_run(update, provenance.model)
    run = _run_for(update, provenance, runner.rerun)
    if run.run_id not in update.runs:  # A first run can be queried while it grows.
        run = replace(run, is_finished=current is None)
    stored = update.answers(run)
    for shard, answers in stored.items():
        if answers.broken_lines:
            failures[shard] = _broken_lines(answers.broken_lines, [])
    title, started = f"{run.model} on {run.corpus}", time.perf_counter()
    if missing := [shard for shard in update.shards if shard not in stored]:
        run, inferred = _label(runner, update, model, run, missing, failures)
        work = f"{inferred:,} documents in {time.perf_counter() - started:.1f} s"
        account = f"{work}, after {len(stored):,} stored shards" if stored else work
    else:
        inferred, account = 0, f"all {len(stored):,} shards are stored; no inference was needed"
    problems += _explained(update, run, failures)
    if not update.answers(run):
        return []
    log.info(f"{title}: {account}.")
    update.store_list()
    if current and not update.answers(current).keys() <= update.answers(run).keys():
        problems.append(
            f"{title} lacks shards that its run {current.run_id} has, so that one stays current. "
            f"The new answers are kept as run {run.run_id}."
        )
    else:
        if runner.rerun or not model.is_pinned:
            run = _merged_with_twin(update, run)
        _make_current(update, run, current)
    return [CorpusOutcome(run.model, run.corpus, run.run_id, inferred)]


def _current_run(update: CorpusUpdate, model: str) -> CorpusRun | None:
    own = [run for run in update.runs.values() if run.model == model]
    statuses = run_statuses(update.folder.store, own)
    return next((run for run in own if statuses[run.run_id] == "current"), None)


def _run_for(update: CorpusUpdate, wanted: Provenance, rerun: bool) -> CorpusRun:
    """As on a dataset, a pinned run is known by its settings, and any other by its answers."""
    same = [run for run in update.runs.values() if run.settings == wanted.settings]
    resumable = [run for run in same if wanted.is_pinned and not (rerun and run.is_finished)]
    if resumable:
        return redescribed(max(resumable, key=lambda run: (run.is_finished, run.chosen_at)), wanted)
    # A pinned run that is removed and made again gets its id back, and with that its samples.
    is_first = wanted.is_pinned and not same
    run_id = digest(update.folder.name, wanted.settings) if is_first else uuid.uuid4().hex[:16]
    return update.open_run(run_id, wanted)


def _label(
    runner: Runner,
    update: CorpusUpdate,
    model: Model,
    run: CorpusRun,
    shards: list[Shard],
    failures: Failures,
) -> tuple[CorpusRun, int]:
    """Return the run's record, and the number of documents that were labelled."""
    # Checkpoints serve a later command only if its model is sure to answer alike.
    key = [digest(run.settings, run.top_k, runner.rerun)] if run.is_pinned else []
    folders, inferred = dict[Shard, Path | None](), 0
    title = f"{run.model} on {run.corpus}, bytes"
    bar = ShardProgress(runner.progress, title, update.shards, shards, folders)
    with runner.executor(model) as executor, ExitStack() as stack:
        stack.callback(model.require_unchanged)  # That is the cause, if a worker has crashed.
        workers, guesses = Workers(*executor), run.top_k
        labels = tuple(workers.pool.submit(worker.labels, model).result())
        run = replace(run, model_labels=labels, label_source=model.info.source_of(labels))

        def task(shard: Shard) -> list[object]:
            folders[shard] = update.workspace(shard, *key)
            return [model, guesses, shard, update.lacks_own_labels(shard), folders[shard]]

        for shard, (reading, [answers, *own]) in workers.each_shard(
            label_shard, shards, failures, task, bar=bar
        ):
            model.require_unchanged()
            update.store_list()
            if own:
                update.store_own_labels(shard, reading, own[0])
            run = update.store_answers(run, shard, reading, answers)
            if reading.broken_lines:
                failures[shard] = _broken_lines(reading.broken_lines, reading.first_broken)
            inferred += reading.documents
            if folder := folders[shard]:
                shutil.rmtree(folder, ignore_errors=True)
    return replace(run, finished_at=now()) if inferred else run, inferred


def _merged_with_twin(update: CorpusUpdate, run: CorpusRun) -> CorpusRun:
    """If a stored run gave the same answers, it takes the new shards and keeps its samples."""
    twin = next((each for each in update.runs.values() if _is_twin(update, each, run)), None)
    if twin is None:
        return run
    twin = update.write_run(replace(twin, **fields_of(Provenance, run)), run.emitted_labels)
    stored = update.answers(twin)
    for shard, answers in update.answers(run).items():
        if shard not in stored:
            path = answers.path.rename(
                update.folder.run_folder(twin) / "shards" / answers.path.name
            )
            update.known.add(twin, answers._replace(path=path))
    update.folder.store.remove(update.folder.run_folder(update.runs.pop(run.run_id)))
    log.info(f"These answers were already stored as run {twin.run_id}.")
    return twin


def _is_twin(update: CorpusUpdate, stored: CorpusRun, run: CorpusRun) -> bool:
    if stored.run_id == run.run_id or not stored.is_finished or stored.model != run.model:
        return False
    if (stored.is_pinned, stored.top_k) != (run.is_pinned, run.top_k):
        return False
    if run.is_pinned and stored.settings != run.settings:
        return False
    old, new = update.answers(stored), update.answers(run)
    try:
        return bool(old) and all(
            shard in new
            and update.known.hash_of(new[shard]) == update.known.hash_of(answers)
            and have_same_answers(new[shard].path, answers.path)
            for shard, answers in old.items()
        )
    except DAMAGE:
        return False


def _make_current(update: CorpusUpdate, run: CorpusRun, current: CorpusRun | None) -> None:
    if not current or current.run_id != run.run_id:
        chosen_at = later_than(each.chosen_at for each in update.runs.values())
        run = replace(run, is_finished=True, chosen_at=chosen_at)
    update.write_run(run)


def _broken_lines(count: int, first: list[int]) -> ShardError:
    lines = f": {', '.join(map(str, first))}{'…' if count > len(first) else ''}" if first else ""
    return ShardError(f"lines that are not a document with a text, {count:,} in all{lines}")


def _explained(update: CorpusUpdate, run: CorpusRun, failures: Failures) -> list[str]:
    """One message for the shards that are broken, and one for those that the model failed on."""
    broken: Failures = {x: error for x, error in failures.items() if isinstance(error, ShardError)}
    failed = {shard: error for shard, error in failures.items() if shard not in broken}
    of_all = f"of the {len(update.shards):,} shards of {run.corpus}"
    stored = "Everything else is stored" if update.answers(run) else "Nothing was stored"
    headings = {
        f"{len(broken):,} {of_all} are broken": broken,
        f"{run.model} failed on {len(failed):,} {of_all}": failed,
    }
    return [f"{text}. {stored}.\n{described(each)}" for text, each in headings.items() if each]
