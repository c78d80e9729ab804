"""What is stored: the runs, the datasets, and what each dataset holds."""

import json
from dataclasses import replace

import pyarrow as pa

from lidwh.errors import LidwhError, listing
from lidwh.results.scope import Scope
from lidwh.warehouse.database.sql_files import whole_view
from lidwh.warehouse.schemas import Row

SUMMARY_VIEWS = {
    "languages": "dataset_languages",
    "scripts": "dataset_scripts",
    "sources": "dataset_sources",
    "lengths": "dataset_lengths",
    "duplicates": "dataset_duplicates",
    "funnel": "build_funnel",
}


def runs(scope: Scope) -> pa.Table:
    """Every run on a dataset or a corpus, oldest first."""
    return scope.table(whole_view("runs")).sort_by("finished_at")


def datasets(scope: Scope | None) -> pa.Table:
    """The named datasets, and with a scope the stored ones."""
    from lidwh.ingest.datasets.registry import known_datasets

    rows = {
        info.name: {
            "dataset": info.name,
            "stored": False,
            "samples": info.rows,
            "languages": None,
            "access": info.access,
            "licence": info.licence,
            "description": info.description,
            "origin": info.source,
            "revision": info.revision,
        }
        for info in known_datasets()
    }
    scope = scope and replace(scope, datasets=list(scope.catalog.current_datasets.values()))
    for stored in scope.rows("stored_datasets") if scope else []:
        rows[stored["dataset"]] = rows.get(stored["dataset"], {}) | stored | {"stored": True}
    return pa.Table.from_pylist(list(rows.values()))


def dataset_summary(scope: Scope, part: str) -> pa.Table:
    """One table of the summary of the scope's first dataset."""
    if part not in SUMMARY_VIEWS:
        raise LidwhError(f"The part must be one of {listing(SUMMARY_VIEWS)}, not {part!r}.")
    dataset = scope.datasets[0]
    if dataset.is_damaged:
        raise LidwhError(f"The stored {dataset.dataset} is damaged. Run `lidwh check`.")
    return replace(scope, runs=[], datasets=[dataset]).table(whole_view(SUMMARY_VIEWS[part]))


def recipe(scope: Scope) -> Row:
    """The recipe that the scope's first dataset was built by."""
    return dict(json.loads(scope.datasets[0].recipe or "{}"))


def models_in_order(scope: Scope) -> list[str]:
    """The models by their first run, so that a new one never changes another's colour."""
    ordered = scope.catalog.run_table.select(["finished_at", "model"]).sort_by("finished_at")
    return list(dict.fromkeys(ordered["model"].to_pylist()))
