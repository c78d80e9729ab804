"""Combines several models' answers, by the rules that sql/commit/ensemble.sql has for runs."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from lidwh.predictors.answers import to_columns
from lidwh.predictors.base import Guess
from lidwh.predictors.policy.file import AGREE, CASCADE, Member, Policy

Mask = NDArray[np.bool_]


def combine(policy: Policy, ask: Callable[[int, Mask | None], pa.RecordBatch]) -> pa.RecordBatch:
    """`ask` gives a member's answers, which may be null outside a mask."""
    if policy.combine is None:
        return ask(0, None)
    votes, is_open = [], None
    for number, member in enumerate(policy.models):
        votes.append(own := _votes(member, ask(number, is_open)))
        if policy.combine == CASCADE:  # The next member is asked only where this one is unsure.
            is_unsure = ~np.array([_is_sure(policy, vote) for vote in own], bool)
            is_open = is_unsure if is_open is None else is_open & is_unsure
    return to_columns([_decide(policy, row) for row in zip(*votes, strict=True)], 1)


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
