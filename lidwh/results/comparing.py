"""Is B better than A, and what did it break?"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from lidwh.errors import LidwhError
from lidwh.results.comparison import LEVEL, Comparison, Comparisons, FinerChange
from lidwh.results.resampling import Paired, describe_draws, group_tallies, paired_with
from lidwh.results.scope import FINER_CLASSES, NO_ROWS, Scope
from lidwh.results.stats.bootstrap import spread
from lidwh.results.stats.gate import FEWEST_GROUPS, Gate
from lidwh.results.stats.permutation import Swaps, swap
from lidwh.results.stats.tallies import Floats
from lidwh.warehouse.database.sql_files import macro_call
from lidwh.warehouse.records import Run
from lidwh.warehouse.schemas import Row

_DETAIL = re.compile(r"(?<=^[a-z]{3})[_-].*")


class _View(NamedTuple):
    """Two runs under one kind of class."""

    scope: Scope
    scores: tuple[float, float]
    paired: Paired


class _Evidence(NamedTuple):
    """On one dataset. The first view is by the selection's own classes."""

    runs: tuple[Run, Run]
    views: list[_View]
    swaps: list[Swaps]
    changes: pa.Table


def compare(scope: Scope, a: Run, b: Run, changes: pa.Table | None = None) -> Comparison:
    """Compare two runs of the scope. `changes` are their `language_changes`, if at hand."""
    evidence = _gather(scope, a, b, changes=changes)
    return _judge(evidence, Gate.over([evidence.swaps]))


def compare_all(
    pairs: Sequence[tuple[Scope, Run, Run]],
    seed: int = 0,
    tolerance: float = 0.0,
    min_f1: float | None = None,
) -> Comparisons:
    """The more datasets, the more chances of a false alarm, so they pass through one gate."""
    if not (0 <= tolerance <= 1 and 0 <= (min_f1 or 0) <= 1):
        raise LidwhError("The tolerance and min_f1 are fractions of F1, from 0 to 1, such as 0.01.")
    evidence = [_gather(*pair, seed, tolerance) for pair in pairs]
    gate = Gate.over([each.swaps for each in evidence])
    return Comparisons(_judge(each, gate, seed, tolerance, min_f1) for each in evidence)


def language_changes(scope: Scope, a: Run, b: Run) -> pa.Table:
    """What moved in each language, largest drop first. It is quick, since it tests nothing."""
    scope = _of_pair(scope, a, b)
    query = macro_call("language_changes", ["run_a", "run_b", *scope.arguments])
    return scope.table(query, run_a=a.run_id, run_b=b.run_id)


def _of_pair(scope: Scope, a: Run, b: Run) -> Scope:
    if a.dataset_id != b.dataset_id:
        raise LidwhError("The two runs are not on the same rows. Name one dataset with --dataset.")
    if scope.selection.scenario == "supported":
        raise LidwhError("A comparison needs the same languages on both sides. Use shared.")
    return scope.only([a, b])


def _gather(
    scope: Scope,
    a: Run,
    b: Run,
    seed: int = 0,
    tolerance: float = 0.0,
    changes: pa.Table | None = None,
) -> _Evidence:
    scope = _of_pair(scope, a, b)
    [told] = scope.classes()
    # A baseline that names no variety has none to lose.
    [has_score] = scope.rows("finer_runs", only_runs=[a.run_id])
    finer = [scope.by(x) for x in FINER_CLASSES if has_score[x] and x != told["classes"]]
    views = []
    for each in [scope, *finer]:
        [(_, paired)] = paired_with(each, a, [b])
        before, after = paired.scores
        if before is None or after is None:
            raise LidwhError(NO_ROWS)
        views.append(_View(each, (before, after), paired))
    own, *others = (view.paired.languages for view in views)
    watched = [np.ones(len(own)), *map(_told_apart, others)]
    swaps = swap([view.paired.pair for view in views], seed, tolerance, watched)
    return _Evidence((a, b), views, swaps, changes or language_changes(scope, a, b))


def _told_apart(classes: list[str]) -> Floats:
    """A language with one class is already watched as a language."""
    languages = [_DETAIL.sub("", each) for each in classes]
    sizes = Counter(languages)
    return np.array([sizes[language] > 1 for language in languages], float)


def _judge(
    evidence: _Evidence,
    gate: Gate,
    seed: int = 0,
    tolerance: float = 0.0,
    min_f1: float | None = None,
) -> Comparison:
    (a, b), (view, *finer), (swaps, *finer_swaps), changes = evidence
    scope, paired, difference = view.scope, view.paired, view.scores[1] - view.scores[0]
    rows = changes.to_pylist()
    failed = [
        language
        for each, drawn in zip(evidence.views, evidence.swaps, strict=True)
        for language, drop in zip(each.paired.languages, drawn.drops, strict=True)
        if gate.fails_language(drop)
    ]
    failed += [row["language"] for row in rows if _is_lost(row, paired, tolerance)]
    flags = [row["language"] in failed for row in rows]
    worst_first = [row["language"] for row, flag in zip(rows, flags, strict=True) if flag]
    below = [r["language"] for r in rows if min_f1 and r["f1_b"] is not None and r["f1_b"] < min_f1]

    tallies = dict(group_tallies(scope, scope.runs))
    own = tallies[a.run_id]
    groups = dict(zip(own.languages, own.groups_with_rows(), strict=True))
    margin = spread([own, tallies[b.run_id]], seed).margin
    # The interval holds zero exactly where the test does not separate the two.
    margin = (min if swaps.p_value < LEVEL else max)(margin, swaps.chance_margin)
    names = [a.model, b.model]
    if names[0] == names[1]:
        names = [f"{run.model} ({run.run_id})" for run in (a, b)]
    trained = scope.table("flattered")["run_id"].to_pylist()
    return Comparison(
        dataset=a.dataset,
        model_a=names[0],
        model_b=names[1],
        macro_f1_a=view.scores[0],
        macro_f1_b=view.scores[1],
        difference=difference,
        low=max(round(difference - margin, 12), -1.0),
        high=min(round(difference + margin, 12), 1.0),
        p_value=swaps.p_value,
        fixed=paired.fixed,
        broken=paired.broken,
        finer=[
            FinerChange(
                classes=each.scope.arguments["classes"],
                macro_f1_a=each.scores[0],
                macro_f1_b=each.scores[1],
                p_value=drawn.p_value,
            )
            for each, drawn in zip(finer, finer_swaps, strict=True)
        ],
        regressed=list(dict.fromkeys([*worst_first, *failed])),
        untested=[
            language
            for language in paired.languages
            if not (gate.can_test(int(groups.get(language, 0))) or language in failed)
        ],
        below_floor=below,
        flattered=[x for x, run in zip(names, (a, b), strict=True) if run.run_id in trained],
        is_regression=bool(failed or below or any(map(gate.fails_overall, evidence.swaps))),
        languages=changes.append_column("regressed", pa.array(flags, pa.bool_())),
        signature=scope.signature(describe_draws(scope, seed)),
    )


def _is_lost(row: Row, paired: Paired, tolerance: float) -> bool:
    """A language may lie in too few groups to be tested. Losing it still fails where B fixes no
    row, since models that differ by chance differ both ways."""
    is_gone = row["f1_b"] == 0 and row["broken"] >= FEWEST_GROUPS
    return bool(is_gone and paired.fixed == 0 and row["change"] < -tolerance)
