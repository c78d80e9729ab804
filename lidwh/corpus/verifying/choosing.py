"""One policy for a whole crawl: what the verdicts prove, and a rule for every other class."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from lidwh.corpus.classes import LanguageClass, classes_named, labels_for, script_of
from lidwh.corpus.policy_files import Choice, build_policy, stored_texts_digest
from lidwh.corpus.scanning import Applied, decisions
from lidwh.corpus.scope import CorpusScope
from lidwh.corpus.verifying.fallbacks import DROP, Fallback
from lidwh.corpus.verifying.plans import Plan, Planner, PlanOptions, check_precision
from lidwh.corpus.verifying.proof import PROOF, proofs
from lidwh.corpus.verifying.purity import class_purity
from lidwh.errors import LidwhError, listing
from lidwh.exchange.policies import require_loadable, write_policy
from lidwh.warehouse.catalog import Catalog
from lidwh.warehouse.database.connection import Database
from lidwh.warehouse.database.sql_files import read_sql
from lidwh.warehouse.records import CorpusRun
from lidwh.warehouse.schemas import Row

log = logging.getLogger(__name__)

_SETTLED = ("verified", "too impure")
_NOTHING = {"documents": 0, "bytes": 0}
_EVIDENCE = (
    *("status", "rule", "threshold", "documents", "bytes", "kept_share", "purity", "low", "high"),
    *("sampled", "more_verdicts", "class_documents", "score_mean"),
)


class PolicyOptions(NamedTuple):
    """What the user asks of a policy."""

    languages: Sequence[str]
    precision: float | None
    otherwise: Fallback | None
    heeds_verdicts: bool
    drop: tuple[str, ...]
    use: Mapping[str, str]  # The model that each of some languages is taken from.


class Chosen(NamedTuple):
    """A policy, and a row for each class that it speaks of."""

    applied: Applied
    table: pa.Table


def choose_policy(corpus: CorpusScope, run: CorpusRun, options: PolicyOptions) -> Chosen:
    """Decide on each class. Those of other models come first, as they do in the policy."""
    check_precision(options.precision)
    others = {name: corpus.run(model) for name, model in options.use.items()}
    with corpus.database([run, *others.values(), *corpus.current_runs]) as database:
        chooser = _Chooser(corpus, database, options)
        for other in {x.run_id: x for x in others.values() if x.run_id != run.run_id}.values():
            chooser.decide(other, [name for name, each in others.items() if each == other])
        taken = [choice.own.name for choice in chooser.choices]
        names = [name for name in options.languages if name not in options.use]
        names += [name for name, each in others.items() if each == run and options.languages]
        if names or not options.languages:
            chooser.decide(run, names, taken)
        return chooser.finish(run)


def save_policy(corpus: CorpusScope, applied: Applied, path: Path, overwrite: bool) -> None:
    """Write a policy's file."""
    for run in applied.runs:
        require_loadable(run)
    write_policy(Catalog.open(corpus.folder.store), applied.policy, path, overwrite)


