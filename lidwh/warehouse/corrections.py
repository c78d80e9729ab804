"""Which of a dataset's label corrections apply to its gold labels, and which to each run."""

from collections.abc import Iterable

from lidwh.languages import iso
from lidwh.languages.labels import Corrections, Label, parse_labels, spelling_of, split_set
from lidwh.languages.sources import PLAIN
from lidwh.warehouse.schemas import Record


def gold_corrections(dataset: Record) -> Corrections:
    return _made_for(dataset, None)


def run_corrections(dataset: Record, run: Record) -> Corrections:
    """A corrected gold label is corrected in the answers of a model that spells as the gold does.

    A model that was trained on a dataset where `my` is Malay means Malay by it. cld2 does not.
    """
    if not dataset["corrections"] or run["members"]:  # An ensemble's answers are already read.
        return ()
    gold = spellings_in(dataset["gold_labels"])
    shared = {
        label: meaning
        for label, meaning in gold_corrections(dataset)
        if label not in gold or _spells_like_gold(run, label, meaning)
    }
    return tuple((shared | dict(_made_for(dataset, run["model"]))).items())


def labels_of_run(run: Record) -> set[str]:
    return {*(run["model_labels"] or ()), *(run["emitted_labels"] or ())}


def spellings_in(raw_labels: Iterable[str]) -> set[str]:
    """What a correction can name: a whole label, or one label of a set."""
    return {spelling_of(part) for raw in raw_labels for part in [raw, *split_set(raw)]}


def _made_for(dataset: Record, model: str | None) -> Corrections:
    rows = dataset["corrections"] or []
    return tuple((row["label"], row["meaning"]) for row in rows if row["model"] == model)


def _spells_like_gold(run: Record, label: str, meaning: str) -> bool:
    meant = parse_labels(meaning)
    if run["label_source"] != PLAIN or meant[0].language is None:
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
