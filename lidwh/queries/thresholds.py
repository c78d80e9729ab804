"""Score thresholds for filtering a corpus."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa

from lidwh.errors import LidwhError
from lidwh.queries.export import write_file
from lidwh.queries.reader import Reader, check_matching
from lidwh.queries.scope import gold_codes
from lidwh.queries.writers import plain_rows

_THRESHOLDS = """
    select thresholds.*, raw_labels
    from thresholds(
        $run, $target, $matching, map($languages::varchar[], $shares::double[])
    ) as thresholds
    left join (
        select predicted as language, list(raw_label order by raw_label) as raw_labels
        from label_matches($matching)
        join stored_runs using (dataset_id, label_source)
        where run_id = $run and list_contains(model_labels || emitted_labels, raw_label)
        group by predicted
    ) using (language)
    order by language
"""
_SCORES_VARY = "select min(score) < max(score) from stored_predictions where run_id = ?"


def thresholds(
    reader: Reader, run: dict[str, Any], target: float, matching: str, shares: Mapping[str, float]
) -> pa.Table:
    if not 0 < target < 1:
        raise LidwhError("The target precision must be above 0 and below 1, such as 0.95.")
    if run["has_confidence"] is False:
        raise LidwhError(
            f"The score of {run['model']} carries no confidence, so no threshold helps."
        )
    if not reader.tuples(_SCORES_VARY, [run["run_id"]])[0][0]:
        raise LidwhError(f"{run['model']} has no two different scores here, so no threshold helps.")
    matching = check_matching(matching)
    languages = gold_codes(reader, list(shares), [run], matching)
    if len(set(languages)) < len(languages):
        raise LidwhError("The shares name one language twice.")
    if not all(share >= 0 for share in shares.values()) or sum(shares.values()) > 1 + 1e-9:
        raise LidwhError("Shares are fractions that add up to 1 or less, such as en=0.45,is=0.001.")
    parameters = {"run": run["run_id"], "target": target, "matching": matching}
    return reader.table(
        _THRESHOLDS, parameters | {"languages": languages, "shares": list(shares.values())}
    )


def write_thresholds(table: pa.Table, path: Path, suffix: str) -> None:
    """One threshold for each of the model's own labels: null where the target was not reached."""
    rows = plain_rows(table.select(["raw_labels", "status", "threshold"]).to_reader())
    by_label = {
        label: threshold if status == "reached" else None
        for labels, status, threshold in rows
        for label in labels or []
    }
    if suffix in (".json", ".yaml", ".yml"):
        # JSON is YAML too, and its quotes keep the label "no" from being read as false.
        path.write_text(json.dumps(by_label, indent=2) + "\n", encoding="utf-8")
    else:
        columns = {"raw_label": list(by_label), "threshold": list(by_label.values())}
        write_file(pa.table(columns).to_reader(), path, suffix)