class _Chooser:
    def __init__(self, corpus: CorpusScope, database: Database, options: PolicyOptions) -> None:
        self._corpus, self._database, self._options = corpus, database, options
        self.choices: list[Choice] = []
        self._rows: dict[str, Row] = {}
        self._shown: set[str] = set()  # They have a row even with no document.

    def decide(self, run: CorpusRun, names: Sequence[str], taken: Sequence[str] = ()) -> None:
        """Decide on some of a run's classes, or on all, but for those `taken` from other runs."""
        planner, options = Planner(self._corpus, self._database, run), self._options
        classes = planner.classes_in_use(with_rest=True)
        classes = classes_named(self._corpus, run, names, classes) if names else classes
        theirs = labels_for(self._corpus, run, taken)
        given_up = [
            each
            for each in classes
            for name, labels in theirs.items()
            if script_of(name) in (None, script_of(each.name)) and set(labels) & set(each.labels)
        ]
        classes = [each for each in classes if each not in given_up]
        self._shown |= {each.name for each in classes if names}
        sampled = planner.sampled_classes() if options.heeds_verdicts else []
        undecided = self._by_verdicts(planner, [each for each in classes if each in sampled])
        rest = [each for each in classes if each not in sampled] + undecided
        fallback = options.otherwise or Fallback(DROP)
        for own, threshold, rule in fallback.rules(planner, rest):
            is_unread = options.otherwise is None
            status = "no verdicts" if is_unread else "dropped" if rule == DROP else "unverified"
            row: Row = {"language": own.name, "model": run.model, "status": status, "rule": rule}
            row["threshold"] = threshold if isinstance(threshold, float) else None
            self._rows[own.name] = self._rows.get(own.name, {}) | row
            self.choices.append(Choice(run, own, threshold))
        self.choices += [Choice(run, each, None) for each in given_up]

    def _by_verdicts(self, planner: Planner, classes: list[LanguageClass]) -> list[LanguageClass]:
        """Return the classes that are left to --otherwise, since their verdicts settle nothing."""
        run, options = planner.run, self._options
        plans = planner.plans(classes, PlanOptions(precision=options.precision))
        rival = None
        if options.drop or self.choices:
            more = {"other_labels": "keep", "drop": options.drop}
            rival = build_policy(self._corpus, run, self.choices, **more)
        rows = {row["language"]: row for row in proofs(planner, plans, rival)}
        self._rows |= rows
        self._shown |= rows.keys()
        open_plans = [x for x in plans if rows[x.language]["status"] not in _SETTLED]
        if not options.otherwise or options.otherwise.rule == DROP:
            open_plans = []
        undecided = [plan.own for plan in self._may_be_pure(run, open_plans)]
        for plan in (plan for plan in plans if plan.own not in undecided):
            row = rows[plan.language]
            if plan in open_plans and plan.cuts:  # The whole is impure, but its best part may do.
                first = float(str(np.float32(plan.cuts[0])))
                row |= {"status": "unverified", "rule": "first cut", "threshold": first}
            elif row["status"] != "verified":
                self.choices.append(Choice(run, plan.own, None))
                continue
            self.choices.append(
                plan.choice(run, "any" if row["threshold"] is None else row["threshold"])
            )
        if unplanned := [x.language for x in plans if not set(options.drop) <= set(x.drop)]:
            log.info(
                f"The plans for {listing(unplanned)} were made without this --drop, so their "
                "proofs must assume that every dropped document was right. To avoid that, give "
                "the same --drop to `lidwh corpus sample`."
            )
        return undecided + [each for each in classes if each.name not in rows]

    def _may_be_pure(self, run: CorpusRun, plans: list[Plan]) -> list[Plan]:
        """Those whose whole class could reach the target, for all that its verdicts show."""
        if not plans:
            return []
        found = class_purity(self._corpus, self._database, run, [plan.own for plan in plans])
        highs = {row["language"]: row["high"] for row in found.to_pylist()}
        return [plan for plan in plans if highs.get(plan.language, 1) >= plan.precision]

    def finish(self, run: CorpusRun) -> Chosen:
        """Count what the choices keep, and put that into the policy as its evidence."""
        corpus, options = self._corpus, self._options
        if not (
            options.otherwise or any(x.get("sampled") or x.get("low") for x in self._rows.values())
        ):
            raise LidwhError(
                f"No sample of {run.model} on {corpus.name} has been judged for these languages. "
                "Draw one with `lidwh corpus sample`, or take a policy that is not verified, with "
                "--threshold 0.5 or --rule fineweb2."
            )
        fallback = options.otherwise or Fallback(DROP)
        later = DROP if options.languages else fallback.for_later_labels(self._database, run)
        keys: Row = {"other_labels": later, "drop": options.drop}
        applied = build_policy(corpus, run, self.choices, **keys)
        schema, batches = decisions(corpus, applied, ["bytes", "score"])
        kept = self._database.table_over(read_sql("questions/corpus_kept"), schema, batches)
        counts = {row["language"]: row for row in kept.to_pylist()}
        rows = {
            name: self._rows[name] | counts.get(name, _NOTHING)
            for name in sorted(self._rows)
            if name in self._shown or name in counts
        }
        fallback.check_scores(run, rows.values())
        targets = {row["target"] for row in rows.values() if row["status"] == "verified"}
        evidence: Row = {"corpus": corpus.name, "shards": stored_texts_digest(corpus)}
        evidence |= {"precision": min(targets)} if targets else {}
        languages = {x: {key: row.get(key) for key in _EVIDENCE} for x, row in rows.items()}
        is_verified = later == DROP and all(x["status"] != "unverified" for x in rows.values())
        wanted = [x for x in self.choices if self._must_be_listed(x, rows, later == DROP)]
        keys |= {"verified": is_verified, "evidence": evidence | {"languages": languages}}
        shown = [row for name, row in rows.items() if options.otherwise or name in self._shown]
        return Chosen(build_policy(corpus, run, wanted, **keys), pa.Table.from_pylist(shown, PROOF))

    def _must_be_listed(self, choice: Choice, rows: Mapping[str, Row], drops_others: bool) -> bool:
        """The rule for other labels can speak for a class that has no document yet."""
        name = choice.own.name
        if choice.threshold is None:
            return name in self._shown or not drops_others
        return name in rows or script_of(name) is not None
