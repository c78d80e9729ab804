"""The class that each gold label, and each label of a model, counts as on a dataset.

A class is a language, with a detail if scripts or varieties are scored: srp_Latn, por-BR.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from lidwh.languages import iso
from lidwh.languages.labels import NON_LANGUAGE, OTHER, Label, parse_labels
from lidwh.languages.scripts import parse_script, usual_script
from lidwh.warehouse.corrections import gold_corrections
from lidwh.warehouse.records import Dataset

MATCHINGS = ("aligned", "exact", "macrolanguage")
CLASSES = ("language", "script", "variety")

# Unless matching is exact, an answer's script meets the first of these that the gold has.
_NEAR_SCRIPTS = {"_Hans": "_Hani", "_Hant": "_Hani", "_Hang": "_Kore", "_Kore": "_Hang"}


class Facts(NamedTuple):
    """What ISO and CLDR say of a label's language."""

    usual_script: str | None = None
    macrolanguage: str | None = None
    stands_for: tuple[str, ...] = ()


@cache
def facts_of(label: Label) -> Facts:
    """Look a label's language up. There are no facts about one that is a class of its own."""
    if not (label.language and label.is_iso):
        return Facts()
    code = label.language
    script = usual_script(code, label.variety)
    return Facts(script, iso.macrolanguage_of(code), tuple(iso.stands_for(code)))


class GoldPart(NamedTuple):
    """One label of a gold label's set, in one cell.

    `script` is None for a language of which no row states one. Otherwise every row has one, so
    that beside sr-Latn a plain sr is Cyrillic, and eng and eng_Latn are one class.
    """

    label: Label
    script: str | None


class Gold:
    """A dataset's gold labels, and what they tell apart. Its cells are its `gold_counts`."""

    def __init__(self, dataset: Dataset) -> None:
        self.cells = _with_every_script(list(_stated_parts(dataset)))
        self.parts = list(dict.fromkeys(part for cell in self.cells for part in cell))
        self.with_scripts = _languages_with_several((x.label, x.script) for x in self.parts)
        self.with_varieties = _languages_with_several(
            (x.label, x.label.variety) for x in self.parts
        )

    @property
    def default_classes(self) -> str:
        """On one language, any model that names it would be perfect, so finer classes count."""
        if len({part.label.language for part in self.parts if _is_language(part.label)}) > 1:
            return "language"
        return "variety" if self.with_varieties else "script" if self.with_scripts else "language"

    def is_named_variety(self, label: Label) -> bool:
        """Whether a model's label names a variety of a language whose varieties are told apart."""
        kin = {label.language, *facts_of(label).stands_for}
        return bool(label.variety and kin & self.with_varieties)


def _is_language(label: Label) -> bool:
    return label.language not in (None, NON_LANGUAGE, OTHER)


def _stated_parts(dataset: Dataset) -> Iterator[list[GoldPart]]:
    """The script column comes before a script in the label."""
    corrections = gold_corrections(dataset)
    for count in dataset.gold_counts:
        raw, script = count.gold_label, count.script and parse_script(count.script)
        labels = () if raw is None else parse_labels(raw, dataset.label_source, corrections)
        yield [GoldPart(label, script or label.script) for label in labels]


def _with_every_script(cells: list[list[GoldPart]]) -> list[list[GoldPart]]:
    stated = defaultdict[str | None, set[str]](set)
    for label, script in (part for cell in cells for part in cell):
        stated[label.language].update([script] if script else [])

    def script_of(label: Label, own: str | None) -> str | None:
        if not (_is_language(label) and stated[label.language]):
            return None
        return own or facts_of(label).usual_script or min(stated[label.language])

    return [[GoldPart(part.label, script_of(*part)) for part in cell] for cell in cells]


def _languages_with_several(details: Iterable[tuple[Label, str | None]]) -> set[str | None]:
    found = defaultdict[str | None, set[str | None]](set)
    for label, detail in details:
        found[label.language].add(detail)
    return {language for language, own in found.items() if len(own) > 1}


