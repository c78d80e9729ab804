"""A corpus's classes: each a language and, where that is told apart, its script."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from lidwh.corpus.scope import CorpusScope
from lidwh.errors import LidwhError, listing
from lidwh.languages import iso
from lidwh.languages.labels import Label, parse_label
from lidwh.languages.scripts import codes_for
from lidwh.languages.written import WRITTEN_SCRIPTS
from lidwh.warehouse.corrections import label_classes
from lidwh.warehouse.records import CorpusRun

_SCRIPT = re.compile(r"_([A-Z][a-z]{3})$")
_TEXTS = pa.list_(pa.string())
_CLASSES = pa.schema(
    dict.fromkeys(["run_id", "language", "raw_label"], pa.string()) | {"written": _TEXTS}
)
_RELATIONS = pa.schema(
    {"run_id": pa.string(), "language": pa.string(), "other_can_emit": pa.bool_(), "alike": _TEXTS}
)


class LanguageClass(NamedTuple):
    """The documents to which a run gives some labels."""

    name: str
    labels: tuple[str, ...]
    script: str | None = None  # If the labels state none: only the texts written in this one.

    @property
    def written(self) -> list[str] | None:
        """What a text's letters may show, if its script decides."""
        return [x for x in WRITTEN_SCRIPTS if self.script in codes_for(x)] if self.script else None

    def overlaps(self, other: "LanguageClass") -> bool:
        """Whether a document can be in both."""
        is_split = self.script and other.script and self.script != other.script
        return not (is_split or set(self.labels).isdisjoint(other.labels))


def language_of(name: str) -> str:
    """A class's name without its script."""
    return _SCRIPT.sub("", name)


def script_of(name: str) -> str | None:
    """The script in a class's name, if it has one."""
    return match[1] if (match := _SCRIPT.search(name)) else None


def classes_of(corpus: CorpusScope, run: CorpusRun) -> list[LanguageClass]:
    """The classes that a run's labels tell apart, by name."""
    labels: dict[str, list[str]] = {}
    for raw, label in label_classes(corpus.meanings(run)).items():
        labels.setdefault(label.tag, []).append(raw)
    return [LanguageClass(name, tuple(labels[name])) for name in sorted(labels)]


def classes_named(
    corpus: CorpusScope,
    run: CorpusRun,
    names: Sequence[str],
    among: Sequence[LanguageClass] | None = None,
) -> list[LanguageClass]:
    """The classes that some codes or names mean. A language alone means all of its own `among`."""
    return classes_by_run(corpus, [run], names, among)[run.run_id]


def classes_by_run(
    corpus: CorpusScope,
    runs: Sequence[CorpusRun],
    names: Sequence[str],
    among: Sequence[LanguageClass] | None = None,
) -> dict[str, list[LanguageClass]]:
    """The same for several runs, by id. One of them at least must have each name."""
    found = {run.run_id: dict[str, LanguageClass]() for run in runs}
    for name in names:
        meant = {run.run_id: _meant(corpus, run, name, among) for run in runs}
        if not any(meant.values()):
            models = listing(run.model for run in runs)
            raise LidwhError(f"{name!r} is not among the languages of {models}.")
        for run_id, classes in meant.items():
            new = [each for each in classes if each.name not in found[run_id]]
            if both := [(x, y) for x in found[run_id].values() for y in new if x.overlaps(y)]:
                raise LidwhError(f"{both[0][0].name} and {both[0][1].name} overlap. Name only one.")
            found[run_id] |= {each.name: each for each in new}
    return {run_id: sorted(classes.values()) for run_id, classes in found.items()}


