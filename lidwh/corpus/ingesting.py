"""`ingest --corpus`: each model on each shard that it has not labelled yet."""

import logging
import time
import uuid
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from lidwh.corpus.labelling import AnswerFile, Labelled, label_shard
from lidwh.corpus.runs import OWN_LABELS, mapped_labels, shards_of
from lidwh.corpus.shards import Shard, find_shards, is_url, stored_location
from lidwh.corpus.tasks import described, each_shard
from lidwh.errors import LidwhError
from lidwh.ingest import worker
from lidwh.ingest.job import IngestError, cause, choose_models, writing
from lidwh.ingest.runner import Runner, model_facts
from lidwh.languages.sources import PLAIN
from lidwh.predictors.model import Model
from lidwh.predictors.spec import split_alias
from lidwh.support.paths import finds_files
from lidwh.warehouse.corpora import StoredCorpus, find_corpus
from lidwh.warehouse.runs import ANSWERED_BY
from lidwh.warehouse.schemas import Record
from lidwh.warehouse.store import Store, digest

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class CorpusOutcome:
    """`inferred` counts the documents that the model was given now."""

    model: str
    corpus: str
    run_id: str
    inferred: int


def ingest_corpora(
    runner: Runner,
    model_names: Sequence[str],
    corpora: Sequence[str],
    preprocess: str | None,
    text_field: str | None,
) -> list[CorpusOutcome]:
    models, failures = choose_models(model_names, preprocess)
    if paid := [model.title for model in models if model.is_paid]:
        raise LidwhError(f"{paid[0]} is paid by the text, so it does not run on a corpus.")
    finished = []
    with runner.ready_for(models[0]), writing(runner.store):
        for text in corpora:
            corpus, location = _named(runner.store, text)
            with corpus.lock("shards"):
                shards = _look_again(corpus, location, text_field)
                for model in models:
                    try:
                        finished.append(_Labelling(runner, corpus, model).run(shards, failures))
                    except Exception as error:  # The other models still run.
                        log.debug("The run failed.", exc_info=True)
                        failures.append(f"{model.title} failed on {corpus.name}: {cause(error)}")
    if failures:
        raise IngestError(list(dict.fromkeys(failures)), finished)
    return finished


def _named(store: Store, text: str) -> tuple[StoredCorpus, str]:
    """Read `[NAME=]LOCATION`, or the name of a stored corpus."""
    alias, target = split_alias(text)
    if not (is_url(target) or finds_files(target)):
        if alias or "/" in target:
            raise LidwhError(f"There is no folder or file at {target}.")
        corpus, record = find_corpus(store, target)
        return corpus, record["location"]
    location = stored_location(target)
    last = next(part for part in reversed(PurePosixPath(location).parts) if "*" not in part)
    corpus = StoredCorpus(store, alias or last.split(".")[0] or last)
    if not alias and (stored := corpus.record()) and stored["location"] != location:
        if target == corpus.name:
            return corpus, stored["location"]
        raise LidwhError(
            f"The corpus {corpus.name} is at {stored['location']}. Name this one as NAME={target}, "
            f"or as {corpus.name}={target} if it has moved."
        )
    return corpus, location


def _look_again(corpus: StoredCorpus, location: str, text_field: str | None) -> list[Shard]:
    stored = corpus.record()
    text_field = text_field or (stored["text_field"] if stored else None)
    root, shards = find_shards(location, text_field)
    listed = [{"shard": x.name, "shard_id": x.shard_id, "bytes": x.bytes} for x in shards]
    corpus.write_record(
        {"location": location, "root": root, "text_field": text_field, "shards": listed}
    )
    # The answers for a shard that has only gone are kept, since it may come back.
    ids = {shard.name: shard.shard_id for shard in shards}
    earlier = shards_of(stored) if stored else []
    changed = {x.shard_id for x in earlier if ids.get(x.name, x.shard_id) != x.shard_id}
    for run in corpus.runs() if changed else []:
        for shard_id, answers in corpus.answers(run).items():
            if shard_id in changed:
                answers.path.unlink()
    return shards


