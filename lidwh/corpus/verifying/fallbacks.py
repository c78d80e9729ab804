"""The rules for a class that no verdicts speak for: drop, keep, a threshold, or FineWeb2's."""

import logging
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple, Self

from lidwh.corpus.classes import LanguageClass, class_table, has_scripts, script_of
from lidwh.corpus.verifying.plans import Planner
from lidwh.errors import LidwhError, listing
from lidwh.languages import iso
from lidwh.languages.scripts import main_scripts
from lidwh.languages.written import WRITTEN_SCRIPTS
from lidwh.predictors.policy.file import Threshold
from lidwh.results.thresholds import check_threshold
from lidwh.warehouse.database.connection import Database
from lidwh.warehouse.database.sql_files import read_sql
from lidwh.warehouse.records import CorpusRun
from lidwh.warehouse.schemas import Row

log = logging.getLogger(__name__)

DROP: Literal["drop"] = "drop"
KEEP: Literal["keep"] = "keep"
THRESHOLD, FINEWEB2 = "threshold", "fineweb2"

# FineWeb2's rule is never stricter. It stands in for a language that has no documents yet.
_STRICTEST_BY_RULE = 0.9

Ruling = tuple[LanguageClass, Threshold, str]  # The last is the name of the rule.


class Fallback(NamedTuple):
    """One of the rules. Only THRESHOLD has a `threshold`."""

    rule: str
    threshold: float | None = None

    @classmethod
    def parse(cls, given: str | float) -> Self:
        """Read the value of --otherwise."""
        if str(given).lower() in (DROP, KEEP, FINEWEB2):
            return cls(str(given).lower())
        try:
            return cls(THRESHOLD, float(given))
        except ValueError:
            raise LidwhError("--otherwise takes drop, keep, fineweb2 or a threshold.") from None

    def rules(self, planner: Planner, classes: Sequence[LanguageClass]) -> list[Ruling]:
        """What it keeps of each class. FineWeb2's rule may split one by script."""
        run = planner.run
        if self.rule in (DROP, KEEP) or not classes:
            return [(each, "any" if self.rule == KEEP else None, self.rule) for each in classes]
        if not run.has_confidence:
            raise LidwhError(
                f"The score of {run.model} carries no confidence to set a threshold on."
            )
        if self.threshold is None:
            return _fineweb2(planner, classes)
        if not 0 <= self.threshold <= 1:
            query = read_sql("questions/corpus_score_range")
            check_threshold(self.threshold, *planner.database.rows(query, run_id=run.run_id))
        return [(each, self.threshold, THRESHOLD) for each in classes]

    def for_later_labels(
        self, database: Database, run: CorpusRun
    ) -> Literal["drop", "keep"] | float:
        """A policy's `other_labels`."""
        if self.rule == FINEWEB2:
            scored = database.table(read_sql("questions/corpus_scored_labels"), run_id=run.run_id)
            return _STRICTEST_BY_RULE if len(scored) else KEEP
        return self.threshold if self.threshold is not None else KEEP if self.rule == KEEP else DROP

    def check_scores(self, run: CorpusRun, rows: Iterable[Row]) -> None:
        """Say where a rule needs scores and a class has none."""
        ruled = [x for x in rows if x["rule"] in (KEEP, self.rule) and x.get("class_documents")]
        if self.rule in (KEEP, DROP) or not (
            bare := [x["language"] for x in ruled if not x["scored"]]
        ):
            return
        if self.rule == FINEWEB2:
            log.warning(f"FineWeb2's rule needs scores, so it keeps all of {listing(bare)}.")
        elif len(bare) < len(ruled):
            log.warning(f"A threshold keeps nothing of {listing(bare)}, which have no scores.")
        else:
            raise LidwhError(
                f"{run.model} has no scores, so a threshold would keep nothing. Use --otherwise "
                "keep, or another model."
            )


def _fineweb2(planner: Planner, classes: Sequence[LanguageClass]) -> list[Ruling]:
    """It is for each language and script, so a text's letters tell where its label does not."""
    corpus, run, planned = planner.corpus, planner.run, planner.sampled_classes()
    meanings, can_split = corpus.meanings(run), has_scripts(corpus, run)
    parts = {
        own: [
            LanguageClass(f"{own.name}_{script}", own.labels, script)
            for script in sorted(main_scripts(own.name).intersection(WRITTEN_SCRIPTS))
        ]
        for own in classes
        if can_split and not script_of(own.name) and iso.is_current_code(own.name)
        if not any(meanings[label].script for label in own.labels)
    }
    parts = {own: scripts for own, scripts in parts.items() if len(scripts) > 1}
    every = {each.name: each for each in [*classes, *(x for own in parts.values() for x in own)]}
    planner.database.load("classes", class_table({run.run_id: every.values()}))
    found = {x["language"]: x for x in planner.database.rows(read_sql("questions/corpus_rule"))}
    wanted = list(classes)
    for scripts in parts.values():
        if len(present := [each for each in scripts if each.name in found]) > 1:
            wanted += [each for each in present if each not in planned and each not in wanted]

    def ruling(own: LanguageClass) -> Ruling:
        threshold = found[own.name]["threshold"] if own.name in found else _STRICTEST_BY_RULE
        return (own, "any", KEEP) if threshold is None else (own, threshold, FINEWEB2)

    return list(map(ruling, wanted))
