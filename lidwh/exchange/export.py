"""Writes a view, a query or a set of thresholds to a file."""

import json
import os.path
import re
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from lidwh.errors import LidwhError, listing
from lidwh.exchange.outputs import output_file
from lidwh.exchange.policies import by_raw_label
from lidwh.exchange.writers import write_file
from lidwh.ingest.readers.exported import ExportedRun
from lidwh.results.leaderboard import leaderboard
from lidwh.results.scope import Scope
from lidwh.results.selection import Selection
from lidwh.results.texts import beside_samples
from lidwh.results.users_database import users_database
from lidwh.warehouse import schemas
from lidwh.warehouse.catalog import Catalog
from lidwh.warehouse.database.sql_files import whole_view
from lidwh.warehouse.records import Dataset, Run

_SCORES = ("language_scores", "confusions", "length_scores")
_VIEWS = ("predictions", "leaderboard", *_SCORES, "samples")
_SAMPLE_COLUMNS = ("dataset", "sample_id", "text", "gold_label", "gold", "script", "n_chars")
# DuckDB takes a file's name as a string, as a quoted name or bare.
_POSSIBLE_FILES = re.compile(r"""'((?:[^']|'')*)'|"([^"]*)"|([\w.]+)""")


def export_view(scope: Scope, view: str, path: Path, overwrite: bool) -> None:
    """Write the selected rows of a view to a file."""
    if view not in _VIEWS:
        raise LidwhError(f"The view must be one of {listing(_VIEWS)}. For others use --query.")
    with output_file(scope.catalog, path, overwrite) as scratch:
        write_file(_view(scope, view), scratch, path.suffix)


def export_query(
    catalog: Catalog, query: str, selection: Selection, path: Path, overwrite: bool
) -> None:
    """Write the result of a user's query to a file."""
    if selection != Selection(matching=selection.matching):
        raise LidwhError(
            "Options such as --model and --languages do not apply to --query. Filter in the SQL."
        )
    words = ("".join(groups).replace("''", "'") for groups in _POSSIBLE_FILES.findall(query))
    files = [os.path.expanduser(word) for word in words if "." in word.strip(".")]  # noqa: PTH111
    with (
        output_file(catalog, path, overwrite, files) as scratch,
        users_database(catalog) as database,
    ):
        write_file(database.users_query(query), scratch, path.suffix)


def export_thresholds(catalog: Catalog, table: pa.Table, path: Path, overwrite: bool) -> None:
    """Write each raw label's threshold to a file."""
    by_label = by_raw_label(table)
    with output_file(catalog, path, overwrite) as scratch:
        if path.suffix.lower() in (".json", ".yaml", ".yml"):
            # JSON is YAML too, and its quotes keep the label "no" from being read as false.
            scratch.write_text(json.dumps(by_label, indent=2) + "\n", encoding="utf-8")
        else:
            columns = {"raw_label": list(by_label), "threshold": list(by_label.values())}
            write_file(pa.table(columns).to_reader(), scratch, path.suffix)


def _view(scope: Scope, view: str) -> pa.RecordBatchReader:
    if view == "predictions":
        return _predictions(scope)
    if view == "samples":
        return _samples(scope)
    table = leaderboard(scope, seed=None) if view == "leaderboard" else scope.call(view)
    return table.to_reader()


def _predictions(scope: Scope) -> pa.RecordBatchReader:
    own_schema = scope.only([]).table("exported_predictions").schema
    names = ["script", "group", *(field.name for field in fields(ExportedRun))]
    schema = pa.unify_schemas([own_schema, pa.schema(dict.fromkeys(names, pa.string()))])
    lineage = scope.rows(whole_view("lineage"))

    def batches() -> Iterator[pa.RecordBatch]:
        for run in sorted(scope.runs, key=lambda run: (run.dataset, run.model)):
            own = scope.only([run])
            [dataset] = own.datasets
            cells = _described(run, dataset, lineage).cells() | {"group": None}
            stored = {"text": "text", "script": "script"}
            stored |= {"group": dataset.group_column} if dataset.group_column else {}
            rows = own.stream("exported_predictions")
            for batch, samples in beside_samples(own, dataset, rows, list(stored.values())):
                columns = dict(zip(batch.schema.names, batch.columns, strict=True))
                for name, cell in cells.items():
                    columns[name] = pa.repeat(pa.scalar(cell, pa.string()), len(batch))
                columns |= {name: samples[column] for name, column in stored.items()}
                yield pa.record_batch([columns[name] for name in schema.names], schema)

    return pa.RecordBatchReader.from_batches(schema, batches())


def _described(run: Run, dataset: Dataset, lineage: list[schemas.Row]) -> ExportedRun:
    return ExportedRun(
        model=run.model,
        dataset=dataset.dataset,
        label_source=run.label_source,
        gold_label_source=dataset.label_source,
        trained_on=run.trained_on,
        lineage=tuple(sorted(x["name"] for x in lineage if x["dataset_id"] == run.dataset_id)),
        corrections=tuple(x for x in dataset.corrections if x.model in (None, run.model)),
    )


def _samples(scope: Scope) -> pa.RecordBatchReader:
    if scope.selection.scenario != "all":
        raise LidwhError(
            "--scenario depends on models, so it does not apply to samples. Use --languages."
        )
    whole = (dataset for dataset in scope.datasets if not dataset.is_damaged)
    datasets = sorted(whole, key=lambda dataset: dataset.dataset)
    stored = [pq.read_schema(scope.catalog.store.samples_file(each)) for each in datasets]
    types = dict.fromkeys(_SAMPLE_COLUMNS, pa.string())
    schema = pa.schema(
        types | {f.name: f.type for each in [schemas.SAMPLES, *stored] for f in each}
    )

    def batches() -> Iterator[pa.RecordBatch]:
        for dataset in datasets:
            rows = scope.stream("exported_samples", dataset_id=dataset.dataset_id)
            for batch, samples in beside_samples(scope, dataset, rows, None):
                columns = {
                    name: part[name] for part in (samples, batch) for name in part.schema.names
                }
                filled = [columns.get(f.name, pa.nulls(len(batch), f.type)) for f in schema]
                yield pa.record_batch(filled, schema)

    return pa.RecordBatchReader.from_batches(schema, batches())