class _Labelling:
    def __init__(self, runner: Runner, corpus: StoredCorpus, model: Model) -> None:
        self._runner, self._corpus, self._model = runner, corpus, model
        facts = model_facts(runner.store, model, taken=corpus.current_runs())
        is_repeatable = model.is_pinned and not runner.rerun
        settings = {name: facts[name] for name in ANSWERED_BY}
        stored = corpus.runs()
        same = [run for run in stored if is_repeatable and settings.items() <= run.items()]
        self._run: Record = (
            same[0] if same else {"run_id": uuid.uuid4().hex[:16], "labels": []}
        ) | facts
        if (
            is_repeatable and not same
        ):  # So that a run that is removed and made again has its sheets.
            self._run["run_id"] = digest(corpus.name, settings)
        own: Record = {"run_id": digest(corpus.name, OWN_LABELS), "model": OWN_LABELS, "labels": []}
        own |= {"origin": "the corpus", "label_source": PLAIN, "has_confidence": True}
        self._own = next((run for run in stored if run["run_id"] == own["run_id"]), own)

    def run(self, shards: list[Shard], failures: list[str]) -> CorpusOutcome:
        corpus, title = self._corpus, f"{self._run['model']} on {self._corpus.name}"
        stored = corpus.answers(self._run)
        missing = [shard for shard in shards if shard.shard_id not in stored]
        done = [(shard, stored[shard.shard_id]) for shard in shards if shard.shard_id in stored]
        problems = [_broken(shard, x.broken_lines, []) for shard, x in done if x.broken_lines]
        started, inferred = time.perf_counter(), 0
        if missing:
            total = sum(shard.bytes for shard in shards)
            seen = total - sum(shard.bytes for shard in missing)
            for shard, labelled in self._label(missing, problems):
                inferred, seen = inferred + labelled.documents, seen + shard.bytes
                if labelled.broken_lines:
                    problems.append(_broken(shard, labelled.broken_lines, labelled.first_broken))
                if self._runner.progress:
                    self._runner.progress(f"{title}, bytes", seen, total)
            work = f"{inferred:,} documents in {time.perf_counter() - started:.1f} s"
            log.info(f"{title}: {work}" + f", after {len(done):,} stored shards" * bool(done) + ".")
        else:
            self._write_record(self._run, ())
            log.info(f"{title}: all {len(shards):,} shards are stored; no inference was needed.")
        if problems:
            failures.append(
                f"{len(problems):,} of the {len(shards):,} shards of {corpus.name} are broken. "
                f"Everything else is stored.\n{described(problems)}"
            )
        return CorpusOutcome(self._run["model"], corpus.name, self._run["run_id"], inferred)

    def _label(self, shards: list[Shard], problems: list[str]) -> Iterable[tuple[Shard, Labelled]]:
        model, has_own = self._model, self._corpus.answers(self._own)
        with self._runner.executor(model) as (pool, workers):
            labels = pool.submit(worker.labels, model).result()
            self._run["label_source"] = model.info.source_of(labels)
            self._write_record(self._run, labels)
            for shard, labelled in each_shard(
                shards,
                lambda shard: pool.submit(label_shard, model, shard, shard.shard_id not in has_own),
                workers,
                problems,
            ):
                if model.has_changed():
                    raise LidwhError(f"{model.target} changed while it ran. Run it again.")
                if labelled.own_answers:
                    self._commit(self._own, shard, labelled, labelled.own_answers)
                self._commit(self._run, shard, labelled, labelled.answers)
                yield shard, labelled

    def _commit(self, run: Record, shard: Shard, labelled: Labelled, file: AnswerFile) -> None:
        if not file.labels <= {label["raw_label"] for label in run["labels"]}:
            self._write_record(run, file.labels)
        facts = (shard.shard_id, labelled.content, labelled.documents, labelled.broken_lines)
        self._corpus.commit_answers(run, facts, file.content)

    def _write_record(self, run: Record, labels: Iterable[str]) -> None:
        run["labels"] = mapped_labels(run, labels)
        self._corpus.write_run(run)


def _broken(shard: Shard, count: int, first: list[int]) -> str:
    lines = f": {', '.join(map(str, first))}{'…' * (count > len(first))}" if first else ""
    return f"{shard.name}: lines that are no document with a text, {count:,} in all{lines}"
