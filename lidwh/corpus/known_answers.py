"""Finds the answers that runs have for a shard's texts, whatever the shard was called then."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property

import pyarrow as pa

from lidwh.corpus.labelling import opening_of
from lidwh.corpus.shards import Shard, ShardError
from lidwh.corpus.tasks import Failures, Workers
from lidwh.warehouse.answer_files import OPENING_DIGITS, Answers
from lidwh.warehouse.corpora import CorpusFolder
from lidwh.warehouse.records import CorpusRun

DAMAGE = (OSError, pa.ArrowException)  # What reading a damaged file raises.


class KnownAnswers:
    """The files of some runs on one corpus, by shard id and by the hash of their texts."""

    def __init__(self, folder: CorpusFolder, runs: Iterable[CorpusRun]) -> None:
        self._files = {run.run_id: folder.answers(run) for run in runs}
        self._hashes: dict[str, str] = {}

    def by_shard_id(self, run: CorpusRun) -> dict[str, Answers]:
        """All of a run's files."""
        return self._files.setdefault(run.run_id, {})

    def by_content(self, run: CorpusRun, content_hash: str) -> list[Answers]:
        """A run's files for some texts."""
        return self._by_hash.get(content_hash, {}).get(run.run_id, [])

    def any_for(self, shard: Shard) -> Answers | None:
        """Any run's file for a shard as it is now."""
        found = (files[shard.shard_id] for files in self._files.values() if shard.shard_id in files)
        return next(found, None)

    def has_others_than(self, shards: Iterable[Shard]) -> bool:
        """Whether any run has a file that is for none of these shards."""
        listed = {shard.shard_id for shard in shards}
        return any(files.keys() - listed for files in self._files.values())

    def hash_of(self, answers: Answers) -> str:
        """The hash of the texts that a file is for. It is empty if a damaged file cannot tell."""
        if answers.content not in self._hashes:
            with suppress(*DAMAGE):
                self._hashes[answers.content] = answers.content_hash()
        return self._hashes.get(answers.content, "")

    def add(self, run: CorpusRun, answers: Answers) -> None:
        """Take note of a file that was just stored."""
        self.by_shard_id(run)[answers.shard_id] = answers

    def likely_known(
        self, shards: Sequence[Shard], workers: Workers, failures: Failures
    ) -> list[Shard]:
        """The shards that begin as a labelled one does. Only those need be read to know."""
        if not (shards and self._by_hash):
            return []
        known = {content_hash[:OPENING_DIGITS] for content_hash in self._by_hash}
        openings = workers.each_shard(
            opening_of, shards, failures, tolerated=ShardError, only_glances=True
        )
        return [shard for shard, opening in openings if opening in known]

    @cached_property
    def _by_hash(self) -> dict[str, dict[str, list[Answers]]]:
        found: dict[str, dict[str, list[Answers]]] = {}
        for run_id, files in self._files.items():
            for answers in files.values():
                found.setdefault(self.hash_of(answers), {}).setdefault(run_id, []).append(answers)
        found.pop("", None)
        return found
