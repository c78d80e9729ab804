"""A plan says how one class is ranked and cut. It is fixed before any of its verdicts is read."""

import logging
from collections.abc import Sequence
from typing import Literal, NamedTuple

import msgspec
import numpy as np
from msgspec.structs import replace

from lidwh.corpus.classes import LanguageClass, class_table, classes_of, labels_for, language_of
from lidwh.corpus.policy_files import Choice, Support, build_policy
from lidwh.corpus.scanning import Applied
from lidwh.corpus.scope import CorpusScope
from lidwh.corpus.verifying.survey import Numbers, Survey, survey
from lidwh.errors import LidwhError, listing
from lidwh.predictors.policy.file import Threshold
from lidwh.warehouse.catalog import where
from lidwh.warehouse.corrections import corrected_labels
from lidwh.warehouse.database.connection import Database
from lidwh.warehouse.database.sql_files import read_sql
from lidwh.warehouse.records import CorpusRun
from lidwh.warehouse.store import digest

log = logging.getLogger(__name__)

DEFAULT_PRECISION = 0.9

# The first cut holds the documents that the models are sure of, but from a quarter to half of all.
_SURE, _FIRST_CUT = 0.8, (0.25, 0.5)
_LATER_CUTS = np.arange(0.3, 1, 0.05)
_PILOT_DOCUMENTS = 2000


class Plan(msgspec.Struct, frozen=True, kw_only=True):
    """How one class is sampled.

    A `proof` tests cuts of a ranking. An `audit` draws from what a policy keeps. A `given` sample
    was drawn at random by other means, and the class's first proof goes on from it, as its `prior`.
    """

    plan_id: str
    kind: Literal["proof", "audit", "given"]
    run_id: str
    language: str
    labels: tuple[str, ...] = ()
    script: str | None = None
    ranking: tuple[Support, ...] = ()  # Empty: the run's own score.
    drop: tuple[str, ...] = ()
    precision: float = DEFAULT_PRECISION
    seed: int = 0
    cuts: tuple[float, ...] = ()  # The least rank of each band but the last.
    prior: str | None = None
    audited: str | None = None  # The digest of an audit's policy.

    @property
    def own(self) -> LanguageClass:
        """Its class."""
        return LanguageClass(self.language, self.labels, self.script)

    def choice(self, run: CorpusRun, threshold: Threshold = "any") -> Choice:
        """Keeping its class from some rank up."""
        return Choice(run, self.own, threshold, self.ranking, self.drop)


class PlanOptions(NamedTuple):
    """What the user asks of a plan. None leaves it as the class's last plan had it."""

    second_opinions: Sequence[CorpusRun] | None = None
    drop: tuple[str, ...] | None = None
    precision: float | None = None
    seed: int = 0


def check_precision(precision: float | None) -> None:
    """Refuse a target that no sample could prove."""
    if precision is not None and not 0 < precision < 1:
        raise LidwhError("The target precision must be above 0 and below 1, such as 0.9.")


