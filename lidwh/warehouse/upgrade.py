"""Reads what earlier versions of lidwh stored. Nothing on disk is rewritten for it."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import pyarrow as pa

from lidwh.support.credentials import name_without_secrets, without_secrets
from lidwh.support.in_memory import IN_PYTHON
from lidwh.support.plugins import is_reference
from lidwh.warehouse.records import Corpus, CorpusRun, Dataset, Record, RunKind, from_row
from lidwh.warehouse.schemas import Row
from lidwh.warehouse.store import digest
from lidwh.warehouse.summary import summarise


def read_row(kind: type[Record], row: Row, folder: Path) -> Record:
    """Turn a row that any version stored in this folder into today's record."""
    if kind is Dataset:
        row = _dataset(row, folder)
    elif kind is not Corpus:
        if row.get("kind") is None:
            row = _with_kind(_corpus_run(row, folder) if kind is CorpusRun else row)
        row = _without_keys(row)
    return from_row(kind, row)


def files_of_earlier_filter(corpus_folder: Path, out: Path, job: str) -> Iterator[Path]:
    """The files that 0.2.0 wrote for this job and are still as they were. It left no manifest."""
    marks = corpus_folder / "filters" / digest(str(out))
    with suppress(OSError, ValueError):
        for mark in marks.glob("[0-9a-f]*") if (marks / "job").read_text() == job else ():
            for name, size in json.loads(mark.read_bytes())["files"].items():
                if (file := Path(name)).is_file() and file.stat().st_size == size:
                    yield file


def _dataset(row: Row, folder: Path) -> Row:
    if row.get("parent") is None and row["origin"].startswith("sample of "):
        drawn_by = row.get("drawn_by") or row["revision"]
        row = row | {"parent": row["origin"].removeprefix("sample of "), "drawn_by": drawn_by}
    if row.get("gold_counts") is None:
        try:
            return row | asdict(summarise(folder / "samples.parquet"))
        except (OSError, pa.ArrowException):
            return row | {"is_damaged": True}
    return row


def _corpus_run(row: Row, folder: Path) -> Row:
    """0.2.0 made a run current before it had any answer."""
    return row | {
        "emitted_labels": [label["raw_label"] for label in row["labels"]],
        "finished_at": row["chosen_at"],
        "is_finished": any(folder.glob("shards/*.parquet")),
    }


def _with_kind(row: Row) -> Row:
    """Up to 0.2.0, other fields implied a run's kind and a cascade's threshold."""
    row = row | {"kind": _kind(row)}
    if row["kind"] is RunKind.CASCADE:
        row["cascade_threshold"] = float(row["origin"].partition("@")[2])
    return row


def _without_keys(row: Row) -> Row:
    """0.1.0 stored any key among a model's options, and did not say which of them named files."""
    options = json.loads(row.get("options") or "{}")
    row = row | {"model": name_without_secrets(row["model"], is_ensemble=bool(row.get("members")))}
    if (kept := without_secrets(options)) != options:
        row |= {"options": json.dumps(kept, sort_keys=True), "spec": None}
    if row.get("inputs") is None:
        texts = (value for value in kept.values() if isinstance(value, str))
        row["inputs"] = [text.rstrip("/") for text in texts if "/" in text and "://" not in text]
    return row


def _kind(row: Row) -> RunKind:
    origin = row["origin"]
    if row.get("members"):
        return RunKind(origin.partition("@")[0])
    if origin == "the corpus":
        return RunKind.OWN_LABELS
    if row["preprocessing"] == "unknown":
        return RunKind.TABLE if row["library"] == "imported" else RunKind.COMMONLID
    if row["weights"] == IN_PYTHON:
        return RunKind.FUNCTION
    if origin.startswith("/"):
        return RunKind.FILE
    return RunKind.CLASS if is_reference(origin) and origin[:3] != "hf:" else RunKind.NAMED
