"""Writes results as commonlid does: DATASET/MODEL/summary.json and predictions.jsonl."""

import json
import platform
import re
from pathlib import Path
from typing import Any

from lidwh.errors import LidwhError
from lidwh.queries.reader import Reader
from lidwh.queries.writers import write_jsonl
from lidwh.version import VERSION

# commonlid compares codes exactly, and has no notion of non-language.
_PREDICTIONS = """
    select
        sample_id as idx,
        left(sha256(text), 16) as text_hash,
        nullif(gold, 'zxx') as gold,
        predicted as pred,
        coalesce(gold = predicted, false) as correct
    from predictions(matching := 'exact', only_runs := [$run])
    order by sample_id
"""
_LANGUAGES = """
    select
        language, support as gt_count, predictions, correct, coalesce(precision, 0) as precision,
        coalesce(recall, 0) as recall, f1, fpr_commonlid as fpr
    from language_scores(matching := 'exact', only_runs := [$run])
    order by language
"""
_AVERAGES = """
    select
        samples,
        {
            'f1_gold_only': macro_f1,
            'precision_gold_only': macro_precision,
            'recall_gold_only': macro_recall,
            'n_languages_gold': languages,
            'f1_observed': macro_f1_observed,
            'precision_observed': macro_precision_observed,
            'recall_observed': macro_recall_observed,
            'n_languages_observed': languages_observed
        } as macro,
        {
            'f1_gold_only': micro_f1_gold_only,
            'precision_gold_only': coalesce(micro_precision_gold_only, 0),
            'recall_gold_only': micro_recall,
            'n_correct_gold': right_rows,
            'n_predictions_gold': predicted_rows_gold_only,
            'n_gold_samples': samples,
            'f1_observed': micro_f1,
            'precision_observed': coalesce(micro_precision, 0),
            'recall_observed': micro_recall,
            'n_correct_observed': right_rows,
            'n_predictions_observed': predicted_rows
        } as micro
    from averages(matching := 'exact', only_runs := [$run])
"""
_SUPPORTED = "select language from run_languages('exact', [$run]) order by language"


def folder_name(name: str) -> str:
    return re.sub(r"[^\w.+=,-]", "_", name).lstrip(".")[:200] or "_"


def write_commonlid(reader: Reader, runs: list[dict[str, Any]], root: Path) -> None:
    """Write each run below a new folder. No text and no local path is written."""
    if not runs:
        raise LidwhError("There is no run to write.")
    for run in runs:
        folder = root / folder_name(run["dataset"]) / folder_name(run["model"])
        if folder.exists():
            raise LidwhError(f"Two runs would be written to {folder.relative_to(root)}.")
        folder.mkdir(parents=True)
        summary = json.dumps(_summary(reader, run), indent=2, sort_keys=True)
        (folder / "summary.json").write_text(summary + "\n")
        with (folder / "predictions.jsonl").open("w", encoding="utf-8") as file:
            write_jsonl(reader.stream(_PREDICTIONS, {"run": run["run_id"]}), file)


def _summary(reader: Reader, run: dict[str, Any]) -> dict[str, Any]:
    which = {"run": run["run_id"]}
    averages = reader.rows(_AVERAGES, which)
    if not averages:
        raise LidwhError(f"{run['dataset']} has no labelled rows, so there is no summary.")
    [dataset] = reader.rows("from stored_datasets where dataset_id = ?", [run["dataset_id"]])
    provenance = ("run_id", "weights", "library", "options", "preprocessing")
    return {
        "schema_version": 3,
        "model_id": run["model"],
        "dataset_id": run["dataset"],
        "dataset_revision": dataset["revision"] or run["dataset_id"],
        "commonlid_version": "",
        "python_version": platform.python_version(),
        "platform": platform.system(),
        "timestamp": f"{run['finished_at'].isoformat()}+00:00",
        "limit": None,
        "n_samples": run["samples"],
        "n_samples_with_gold": averages[0]["samples"],
        "samples_per_second": run["samples"] / run["seconds"] if run["seconds"] else 0.0,
        "macro": averages[0]["macro"],
        "micro": averages[0]["micro"],
        "per_language": {row.pop("language"): row for row in reader.rows(_LANGUAGES, which)},
        "supported_languages": [row["language"] for row in reader.rows(_SUPPORTED, which)] or None,
        "extra": {"lidwh_version": VERSION, **{key: run[key] for key in provenance}},
    }
