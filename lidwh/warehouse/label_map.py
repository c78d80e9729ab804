"""The table that tells SQL what each raw label means."""

from collections.abc import Iterable
from typing import Any

from lidwh.languages import iso
from lidwh.languages.labels import parse_label


def map_labels(labels: Iterable[tuple[str, str]]) -> list[dict[str, Any]]:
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
