"""The small tables that tell SQL what each raw label means, under every matching."""

from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import product

import pyarrow as pa
import pyarrow.compute as pc

from lidwh.languages import iso
from lidwh.languages.labels import Corrections, Label, parse_labels
from lidwh.warehouse.corrections import (
    gold_corrections,
    labels_of_run,
    run_corrections,
    spellings_in,
)
from lidwh.warehouse.derived.classes import CLASSES, MATCHINGS, Gold, Scoring, as_set, facts_of
from lidwh.warehouse.derived.schemas import DERIVED
from lidwh.warehouse.records import Corpus, CorpusRun, Dataset, Run

Values = tuple[object, ...]  # A row, in the order of its table's schema.


def gold_tables(key: str, dataset: Dataset) -> dict[str, pa.Table]:
    """The rows that a dataset adds to each table, under its gold_key."""
    gold, scorings = _scorings(dataset)
    told = (gold.default_classes, bool(gold.with_scripts), bool(gold.with_varieties))
    source, corrections = dataset.label_source, gold_corrections(dataset)
    return _tables(
        label_map=_meanings(key, dataset.gold_labels, source, corrections, ()),
        finer_classes=[(key, *told)],
        gold_classes=_gold_classes(key, dataset, gold, scorings),
        gold_parts=dict.fromkeys(_gold_parts(key, gold, scorings)),
    )


def answer_tables(key: str, dataset: Dataset, run: Run) -> dict[str, pa.Table]:
    """The rows that a run adds to each table, under its label_key."""
    (gold, scorings), corrections = _scorings(dataset), run_corrections(dataset, run)
    read = {x: parse_labels(x, run.label_source, corrections) for x in sorted(labels_of_run(run))}
    has_varieties = any(gold.is_named_variety(x) for labels in read.values() for x in labels)
    listed = set(run.model_labels)
    return _tables(
        label_map=_meanings(key, read, run.label_source, corrections, listed),
        finer_classes=[(key, gold.default_classes, bool(gold.with_scripts), has_varieties)],
    ) | {
        "answer_classes": _by_script(
            (key, scoring.name, raw, raw in listed, *_answer_classes(scoring, labels))
            for scoring in scorings
            for raw, labels in read.items()
        )
    }


def corpus_label_map(corpus: Corpus, runs: Iterable[CorpusRun]) -> pa.Table:
    """The table label_map for some runs on a corpus, with their ids as its sources."""
    rows = (
        row
        for run in runs
        for row in _meanings(
            run.run_id, labels_of_run(run), run.label_source, run_corrections(corpus, run), ()
        )
    )
    return _tables(label_map=rows)["label_map"]


@lru_cache(maxsize=1)  # A dataset's runs follow it.
def _scorings(dataset: Dataset) -> tuple[Gold, list[Scoring]]:
    gold = Gold(dataset)
    return gold, [Scoring(gold, *each) for each in product(MATCHINGS, CLASSES)]


def _tables(**rows_by_name: Iterable[Values]) -> dict[str, pa.Table]:
    return {name: _table(DERIVED[name], rows) for name, rows in rows_by_name.items()}


def _table(schema: pa.Schema, rows: Iterable[Values]) -> pa.Table:
    columns = list(map(list, zip(*rows, strict=True)))
    return pa.table(columns, schema) if columns else schema.empty_table()


def _meanings(
    key: str,
    raw_labels: Iterable[str],
    source: str,
    corrections: Corrections,
    listed: Iterable[str],
) -> Iterator[Values]:
    corrected, listed = dict(corrections).keys(), set(listed)
    for raw in raw_labels:
        is_corrected = bool(corrected and spellings_in([raw]) & corrected)
        for label in parse_labels(raw, source, corrections):
            macrolanguage = facts_of(label).macrolanguage
            names = (label.name, macrolanguage, macrolanguage and iso.name_of(macrolanguage))
            yield key, raw, raw in listed, is_corrected, *label, label.tag, *names


def _gold_classes(
    key: str, dataset: Dataset, gold: Gold, scorings: list[Scoring]
) -> Iterator[Values]:
    for cell, (count, parts) in enumerate(zip(dataset.gold_counts, gold.cells, strict=True)):
        stated = _first(part.script for part in parts)
        usual = _first(facts_of(part.label).usual_script for part in parts)
        for scoring in scorings if parts else ():
            classes = as_set([scoring.gold_class(part) for part in parts])
            yield key, scoring.name, cell, count.gold_label, classes, stated, usual


def _gold_parts(key: str, gold: Gold, scorings: list[Scoring]) -> Iterator[Values]:
    told_apart = gold.with_scripts | gold.with_varieties
    for part in gold.parts:
        label = part.label
        known = (label.is_iso, facts_of(label).macrolanguage, _spellings(label))
        for scoring in scorings:
            is_merged = scoring.classes == "language" and label.language in told_apart
            names = (scoring.gold_class(part), scoring.folded(label), part.script, label.variety)
            yield key, scoring.name, *names, *known, is_merged


@cache
def _spellings(label: Label) -> tuple[str, ...]:
    return tuple(iso.spellings_of(label.language)) if label.language and label.is_iso else ()


def _answer_classes(scoring: Scoring, labels: tuple[Label, ...]) -> Values:
    """The end of a label's rows, with a list of the texts' scripts and one of its classes."""
    pairs = [(label, scoring.answered_language(label)) for label in labels]
    takes_script = any(scoring.takes_script(*pair) for pair in pairs)
    scripts = [None, *scoring.text_scripts] if takes_script else [None]
    parts = [scoring.answered_classes(label, language, scripts) for label, language in pairs]
    sets = (as_set(each) for _, *each in zip(scripts, *parts, strict=True))
    classes = parts[0] if len(parts) == 1 else list(sets)
    languages = as_set([language for _, language in pairs])
    return scripts, takes_script, classes, languages, _first(label.script for label in labels)


def _by_script(rows: Iterable[Values]) -> pa.Table:
    """Give each script of the lists its own row."""
    schema, lists = DERIVED["answer_classes"], ("text_script", "predicted")
    nested = pa.schema(x.with_type(pa.list_(x.type)) if x.name in lists else x for x in schema)
    table = _table(nested, rows)
    parents = pc.list_parent_indices(table[lists[0]])
    flat = {name: pc.list_flatten(table[name]) for name in lists}
    others = table.drop_columns(list(lists)).take(parents)
    return pa.table(dict(zip(others.column_names, others.columns, strict=True)) | flat, schema)


def _first(scripts: Iterable[str | None]) -> str | None:
    return min(filter(None, scripts), default=None)
