"""Which model fits my languages and my budget? The command, dashboard and report all ask here."""

import shlex
from collections.abc import Sequence

import pyarrow as pa

from lidwh.errors import LidwhError, joined
from lidwh.predictors.registry import FASTTEXT, MODELS, TRANSFORMER
from lidwh.results.default_scores import DEFAULT_SEED
from lidwh.results.intervals import with_intervals
from lidwh.results.scope import NO_ROWS, Scope
from lidwh.support.paths import as_list, as_typed
from lidwh.warehouse.records import Run
from lidwh.warehouse.schemas import Row


def recommend(
    scope: Scope,
    max_latency_ms: float | None = None,
    max_memory_mb: float | None = None,
    commercial: bool = False,
    exclude_licences: Sequence[str] = (),
) -> pa.Table:
    """Rank the runs on one dataset by whether they fit these limits, and then by macro F1.

    The table's metadata has the `advice` in words, and a `description` of what was scored.
    """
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
    table = table.append_column("tied_with_best", _ties(scope, table.to_pylist()))
    notes = {
        "advice": _advice(scope, table.to_pylist()),
        "description": scope.describe() + _closed_sets(scope),
    }
    return table.replace_schema_metadata(notes)


def _ties(scope: Scope, rows: list[Row]) -> pa.Array:
    """Whether each run that fits is the best, or cannot be told from it."""
    fitting = [
        row | {"dataset_id": scope.runs[0].dataset_id} for row in rows if row["verdict"] != "out"
    ]
    ties = [True] * len(fitting)
    if len(fitting) > 1:
        tested = with_intervals(scope, pa.Table.from_pylist(fitting), DEFAULT_SEED)
        ties = tested["tied_with_best"].to_pylist()
    return pa.array(ties + [None] * (len(rows) - len(ties)), pa.bool_())


def _advice(scope: Scope, rows: list[Row]) -> str:
    """Name the model to use, and whatever in the table could overturn that."""
    if all(row["macro_f1"] is None for row in rows):
        return NO_ROWS
    advised = [row["model"] for row in rows if row["tied_with_best"]]
    to_beat = rows[0]["macro_f1"] if advised else -1
    higher = [row for row in rows if row["macro_f1"] is not None and row["macro_f1"] > to_beat]
    unmeasured = [row["model"] for row in higher if row["needs_profile"]]
    flattered = [row["model"] for row in higher if row["trained_on_dataset"]]

    sentences = []
    if advised:
        sentences.append(f"Use {advised[0]}.")
    elif not unmeasured:
        sentences.append("No model is shown to fit." if flattered else "No model fits.")
    if advised[1:]:
        sentences.append(f"These texts do not tell it apart from {joined(advised[1:])}.")
    if flattered:
        sentences.append(
            f"The score of {joined(flattered)} does not count, since it comes from the training "
            "data."
        )
    if unmeasured:
        hope = "might be better" if advised else "might fit"
        sentences.append(
            f"Nothing is measured yet on these texts for {joined(unmeasured)}, which {hope}. "
            f"Run: {_command(scope, 'profile')}"
        )
    return " ".join(sentences)


def _command(scope: Scope, name: str, *more: str) -> str:
    options = scope.catalog.store.options()
    return shlex.join(["lidwh", *options, name, "--dataset", scope.runs[0].dataset, *more])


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
    models = (word for spec in specs for word in ("--model", spec + option))
    return (
        "\nA model that may answer only these languages is often better, and can be smaller. "
        f"To rank those too: {_command(scope, 'ingest', *models)}"
    )


def _can_be_held(run: Run) -> bool:
    """By its library, which a user's own file has too."""
    able = (info for info in (FASTTEXT, TRANSFORMER, *MODELS) if info.label_list)
    return any(run.library.startswith(f"{info.packages[0]} ") for info in able)
