"""Writes the selected runs as a bundle."""

import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from lidwh.errors import LidwhError, listing
from lidwh.exchange import bundle_format
from lidwh.exchange.bundle_format import BundledDataset, BundledRun, Contents
from lidwh.exchange.outputs import output_file
from lidwh.exchange.privacy import WithoutFolders
from lidwh.languages.sources import ALREADY_READ
from lidwh.results.robustness import runs_on_editions
from lidwh.results.scope import Scope
from lidwh.warehouse import schemas
from lidwh.warehouse.batches import Rows, parquet_batches
from lidwh.warehouse.database.sql_files import whole_view
from lidwh.warehouse.datasets import content_of, read_samples, require_intact
from lidwh.warehouse.record_files import is_intact
from lidwh.warehouse.records import Dataset, Run, fields_of
from lidwh.warehouse.store import Store

_ANSWER_COLUMNS = ["raw_label", "score", "top_k", "shares"]


def export_bundle(scope: Scope, path: Path, texts: bool, overwrite: bool) -> None:
    """Write a bundle for the user."""
    if path.suffix.lower() != ".zip":
        raise LidwhError("A bundle's name must end in .zip.")
    with output_file(scope.catalog, path, overwrite) as scratch:
        write_bundle(scope, scratch, texts)


def write_bundle(scope: Scope, path: Path, texts: bool) -> None:
    """`texts` also puts in the texts, their other columns, and an LLM's replies."""
    if changed := scope.selection.changed():
        raise LidwhError(f"A bundle holds whole runs. Leave out the option {listing(changed)}.")
    if not scope.runs:
        raise LidwhError("There is no run to bundle. Make one with `lidwh ingest --model cld2`.")
    originals = _runs_on_editions(scope)
    shorten, store = WithoutFolders(scope.catalog), scope.catalog.store
    with scope.over([*scope.runs, *originals]) as whole, zipfile.ZipFile(path, "w") as archive:
        lineage, described = whole.rows(whole_view("lineage")), []
        for place, dataset in enumerate(whole.datasets):
            own = _on_version(whole, dataset.dataset_id)
            require_intact(store, dataset)
            paired = originals.get(own.runs[0])
            original = _on_version(whole, paired.dataset_id) if paired else None
            # Whoever has the original's texts can make those of an edition.
            if has_texts := texts and dataset.has_texts and not original:
                _add(archive, bundle_format.samples_member(place), read_samples(store, dataset))
            else:
                _add_without_texts(archive, place, own, _facts(own, original))
            for number, run in enumerate(own.runs):
                answers = _answers(store, run, texts)
                _add(archive, bundle_format.answers_member(place, number), answers)
            names = {shorten(x["name"]) for x in lineage if x["dataset_id"] == dataset.dataset_id}
            runs = tuple(_run_entry(shorten.run(originals.get(run, run))) for run in own.runs)
            public = replace(shorten.dataset(dataset), lineage=tuple(sorted(names)))
            content = content_of(store, dataset) if dataset.has_texts else None
            described.append(
                _dataset_entry(public, content=content, has_texts=has_texts, runs=runs)
            )
        contents = Contents(lidwh_bundle=bundle_format.FORMAT_VERSION, datasets=tuple(described))
        archive.writestr(bundle_format.CONTENTS, msgspec.json.encode(contents))


def _runs_on_editions(scope: Scope) -> dict[Run, Run]:
    """The runs that `robustness` compares with the scope's, each with its run on the original."""
    last = {(run.dataset_id, run.model): run for run in scope.runs}  # Current after an import.
    named = {run.dataset_id for run in scope.runs}
    return {
        own: run
        for run in last.values()
        for own in runs_on_editions(scope.catalog, run).values()
        if own.dataset_id not in named
    }


def _answers(store: Store, run: Run, with_replies: bool) -> Iterator[pa.RecordBatch]:
    if not is_intact(store, Run, run.folder):
        raise LidwhError(f"The run {run.run_id} is damaged. Run `lidwh check`.")
    columns = [*_ANSWER_COLUMNS, *(["answer"] if with_replies else [])]
    file = store.root / run.folder / "predictions.parquet"
    return parquet_batches(file, [name for name in columns if name in pq.read_schema(file).names])


def _run_entry(run: Run) -> BundledRun:
    source = ALREADY_READ if run.kind.is_ensemble else run.label_source
    return BundledRun(**fields_of(BundledRun, replace(run, label_source=source)))


def _dataset_entry(dataset: Dataset, **given: Any) -> BundledDataset:
    names = (field.name for field in fields(BundledDataset) if field.name not in given)
    return BundledDataset(**{name: getattr(dataset, name) for name in names}, **given)


def _on_version(scope: Scope, dataset_id: str) -> Scope:
    return scope.only([run for run in scope.runs if run.dataset_id == dataset_id])


def _facts(scope: Scope, original: Scope | None) -> list[pa.RecordBatch]:
    """An edition takes its original's groups. Its own could give away each text's first word."""
    facts = scope.table("text_facts")
    if original:
        groups = original.table("text_facts").drop_columns("written_script")
        facts = groups.add_column(0, "written_script", facts["written_script"])
    batches: list[pa.RecordBatch] = facts.cast(schemas.TEXT_FACTS).to_batches()
    return batches


def _add_without_texts(
    archive: zipfile.ZipFile, place: int, scope: Scope, facts: list[pa.RecordBatch]
) -> None:
    [dataset], store = scope.datasets, scope.catalog.store
    _add(archive, bundle_format.facts_member(place), facts)
    samples = read_samples(store, dataset, schemas.SAMPLES.names)
    _add(
        archive,
        bundle_format.samples_member(place),
        _without_texts(dataset, samples, Rows(iter(facts))),
    )


def _without_texts(
    dataset: Dataset, samples: Iterable[pa.RecordBatch], facts: Rows
) -> Iterator[pa.RecordBatch]:
    """The other columns may be private too. The groups keep their column, as numbers."""
    for batch in samples:
        place = batch.schema.get_field_index("text")
        batch = batch.set_column(place, "text", pa.nulls(len(batch), pa.string()))
        if dataset.group_column:
            groups = facts.take(len(batch))["group_id"].combine_chunks().cast(pa.string())
            batch = batch.append_column(dataset.group_column, groups)
        yield batch


def _add(archive: zipfile.ZipFile, name: str, batches: Iterable[pa.RecordBatch]) -> None:
    first = next(rest := iter(batches))
    with (
        archive.open(name, "w", force_zip64=True) as member,
        pq.ParquetWriter(member, first.schema, compression="zstd") as writer,
    ):
        writer.write_batch(first)
        for batch in rest:
            writer.write_batch(batch)
