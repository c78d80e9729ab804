"""One build: from a recipe to a stored dataset, with the rows that it left out."""

import json
from collections.abc import Iterator
from pathlib import Path

import duckdb
import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from lidwh.errors import LidwhError
from lidwh.ingest.build.agreement import find_runs
from lidwh.ingest.build.encoders import load_encoder
from lidwh.ingest.build.extras import require_extras
from lidwh.ingest.build.merge import other_columns
from lidwh.ingest.build.recipe import Recipe
from lidwh.ingest.build.sources import check_name, check_replacement, store_inputs
from lidwh.ingest.build.steps import Build, run_steps
from lidwh.ingest.build.workspace import Workspace
from lidwh.ingest.job import writing
from lidwh.languages.sources import PLAIN
from lidwh.warehouse import schemas
from lidwh.warehouse.datasets import StagedDataset
from lidwh.warehouse.schemas import DatasetRecord
from lidwh.warehouse.store import Store


def build_dataset(
    store: Store, name: str, recipe: Recipe, *, overwrite: bool, memory_mb: int
) -> DatasetRecord:
    check_name(name, [*recipe.sources, *recipe.deduplicate.training])
    require_extras(recipe)
    encoder = load_encoder(recipe.semhash.encoder) if recipe.semhash.enabled else None
    with writing(store):
        sources = store_inputs(store, name, recipe.sources)
    if not overwrite:
        check_replacement(store, name, sources)
    build = Build(
        store=store,
        recipe=recipe,
        sources=sources,
        training=store_inputs(store, name, recipe.deduplicate.training),
        other_columns=other_columns(store, sources),
        encoder=encoder,
        runs=find_runs(store, recipe.agreement.models, sources),
        memory_mb=memory_mb,
    )
    with store.scratch_folder() as scratch:
        staged = _stage(build, scratch)
        if not overwrite:  # The name may have been taken while the steps ran.
            check_replacement(store, name, sources)
        return staged.commit(name, f"built from {', '.join(s['dataset'] for s in sources)}")


def _stage(build: Build, scratch: Path) -> StagedDataset:
    work = Workspace(scratch, build.memory_mb)
    try:
        with work.connection:
            run_steps(build, work)
            samples = _samples(build, work)
            staged = StagedDataset(build.store, scratch, samples, PLAIN, _provenance(build))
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
    columns |= {name: f"other_{n}" for n, name in enumerate(build.other_columns.values())}
    for batch in work.stream("samples"):
        yield pa.record_batch({name: batch[key].cast(pa.string()) for name, key in columns.items()})


def _provenance(build: Build) -> str:
    """The whole recipe, with each input as its name and content hash and not as a path."""

    def versions(datasets: list[DatasetRecord]) -> list[dict[str, str]]:
        return [{"dataset": d["dataset"], "dataset_id": d["dataset_id"]} for d in datasets]

    recipe = msgspec.to_builtins(build.recipe)
    recipe["sources"] = versions(build.sources)
    recipe["deduplicate"]["training"] = versions(build.training)
    recipe["agreement"]["runs"] = build.runs
    return json.dumps(recipe, ensure_ascii=False)


def _nothing_left(work: Workspace) -> LidwhError:
    query = "select reason, step, count(*) from drops group by all order by 3 desc, 1"
    counts = work.connection.sql(query).fetchall()
    reasons = ", ".join(f"{rows:,} as {reason} in {step}" for reason, step, rows in counts)
    return LidwhError(f"Every row was dropped: {reasons}. Loosen the recipe.")
