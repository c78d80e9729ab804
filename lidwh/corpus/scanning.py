"""Applies a policy to a corpus's stored answers. No shard is read, and no model runs."""

from collections.abc import Iterator, Sequence
from itertools import starmap
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lidwh.corpus.classes import require_scripts
from lidwh.corpus.conditions import matches
from lidwh.corpus.scope import CorpusScope
from lidwh.corpus.shards import Shard
from lidwh.errors import LidwhError
from lidwh.predictors.policy.combining import Mask
from lidwh.predictors.policy.documents import HOST, is_equal
from lidwh.predictors.policy.file import Policy
from lidwh.predictors.policy.sorting import Sorted, Sorter
from lidwh.support.overlap import overlapped
from lidwh.warehouse.answer_files import AnswerReader, Answers, read_columns
from lidwh.warehouse.batches import with_columns
from lidwh.warehouse.records import CorpusRun, RunKind
from lidwh.warehouse.schemas import DOCUMENTS

_BATCH_ROWS = 100_000


class Applied(NamedTuple):
    """A policy, and the run that has the answers of each of its models."""

    policy: Policy
    runs: list[CorpusRun]


class StoredBatch(NamedTuple):
    """Some documents. `facts` has their stored columns, and `shard_number` in its scan."""

    facts: pa.RecordBatch
    said: list[pa.RecordBatch]

    def answers(self, model: int, wanted: Mask | None) -> pa.RecordBatch:
        """One of the policy's models' answers."""
        return self.said[model]

    def scripts(self) -> pa.Array:
        """The script that each text is written in."""
        return self.facts["script"]

    def matches(self, condition: str) -> Mask:
        """Which documents meet a condition."""
        field, _, value = condition.partition("=")
        if field == HOST:
            return is_equal(self.facts[HOST], value)
        return np.array(self.facts[condition], bool)


class Scan:
    """Every document that a policy's first model has labelled, in batches with the decisions."""

    def __init__(self, corpus: CorpusScope, applied: Applied, columns: Sequence[str] = ()) -> None:
        self._policy, runs = applied
        self._files = list(map(corpus.answers, runs))
        self.shards: list[tuple[Shard, Answers]] = list(self._files[0].items())
        for run, files in zip(runs, self._files, strict=True):
            if self._files[0].keys() - files.keys() and run.kind is not RunKind.OWN_LABELS:
                raise LidwhError(
                    f"{run.model} has not labelled every shard that {runs[0].model} has. Run: "
                    f"lidwh ingest --model {run.spec or run.model} --corpus {corpus.name}"
                )
        conditions, needed = self._policy.conditions, ["position", *columns]
        self._matches = {x: matches(corpus, x) for x in conditions if not x.startswith(f"{HOST}=")}
        needed += [HOST] if len(self._matches) < len(conditions) else []
        if any(rule.script for rule in self._policy.classes.values()):
            require_scripts(corpus, runs[0])
            needed.append("script")
        self._columns = list(dict.fromkeys([*needed, *self._policy.models[0].guess_columns]))

    def __iter__(self) -> Iterator[tuple[StoredBatch, Sorted]]:
        sorter = Sorter(self._policy)

        def sort(pieces: list[StoredBatch]) -> tuple[StoredBatch, Sorted]:
            facts, said = zip(*pieces, strict=True)
            by_model = [pa.concat_batches(each) for each in zip(*said, strict=True)]
            batch = StoredBatch(pa.concat_batches(facts), by_model)
            return batch, sorter.sort(batch)

        return overlapped(sort, self._pieces())

    def _pieces(self) -> Iterator[list[StoredBatch]]:
        """Small shards are taken together, since each batch has a fixed cost."""
        waiting, rows = [], 0
        for number in range(len(self.shards)):
            for piece in self._read(number):
                waiting.append(piece)
                if (rows := rows + len(piece.facts)) >= _BATCH_ROWS:
                    yield waiting
                    waiting, rows = [], 0
        if waiting:
            yield waiting

    def _read(self, number: int) -> Iterator[StoredBatch]:
        shard, answers = self.shards[number]
        own, *others = (member.guess_columns for member in self._policy.models)
        readers = [
            AnswerReader(files[shard].path, names) if shard in files else None
            for files, names in zip(self._files[1:], others, strict=True)
        ]
        for facts in read_columns(answers.path, self._columns):
            said = [facts.select(own)]
            for reader, names in zip(readers, others, strict=True):
                unlabelled = facts.select(["position"]), pa.schema(map(DOCUMENTS.field, names))
                said.append(reader.take(len(facts)) if reader else with_columns(*unlabelled))
            facts = facts.append_column("shard_number", np.full(len(facts), number, np.int32))
            for condition, found in self._matches.items():
                is_met = np.isin(facts["position"].to_numpy(), found[shard.shard_id])
                facts = facts.append_column(condition, is_met)
            yield StoredBatch(facts, said)


def decisions(
    corpus: CorpusScope, applied: Applied, columns: Sequence[str], checksums: pa.Array | None = None
) -> tuple[pa.Schema, Iterator[pa.RecordBatch]]:
    """Each document's class and whether it is kept, with some columns of corpus_predictions.

    With `checksums`, only the documents that have one of them.
    """
    stored = [name for name in columns if name in DOCUMENTS.names]
    scan, made = Scan(corpus, applied, stored), [name for name in columns if name not in stored]
    of_shards = {
        "corpus": pa.array([corpus.name for _ in scan.shards], pa.string()),
        "shard": pa.array([shard.name for shard, _ in scan.shards], pa.string()),
        "content": pa.array([answers.content for _, answers in scan.shards], pa.string()),
    }
    coded = dict.fromkeys(["language", *made], pa.dictionary(pa.int32(), pa.string()))
    schema = pa.schema([*coded.items(), ("is_kept", pa.bool_()), *map(DOCUMENTS.field, stored)])

    def rows(batch: StoredBatch, found: Sorted) -> pa.RecordBatch:
        of_kinds = {
            "language": [kind.name for kind in found.kinds],
            "run_id": [applied.runs[kind.model].run_id for kind in found.kinds],
        }
        values = [
            pa.array(of_kinds[name], pa.string()).dictionary_encode().take(found.codes)
            if name in of_kinds
            else pa.DictionaryArray.from_arrays(batch.facts["shard_number"], of_shards[name])
            for name in coded
        ]
        facts = [found.scores if name == "score" else batch.facts[name] for name in stored]
        whole = pa.record_batch([*values, found.is_kept, *facts], schema)
        return whole if checksums is None else whole.filter(pc.is_in(whole["checksum"], checksums))

    return schema, starmap(rows, scan)
