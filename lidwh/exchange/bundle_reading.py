"""Unpacks a bundle into a scratch folder, and checks all of it before anything is stored."""

import json
import re
import shutil
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from lidwh.errors import LidwhError
from lidwh.exchange import bundle_format
from lidwh.exchange.bundle_format import BundledDataset, Contents
from lidwh.ingest.readers.formats import reading
from lidwh.languages.changes import changer
from lidwh.warehouse import schemas
from lidwh.warehouse.batches import parquet_batches
from lidwh.warehouse.records import TEXT_FACTS_FILE


class Unpacked(NamedTuple):
    """One dataset of a bundle. `folder` has its own files, and `answers` a file for each run."""

    entry: BundledDataset
    folder: Path
    answers: list[Path]


def is_bundle(path: Path) -> bool:
    """A zip file of one table is none."""
    if path.suffix.lower() != ".zip" or not path.is_file():
        return False
    with reading(path), zipfile.ZipFile(path) as archive:
        return any(re.match(r"bundle\.json|datasets/0/", name) for name in archive.namelist())


def unpack(path: Path, scratch: Path) -> list[Unpacked]:
    """Fail unless every member is whole, and has the columns and the rows that it should."""
    with reading(path), zipfile.ZipFile(path) as archive:
        if sum(each.file_size for each in archive.infolist()) > shutil.disk_usage(scratch).free:
            raise LidwhError("it is too large for the warehouse's disk.")
        stated = json.loads(archive.read(bundle_format.CONTENTS))
        if stated["lidwh_bundle"] != bundle_format.FORMAT_VERSION:
            raise LidwhError("it was written by a newer version of lidwh. Upgrade lidwh.")
        entries = msgspec.convert(stated, Contents).datasets
        return [_unpack_dataset(archive, *each, scratch) for each in enumerate(entries)]


def _unpack_dataset(
    archive: zipfile.ZipFile, place: int, entry: BundledDataset, scratch: Path
) -> Unpacked:
    if not (re.fullmatch(r"[0-9a-f]{16}", entry.dataset_id) and entry.dataset and entry.samples):
        raise LidwhError("its description of a dataset is invalid.")
    if not all(isinstance(json.loads(run.options), dict) and run.model for run in entry.runs):
        raise LidwhError("its description of a run is invalid.")
    if entry.change:
        changer(entry.change)

    def extract(name: str, target: Path, schema: pa.Schema, needed: list[str]) -> Path:
        with archive.open(name) as member, target.open("wb") as file:
            shutil.copyfileobj(member, file)  # Reading to the end checks the member's CRC.
        found = pq.read_schema(target)
        types = dict(zip(schema.names, schema.types, strict=True))
        is_right = all(field.type == types.get(field.name, pa.string()) for field in found)
        rows = sum(map(len, _validated(target)))
        if not (is_right and {*needed} <= {*found.names} and rows == entry.samples):
            raise LidwhError(f"{name} does not have the columns and the rows that it should.")
        return target

    (folder := scratch / f"dataset-{place}").mkdir()
    needed = [*schemas.SAMPLES.names, *filter(None, [entry.group_column])]
    extract(
        bundle_format.samples_member(place), folder / "samples.parquet", schemas.SAMPLES, needed
    )
    if not entry.has_texts:
        facts = schemas.TEXT_FACTS
        extract(bundle_format.facts_member(place), folder / TEXT_FACTS_FILE, facts, facts.names)
    answers = [
        extract(
            bundle_format.answers_member(place, number),
            scratch / f"run-{place}-{number}.parquet",
            schemas.PREDICTIONS,
            ["raw_label", "score"],
        )
        for number in range(len(entry.runs))
    ]
    return Unpacked(entry, folder, answers)


def _validated(file: Path) -> Iterator[pa.RecordBatch]:
    first_id = 0
    for batch in parquet_batches(file):
        batch.validate(full=True)
        ids, first_id = range(first_id, first_id + len(batch)), first_id + len(batch)
        if "sample_id" in batch.schema.names and batch["sample_id"].to_pylist() != list(ids):
            raise LidwhError("its rows are out of order.")
        yield batch
