"""Reads and writes small Parquet files, such as the record of a run or of a dataset."""

import os
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from lidwh.warehouse import schemas
from lidwh.warehouse.files import atomic
from lidwh.warehouse.integrity import damaged_files, describe_files
from lidwh.warehouse.schemas import Record

TIME_IN_NAMES = "%Y%m%dT%H%M%S%f"
SCHEMAS = {"run": schemas.RUN, "dataset": schemas.DATASET, "profile": schemas.PROFILE}

_MOMENT = timedelta(microseconds=1)


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


def with_defaults(row: Record, schema: pa.Schema) -> Record:
    """Exactly the schema's columns."""
    return {name: row.get(name, schemas.DEFAULTS.get(name)) for name in schema.names}


def write_rows(path: Path, rows: Iterable[Record], schema: pa.Schema) -> None:
    table = pa.Table.from_pylist([with_defaults(row, schema) for row in rows], schema)
    with atomic(path) as scratch:
        pq.write_table(table, scratch, compression="zstd", write_page_checksum=True)


def read_if_whole(path: Path) -> pa.Table | None:
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            return file.read(use_threads=False)
    except (OSError, ValueError, pa.ArrowException):
        return None


def read_record(path: Path, kind: str) -> Record | None:
    """Return the newest record in a folder, or that of a profile's file. None if any is damaged."""
    tables = map(read_if_whole, [path] if kind == "profile" else record_files(path, kind))
    rows: list[Record] = [table.to_pylist()[0] if table else {} for table in tables]
    is_whole = rows and all(row.get(f"{kind}_id") for row in rows)
    return with_defaults(rows[-1], SCHEMAS[kind]) if is_whole else None


def record_files(folder: Path, kind: str) -> list[Path]:
    """Oldest first."""
    try:
        names = os.listdir(folder)  # noqa: PTH208 - fails at once, where a glob fails silently
    except OSError:
        return []
    return [folder / name for name in sorted(names) if name.startswith(f"{kind}-")]


def read_records(parent: Path, kind: str) -> list[Record]:
    """Return the record of each run or dataset below a folder, last chosen first."""
    records = filter(None, (read_record(folder, kind) for folder in parent.glob("[!_.]*")))
    return sorted(records, key=lambda record: record["chosen_at"], reverse=True)


def is_intact(folder: Path, kind: str) -> bool:
    record = read_record(folder, kind)
    return record is not None and not damaged_files(folder, record["files"])


def chosen_times(parent: Path, kind: str) -> dict[str, datetime]:
    """When each run or dataset below a folder was last chosen, even one that is damaged."""
    return {folder.name: chosen_time(folder, kind) for folder in parent.glob("[!_.]*")}


def chosen_time(folder: Path, kind: str) -> datetime:
    try:
        name = record_files(folder, kind)[-1].stem
        return datetime.strptime(name.removeprefix(f"{kind}-"), TIME_IN_NAMES)
    except (IndexError, ValueError):  # A record is the last thing to be written in its folder.
        seconds = folder.lstat().st_mtime if os.path.lexists(folder) else 0
        return datetime.fromtimestamp(seconds, UTC).replace(tzinfo=None)


def write_record(
    folder: Path, kind: str, record: Record, *, among: Path, is_current: bool = True
) -> None:
    """Add a record that makes this run or dataset the current one `among` its siblings, or not."""
    # By the siblings' times, since the clock may have been set back, or another's may run ahead.
    times = chosen_times(among, kind).values()
    latest = max([now(), *(time + _MOMENT for time in times)])
    chosen_at = latest if is_current else min([latest, *times]) - _MOMENT
    earlier = read_record(folder, kind)
    facts = {"files": earlier["files"] if earlier else describe_files(folder)}
    path = folder / f"{kind}-{chosen_at:{TIME_IN_NAMES}}.parquet"
    write_rows(path, [record | facts | {"chosen_at": chosen_at}], SCHEMAS[kind])


def make_current(folder: Path, kind: str, facts: Record) -> None:
    """Make a stored run or dataset the current one, with these facts. Write only what is new."""
    stored, times = read_record(folder, kind) or {}, chosen_times(folder.parent, kind)
    record = with_defaults(stored | facts, SCHEMAS[kind])
    if record != stored or times[folder.name] < max(times.values()):
        write_record(folder, kind, record, among=folder.parent)
