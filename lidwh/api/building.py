"""Builds a dataset, and returns its funnel."""

import logging
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from lidwh.errors import LidwhError, listing
from lidwh.ingest.build.job import build_dataset
from lidwh.ingest.build.recipe import read_recipe
from lidwh.queries.reader import open_reader
from lidwh.queries.summary import dataset_summary
from lidwh.warehouse.store import Store

log = logging.getLogger(__name__)

_LEAST_MEMORY_MB = 100
_FLAGS = """
    select flag, count(*) as samples
    from (select unnest(string_split(flags, ',')) as flag from samples where dataset = ?)
    group by flag
    order by flag
"""
_TOO_FEW = (
    "select distinct language from dataset_languages where dataset = ? and too_few order by 1"
)


def build(
    store: Store,
    name: str,
    source: str | os.PathLike[str] | Sequence[Any],
    recipe_file: str | os.PathLike[str] | None,
    options: Mapping[str, Any],
    overwrite: bool,
    memory_mb: int,
) -> pa.Table:
    if memory_mb < _LEAST_MEMORY_MB:
        raise LidwhError(f"A build needs at least {_LEAST_MEMORY_MB} MB of memory.")
    if source:
        sources = [source] if isinstance(source, str | os.PathLike) else source
        options = {**options, "sources": sources}
    recipe = read_recipe(Path(recipe_file).expanduser() if recipe_file else None, options)
    built = build_dataset(store, name, recipe, overwrite=overwrite, memory_mb=memory_mb)
    log.info(f"Stored {name}: {built['samples']:,} rows, content hash {built['dataset_id']}.")
    with open_reader(store) as reader:
        if flags := [f"{row['flag']} {row['samples']:,}" for row in reader.rows(_FLAGS, [name])]:
            log.info(f"Kept, and marked in the column flags: {', '.join(flags)}.")
        if few := [row["language"] for row in reader.rows(_TOO_FEW, [name])]:
            log.warning(f"These languages have too few rows to score well: {listing(few)}.")
        return dataset_summary(reader, name, "funnel")
