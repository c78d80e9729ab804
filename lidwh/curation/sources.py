"""Stores a build's inputs, and keeps its result from taking the place of anything else."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from lidwh.curation.recipe import Source, as_source
from lidwh.errors import LidwhError, listing
from lidwh.ingest.datasets.registry import find_dataset
from lidwh.ingest.naming import stem_of
from lidwh.ingest.prepare import prepare_dataset
from lidwh.ingest.readers.options import DatasetOptions
from lidwh.predictors.spec import split_alias
from lidwh.support.in_memory import Named, named
from lidwh.support.paths import finds_files
from lidwh.warehouse.catalog import current_datasets
from lidwh.warehouse.records import Dataset
from lidwh.warehouse.store import Store


def check_name(name: str, inputs: Iterable[str | Source]) -> None:
    """Refuse a name that --dataset would not find, or that an input is about to take."""
    if not re.fullmatch(r"\w[\w.-]{0,99}", name):
        raise LidwhError(
            f"{listing([name])} cannot name a dataset. "
            "Use up to 100 letters, digits, dots, hyphens and underscores."
        )
    if find_dataset(name) or Path(name).is_file():
        raise LidwhError(f"{name} is a named dataset or a file. Choose another name.")
    for source in inputs:
        alias, target = split_alias(as_source(source).dataset)
        path = Path(target)
        if name == (alias or (stem_of(path) if finds_files(target) else target)):
            raise _is_an_input(name)


def without_frames(sources: Any) -> tuple[list[Any], dict[str, Named]]:
    """Return sources that a recipe can hold, and the frame that each of their names stands for."""
    plain: list[Any] = []
    names: list[Named] = []
    for source in sources if isinstance(sources, list | tuple) else [sources]:
        is_table = isinstance(source, Mapping) and isinstance(
            source.get("dataset"), str | os.PathLike | dict
        )
        names += (found := named(source["dataset"] if is_table else source))
        plain += [{**source, "dataset": str(x)} if is_table else str(x) for x in found]
    return plain, {str(name): name for name in names}


def store_inputs(
    store: Store, name: str, inputs: Iterable[str | Source], frames: Mapping[str, Named]
) -> list[Dataset]:
    """Read each input into the warehouse, and return their records."""
    stored: dict[str, Dataset] = {}
    for source in map(as_source, inputs):
        options = DatasetOptions(
            labels=source.labels,
            text_column=str(source.text_column) if source.text_column else None,
            label_column=str(source.label_column) if source.label_column else None,
            group_column=str(source.group_column) if source.group_column else None,
            encoding=source.encoding,
            sheet=source.sheet,
            quotes=source.quotes,
        )
        dataset = prepare_dataset(store, frames.get(source.dataset, source.dataset), options)
        if dataset.dataset == name:
            raise _is_an_input(name)
        if stored.setdefault(dataset.dataset, dataset).dataset_id != dataset.dataset_id:
            raise LidwhError(f"Two sources are called {dataset.dataset!r}. Give each its own name.")
    return list(stored.values())


def check_replacement(store: Store, name: str, sources: Iterable[Dataset]) -> None:
    """Fail unless the name is free, or is that of an earlier build from the same sources."""
    earlier = current_datasets(store).get(name)
    if earlier is None:
        return
    used = json.loads(earlier.recipe)["sources"] if earlier.recipe else []
    if {source["dataset"] for source in used} != {source.dataset for source in sources}:
        raise LidwhError(
            f"The warehouse has another dataset called {name} ({earlier.origin}). "
            "Choose another name, or use --overwrite, which replaces its rows."
        )


def _is_an_input(name: str) -> LidwhError:
    return LidwhError(f"{name} is an input of this build. Give the result another name.")