class Planner:
    """One run's plans. The database must have that run."""

    def __init__(self, corpus: CorpusScope, database: Database, run: CorpusRun) -> None:
        self.corpus, self.database, self.run = corpus, database, run
        self._classes = classes_of(corpus, run)
        rows = where(database.table(read_sql("questions/corpus_plans")), "run_id", [run.run_id])
        given = ({x: y for x, y in row.items() if y is not None} for row in rows.to_pylist())
        stored = [self._as_it_is_now(msgspec.convert(row, Plan)) for row in given]
        self._proofs = [plan for plan in stored if plan.kind == "proof"]
        self._given = [plan for plan in reversed(stored) if plan.kind == "given"]

    def _as_it_is_now(self, plan: Plan) -> Plan:
        """Later shards can bring further spellings of a class."""
        same = [x for x in self._classes if x.name == plan.language and not plan.script]
        if not (same or plan.labels):
            same = [x for x in self._classes if language_of(x.name) == plan.language]
        return replace(plan, labels=tuple(x for y in same for x in y.labels) or plan.labels)

    def has_proof(self, name: str) -> bool:
        """Whether a class has a plan of its own, which no later random sample can change."""
        return any(plan.language == name for plan in self._proofs)

    def has_replaced(self, plan_id: str) -> bool:
        """Whether a later plan has taken this one's place."""
        latest = {plan.language: plan for plan in reversed(self._proofs)}
        return any(x.plan_id == plan_id and latest[x.language] is not x for x in self._proofs)

    def sampled_classes(self) -> list[LanguageClass]:
        """The classes that have been sampled. Of two that overlap, the later one stands."""
        found: list[LanguageClass] = []
        for plan in [*self._proofs, *self._given]:
            if not any(map(plan.own.overlaps, found)):
                found.append(plan.own)
        return found

    def classes_in_use(self, *, with_rest: bool = False) -> list[LanguageClass]:
        """Those, and the run's others. `with_rest` adds what a sampled script leaves over."""
        sampled = self.sampled_classes()
        blocking = [each for each in sampled if not (with_rest and each.script)]
        return sorted([*sampled, *(x for x in self._classes if not any(map(x.overlaps, blocking)))])

    def plans(self, classes: Sequence[LanguageClass], options: PlanOptions) -> list[Plan]:
        """The stored plan that each class has under these options, or else a new one.

        A class that has no document gets none.
        """
        rankings = self._rankings(classes, options.second_opinions)
        old, new = list[Plan](), list[Plan]()
        for own in classes:
            earlier = [x for x in self._proofs if x.language == own.name or x.own[1:] == own[1:]]
            plan = self._wanted(own, earlier, rankings.get(own.name), options)
            if stored := next((x for x in earlier if x.plan_id == plan.plan_id), None):
                old.append(replace(stored, precision=plan.precision))
                continue
            new.append(plan)
            if earlier:
                log.info(
                    f"{plan.language} has a new plan, so its sample is drawn afresh. An earlier "
                    "verdict still counts if its text is drawn again."
                )
        if seeded := [x.language for x in old if options.seed not in (0, x.seed)]:
            log.info(
                f"--seed applies only to new plans. The plans for {listing(seeded)} keep their "
                "seeds."
            )
        return sorted([*old, *self._with_cuts(new)], key=lambda plan: plan.language)

    def _wanted(
        self,
        own: LanguageClass,
        earlier: list[Plan],
        ranking: tuple[Support, ...] | None,
        options: PlanOptions,
    ) -> Plan:
        first = Plan(plan_id="", kind="proof", run_id=self.run.run_id, language=own.name)
        last = earlier[0] if earlier else first
        ranking = last.ranking if ranking is None else ranking
        drop = last.drop if options.drop is None else options.drop
        corrected = [
            label
            for label in corrected_labels(self.corpus.record, self.run)
            if language_of(own.name) in (label["language"], label["was"])
        ]
        run_ids = sorted(each.run_id for each in ranking)
        # Whoever has seen a sample could drop its wrong documents, or try plan after plan on it.
        given = (x.plan_id for x in self._given if x.language == own.name and not (earlier or drop))
        return replace(
            first,
            plan_id=digest(self.run.run_id, last.language, run_ids, drop, corrected),
            language=last.language,
            labels=own.labels,
            script=own.script,
            ranking=ranking,
            drop=drop,
            precision=options.precision or last.precision,
            seed=options.seed,
            prior=next(given, None),
        )

    def _rankings(
        self, classes: Sequence[LanguageClass], others: Sequence[CorpusRun] | None
    ) -> dict[str, tuple[Support, ...]]:
        """A model that cannot say a class is left out, and so are own labels with no score."""
        if others is None:
            return {}
        run, rankings = self.run, {own.name: list[Support]() for own in classes}
        for other in {each.run_id: each for each in others if each.run_id != run.run_id}.values():
            labels = labels_for(self.corpus, other, rankings)
            for name in filter(labels.get, labels):
                rankings[name].append(Support(other.run_id, labels[name], other.has_confidence))
            if unable := [name for name in labels if not labels[name]]:
                log.info(
                    f"{other.model} has no label for {listing(unable)}, so it gives no second "
                    "opinion there."
                )
        if run.has_confidence and any(rankings.values()):
            query = read_sql("questions/corpus_scored_labels")
            scored = set(self.database.table(query, run_id=run.run_id)["raw_label"].to_pylist())
            for own in classes:
                if rankings[own.name] and scored.intersection(own.labels):
                    rankings[own.name].insert(0, Support(run.run_id, own.labels, True))
        return {name: tuple(ranking) for name, ranking in rankings.items()}

    def _with_cuts(self, plans: list[Plan]) -> list[Plan]:
        """From the ranks of a random sample that has nothing to do with the one to be read."""
        if not plans:
            return []
        pilots = [replace(plan, plan_id=f"{plan.plan_id} pilot") for plan in plans]
        heads = survey(
            self.corpus, self._policy(plans), pilots, [_PILOT_DOCUMENTS] * len(plans)
        ).heads
        ranks = heads.group_by("language").aggregate([("rank", "list")])
        found = dict(zip(ranks["language"].to_pylist(), ranks["rank_list"], strict=True))
        return [
            replace(plan, cuts=_cuts(found[plan.language].values.to_numpy()))
            for plan in plans
            if plan.language in found
        ]

    def _policy(self, plans: Sequence[Plan]) -> Applied:
        return build_policy(self.corpus, self.run, [plan.choice(self.run) for plan in plans])

    def survey(
        self,
        plans: Sequence[Plan],
        more: int,
        *,
        applied: Applied | None = None,
        rival: Applied | None = None,
    ) -> Survey:
        """Find each plan's documents, so many `more` past those that are drawn or judged."""
        rows = self.database.rows(read_sql("questions/corpus_known"))
        known = {row["language"]: row["documents"] for row in rows}
        depths = [more + known.get(language_of(plan.language), 0) for plan in plans]
        priors = []
        if continuing := [plan for plan in plans if plan.prior]:
            self.database.load(
                "classes", class_table({self.run.run_id: [x.own for x in continuing]})
            )
            priors = self.database.rows(
                read_sql("questions/corpus_priors"),
                priors=[f"{plan.language} {plan.prior}" for plan in continuing],
            )
        applied = applied or self._policy(plans)
        return survey(self.corpus, applied, plans, depths, priors=priors, rival=rival)


def _cuts(ranks: Numbers) -> tuple[float, ...]:
    ranks = np.sort(ranks)[::-1]
    first = np.clip((ranks >= _SURE).mean(), *_FIRST_CUT)
    shares = np.array([first, *_LATER_CUTS[first + 0.04 < _LATER_CUTS]])
    cuts = np.unique(ranks[np.ceil(shares * len(ranks) - 1e-6).astype(int) - 1])[::-1]
    return tuple(cuts[cuts > ranks[-1]].tolist())
