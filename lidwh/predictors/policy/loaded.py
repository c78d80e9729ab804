"""Labels texts by a policy, which is itself a model."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lidwh.errors import LidwhError
from lidwh.predictors.answers import ArrowPredictor, answer, with_runner_up
from lidwh.predictors.base import Predictor
from lidwh.predictors.choose import choose_members
from lidwh.predictors.policy.combining import Mask
from lidwh.predictors.policy.documents import DocumentFacts, text_column
from lidwh.predictors.policy.file import Policy, least_of, read_policy
from lidwh.predictors.policy.sorting import Kind, Sorted, Sorter
from lidwh.support.crawl_fields import Fields, Record, Records
from lidwh.support.paths import StrPath

Loaded = dict[int, tuple[Predictor, tuple[str, ...]]]  # Each model, with its preprocessing.


class Decision(NamedTuple):
    """A policy's answer. `language` is an ISO 639-3 code, and `label` the model's own."""

    language: str
    label: str
    score: float | None


class LoadedPolicy(ArrowPredictor):
    """Call it with a text or a document. It gives a `Decision`, or None for one that it drops."""

    def __init__(self, policy: Path | Policy, *, shares_weights: bool = False) -> None:
        self._policy = read_policy(policy) if isinstance(policy, Path) else policy
        models = choose_members(self._policy)
        self._members: Loaded = {
            number: (model.load(shares_weights=shares_weights), model.steps)
            for number, model in models.items()
        }
        self._shared = list(models.values()) if shares_weights else []
        self._sorter, self._needed = Sorter(self._policy), self._policy.needed_fields

    def __reduce__(self) -> tuple[type, tuple[Policy]]:
        """Another process checks and loads the weights for itself."""
        return LoadedPolicy, (self._policy,)

    def __call__(self, document: str | Record) -> Decision | None:
        if not isinstance(document, str | Mapping):
            raise LidwhError("A policy is called with one text. Give many to its `label`.")
        return self.label([document])[0]

    def label(self, documents: Iterable[str | Record]) -> list[Decision | None]:
        """Decide on many texts, or on dicts of documents' fields. It is much faster than singly."""
        if isinstance(documents, str | bytes | Mapping):
            raise LidwhError("`label` takes a list of texts. For one text, call policy(text).")
        found = self._sort(*self._read(list(documents)))
        kinds = map(found.kinds.__getitem__, found.codes.tolist())
        return [
            Decision(str(kind.meaning.language), str(kind.label), score) if is_kept else None
            for kind, score, is_kept in zip(
                kinds, found.scores.to_pylist(), found.is_kept.tolist(), strict=True
            )
        ]

    def _read(self, documents: list[str | Record]) -> tuple[pa.Array, DocumentFacts | None]:
        texts = [each for each in documents if isinstance(each, str)]
        if texts and self._needed:
            self._policy.require_only_texts()
        if len(texts) == len(documents) and not self._needed:
            return text_column(texts, pa.large_string()), None
        names = (fields := self._policy.fields or Fields()).names("text")
        rows = [each if isinstance(each, Mapping) else {names[0]: each} for each in documents]
        texts = (records := Records(rows)).first_of(names)
        if not all(isinstance(text, str) for text in texts):
            raise LidwhError(f"Give texts, or dicts with a text in {' or '.join(names)}.")
        return text_column(texts, pa.large_string()), DocumentFacts(records, texts, fields)

    def labels(self) -> frozenset[str]:
        """Every label that it can give as a model."""
        policy = self._policy
        known = {
            policy.models[number].meaning(label).tag if policy.combine else label
            for number, (predictor, _) in self._members.items()
            if policy.combine or number == 0
            for label in predictor.labels()
        }
        kinds = [kind for x in known if (kind := self._sorter.kind(0, x)).least < np.inf]
        rules = (rule for rule in policy.classes.values() if least_of(rule.threshold) < np.inf)
        kinds += [self._sorter.kind(rule.model, label) for rule in rules for label in rule.labels]
        return frozenset(filter(None, map(self._spelt, kinds)))

    def predict_arrow(self, texts: pa.Array, k: int) -> pa.RecordBatch:
        """Answer as a model, which abstains on the texts that the policy drops."""
        found = self._sort(texts, None)
        columns = {"raw_label": found.texts(self._spelt), "score": found.scores}
        return pa.record_batch({x: pc.if_else(found.is_kept, columns[x], None) for x in columns})

    def _spelt(self, kind: Kind) -> str | None:
        return kind.meaning.tag if self._policy.respells_labels else kind.label

    def _sort(self, texts: pa.Array, facts: DocumentFacts | None) -> Sorted:
        found = self._sorter.sort(_Asked(self._policy, self._members, texts, facts))
        for model in self._shared:
            model.require_unchanged()
        return found


class _Asked:
    """Some documents, on which each model runs only if, and where, its answer is needed."""

    def __init__(
        self, policy: Policy, members: Loaded, texts: pa.Array, facts: DocumentFacts | None
    ) -> None:
        self._policy, self._members, self._texts, self._given = policy, members, texts, facts
        self._whole: dict[int, pa.RecordBatch] = {}

    @cached_property
    def _facts(self) -> DocumentFacts:
        return self._given or DocumentFacts(Records([]), self._texts.to_pylist(), Fields())

    def answers(self, model: int, wanted: Mask | None) -> pa.RecordBatch:
        if model in self._whole:
            return self._whole[model]
        if model not in self._members:
            return self._whole.setdefault(model, self._facts.own_answers())
        (predictor, steps), k = self._members[model], 1 + self._policy.models[model].runner_up
        texts = self._texts if wanted is None else self._texts.filter(wanted)
        said = with_runner_up(answer(predictor, texts, steps, k))
        if wanted is None:
            return self._whole.setdefault(model, said)
        return said.take(pa.array(wanted.cumsum() - 1, mask=~wanted))

    def scripts(self) -> pa.Array:
        return self._facts.scripts()

    def matches(self, condition: str) -> Mask:
        return self._facts.matches(condition)


def load_policy(path: StrPath) -> LoadedPolicy:
    """Load a policy's models, if their weights are those that it was made with."""
    try:
        return LoadedPolicy(Path(path).expanduser().absolute())
    except LidwhError as error:
        raise LidwhError(f"Cannot load the policy {path}: {error}") from error
