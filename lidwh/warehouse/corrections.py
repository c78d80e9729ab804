"""Which of the user's label corrections apply to gold labels, and which to each run."""

from collections.abc import Iterable

from lidwh.languages import iso
from lidwh.languages.labels import (
    Corrections,
    Label,
    parse_label,
    parse_labels,
    spelling_of,
    split_set,
)
from lidwh.languages.scripts import usual_script
from lidwh.languages.sources import ALREADY_READ, PLAIN
from lidwh.warehouse.records import Corpus, CorpusRun, Dataset, Run
from lidwh.warehouse.schemas import Row


def gold_corrections(dataset: Dataset) -> Corrections:
    """The corrections that change how a dataset's own labels are read."""
    return _made_for(dataset, None)


def run_corrections(place: Dataset | Corpus, run: Run | CorpusRun) -> Corrections:
    """The corrections that change how a run's labels are read, on its dataset or corpus.

    A corrected gold label is corrected in the answers of a model that spells as the gold does.
    A model that was trained on a dataset where `my` is Malay means Malay by it. cld2 does not.
    """
    if not place.corrections or run.kind.is_ensemble or run.label_source == ALREADY_READ:
        return ()
    gold = spellings_in(place.gold_labels if isinstance(place, Dataset) else ())
    shared = {
        label: meaning
        for label, meaning in _made_for(place, None)
        if label not in gold or _spells_like_gold(run, label, meaning)
    }
    own = spellings_in(labels_of_run(run))
    return tuple(
        pair for pair in (shared | dict(_made_for(place, run.model))).items() if pair[0] in own
    )


def labels_of_run(run: Run | CorpusRun) -> set[str]:
    """Every raw label that a run's model lists, or has given."""
    return {*run.model_labels, *run.emitted_labels}


def spellings_in(raw_labels: Iterable[str]) -> set[str]:
    """What a correction can name: a whole label, or one label of a set."""
    return {spelling_of(part) for raw in raw_labels for part in [raw, *split_set(raw)]}


def _made_for(place: Dataset | Corpus, model: str | None) -> Corrections:
    return tuple((each.label, each.meaning) for each in place.corrections if each.model == model)


def _spells_like_gold(run: Run | CorpusRun, label: str, meaning: str) -> bool:
    meant = parse_labels(meaning)
    if run.label_source != PLAIN or meant[0].language is None:
        return False
    own = (
        each
        for spelling in spellings_in(labels_of_run(run)) - {label}
        if len(parsed := parse_labels(spelling)) == 1
        for each in parsed
    )
    return not any(_says_the_same(each, wanted) for each in own for wanted in meant)


def _says_the_same(own: Label, meant: Label) -> bool:
    kin = iso.stands_for(meant.language) if meant.language and meant.is_iso else []
    is_as_fine = meant.script in (None, own.script) and meant.variety in (None, own.variety)
    return own.language in (meant.language, *kin) and is_as_fine


def label_meanings(corpus: Corpus, run: CorpusRun) -> dict[str, Label]:
    """What each of a run's raw labels means, after the user's corrections."""
    corrections = run_corrections(corpus, run)
    raw_labels = sorted(labels_of_run(run))
    return {raw: parse_label(raw, run.label_source, corrections) for raw in raw_labels}


def label_classes(meanings: dict[str, Label]) -> dict[str, Label]:
    """Each label's class: its language and, where the labels tell them apart, its script.

    Beside a label that states a script, one that states none means the language's usual script.
    """
    stated = {label.language for label in meanings.values() if label.script}
    classes, scripts = {}, dict[str, set[str | None]]()
    for raw, (language, script, _, is_iso) in meanings.items():
        if language:
            script = script or (usual_script(language) if is_iso and language in stated else None)
            classes[raw] = Label(language, script, is_iso=is_iso)
            scripts.setdefault(language, set()).add(script)
    return {
        raw: label if len(scripts[str(label.language)]) > 1 else label._replace(script=None)
        for raw, label in classes.items()
    }


def corrected_labels(corpus: Corpus, run: CorpusRun) -> list[Row]:
    """The raw labels of a run that corrections move to another language."""
    meanings = label_meanings(corpus, run) if corpus.corrections else {}
    return [
        {"raw_label": raw, "language": label.language, "was": was}
        for raw, label in meanings.items()
        if (was := parse_label(raw, run.label_source).language) != label.language
    ]
