"""Names the labels that are probably misread, each with the command that corrects it."""

import logging
import shlex
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from lidwh.errors import listing
from lidwh.languages import iso
from lidwh.languages.labels import parse_labels, spelling_of, split_set
from lidwh.languages.names import language_of_country, nearest_name
from lidwh.languages.scripts import codes_for, is_written_in
from lidwh.languages.sources import AMBIGUOUS, COMMONLID, PLAIN
from lidwh.results.scope import Scope
from lidwh.warehouse.database.sql_files import whole_view
from lidwh.warehouse.records import Dataset
from lidwh.warehouse.schemas import Row
from lidwh.warehouse.store import Store

log = logging.getLogger(__name__)

_MOSTLY = 0.8
_NEARLY_ALWAYS = 0.9
_FEWEST_ANSWERS = 5
_MOST_NAMED = 12


class Doubt(NamedTuple):
    """A label that is probably misread.

    `model` is None for a gold label, and `meaning` where nothing suggests one.
    """

    label: str
    reason: str
    meaning: str | None
    model: str | None = None


def name_doubts(scope: Scope) -> None:
    """Warn of each doubtful label of the scope's datasets, with the command that corrects it."""
    for dataset in scope.datasets:
        if dataset.is_damaged or dataset.label_source == COMMONLID:  # Its classes are kept.
            continue
        warn_of(scope.catalog.store, dataset.dataset, find_doubts(scope, dataset))


def warn_of(store: Store, name: str, doubts: list[Doubt]) -> None:
    """Warn of the doubts about a dataset's or a corpus's labels."""
    for label, reason, meaning, model in doubts[:_MOST_NAMED]:
        command = [
            "lidwh",
            *store.options(),
            "labels",
            name,
            *(["--model", model] if model else []),
        ]
        command += ["--set", f"{label}={meaning or 'LANGUAGE'}"]
        subject = f"the label {label!r} of {model}" if model else f"the gold label {label!r}"
        log.warning(f"{name}: {subject} {reason}. To correct it: {shlex.join(command)}")
    if rest := doubts[_MOST_NAMED:]:
        log.warning(f"{name}: these labels are also in doubt: {listing(x.label for x in rest)}.")


def find_doubts(scope: Scope, dataset: Dataset) -> list[Doubt]:
    """Find the doubtful labels of a dataset and of its runs."""
    runs = [run for run in scope.runs if run.dataset_id == dataset.dataset_id]
    own = scope.only(runs) if runs else scope
    # A named model's labels have been checked, and so have those of a dataset that we know.
    unchecked = {run.model for run in runs if run.label_source == PLAIN}
    is_checked = dataset.label_source != PLAIN
    needs_evidence = unchecked or not is_checked
    evidence = own.rows("label_evidence", dataset_id=dataset.dataset_id) if needs_evidence else []
    by_language = {row["language"]: row for row in evidence}
    confirmed = {row["language"] for row in evidence if _is_confirmed(row)}
    gold = [] if is_checked else evidence
    found = [doubt for row in gold if (doubt := _gold_doubt(row, by_language, confirmed))]
    # Dialects that a model takes for one language are not to be merged on its word.
    meanings = Counter(doubt.meaning for doubt in found)
    found = [each if meanings[each.meaning] == 1 else each._replace(meaning=None) for each in found]
    labels = [
        row
        for row in own.rows(whole_view("labels"))
        if row["dataset"] == dataset.dataset and row["model"] in (None, *unchecked)
    ]
    return [*found, *dict.fromkeys(_answer_doubts(evidence, unchecked)), *unknown_labels(labels)]


def _is_confirmed(row: Row) -> bool:
    return any(answer["right_rows"] > answer["answered"] / 2 for answer in row["answers"])