class Scoring:
    """A dataset's classes under one matching and one kind of class."""

    def __init__(self, gold: Gold, matching: str, classes: str) -> None:
        self.name = f"{matching} {classes}"
        self._matching, self.classes = matching, classes if gold.parts else "language"
        self._details: dict[str | None, set[str]] = {}
        for part in gold.parts:
            self._details.setdefault(self.folded(part.label), set()).add(self.gold_detail(part))
        self._met_details: dict[object, list[str]] = {}
        named = {detail[1:] for own in self._details.values() for detail in own if detail}
        self.text_scripts = sorted({*named, "Hani", "Hang"})

    def folded(self, label: Label) -> str | None:
        """A label's language, or under that matching its macrolanguage."""
        is_folded = self._matching == "macrolanguage"
        return (facts_of(label).macrolanguage if is_folded else None) or label.language

    def gold_detail(self, part: GoldPart) -> str:
        """What follows the language in the name of a gold class."""
        return self._detail(part.script, part.label.variety)

    def gold_class(self, part: GoldPart) -> str | None:
        """The class of a gold label. None for one that gives no language, such as und."""
        return (language := self.folded(part.label)) and language + self.gold_detail(part)

    def _detail(self, script: str | None, variety: str | None) -> str:
        if self.classes == "script" and script:
            return f"_{script}"
        return f"-{variety}" if self.classes == "variety" and variety else ""

    def answered_language(self, label: Label) -> str | None:
        """The language that a model's label counts as. None for an abstention.

        Unless matching is exact, it is the first of these that the gold has: the code, its
        macrolanguage, its dominant member, and fil for tgl or the reverse. The sample's own gold
        plays no part, so precision stays honest, and siblings such as hrv and srp never merge.
        Where the gold has the label other, any language that it lacks counts as that.
        """
        if label.language is None or (label.language == NON_LANGUAGE and label.is_iso):
            return None
        if (own := self.folded(label)) in self._details:
            return own
        kin = () if self._matching == "exact" else facts_of(label).stands_for
        return next((each for each in (*kin, OTHER) if each in self._details), own)

    def takes_script(self, label: Label, language: str | None) -> bool:
        """Whether a label names no script, where the gold does and scripts are scored."""
        is_open = self.classes == "script" and language is not None and label.script is None
        return is_open and self._details.get(language, {""}) != {""}

    def answered_classes(
        self, label: Label, language: str | None, text_scripts: Sequence[str | None]
    ) -> Sequence[str | None]:
        """The class of a model's label that counts as `language`, on a text in each script."""
        if language is None:
            return [None] * len(text_scripts)
        if language == OTHER:
            return [language + self._met("", self._details.get(language))] * len(text_scripts)
        if (golds := self._details.get(language)) is None:
            return [language + self._detail(label.script, label.variety)] * len(text_scripts)
        usual = facts_of(label).usual_script if len(golds) > 1 else None
        key = (label.script, label.variety, usual, tuple(text_scripts), *sorted(golds))
        if key not in self._met_details:  # Most languages are alike in these.
            own = (self._detail(label.script or x or usual, label.variety) for x in text_scripts)
            self._met_details[key] = [self._met(each, golds) for each in own]
        return [language + detail for detail in self._met_details[key]]

    def _met(self, own: str, golds: set[str] | None) -> str:
        """The detail that an answer counts as having, among those that the gold has.

        Where the gold does not say, the answer cannot be wrong. An answer that does not say meets
        the gold's plain label, or its only one. Unless matching is exact, Hans and Hant meet Hani,
        Hang meets Kore, and a variety that the gold lacks meets its plain label.
        """
        if golds is None or own in golds:
            return own
        if not own or golds == {""}:
            return min(golds) if len(golds) == 1 else ""
        if self._matching == "exact":
            return own
        if _NEAR_SCRIPTS.get(own) in golds:
            return _NEAR_SCRIPTS[own]
        if own == "_Hani" and golds in ({"_Hans"}, {"_Hant"}):
            return min(golds)
        return "" if "" in golds else own


def as_set(classes: list[str | None]) -> str | None:
    """A set of classes is written in order, with commas: nno,nob. An empty one is None."""
    if len(classes) == 1:
        return classes[0]
    return ",".join(sorted(set(filter(None, classes)))) or None
