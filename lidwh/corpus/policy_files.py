"""Makes a policy of a corpus's classes, and finds the runs that a policy's file stands for."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from lidwh.corpus.classes import LanguageClass, script_of
from lidwh.corpus.scanning import Applied
from lidwh.corpus.scope import CorpusScope
from lidwh.errors import LidwhError
from lidwh.exchange.policies import member_of_corpus_run, policy_of_corpus_run
from lidwh.predictors.policy.file import (
    OWN_LABELS,
    Member,
    Opinion,
    Policy,
    Rule,
    Threshold,
    read_policy,
)
from lidwh.predictors.spec import parse_spec
from lidwh.predictors.weights import content_hash
from lidwh.support.paths import as_typed
from lidwh.warehouse.corrections import corrected_labels
from lidwh.warehouse.records import CorpusRun, RunKind
from lidwh.warehouse.store import digest


class Support(msgspec.Struct, frozen=True):
    """One run's part in a class's ranking."""

    run_id: str
    labels: tuple[str, ...]
    by_score: bool


class Choice(NamedTuple):
    """What is to be kept of one of a run's classes."""

    run: CorpusRun
    own: LanguageClass
    threshold: Threshold
    ranking: tuple[Support, ...] = ()
    drop: tuple[str, ...] = ()


def build_policy(
    corpus: CorpusScope, run: CorpusRun, choices: Iterable[Choice], **more: Any
) -> Applied:
    """The policy on a run that makes these choices. `more` are its other keys."""
    runs, ranked = {run.run_id: run}, set[str]()

    def number(run_id: str, name: str) -> int:
        if (found := corpus.run_with_id(run_id)) is None:
            raise LidwhError(
                f"The plan for {name} ranks by the run {run_id}, which is gone. Ingest its model "
                "again, or give `lidwh corpus sample` another --second-opinion."
            )
        runs.setdefault(run_id, found)
        return list(runs).index(run_id)

    classes, thresholds = dict[str, Rule](), dict[str, Threshold]()
    for labeller, (name, labels, script), threshold, ranking, drop in choices:
        is_plain = not (ranking or drop or script_of(name)) and labeller.run_id == run.run_id
        if is_plain or name in classes:  # Another model has taken this one over.
            thresholds |= dict.fromkeys(labels, threshold)
            continue
        ranked.update(each.run_id for each in ranking)
        classes[name] = Rule(
            model=number(labeller.run_id, name),
            labels=labels,
            script=script,
            drop=drop,
            ranking=tuple(Opinion(number(x.run_id, name), x.labels, x.by_score) for x in ranking),
            threshold=threshold,
        )
    members = [
        replace(
            member_of_corpus_run(corpus.record, x), runner_up=x.top_k > 1 and x.run_id in ranked
        )
        for x in runs.values()
    ]
    given: dict[str, Any] = {"other_labels": "drop", "verified": False} | more
    policy = Policy(
        lidwh_policy=1, models=tuple(members), classes=classes, thresholds=thresholds, **given
    )
    if classes or policy.needed_fields:
        fields = corpus.record.fields if policy.needed_fields and corpus.record.fields else None
        policy = replace(policy, lidwh_policy=2, fields=fields)
    return Applied(policy, list(runs.values()))


def rules_digest(policy: Policy, runs: Sequence[CorpusRun]) -> str:
    """The same for two policies that keep the same documents, wherever their models lie."""
    rules = msgspec.to_builtins(replace(policy, evidence={}))
    models = [msgspec.to_builtins(replace(member, model="")) for member in policy.models]
    return digest(rules | {"models": models}, [run.options for run in runs])


def texts_digest(content_hashes: Iterable[str]) -> str:
    """The same for two corpora whose shards have the same texts. A proof is about those."""
    return digest(sorted(content_hashes))


def stored_texts_digest(corpus: CorpusScope) -> str:
    """That of a corpus as it was last ingested."""
    files = corpus.files_of_any_run().values()
    return texts_digest(each.content_hash() for each in files if each.documents)


def policy_to_audit(corpus: CorpusScope, file: Path, model: str | None) -> Applied:
    """Like `applied_policy`, for sampling. An ensemble's classes are those of its own run."""
    applied = applied_policy(corpus, file)
    if applied.policy.combine:
        if (own := _own_run(corpus, file)) is None:
            raise LidwhError(
                f"{corpus.name} has no run of the ensemble in {file}. Make one with `lidwh ingest "
                f"--model {file} --corpus {corpus.name}`, and then sample again."
            )
        applied = Applied(policy_of_corpus_run(corpus.record, own), [own])
    if model and corpus.run(model).run_id != applied.runs[0].run_id:
        raise LidwhError(f"{file} is a policy for {applied.runs[0].model}, not for {model}.")
    return applied


def applied_policy(corpus: CorpusScope, file: Path) -> Applied:
    """Return the rules for stored answers that give a policy's decisions, and whose answers."""
    policy = read_policy(file)
    runs = [_run_of(corpus, member) for member in policy.models]
    if not all(runs) and (own := _own_run(corpus, file)):  # Its thresholds are applied already.
        keeping_all = policy_of_corpus_run(corpus.record, own)
        return Applied(replace(keeping_all, verified=policy.verified), [own])
    for member, run in zip(policy.models, runs, strict=True):
        if run is None and member.model == OWN_LABELS:
            raise LidwhError(f"{file} needs a corpus's own labels, and {corpus.name} has none.")
        if run is None:
            raise LidwhError(
                f"{corpus.name} has no answers of {member.model} with the policy's weights "
                f"({member.weights}) and settings. Ingest the corpus with that model first, and "
                "with --rerun if 0.2.0 labelled it."
            )
        _require_corrections(corpus, run, member, file)
    return Applied(policy, list(filter(None, runs)))


def _require_corrections(corpus: CorpusScope, run: CorpusRun, member: Member, file: Path) -> None:
    for label in corrected_labels(corpus.record, run):
        if (read := member.meaning(label["raw_label"]).language) != label["language"]:
            raise LidwhError(
                f"On {corpus.name} the label {label['raw_label']!r} is corrected to "
                f"{label['language'] or 'und'}, but {file} reads it as {read or 'und'}. "
                "Make the policy again."
            )


def _usable_runs(corpus: CorpusScope) -> list[CorpusRun]:
    """A policy names its weights, so it also finds a run that newer weights have superseded."""
    others = (x for x in corpus.runs if corpus.statuses[x.run_id] in ("superseded", "unfinished"))
    return [*corpus.current_runs, *others]


def _own_run(corpus: CorpusScope, file: Path) -> CorpusRun | None:
    """The run of the policy itself, as a model."""
    plain = (content_hash(file), "{}", "none")
    runs = _usable_runs(corpus)
    return next((x for x in runs if (x.weights, x.options, x.preprocessing) == plain), None)


def _run_of(corpus: CorpusScope, member: Member) -> CorpusRun | None:
    def settings(spec: str) -> dict[str, str]:
        options = parse_spec(spec).options
        return {name: options[name] for name in options.keys() - {"licence", "preprocess"}}

    if member.model == OWN_LABELS:
        return next((x for x in corpus.current_runs if x.kind is RunKind.OWN_LABELS), None)
    alike = (
        run
        for run in _usable_runs(corpus)
        if (run.weights, run.preprocessing) == (member.weights, member.preprocess)
        and settings(as_typed(run.spec or "")) == settings(member.model)
        and (run.top_k > 1 or not member.runner_up)
    )
    return next(alike, None)
