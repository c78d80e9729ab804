"""The table that tells SQL what each raw label means."""

from collections.abc import Iterable
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from lidwh.languages import iso
from lidwh.languages.labels import Corrections, Label, parse_labels
from lidwh.languages.scripts import parse_script, usual_script
from lidwh.warehouse import schemas
from lidwh.warehouse.corrections import (
    gold_corrections,
    labels_of_run,
    run_corrections,
    spellings_in,
)
from lidwh.warehouse.records import Corpus, CorpusRun, Dataset, Run, from_row
from lidwh.warehouse.schemas import Row

_SCRIPT_COLUMN = "script column"


class RawLabel(NamedTuple):
    """A raw label, with what decides its meaning.

    SQL finds it under `key`: its source, or on a corrected dataset the dataset's or run's id.
    """

    key: str
    raw: str
    source: str
    corrections: Corrections = ()


def gold_labels(dataset: Dataset) -> set[RawLabel]:
    """A dataset's raw gold labels, and the values of its script column."""
    source, corrections = dataset.label_source, gold_corrections(dataset)
    key = dataset.dataset_id if dataset.corrections else source
    scripts = {count.script for count in dataset.gold_counts if count.script}
    return {RawLabel(key, raw, source, corrections) for raw in dataset.gold_labels} | {
        RawLabel(_SCRIPT_COLUMN, script, _SCRIPT_COLUMN) for script in scripts
    }


def run_labels(run: Run | CorpusRun, place: Dataset | Corpus) -> set[RawLabel]:
    """A run's raw labels, each with what decides its meaning on this dataset or corpus."""
    source, corrections = run.label_source, run_corrections(place, run)
    key = run.run_id if place.corrections else source
    return {RawLabel(key, raw, source, corrections) for raw in labels_of_run(run)}


def stored_labels(runs: pa.Table, datasets: Iterable[Dataset]) -> set[RawLabel]:
    """Every raw label of these records."""
    found: set[RawLabel] = set()
    for dataset in datasets:
        found |= gold_labels(dataset)
        if dataset.corrections:
            own = runs.filter(pc.equal(runs["dataset_id"], dataset.dataset_id)).to_pylist()
            found.update(*(run_labels(from_row(Run, row), dataset) for row in own))
    # Thousands of runs share a few sources, so they are not taken one by one.
    for source in pc.unique(runs["label_source"]).drop_null().to_pylist():
        is_own = pc.equal(runs["label_source"], source)
        for lists in (runs["model_labels"], runs["emitted_labels"]):
            labels = pc.unique(pc.list_flatten(lists.filter(is_own)))
            found.update(RawLabel(source, label, source) for label in labels.to_pylist())
    return found


def label_table(labels: Iterable[RawLabel]) -> pa.Table:
    """The relation `label_map` of these labels."""
    rows = [row for label in labels for row in map_label(label)]
    return pa.Table.from_pylist(rows, schemas.LABELS).drop_columns("mapped_at")


def map_label(raw: RawLabel) -> list[Row]:
    """Return a row of `label_map` for each label in the set."""
    if raw.source == _SCRIPT_COLUMN:
        labels: Iterable[Label] = [Label(None, parse_script(raw.raw))]
    else:
        labels = parse_labels(raw.raw, raw.source, raw.corrections)
    is_corrected = bool(raw.corrections and spellings_in([raw.raw]) & dict(raw.corrections).keys())
    row = {"source": raw.key, "raw_label": raw.raw, "is_corrected": is_corrected}
    return [row | _facts(label) for label in labels]


def _facts(label: Label) -> Row:
    code = label.language if label.is_iso else None
    macrolanguage = code and iso.macrolanguage_of(code)
    return {
        **label._asdict(),
        "tag": label.tag,
        "name": label.name,
        "usual_script": code and usual_script(code, label.variety),
        "macrolanguage": macrolanguage,
        "macrolanguage_name": macrolanguage and iso.name_of(macrolanguage),
        "stands_for": iso.stands_for(code) if code else [],
        "spellings": iso.spellings_of(code) if code else [],
    }
