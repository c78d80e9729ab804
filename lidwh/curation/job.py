"""One build: from a recipe to a stored dataset, with the rows that it left out."""

import json
import logging
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import duckdb
import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from lidwh.curation.agreement import find_runs
from lidwh.curation.encoders import load_encoder
from lidwh.curation.extras import require_extras
from lidwh.curation.merge import other_columns
from lidwh.curation.recipe import Recipe, read_recipe
from lidwh.curation.sources import check_name, check_replacement, store_inputs, without_frames
from lidwh.curation.steps import Build, run_steps
from lidwh.curation.workspace import Workspace
from lidwh.errors import LidwhError, listing
from lidwh.ingest.job import make_ready
from lidwh.ingest.versions import commit_version, lineage_of
from lidwh.languages.sources import PLAIN
from lidwh.support.in_memory import Given, Named
from lidwh.support.paths import StrPath
from lidwh.warehouse import schemas
from lidwh.warehouse.catalog import Catalog
from lidwh.warehouse.database.connection import Database
from lidwh.warehouse.database.sql_files import read_sql, whole_view
from lidwh.warehouse.datasets import StagedDataset
from lidwh.warehouse.records import Dataset, DatasetSource
from lidwh.warehouse.store import Store

log = logging.getLogger(__name__)

_LEAST_MEMORY_MB = 100


def build(
    store: Store,
    name: str,
    source: Given,
    recipe_file: StrPath | None,
    options: Mapping[str, Any],
    overwrite: bool,
    memory_mb: int,
) -> Dataset:
    """Make a dataset from its sources, store it, and report what needs a look.

    `options` are a recipe's keys, and take precedence over the file's.
    """
    if memory_mb < _LEAST_MEMORY_MB:
        raise LidwhError(f"A build needs at least {_LEAST_MEMORY_MB} MB of memory.")
    sources, frames = without_frames(source)
    if sources:
        options = {**options, "sources": sources}
    recipe = read_recipe(Path(recipe_file).expanduser() if recipe_file else None, options)
    built = _build_dataset(store, name, recipe, frames, overwrite=overwrite, memory_mb=memory_mb)
    log.info(f"Stored {name}: {built.samples:,} rows, content hash {built.dataset_id}.")
    with Database(Catalog.open(store), [name]) as database:
        database.read_files([], [built])
        flags = database.rows(read_sql("curation/flag_counts"), dataset=name)
        languages = database.rows(whole_view("dataset_languages"))
    if flags:
        counts = ", ".join(f"{row['flag']} {row['samples']:,}" for row in flags)
        log.info(f"Some rows were kept with a note in the column flags: {counts}.")
    if few := sorted({row["language"] for row in languages if row["too_few"]}):
        log.warning(f"These languages have too few rows to score well: {listing(few)}.")
    return built


def _build_dataset(
    store: Store,
    name: str,
    recipe: Recipe,
    frames: Mapping[str, Named],
    *,
    overwrite: bool,
    memory_mb: int,
) -> Dataset:
    check_name(name, [*recipe.sources, *recipe.deduplicate.training])
    require_extras(recipe)
    names = {step.encoder for step in (recipe.semhash, recipe.audit) if step.enabled}
    encoders = {each: load_encoder(each) for each in names if each}
    make_ready(store)
    sources = store_inputs(store, name, recipe.sources, frames)
    if not overwrite:
        check_replacement(store, name, sources)
    build = Build(
        store=store,
        recipe=recipe,
        sources=sources,
        training=store_inputs(store, name, recipe.deduplicate.training, {}),
        other_columns=other_columns(store, sources),
        encoders=encoders,
        runs=find_runs(store, recipe.agreement.models, sources),
        memory_mb=memory_mb,
    )
    with store.scratch_folder() as scratch:
        staged = _stage(build, scratch)
        if not overwrite:  # The name may have been taken while the steps ran.
            check_replacement(store, name, sources)
        origin = f"built from {', '.join(source.dataset for source in sources)}"
        source = DatasetSource(origin=origin, lineage=lineage_of(store, sources))
        return commit_version(store, staged, name, source)


def _stage(build: Build, scratch: Path) -> StagedDataset:
    work = Workspace(scratch, build.memory_mb)
    try:
        with work.connection:
            run_steps(build, work)
            samples = _samples(build, work)
            staged = StagedDataset(
                build.store, scratch, samples, PLAIN, _provenance(build), group_names=["group_id"]
            )
            if staged.samples == 0:
                raise _nothing_left(work)
            for name, schema in {"dropped": schemas.DROPPED, "funnel": schemas.FUNNEL}.items():
                path = staged.folder / f"{name}.parquet"
                with pq.ParquetWriter(path, schema, compression="zstd") as writer:
                    for batch in work.stream(name):
                        writer.write_batch(batch.cast(schema))
    except (duckdb.Error, OSError) as error:
        # An error in a streamed query arrives through Arrow, as an OSError.
        if "Out of Memory" not in str(error):
            raise
        raise LidwhError(
            f"The build needs more than {build.memory_mb:,} MB. Allow more with --memory-mb."
        ) from error
    return staged


def _samples(build: Build, work: Workspace) -> Iterator[pa.RecordBatch]:
    columns = {name: name for name in ("text", "gold_label", "script", "source", "source_row")}
    columns |= {"flags": "flags"} | ({"edition": "edition"} if build.has_editions else {})
    columns |= {"group_id": "group_id"} if build.has_groups else {}
    columns |= {name: f"other_{n}" for n, name in enumerate(build.other_columns.values())}
    for batch in work.stream("samples"):
        yield pa.record_batch({name: batch[key].cast(pa.string()) for name, key in columns.items()})


def _provenance(build: Build) -> str:
    """The whole recipe, with each input as its name and content hash and not as a path."""

    def versions(datasets: list[Dataset]) -> list[dict[str, str]]:
        return [{"dataset": d.dataset, "dataset_id": d.dataset_id} for d in datasets]

    recipe = msgspec.to_builtins(build.recipe)
    recipe["sources"] = versions(build.sources)
    recipe["deduplicate"]["training"] = versions(build.training)
    recipe["agreement"]["runs"] = build.runs
    return json.dumps(recipe, ensure_ascii=False)


def _nothing_left(work: Workspace) -> LidwhError:
    counts = work.connection.sql(read_sql("curation/reasons").text).fetchall()
    reasons = ", ".join(f"{rows:,} as {reason} in {step}" for reason, step, rows in counts)
    return LidwhError(f"Every row was dropped: {reasons}. Loosen the recipe.")
