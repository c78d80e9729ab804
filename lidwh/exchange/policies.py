"""Writes the policy that labels texts as a stored run did."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa
from msgspec.structs import replace

from lidwh.errors import LidwhError
from lidwh.exchange.outputs import output_file
from lidwh.languages.labels import Corrections
from lidwh.predictors.policy.file import OWN_LABELS, Member, Policy, policy_text
from lidwh.results.scope import Scope
from lidwh.support.paths import as_typed
from lidwh.warehouse.catalog import Catalog
from lidwh.warehouse.corrections import run_corrections
from lidwh.warehouse.database.connection import Database
from lidwh.warehouse.database.sql_files import read_sql
from lidwh.warehouse.records import Corpus, CorpusRun, Provenance, Run, RunKind


def policy_of(catalog: Catalog, run: Run) -> Policy:
    """The policy that keeps every answer of a run on a dataset."""
    dataset = catalog.versions[run.dataset_id]
    if not run.kind.is_ensemble:
        require_loadable(run)
        return _keeping_all([_member(run, run_corrections(dataset, run), {})])
    ids = [member.run_id for member in run.members]
    with Database(catalog, [run.dataset]) as database:
        database.read_files([x for each in ids for x in catalog.runs_where(run_id=each)], [])
        votes = database.rows(read_sql("questions/label_votes"), members=ids)
    members = []
    for found in (each for run_id in ids for each in catalog.runs_where(run_id=run_id)):
        require_loadable(found)
        counts_as = {x["raw_label"]: x["predicted"] for x in votes if x["run_id"] == found.run_id}
        members.append(_member(found, run_corrections(dataset, found), counts_as))
    return _keeping_all(members, combine=run.kind.value, cascade_threshold=run.cascade_threshold)


def policy_of_corpus_run(corpus: Corpus, run: CorpusRun) -> Policy:
    """The policy that keeps every answer of a run on a corpus."""
    return _keeping_all([member_of_corpus_run(corpus, run)])


def member_of_corpus_run(corpus: Corpus, run: CorpusRun) -> Member:
    """What a policy says of the model that made a run on a corpus."""
    return _member(run, run_corrections(corpus, run), {})


def threshold_policy(
    scope: Scope, run: Run, table: pa.Table, target: float, shares: Mapping[str, float]
) -> Policy:
    """The policy that keeps what the table of `lidwh thresholds` lets through."""
    settings = scope.selection.settings()
    chosen = {name: settings[name] for name in scope.selection.changed()}
    conditions = {"shares": dict(shares), "selection": chosen}
    return replace(
        policy_of(scope.catalog, run),
        thresholds=by_raw_label(table),
        other_labels="drop",
        evidence={"dataset": run.dataset, "precision": target}
        | {name: value for name, value in conditions.items() if value},
    )


def what_it_drops(policy: Policy) -> str:
    """Say which of a model's labels a policy from `threshold_policy` keeps, and which it drops."""
    dropped = sorted(label for label, least in policy.thresholds.items() if least is None)
    kept = len(policy.thresholds) - len(dropped)
    if not kept:
        return "No label reaches the target, so the policy drops every text."
    short = f"{', '.join(dropped)} and " if dropped else ""
    return (
        f"The policy keeps {kept:,} of the {len(policy.thresholds):,} labels in the table. "
        f"It drops {short}every label that is not in the table."
    )


def write_policy(catalog: Catalog, policy: Policy, path: Path, overwrite: bool) -> None:
    """Write a policy's file."""
    if path.suffix.lower() != ".json":
        raise LidwhError(f"A policy's name must end in .json, and {path} does not.")
    with output_file(catalog, path, overwrite) as scratch:
        scratch.write_text(policy_text(policy, scratch.parent), encoding="utf-8")


def by_raw_label(thresholds: pa.Table) -> dict[str, float | None]:
    """One threshold for each of the model's own labels: null where the target was not reached."""
    return {
        row["raw_label"]: row["threshold"] if row["status"] == "reached" else None
        for row in thresholds.to_pylist()
        if row["raw_label"] is not None
    }


def _keeping_all(members: list[Member], **combining: Any) -> Policy:
    return Policy(
        lidwh_policy=1, models=tuple(members), other_labels="keep", verified=False, **combining
    )


def require_loadable(run: Provenance) -> None:
    """Fail unless a policy's file could name this run's model."""
    if not _spec_of(run):
        raise LidwhError(
            f"{run.model} cannot be in a policy, since lidwh cannot load it again by itself. "
            "It was imported, given in Python, or needs a key."
        )


def _spec_of(run: Provenance) -> str:
    return OWN_LABELS if run.kind is RunKind.OWN_LABELS else as_typed(run.spec or "")


def _member(run: Provenance, corrections: Corrections, counts_as: Mapping[str, str]) -> Member:
    return Member(
        model=_spec_of(run),
        weights=run.weights,
        preprocess=run.preprocessing,
        label_source=run.label_source,
        counts_as=dict(counts_as),
        corrections=dict(corrections),
    )
