"""What a user should know of new results: gold labels that merge, and scores that are no shares."""

import logging
from collections.abc import Iterator

from lidwh.errors import listing
from lidwh.languages.labels import Label, parse_labels, spelling_of
from lidwh.languages.sources import PLAIN
from lidwh.results.scope import Scope
from lidwh.warehouse.corrections import gold_corrections
from lidwh.warehouse.records import Dataset, RunKind

log = logging.getLogger(__name__)

_MOST_NAMED = 5
_WITH_OWN_SCORES = (RunKind.CLASS, RunKind.FUNCTION, RunKind.TABLE)


def log_notes(scope: Scope) -> None:
    """Tell the user of these things on the scope's datasets."""
    for dataset in scope.datasets:
        runs = [run for run in scope.runs if run.dataset_id == dataset.dataset_id]
        for note in _merges(scope.only(runs), dataset) if runs else ():
            log.info(f"{dataset.dataset}: {note}")
    if own := [run for run in scope.runs if run.kind in _WITH_OWN_SCORES]:
        for note in why_no_calibration(scope.only(own)):
            log.info(note)


def why_no_calibration(scope: Scope) -> list[str]:
    """A sentence for each run whose scores cannot be probabilities."""
    return [
        f"{row['model']} has no calibration on {row['dataset']}: its scores run from "
        f"{row['lowest']:.4g} to {row['highest']:.4g}, so they are not probabilities."
        for row in scope.rows("uncalibrated")
    ]


def _merges(scope: Scope, dataset: Dataset) -> Iterator[str]:
    """Labels that differ only in script are left out, since the leaderboard scores those too."""
    if dataset.label_source != PLAIN:
        return
    corrections = gold_corrections(dataset)
    found: dict[tuple[str, str | None], dict[str, tuple[str, Label]]] = {}
    for raw in dataset.gold_labels:
        label, *others = parse_labels(raw, PLAIN, corrections)
        if label.language and not others and spelling_of(raw) not in dict(corrections):
            own = found.setdefault((label.language, label.script), {})
            own[spelling_of(raw).replace("_", "-")] = raw, label
    merged = [list(own.values()) for own in found.values() if len(own) > 1]
    if not merged or scope.classes()[0]["classes"] == "variety":
        return
    for together in merged[:_MOST_NAMED]:
        names = listing(raw for raw, _ in together)
        yield f"the gold labels {names} are scored as one class, {together[0][1].name}."
    if rest := merged[_MOST_NAMED:]:
        yield f"so are those of {listing(str(together[0][1].name) for together in rest)}."
    if any(len({label.variety for _, label in together}) > 1 for together in merged):
        scores = scope.by("variety").rows("overview")[:_MOST_NAMED]
        apart = ", ".join(f"{row['model']} {row['macro_f1']:.4f}" for row in scores)
        yield f"--classes variety keeps varieties apart, and macro F1 is then: {apart}."
