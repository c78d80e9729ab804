"""The command that makes a stored run again."""

import json
import re

from lidwh.warehouse.catalog import Catalog
from lidwh.warehouse.datasets import sample_size
from lidwh.warehouse.records import Dataset, Run, RunKind

_READ_DEFAULTS: tuple[object, ...] = (None, [], "utf-8")


def repeat_command(catalog: Catalog, run: Run) -> list[str] | None:
    """The command that makes a run again, unless it needs a key or an address, not stored."""
    dataset = catalog.versions.get(run.dataset_id)
    if run.kind.is_ensemble:
        return _ensemble_command(catalog, run)
    if run.kind.is_import:
        return _import_command(run)
    if not run.spec:
        return None
    return [
        *("lidwh", "ingest", "--model", run.spec),
        *(dataset_arguments(catalog, dataset) if dataset else ["--dataset", run.dataset]),
        *(["--top-k", str(run.top_k)] if run.top_k > 1 else []),
    ]


def dataset_arguments(catalog: Catalog, dataset: Dataset) -> list[str]:
    """The options that read a dataset from its source."""
    name = dataset.dataset
    parent = catalog.current_datasets.get(dataset.parent or "")
    if parent and not parent.parent and (drawn := sample_size(dataset)):
        size, seed = map(str, drawn)
        return [*dataset_arguments(catalog, parent), "--limit", size, "--seed", seed]
    # Only a file that `ingest` read, or the local copy of a named dataset, can be read again.
    is_file = dataset.origin.startswith("/") and not _imports_from(catalog, dataset.origin)
    source = dataset.target or (dataset.origin if is_file else name)
    can_be_named = source != name and re.fullmatch(r"\w[\w.-]*", name)
    return [
        *("--dataset", f"{name}={source}" if can_be_named else source),
        *_flags(json.loads(dataset.read_options or "{}")),
    ]


def _imports_from(catalog: Catalog, origin: str) -> bool:
    is_read = any(each.origin == origin and each.read_options for each in catalog.datasets)
    return not is_read and any(run.origin == origin for run in catalog.runs)


def _import_command(run: Run) -> list[str]:
    command = ["lidwh", "import", run.origin]
    if run.kind is RunKind.TABLE:
        names = ["--model", run.model, "--dataset", run.dataset]
        return [*command, *names, *_flags(run.option_values)]
    if run.origin.startswith("hf:"):
        benchmark = run.dataset.rpartition("_imported")[0]
        return [*command, "--model", run.model, "--dataset", benchmark]
    return command


def _ensemble_command(catalog: Catalog, run: Run) -> list[str] | None:
    members = [catalog.runs_where(run_id=member.run_id) for member in run.members]
    if not all(members):
        return None
    threshold = run.cascade_threshold
    return [
        *("lidwh", "ensemble", *(member.model for [member] in members)),
        *("--dataset", run.dataset, "--name", run.model),
        *([] if threshold is None else ["--cascade", str(threshold)]),
        *(["--agree"] if run.kind is RunKind.AGREE else []),
    ]


def _flags(options: dict[str, object]) -> list[str]:
    words = []
    for name, value in options.items():
        flag = name.replace("_", "-")
        if isinstance(value, bool):
            words.append(f"--{flag}" if value else f"--no-{flag}")
        elif value not in _READ_DEFAULTS:
            words += [f"--{flag}", str(value)]
    return words