def _gold_doubt(row: Row, by_language: dict[str, Row], confirmed: set[str]) -> Doubt | None:
    label, language = row["gold_label"], row["language"]
    if _is_confirmed(row):
        return None
    read = f"is read as {iso.name_of(language)}"
    written = Counter(dict(row["written_scripts"] or ()))
    script = next((x for x, count in written.items() if count >= _MOSTLY * written.total()), None)
    is_foreign = bool(script) and is_written_in(language, str(script)) is False
    said = [each for each in row["answers"] if each["samples"] >= _MOSTLY * each["answered"]]

    country = language_of_country(spelling_of(label))
    for answer in said:
        if _is_country_code(label, language, answer["answer"]):
            return Doubt(label, f"{read}, but {_saying(answer)}", country)
    if is_foreign and not codes_for(str(script)).intersection(row["stated_scripts"] or ()):
        # Most countries' languages are written in Latin letters, so those are no sign of one.
        fits = country and script != "Latn" and is_written_in(country, str(script))
        meaning = country if fits else None
        of_most = (each["answer"] for each in said if each["samples"] >= row["samples"] / 2)
        meaning = meaning or next(of_most, None)
        return Doubt(label, f"{read}, which is not written in its texts' script, {script}", meaning)
    if (other := AMBIGUOUS.get(spelling_of(label))) and script and is_written_in(other, script):
        return Doubt(label, f"{read}, but is often used for {iso.name_of(other)}", other)

    # Beside a sound vie_Latn, vie_Hani is a script that the models have not learnt.
    if language in confirmed and parse_labels(label)[0].script:
        return None
    sure = [each for each in said if _is_sure(each, row)]
    for answer in sure:
        # A model often takes a language for a neighbour in the same dataset. That needs more.
        neighbour = by_language.get(answer["answer"])
        is_swapped = neighbour and any(
            each["model"] == answer["model"] and each["right_rows"] < each["answered"] / 10
            for each in neighbour["answers"]
        )
        is_seconded = sum(each["answer"] == answer["answer"] for each in sure) > 1
        if is_foreign or is_swapped or is_seconded or not neighbour:
            return Doubt(label, f"{read}, but {_saying(answer)}", answer["answer"])
    return None


def _is_sure(answer: Row, row: Row) -> bool:
    """Whether a model that knows the language nearly always says one that is not its kin."""
    language, said = row["language"], answer["answer"]
    return bool(
        answer["knows_it"]
        and answer["answered"] >= max(_FEWEST_ANSWERS, row["samples"] / 2)
        and answer["samples"] >= _NEARLY_ALWAYS * answer["answered"]
        and iso.is_current_code(said)
        and not _are_kin(language, said)
    )


def _answer_doubts(evidence: list[Row], models: set[str]) -> Iterator[Doubt]:
    """A model that answers with a country's code, as in se for Swedish."""
    for row in evidence:
        for answer in row["answers"]:
            label, read, gold = answer["raw_label"], answer["answer"], row["language"]
            is_usual = answer["samples"] >= _MOSTLY * answer["answered"]
            if is_usual and answer["model"] in models and _is_country_code(label, read, gold):
                reason = (
                    f"is read as {iso.name_of(read)}, but is its answer for {iso.name_of(gold)}"
                )
                yield Doubt(label, reason, gold, answer["model"])


def _is_country_code(label: str, read_as: str, seen_with: str) -> bool:
    """Whether a label is the code of a country whose language it is seen with.

    English is no evidence: it is the language of many countries, and many models' last resort.
    """
    meant = language_of_country(spelling_of(label))
    if meant in (None, "eng") or not iso.is_current_code(read_as):
        return False
    return _are_kin(seen_with, str(meant)) and not _are_kin(read_as, str(meant))


def unknown_labels(labels: list[Row]) -> Iterator[Doubt]:
    """A doubt for each label that names no language, among rows of the view labels."""
    named: set[str] = set()
    for row in (row for row in labels if row["status"] == "unknown"):
        for part in split_set(row["raw_label"]):
            spelling = spelling_of(part)
            if spelling not in named and not parse_labels(part)[0].is_known:
                # Looking for a likeness takes time.
                reason, meaning = _why_unknown(spelling, is_shown=len(named) < _MOST_NAMED)
                named.add(spelling)
                yield Doubt(part, reason, meaning, row["model"])


def _why_unknown(spelling: str, *, is_shown: bool) -> tuple[str, str | None]:
    outcome = "so it is scored as a class of its own"
    if several := iso.name_of_several(spelling):
        return f"is the code of no single language but of {several}, {outcome}", None
    meaning = language_of_country(spelling) or (nearest_name(spelling) if is_shown else None)
    likeness = f"; it may be {iso.name_of(meaning)}" if meaning else ""
    return f"names no known language, {outcome}{likeness}", meaning


def _saying(answer: Row) -> str:
    return (
        f"{answer['model']} says {iso.name_of(answer['answer'])} for {answer['samples']:,} of the "
        f"{answer['answered']:,} rows that it answers"
    )


def _are_kin(one: str, other: str) -> bool:
    """The same language, or a macrolanguage and one of its members."""
    if not (iso.is_current_code(one) and iso.is_current_code(other)):
        return False
    return other in (one, *iso.stands_for(one)) or one in iso.stands_for(other)
