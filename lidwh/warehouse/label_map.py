"""The table that tells SQL what each raw label means."""

from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from lidwh.languages import iso
from lidwh.languages.labels import parse_label
from lidwh.warehouse import schemas
from lidwh.warehouse.schemas import Record


def stored_labels(runs: pa.Table, datasets: Iterable[Record]) -> set[tuple[str, str]]:
    """Every (source, raw label) of these records."""
    found = {(each["label_source"], label) for each in datasets for label in each["gold_labels"]}
    for source in pc.unique(runs["label_source"]).drop_null().to_pylist():
        is_own = pc.equal(runs["label_source"], source)
        for lists in (runs["model_labels"], runs["emitted_labels"]):
            labels = pc.unique(pc.list_flatten(lists.filter(is_own)))
            found.update((source, label) for label in labels.to_pylist())
    return found


def label_table(labels: Iterable[tuple[str, str]]) -> pa.Table:
    return pa.Table.from_pylist(map_labels(labels), schemas.LABELS).drop_columns("mapped_at")


def map_labels(labels: Iterable[tuple[str, str]]) -> list[Record]:
    """Return a row of `label_map` for each (source, raw label)."""
    rows = []
    for source, raw_label in labels:
        language, script, is_iso = parse_label(raw_label, source)
        code = language if is_iso else None
        macrolanguage = iso.macrolanguage_of(code) if code else None
        rows.append(
            {
                "source": source,
                "raw_label": raw_label,
                "language": language,
                "script": script,
                "is_iso": is_iso,
                "name": iso.name_of(code) if code else language,
                "macrolanguage": macrolanguage,
                "macrolanguage_name": iso.name_of(macrolanguage) if macrolanguage else None,
                "dominant_members": iso.dominant_members_of(code) if code else [],
            }
        )
    return rows
