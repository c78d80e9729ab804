"""Writes results as commonlid does: DATASET/MODEL/summary.json and predictions.jsonl."""

import json
import platform
import re
from pathlib import Path
from typing import Any

from lidwh.errors import LidwhError
from lidwh.exchange.outputs import output_folder
from lidwh.exchange.privacy import for_sharing
from lidwh.exchange.writers import write_jsonl
from lidwh.ingest.datasets.registry import find_dataset
from lidwh.predictors.spec import format_options
from lidwh.results.scope import Scope
from lidwh.version import VERSION
from lidwh.warehouse.catalog import Catalog
from lidwh.warehouse.records import Dataset, RunKind

_WHOLE_RUNS = ("matching", "classes", "sets")
# The models of commonlid 0.2.5, as it spells them, and how it prepares their texts.
_OFFICIAL = {
    **dict.fromkeys(["AfroLID", "cld2", "cld3", "fasttext", "funlangid"], "openlid"),
    **dict.fromkeys(["GlotLID", "OpenLID-v2", "pyfranc"], "openlid"),
    "commonlingua": "none",
}


def folder_name(name: str) -> str:
    """Turn a name into one that is safe for a folder."""
    return re.sub(r"[^\w.+=,-]", "_", name).lstrip(".")[:200] or "_"


def export_commonlid(scope: Scope, path: Path, *, own_rows: bool = True) -> None:
    """Write each run below a new folder. No text and no local path is written.

    Without `own_rows`, a dataset that is not a published one gets only its summary, since the hash
    of a short text gives that text away.
    """
    if narrowing := [name for name in scope.selection.changed() if name not in _WHOLE_RUNS]:
        raise LidwhError(
            f"commonlid's layout holds whole runs. Leave out the option {narrowing[0]}."
        )
    if not scope.runs:
        raise LidwhError("There is no run to write.")
    with output_folder(path) as root, for_sharing(scope) as (public, _):
        for run in public.runs:
            with_rows = own_rows or _is_published(
                scope.catalog, scope.catalog.versions[run.dataset_id]
            )
            _write_run(public.only([run]), root, with_rows)


def _is_published(catalog: Catalog, dataset: Dataset) -> bool:
    """Whether its rows are those of a public named dataset, or a sample of them."""
    if parent := catalog.current_datasets.get(dataset.parent or ""):
        return _is_published(catalog, parent)
    info = find_dataset(dataset.dataset)
    return bool(info and info.access != "private" and dataset.origin == info.source)


def _write_run(scope: Scope, root: Path, with_rows: bool) -> None:
    [run] = scope.runs
    folder = root / folder_name(run.dataset) / folder_name(_model_id(scope))
    if folder.exists():
        raise LidwhError(f"Two runs would be written to {folder.relative_to(root)}.")
    folder.mkdir(parents=True)
    summary = json.dumps(_summary(scope), indent=2, sort_keys=True)
    (folder / "summary.json").write_text(summary + "\n")
    if with_rows:
        with (folder / "predictions.jsonl").open("w", encoding="utf-8") as file:
            write_jsonl(scope.stream("commonlid_predictions"), file)


def _model_id(scope: Scope) -> str:
    """commonlid's own name for a model is the path of its official row, so it must be earned."""
    [run] = scope.runs
    name = run.model
    if run.kind is RunKind.COMMONLID:
        return name
    steps, changed = run.preprocessing, scope.selection.changed()
    plain = name.removesuffix(f"+preprocess={steps}")
    official = next((each for each in _OFFICIAL if each.lower() == plain.lower()), None)
    if official is None and not plain.startswith(("dspy:", "dspy_")):  # Our prompt is not theirs.
        return name
    settings = {key: getattr(scope.selection, key) for key in changed if key != "matching"}
    if official and steps == _OFFICIAL[official] and not settings:
        return official
    return plain + format_options({"preprocess": steps} | settings)


def _summary(scope: Scope) -> dict[str, Any]:
    [run], [dataset] = scope.runs, scope.datasets
    averages = scope.rows("commonlid_averages")
    if not averages:
        raise LidwhError(f"{run.dataset} has no labelled rows, so there is no summary.")
    return {
        "schema_version": 3,
        "model_id": _model_id(scope),
        "dataset_id": run.dataset,
        "dataset_revision": dataset.revision or run.dataset_id,
        "commonlid_version": "",
        "python_version": platform.python_version(),
        "platform": platform.system(),
        "timestamp": f"{run.finished_at.isoformat()}+00:00",
        "limit": None,
        "n_samples": run.samples,
        "n_samples_with_gold": averages[0]["samples"],
        "samples_per_second": run.samples / run.seconds if run.seconds else 0.0,
        "macro": averages[0]["macro"],
        "micro": averages[0]["micro"],
        "per_language": {row.pop("language"): row for row in scope.rows("commonlid_languages")},
        "supported_languages": [row["language"] for row in scope.rows("support")] or None,
        "extra": {
            "lidwh_version": VERSION,
            "run_id": run.run_id,
            "weights": run.weights,
            "library": run.library,
            "options": run.options,
            "preprocessing": run.preprocessing,
        },
    }
