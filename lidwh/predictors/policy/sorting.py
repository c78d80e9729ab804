"""Gives each document its class, its rank and its fate under a policy.

Sampling, filtering and a loaded policy all decide through this, so they keep the same documents.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from lidwh.languages.labels import Label
from lidwh.languages.scripts import codes_for
from lidwh.predictors.policy.combining import Mask, combine
from lidwh.predictors.policy.file import Policy, Rule, least_of

Codes = NDArray[np.integer[Any]]

_GUESSES = (("raw_label", "score"), ("second_label", "second_score"))


class Batch(Protocol):
    """Some documents. A policy asks only for what it needs of them."""

    def answers(self, model: int, wanted: Mask | None) -> pa.RecordBatch:
        """One of the policy's models' answers for all. Those not `wanted` may be null."""

    def scripts(self) -> pa.Array:
        """The script that each text is written in."""

    def matches(self, condition: str) -> Mask:
        """Which documents meet a condition, given as FIELD=VALUE."""


class Kind(NamedTuple):
    """What a policy makes of one label, on texts in one script."""

    name: str | None  # Its class. None if the label names no language.
    model: int
    label: str | None
    meaning: Label
    least: float
    rule: Rule | None


class Sorted(NamedTuple):
    """A policy's decisions. Each document's code is the place of its kind."""

    kinds: list[Kind]
    codes: Codes
    scores: pa.Array
    ranks: NDArray[np.float32]  # What its threshold is compared with.
    is_kept: Mask

    def texts(self, of: Callable[[Kind], str | None]) -> pa.Array:
        """A column that has some text of each document's kind."""
        return pa.array(list(map(of, self.kinds)), pa.string()).take(self.codes)


class Sorter:
    """Applies one policy."""

    def __init__(self, policy: Policy) -> None:
        self._policy, self.kind = policy, cache(self._kind)
        self._rules: dict[tuple[int, str | None], list[tuple[str, Rule]]] = {}
        for name, rule in sorted(policy.classes.items(), key=lambda x: x[1].script is None):
            for label in rule.labels:
                self._rules.setdefault((rule.model, label), []).append((name, rule))
        rules = policy.classes.values()
        self._by_script = {(x.model, label) for x in rules if x.script for label in x.labels}
        self._other_models = list(dict.fromkeys(rule.model for rule in rules if rule.model))
        self._conditions = policy.conditions

    def sort(self, batch: Batch) -> Sorted:
        """Decide on some documents. A class from another model has the first claim to one."""
        found = self._by_model(batch, 0, combine(self._policy, batch.answers))
        for model in reversed(self._other_models):
            own = self._by_model(batch, model, batch.answers(model, None))
            is_its = np.array([kind.rule is not None for kind in own.kinds], bool)[own.codes]
            takes = own.is_kept | (is_its & ~found.is_kept)
            found = Sorted(
                [*found.kinds, *own.kinds],
                np.where(takes, own.codes + len(found.kinds), found.codes),
                pc.if_else(takes, own.scores, found.scores),
                np.where(takes, own.ranks, found.ranks),
                own.is_kept | found.is_kept,
            )
        return found

    def _kind(self, model: int, label: str | None, script: str | None = None) -> Kind:
        meaning = self._policy.meaning(label, model)
        if label is None or meaning.language is None:
            return Kind(None, model, label, meaning, np.inf, None)
        for name, rule in self._rules.get((model, label), []):
            if rule.script is None or rule.script in codes_for(script or ""):
                return Kind(name, model, label, meaning, least_of(rule.threshold), rule)
        least = np.inf if model else self._policy.least_score(label)
        return Kind(meaning.language, model, label, meaning, least, None)

    def _by_model(self, batch: Batch, model: int, answers: pa.RecordBatch) -> Sorted:
        labels, codes = _coded(answers["raw_label"])
        if self._by_script.intersection((model, label) for label in labels):
            scripts, script_codes = _coded(batch.scripts())
            pairs, codes = _coded(pa.array(codes * len(scripts) + script_codes))
            places = (divmod(pair, len(scripts)) for pair in pairs)
            kinds = [self.kind(model, labels[label], scripts[script]) for label, script in places]
        else:
            kinds = [self.kind(model, label) for label in labels]
        ranks = np.fmax(answers["score"].to_numpy(zero_copy_only=False), -np.inf)  # For null.
        if any(kind.rule and kind.rule.ranking for kind in kinds):
            support = _mean_support(batch, kinds, codes)
            ranks = np.where(np.isnan(support), ranks, support.astype(np.float32))
        bars = np.array([kind.least for kind in kinds], np.float32)[codes]  # As scores are stored.
        is_kept = (ranks >= bars) & (bars < np.inf)
        for condition in self._conditions:
            applies = [
                condition in self._policy.drop or bool(kind.rule and condition in kind.rule.drop)
                for kind in kinds
            ]
            if any(applies):
                is_kept &= ~(np.array(applies)[codes] & batch.matches(condition))
        return Sorted(kinds, codes, answers["score"], ranks, is_kept)


def _coded(column: pa.Array) -> tuple[list[Any], Codes]:
    coded = column.dictionary_encode("encode")
    return coded.dictionary.to_pylist(), coded.indices.to_numpy()


def _mean_support(batch: Batch, kinds: list[Kind], codes: Codes) -> NDArray[np.float64]:
    """NaN for a document whose class has no ranking."""
    rankings = [{x.model: x for x in kind.rule.ranking} if kind.rule else {} for kind in kinds]
    total = np.zeros(len(codes))
    for model in sorted(set[int]().union(*rankings)):
        opinions = [ranking.get(model) for ranking in rankings]
        said = batch.answers(model, np.array([x is not None for x in opinions])[codes])
        by_score = np.array([bool(x and x.by_score) for x in opinions])[codes]
        for label_column, score_column in _GUESSES:
            if label_column not in said.schema.names:
                continue
            labels, their_codes = _coded(said[label_column])
            places = {label: place for place, label in enumerate(labels)}
            agrees = np.zeros((len(kinds), len(labels)), bool)
            for number, opinion in enumerate(opinions):
                for label in places.keys() & opinion.labels if opinion else ():
                    agrees[number, places[label]] = True
            scores = said[score_column].to_numpy(zero_copy_only=False)
            is_probability = by_score & (scores >= 0) & (scores <= 1)
            total += agrees[codes, their_codes] * np.where(is_probability, scores, 1)
    total /= np.array([len(ranking) or np.nan for ranking in rankings])[codes]
    return total
