"""Stores a corpus's new list of shards and its answers, so that nothing stored is ever lost."""

import logging
import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from lidwh.corpus.known_answers import DAMAGE, KnownAnswers
from lidwh.corpus.labelling import Reading, describe_shard
from lidwh.corpus.shards import Shard, ShardError, is_remote, shards_of
from lidwh.corpus.tasks import Failures, Workers, described
from lidwh.errors import LidwhError, listing
from lidwh.predictors.policy.file import OWN_LABELS
from lidwh.version import VERSION
from lidwh.warehouse.answer_files import (
    Answers,
    NewAnswers,
    have_same_answers,
    labels_in,
    with_answers,
)
from lidwh.warehouse.corpora import CorpusFolder
from lidwh.warehouse.corrections import labels_of_run
from lidwh.warehouse.record_files import now
from lidwh.warehouse.records import Corpus, CorpusRun, Provenance, RunKind, fields_of
from lidwh.warehouse.schemas import MAX_LABELS
from lidwh.warehouse.store import digest

log = logging.getLogger(__name__)

LARGE_SHARD_BYTES = 30_000_000

_PASSING = "passing"
_OWN = Provenance(model=OWN_LABELS, kind=RunKind.OWN_LABELS, origin="the corpus")


class CorpusUpdate:
    """One ingest's writes to a corpus. Hold the lock "shards" while it is used.

    Answers are filed under a shard's id, and no view sees them until the stored list has that id.
    The list is stored only once a model has answers for it, so a mistaken command changes nothing.
    """

    def __init__(self, folder: CorpusFolder, corpus: Corpus) -> None:
        self.folder, self.corpus, self.shards = folder, corpus, shards_of(corpus)
        self.runs = {run.run_id: run for run in folder.runs()}
        self.known = KnownAnswers(folder, self.runs.values())
        self._earlier, self._is_listed = folder.record(), False
        self._earlier_ids = {x.shard: x.shard_id for x in (self._earlier or corpus).shards}
        self._own_id, self._has_too_many_labels = digest(folder.name, OWN_LABELS), False

    def open_run(self, run_id: str, provenance: Provenance) -> CorpusRun:
        """The stored run that has this id, or else one that is yet to be stored."""
        if (stored := self.runs.get(run_id)) and not stored.is_damaged:
            return stored
        files = self.known.by_shard_id(stored).values() if stored else ()
        return CorpusRun(
            **fields_of(Provenance, provenance),
            run_id=run_id,
            corpus=self.folder.name,
            emitted_labels=tuple(sorted(set().union(*map(labels_in, files)))),
            lidwh_version=VERSION,
            finished_at=now(),
            chosen_at=now(),
        )

    def answers(self, run: CorpusRun) -> dict[Shard, Answers]:
        """A run's files for the shards as they are now."""
        files = self.known.by_shard_id(run)
        return {shard: files[shard.shard_id] for shard in self.shards if shard.shard_id in files}

    def workspace(self, shard: Shard, run_key: str = _PASSING) -> Path | None:
        """A folder for the work on a large shard. With a run's key it outlasts a kill."""
        if shard.bytes < LARGE_SHARD_BYTES:
            return None
        folder = self.folder.path / "unfinished" / f"{run_key}-{shard.shard_id}"
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def _clear_workspaces(self) -> None:
        """Delete those that nothing resumes from, and any file that a killed worker left."""
        listed = {shard.shard_id for shard in self.shards}
        for folder in self.folder.path.glob("unfinished/*"):
            key, _, shard_id = folder.name.partition("-")
            if key == _PASSING or (self._is_listed and shard_id not in listed):
                shutil.rmtree(folder, ignore_errors=True)
            for file in folder.glob("*.tmp"):
                file.unlink()

    def lacks_own_labels(self, shard: Shard) -> bool:
        """Whether the labels that a shard came with, if any, are yet to be stored."""
        own = self.runs.get(self._own_id)
        return not own or own.is_damaged or shard.shard_id not in self.known.by_shard_id(own)

    def reuse_answers(self, workers: Workers) -> None:
        """Give every run's answers to the shards that were only moved, touched or repacked."""
        failures: Failures = {}
        unknown = [shard for shard in self.shards if not self.known.any_for(shard)]
        if is_remote(self.corpus.root) and not self.known.has_others_than(self.shards):
            unknown = []  # Nothing has moved, so no new shard need be fetched to see.
        likely = self.known.likely_known(unknown, workers, failures)
        self._refuse_mistaken_settings(failures)
        recognised = 0
        for shard, (reading, own) in workers.each_shard(
            describe_shard,
            likely,
            failures,
            lambda shard: [shard, self.workspace(shard)],
            tolerated=ShardError,
        ):
            if self._donors(shard, reading.content):
                self.store_own_labels(shard, reading, own)
                self._copy_answers(shard, reading, own.file)
                recognised += 1
        self._refuse_mistaken_settings(failures)
        self._complete_reuse()
        if recognised:
            log.info(f"{recognised:,} shards have moved or been touched, and keep their answers.")

    def _complete_reuse(self) -> None:
        """Copy what an interrupted `reuse_answers` did not, or a run has for a twin of a shard."""
        for shard in self.shards:
            if not (file := self.known.any_for(shard)) or not self._lacking(shard):
                continue
            reading = Reading(self.known.hash_of(file), file.documents, file.broken_lines, [])
            self._copy_answers(shard, reading, file.path)

    def _lacking(self, shard: Shard) -> list[CorpusRun]:
        return [
            run
            for run in self.runs.values()
            if run.run_id != self._own_id and shard.shard_id not in self.known.by_shard_id(run)
        ]

    def _donors(self, shard: Shard, content: str) -> list[tuple[CorpusRun, Answers]]:
        """Of a run's files for the same texts, the one of the same name has the shard's sample."""
        earlier_id = self._earlier_ids.get(shard.name)
        return [
            (run, max(files, key=lambda answers: answers.shard_id == earlier_id))
            for run in self._lacking(shard)
            if (files := self.known.by_content(run, content))
        ]

    def _copy_answers(self, shard: Shard, reading: Reading, documents: Path | bytes) -> None:
        for run, donor in self._donors(shard, reading.content):
            try:
                copy = with_answers(documents, donor.path, self.workspace(shard))
            except DAMAGE:  # Then the shard is labelled again.
                continue
            self._commit(run, shard, reading._replace(content=donor.content), copy)

    def _refuse_mistaken_settings(self, failures: Failures) -> None:
        earlier, corpus = self._earlier, self.corpus
        if not earlier or (earlier.location, earlier.fields) == (corpus.location, corpus.fields):
            return
        labelled = {shard.name for shard in shards_of(earlier) if self.known.any_for(shard)}
        if lost := {shard: error for shard, error in failures.items() if shard.name in labelled}:
            raise LidwhError(
                f"{corpus.corpus} stays as it was, since these labelled shards cannot be read at "
                f"that place or with that text field:\n{described(lost)}"
            )

    def store_answers(
        self, run: CorpusRun, shard: Shard, reading: Reading, new: NewAnswers
    ) -> CorpusRun:
        """Store a run's new answers for a shard, and return its record as it then is."""
        other = self.known.any_for(shard)
        if other and self.known.hash_of(other) == reading.content:
            # By this name a run that was removed and is made again finds its samples.
            reading = reading._replace(content=other.content)
        if len(new.labels) > MAX_LABELS:
            raise LidwhError(f"it gave over {MAX_LABELS:,} different labels.")
        run = self.write_run(run, new.labels)
        self._commit(run, shard, reading, new)
        return run

    def store_own_labels(self, shard: Shard, reading: Reading, own: NewAnswers) -> None:
        """Store the labels that a shard came with, if it has any."""
        if not own.labels:
            return
        known = labels_of_run(self.runs[self._own_id]) if self._own_id in self.runs else set()
        if len(known | own.labels) > MAX_LABELS:
            if not self._has_too_many_labels:
                log.warning(
                    f"{self.corpus.corpus} has over {MAX_LABELS:,} different labels of its own, "
                    f"such as {listing(sorted(own.labels)[:3])}, so no more are stored. Name the "
                    "field that holds the language with --label-column, or give --label-column "
                    "none."
                )
            self._has_too_many_labels = True
            return
        run = self.write_run(self.open_run(self._own_id, _OWN), own.labels)
        if shard.shard_id in self.known.by_shard_id(run):
            return
        # A sample of the same texts under other labels says nothing of these.
        earlier = self.known.by_content(run, reading.content)
        content = reading.content + (shard.shard_id if earlier else "")
        with suppress(*DAMAGE):
            content = next(
                (x.content for x in earlier if have_same_answers(own.file, x.path)), content
            )
        self._commit(run, shard, reading._replace(content=content), own)

    def _commit(self, run: CorpusRun, shard: Shard, reading: Reading, new: NewAnswers) -> None:
        counts = reading.documents, reading.broken_lines
        answers = self.folder.commit_answers(run, shard.shard_id, reading.content, counts, new.file)
        self.known.add(run, answers)

    def write_run(self, run: CorpusRun, labels: Iterable[str] = ()) -> CorpusRun:
        """Store a run's record if it has changed, or lacks some of these labels."""
        if new := set(labels) - labels_of_run(run):
            run = replace(run, emitted_labels=tuple(sorted({*run.emitted_labels, *new})))
        if run != self.runs.get(run.run_id):
            self.folder.write_run(self.corpus, run)
            self.runs[run.run_id] = run
        return run

    def store_list(self) -> None:
        """Make the new list of shards the corpus's."""
        if not self._is_listed:
            self.folder.write_record(self.corpus)
        self._is_listed = True

    def finish(self) -> None:
        """Delete the files whose answers have been copied to a listed shard, and no others."""
        self._clear_workspaces()
        if not self._is_listed:
            return
        for run in self.runs.values():
            listed = set(self.answers(run).values())
            contents = {answers.content for answers in listed}
            for answers in set(self.known.by_shard_id(run).values()) - listed:
                if answers.content in contents:
                    answers.path.unlink()
        self.folder.publish_runs(self.corpus)