def _meant(
    corpus: CorpusScope, run: CorpusRun, name: str, among: Sequence[LanguageClass] | None
) -> list[LanguageClass]:
    meanings, own = corpus.meanings(run), classes_of(corpus, run)
    if name.startswith("="):  # It is a class's own name.
        if exact := [each for each in [*(among or ()), *own] if each.name == name[1:]]:
            return exact[:1]
        name = name[1:]
    # The model's spelling comes first: lid.176's als is not ISO's.
    wanted, known = meanings.get(name) or parse_label(name), {language_of(x.name) for x in own}
    languages = known & {wanted.language} or known & set(iso.same_in_use(wanted.language or ""))
    classes = [each for each in own if language_of(each.name) in languages]
    if not wanted.script or not classes:
        return [each for each in among or own if language_of(each.name) in languages]
    stating = [each for each in classes if wanted.script in _scripts_stated(each, meanings)]
    if stating:
        return stating
    if stated := sorted({x for each in classes for x in _scripts_stated(each, meanings)}):
        raise LidwhError(f"{run.model} has {wanted.name} only in {listing(stated)}.")
    if wanted.script in ("Hans", "Hant") or not LanguageClass("", (), wanted.script).written:
        raise LidwhError(
            f"{run.model} names no script for {wanted.name}, and a text's letters do not show "
            f"whether it is {wanted.script}. Name the language alone, or use another model."
        )
    require_scripts(corpus, run)
    return [LanguageClass(f"{x.name}_{wanted.script}", x.labels, wanted.script) for x in classes]


def _scripts_stated(own: LanguageClass, meanings: Mapping[str, Label]) -> set[str]:
    stated = [script_of(own.name), *(meanings[label].script for label in own.labels)]
    return {code for script in stated if script for code in codes_for(script)}


def has_scripts(corpus: CorpusScope, run: CorpusRun) -> bool:
    """Whether a run's files say which script each text is in. Those of 0.2.0 do not."""
    return all("script" in pq.read_schema(x.path).names for x in corpus.answers(run).values())


def require_scripts(corpus: CorpusScope, run: CorpusRun) -> None:
    """Fail unless they do."""
    if not has_scripts(corpus, run):
        raise LidwhError(
            f"{corpus.name} was labelled before lidwh stored each text's script. To add those, "
            f"with no inference: lidwh ingest --model {run.spec or 'MODEL'} --corpus {corpus.name}"
        )


def labels_for(
    corpus: CorpusScope, run: CorpusRun, names: Iterable[str]
) -> dict[str, tuple[str, ...]]:
    """The labels by which a run says each of these classes, of any run. None, if it cannot."""
    by_language = _by_language(classes_of(corpus, run))
    return {
        name: tuple(label for each in _saying(by_language, name) for label in each.labels)
        for name in names
    }


def _by_language(classes: Iterable[LanguageClass]) -> dict[str, list[LanguageClass]]:
    found: dict[str, list[LanguageClass]] = {}
    for each in classes:
        found.setdefault(language_of(each.name), []).append(each)
    return found


def _saying(by_language: Mapping[str, list[LanguageClass]], name: str) -> list[LanguageClass]:
    language, script = language_of(name), script_of(name)
    same = (x for code in (language, *iso.same_in_use(language)) for x in by_language.get(code, []))
    return [each for each in same if not script or script_of(each.name) in (None, script)]


def relations(
    corpus: CorpusScope, run: CorpusRun, other: CorpusRun, names: Iterable[str]
) -> pa.Table:
    """Whether `other` can say each of a run's classes, and which of its answers are no denial.

    A model that has only a macrolanguage does not deny any member of it, and the reverse.
    """
    theirs, own = _by_language(classes_of(corpus, other)), _by_language(classes_of(corpus, run))
    members: dict[str | None, list[str]] = {}
    for code in filter(iso.is_current_code, theirs):
        members.setdefault(iso.macrolanguage_of(code), []).append(code)
    rows = []
    for name in names:
        language, alike = language_of(name), _saying(theirs, name)
        can_emit = bool(alike)
        if iso.is_current_code(language):
            kin = [code for code in members.get(language, []) if code not in own]
            kin += [] if can_emit else [iso.macrolanguage_of(language) or ""]
            alike += [each for code in kin for each in theirs.get(code, [])]
        rows.append((other.run_id, name, can_emit, [each.name for each in alike]))
    return pa.Table.from_pylist(
        [dict(zip(_RELATIONS.names, x, strict=True)) for x in rows], _RELATIONS
    )


def class_table(classes: Mapping[str, Iterable[LanguageClass]]) -> pa.Table:
    """Some runs' classes, by the run's id, as the rows of the view corpus_classes."""
    rows = [
        {"run_id": run_id, "language": each.name, "raw_label": label, "written": each.written}
        for run_id, own in classes.items()
        for each in own
        for label in each.labels
    ]
    return pa.Table.from_pylist(rows, _CLASSES)
