"""Which model fits my languages and my budget?"""

import shlex
from collections.abc import Sequence

import pyarrow as pa

from lidwh.errors import LidwhError
from lidwh.predictors.registry import FASTTEXT, MODELS, TRANSFORMER
from lidwh.results.scope import Scope
from lidwh.support.paths import as_list, as_typed
from lidwh.warehouse.records import Run


def recommend(
    scope: Scope,
    max_latency_ms: float | None,
    max_memory_mb: float | None,
    commercial: bool,
    exclude_licences: Sequence[str],
) -> pa.Table:
    """Rank the runs on one dataset by whether they fit these limits, and then by macro F1."""
    if not all(limit is None or limit >= 0 for limit in (max_latency_ms, max_memory_mb)):
        raise LidwhError("A limit on latency or memory must be a number, 0 or more.")
    scope.one_dataset()
    table = scope.call(
        "recommendations",
        max_latency_ms=max_latency_ms,
        max_memory_mb=max_memory_mb,
        barred_licences=[
            *exclude_licences,
            *(["-NC", "non-commercial", "noncommercial"] if commercial else []),
        ],
    )
    return table.replace_schema_metadata({"description": scope.describe() + _closed_sets(scope)})


def verdict(recommended: pa.Table) -> str:
    """The sentence that names the model to use."""
    best = recommended.to_pylist()[0]
    return f"Use {best['model']}." if best["verdict"] == "best" else "No model fits."


def _closed_sets(scope: Scope) -> str:
    """Points to the models that could be held to the chosen languages, and have not been."""
    option = f"+languages={','.join(as_list(scope.selection.languages))}"
    names = {run.model for run in scope.runs}
    specs = [
        as_typed(run.spec)
        for run in scope.runs
        if run.spec and _can_be_held(run) and "+languages=" not in run.model
        if not any(name.startswith(f"{run.model}+") and "+languages=" in name for name in names)
    ]
    if not (scope.selection.languages and specs):
        return ""
    command = ["lidwh", *scope.catalog.store.options(), "ingest"]
    command += ["--dataset", scope.runs[0].dataset]
    command += [word for spec in specs for word in ("--model", spec + option)]
    return (
        "\nA model that may answer only these languages is often better, and can be smaller. "
        f"To rank those too: {shlex.join(command)}"
    )


def _can_be_held(run: Run) -> bool:
    """By its library, which a user's own file has too."""
    able = (info for info in (FASTTEXT, TRANSFORMER, *MODELS) if info.label_list)
    return any(run.library.startswith(f"{info.packages[0]} ") for info in able)
