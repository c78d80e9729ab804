"""Labels texts by a policy, which is itself a model."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from lidwh.errors import LidwhError
from lidwh.predictors.answers import ArrowPredictor, answer, to_columns
from lidwh.predictors.base import Guess, repair
from lidwh.predictors.choose import choose_members
from lidwh.predictors.policy.file import AGREE, CASCADE, Member, Policy, read_policy
from lidwh.support.paths import StrPath


class Decision(NamedTuple):
    """A policy's answer. `language` is an ISO 639-3 code, and `label` the model's own."""

    language: str
    label: str
    score: float | None


class LoadedPolicy(ArrowPredictor):
    """Call it with a text. It gives a `Decision`, or None for a text that the policy drops."""

    def __init__(self, policy: Path | Policy, *, shares_weights: bool = False) -> None:
        self._policy = read_policy(policy) if isinstance(policy, Path) else policy
        models = choose_members(self._policy)
        self._members = [(each.load(shares_weights=shares_weights), each.steps) for each in models]
        self._shared = models if shares_weights else []
        self._meaning = cache(self._policy.meaning)

    def __reduce__(self) -> tuple[type, tuple[Policy]]:
        """Another process checks and loads the weights for itself."""
        return LoadedPolicy, (self._policy,)

    def __call__(self, text: str) -> Decision | None:
        if not isinstance(text, str):
            raise LidwhError("A policy is called with one text. Give many to its `label`.")
        return self.label([text])[0]

    def label(self, texts: Iterable[str]) -> list[Decision | None]:
        """Decide on many texts at once, which is much faster than one by one."""
        if isinstance(texts, str | bytes):
            raise LidwhError("`label` takes a list of texts. For one text, call policy(text).")
        answers = self._kept(pa.array(map(repair, texts), pa.large_string()))
        return [
            Decision(language, label, score)
            if (language := self._meaning(label).language)
            else None
            for label, score in zip(
                *answers.select(["raw_label", "score"]).to_pydict().values(), strict=True
            )
        ]

    def labels(self) -> frozenset[str]:
        """Every label that it can give as a model."""
        policy = self._policy
        known = {
            member.meaning(label).tag if policy.combine else label
            for member, (predictor, _) in zip(policy.models, self._members, strict=True)
            for label in predictor.labels()
        }
        return frozenset(self._spelt(x) for x in known if policy.least_score(x) < np.inf)

    def predict_arrow(self, texts: pa.Array, k: int) -> pa.RecordBatch:
        """Answer as a model, which abstains on the texts that the policy drops."""
        answers = self._kept(texts)
        coded = answers["raw_label"].dictionary_encode()
        spelt = pa.array(map(self._spelt, coded.dictionary.to_pylist()), pa.string())
        return answers.set_column(0, "raw_label", spelt.take(coded.indices))

    def _spelt(self, label: str) -> str:
        return self._meaning(label).tag if self._policy.respells_labels else label

    def _kept(self, texts: pa.Array) -> pa.RecordBatch:
        policy, said = self._policy, list[pa.RecordBatch]()
        is_open = np.ones(len(texts), bool)
        for member, (predictor, steps) in zip(policy.models, self._members, strict=True):
            asked = answer(predictor, texts.filter(is_open), steps, 1)
            said.append(asked.take(pa.array(is_open.cumsum() - 1, mask=~is_open)))
            if policy.combine == CASCADE:  # The next member is asked only where this one is unsure.
                is_open &= ~np.array([_is_sure(policy, x) for x in _votes(member, said[-1])], bool)
        for model in self._shared:
            model.require_unchanged()
        answers = combine(policy, said)
        return answers.take(pa.array(np.arange(len(texts)), mask=~is_kept(policy, answers)))


def load_policy(path: StrPath) -> LoadedPolicy:
    """Load a policy's models, if their weights are those that it was made with."""
    try:
        return LoadedPolicy(Path(path).expanduser().absolute())
    except LidwhError as error:
        raise LidwhError(f"Cannot load the policy {path}: {error}") from error


def is_kept(policy: Policy, answers: pa.RecordBatch) -> NDArray[np.bool_]:
    """Which of these answers reach their labels' thresholds."""
    coded = answers["raw_label"].dictionary_encode()
    least = [policy.least_score(label) for label in coded.dictionary.to_pylist()]
    bars = pa.array(least, pa.float32()).take(coded.indices)  # Scores are stored in 32 bits.
    passes = pc.greater_equal(answers["score"].fill_null(-np.inf), bars)
    return np.array(passes.fill_null(False), bool)


def combine(policy: Policy, said: Sequence[pa.RecordBatch]) -> pa.RecordBatch:
    """Combine the members' answers, by the rules that sql/commit/ensemble.sql has for runs."""
    if policy.combine is None:
        return said[0]
    rows = zip(*map(_votes, policy.models, said), strict=True)
    return to_columns([_decide(policy, votes) for votes in rows], 1)


class _Vote(NamedTuple):
    counts_as: str
    detail: str
    guess: Guess


def _votes(member: Member, answers: pa.RecordBatch) -> list[_Vote | None]:
    meaning = cache(member.meaning)

    def vote(raw: str | None, score: float | None) -> _Vote | None:
        label = meaning(raw)
        if raw is None or label.language is None:
            return None
        detail = (label.script or "") + (label.variety or "")
        return _Vote(member.counts_as.get(raw, label.language), detail, Guess(label.tag, score))

    return list(map(vote, answers["raw_label"].to_pylist(), answers["score"].to_pylist()))


def _is_sure(policy: Policy, vote: _Vote | None) -> bool:
    score = vote.guess.score if vote else None
    return score is not None and score >= float(np.float32(policy.cascade_threshold))


def _decide(policy: Policy, votes: Sequence[_Vote | None]) -> list[Guess]:
    if policy.combine == CASCADE:
        final = next((vote for vote in votes if _is_sure(policy, vote)), votes[-1])
        return [final.guess] if final else []
    cast = [vote for vote in votes if vote]
    if not cast:
        return []
    [(winner, count)] = Counter(vote.counts_as for vote in cast).most_common(1)
    if policy.combine == AGREE:
        return [cast[0].guess] if count == len(votes) else []
    winners = [vote for vote in cast if vote.counts_as == winner]
    details = Counter(vote.detail for vote in winners if vote.detail)
    chosen = max(winners, key=lambda vote: details[vote.detail])
    return [Guess(chosen.guess.label, count / len(votes))]
