"""The methods of `Warehouse` that are about corpora."""

import logging
import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from lidwh.api.base import Base
from lidwh.errors import LidwhError
from lidwh.ingest.readers.options import ReadOptions
from lidwh.support.keywords import known_keywords
from lidwh.support.paths import Names, StrPath, as_list

if TYPE_CHECKING:
    from lidwh.corpus.scope import CorpusScope
    from lidwh.ingest.runner import Progress

log = logging.getLogger(__name__)


class CorpusMethods(Base):
    """Each takes the name of a corpus that `ingest` has labelled."""

    def _corpus(self, name: str) -> "CorpusScope":
        from lidwh.corpus.scope import CorpusScope

        return CorpusScope(self._store, name)

    def corpora(self) -> pa.Table:
        """List the corpora, with each model's current run on them."""
        from lidwh.corpus.summary import list_corpora

        return list_corpora(self._store)

    @known_keywords()
    def corpus_summary(
        self,
        corpus: str,
        model: Names | None = None,
        *,
        by: str | None = None,
        against: str | None = None,
        languages: Names | None = None,
        limit: int | None = None,
    ) -> pa.Table:
        """Each language's documents and scores, `by` a field, or `against` another model's."""
        from lidwh.corpus.summary import disagreements, summary

        found, models, names = self._corpus(corpus), as_list(model), as_list(languages)
        if against is None:
            return summary(found, models, by, names, limit)
        if by or len(models) > 1:
            raise LidwhError("--against takes one --model, and no --by.")
        return disagreements(found, next(iter(models), None), against, names, limit)

    @known_keywords()
    def corpus_triage(
        self, corpus: str, model: str | None = None, *, languages: Names | None = None
    ) -> pa.Table:
        """Each class by how much of it is probably another language, worst first."""
        from lidwh.corpus.classes import classes_named
        from lidwh.corpus.triage import triage
        from lidwh.warehouse.catalog import where

        run = (found := self._corpus(corpus)).run(model)
        named = [each.name for each in classes_named(found, run, as_list(languages))]
        table = triage(found, run)[0]
        return where(table, "language", named) if named else table

    @known_keywords()
    def corpus_show(
        self,
        corpus: str,
        model: str | None = None,
        *,
        languages: Names | None = None,
        where: str | None = None,
        against: str | None = None,
        suspects: bool = False,
        taken_for: str | None = None,
        rows: int = 10,
    ) -> pa.Table:
        """Some of the texts behind a row of `corpus_summary` or `corpus_triage`."""
        from lidwh.corpus.showing import show

        return show(
            self._corpus(corpus),
            model,
            as_list(languages),
            where=where,
            against=against,
            only_suspects=suspects,
            taken_for=taken_for,
            rows=rows,
        )

    @known_keywords()
    def corpus_sample(
        self,
        corpus: str,
        model: str | None = None,
        *,
        languages: Names | None = None,
        second_opinion: Names | None = None,
        precision: float | None = None,
        drop: Names | None = None,
        policy: StrPath | None = None,
        only: str | None = None,
        rows: int = 100,
        seed: int = 0,
        out: StrPath | None = None,
    ) -> pa.Table:
        """Draw documents of each class for people to judge. `out` also writes the sheet.

        With a `policy` they come from what it keeps. With `only` they were drawn before.
        """
        from lidwh.corpus.conditions import checked_conditions
        from lidwh.corpus.verifying.plans import PlanOptions
        from lidwh.corpus.verifying.sampling import audit, read_again, sample

        found, file, names = self._corpus(corpus), _path(out), as_list(languages)
        has_plan = any(each is not None for each in (second_opinion, precision, drop))
        if has_plan + bool(policy) + bool(only) > 1 or (only and seed):
            raise LidwhError("Give only one of --policy, --only, and the options of a plan.")
        if audited := _path(policy):
            return audit(found, audited, model, names, seed, rows, file)
        if only:
            return read_again(found, found.run(model), names, only, rows, file)
        options = PlanOptions(
            None if second_opinion is None else list(map(found.run, _unless_none(second_opinion))),
            None if drop is None else checked_conditions(found, _unless_none(drop)),
            precision,
            seed,
        )
        return sample(found, found.run(model), names, options, rows, file)

    @known_keywords()
    def corpus_judge(
        self,
        corpus: str,
        sheet: Any,
        *,
        reader: str | None = None,
        replace: bool = False,
        earlier: bool = False,
        random: bool = False,
        model: str | None = None,
        language: str | None = None,
        verdict_column: str | None = None,
        worksheet: str | None = None,
        encoding: str = "utf-8",
    ) -> int:
        """Store the verdicts of a sheet, a file or a DataFrame. Return how many are new.

        An `earlier` sheet was not drawn by lidwh. If it is a `random` sample, it is also evidence.
        """
        from lidwh.corpus.verifying.earlier import bring_in
        from lidwh.corpus.verifying.judging import judge
        from lidwh.corpus.verifying.sheets import read_sheet, with_given

        found, is_foreign = self._corpus(corpus), earlier or random
        if (model or language) and not is_foreign:
            raise LidwhError("--model and --language go with --earlier or --random.")
        options = ReadOptions(
            text_names=["id", "text"],
            label_column=verdict_column or "verdict",
            sheet=worksheet,
            encoding=encoding,
        )
        lines = read_sheet(sheet, options, is_foreign=is_foreign)
        lines = with_given(lines, reader=reader, language=language)
        if is_foreign:
            return bring_in(found, model, lines, random, replace)
        return judge(found, lines, replace)

    @known_keywords()
    def corpus_progress(self, corpus: str, model: Names | None = None) -> pa.Table:
        """What is verified of each sampled class, and what more reading would probably add."""
        from lidwh.corpus.verifying.proof import progress

        found = self._corpus(corpus)
        return progress(found, list(map(found.run, as_list(model))) or found.current_runs)

    @known_keywords()
    def corpus_disputes(self, corpus: str) -> pa.Table:
        """The documents that one reader calls right and another wrong."""
        from lidwh.corpus.summary import disputes

        return disputes(self._corpus(corpus))

    @known_keywords()
    def corpus_purity(
        self,
        corpus: str,
        model: str | None = None,
        *,
        languages: Names | None = None,
        policy: StrPath | None = None,
        by: str | None = None,
    ) -> pa.Table:
        """How much of each class is truly that class, or of what a policy keeps of it."""
        from lidwh.corpus.verifying.purity import policy_purity, purity

        found, names = self._corpus(corpus), as_list(languages)
        if file := _path(policy):
            return policy_purity(found, file, model, names, by)
        return purity(found, found.run(model), names, by)

    @known_keywords()
    def corpus_policy(
        self,
        corpus: str,
        model: str | None = None,
        *,
        languages: Names | None = None,
        precision: float | None = None,
        otherwise: str | float | None = None,
        threshold: float | None = None,
        rule: str | None = None,
        drop: Names | None = None,
        use: Mapping[str, str] | None = None,
        out: StrPath | None = None,
        overwrite: bool = False,
    ) -> pa.Table:
        """Each class's rule: what its verdicts prove, or else `otherwise`. `out` writes the policy.

        `threshold` and `rule` hold for every class, whatever the verdicts.
        """
        from lidwh.corpus.conditions import checked_conditions
        from lidwh.corpus.verifying.choosing import PolicyOptions, choose_policy, save_policy
        from lidwh.corpus.verifying.fallbacks import FINEWEB2, Fallback

        given = [each for each in (otherwise, threshold, rule) if each is not None]
        if len(given) > 1 or rule not in (None, FINEWEB2):
            raise LidwhError("Give only one of --otherwise, --threshold and --rule fineweb2.")
        heeds_verdicts = threshold is None and rule is None
        if precision is not None and not heeds_verdicts:
            log.warning("--threshold and --rule prove no --precision. --otherwise goes with one.")
        run = (found := self._corpus(corpus)).run(model)
        options = PolicyOptions(
            as_list(languages),
            precision,
            Fallback.parse(given[0]) if given else None,
            heeds_verdicts,
            checked_conditions(found, as_list(drop)),
            use or {},
        )
        chosen = choose_policy(found, run, options)
        if file := _path(out):
            save_policy(found, chosen.applied, file, overwrite)
        return chosen.table

    @known_keywords()
    def corpus_filter(
        self,
        corpus: str,
        policy: StrPath,
        out: StrPath,
        *,
        removed: StrPath | None = None,
        workers: int | None = None,
        scheduler: str | None = None,
        progress: "Progress | None" = None,
    ) -> pa.Table:
        """Write what a policy keeps into a folder for each language, and count it."""
        from lidwh.corpus.filtering import filter_corpus

        places = os.fspath(out), os.fspath(removed) if removed else None
        file = Path(policy).expanduser()
        return filter_corpus(self._corpus(corpus), file, *places, workers, scheduler, progress)


def _path(given: StrPath | None) -> Path | None:
    return Path(given).expanduser() if given else None


def _unless_none(names: Names) -> list[str]:
    """The word none takes back what a class's plan has."""
    return [name for name in as_list(names) if name.lower() != "none"]
