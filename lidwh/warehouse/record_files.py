"""The files that hold records. A folder gains one each time that it is made current."""

import os
from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TypeVar

import msgspec
import pyarrow as pa

from lidwh.warehouse import schemas
from lidwh.warehouse.files import read_if_whole, write_rows
from lidwh.warehouse.integrity import damaged_files, describe_files
from lidwh.warehouse.records import Dataset, Run, to_row
from lidwh.warehouse.schemas import Row
from lidwh.warehouse.store import Store
from lidwh.warehouse.upgrade import read_row

TIME_IN_NAMES = "%Y%m%dT%H%M%S%f"
SCHEMAS = {"run": schemas.RUN, "dataset": schemas.DATASET, "profile": schemas.PROFILE}

Stored = TypeVar("Stored", Dataset, Run)

_MOMENT = timedelta(microseconds=1)


def now() -> datetime:
    """The time in UTC, as records hold it."""
    return datetime.now(UTC).replace(tzinfo=None)


def later_than(times: Iterable[datetime]) -> datetime:
    """The time now, or just after these times if the clock is behind them."""
    return max([now(), *(time + _MOMENT for time in times)])


def read_record(store: Store, kind: type[Stored], folder: str) -> Stored | None:
    """Return the newest record in a folder of the warehouse, or None if any there is damaged."""
    rows = list(map(first_row, _record_files(store.root / folder, _word(kind))))
    if not rows or not all(row.get(f"{_word(kind)}_id") for row in rows):
        return None
    try:
        return read_row(kind, rows[-1] | {"folder": folder}, store.root / folder)
    except msgspec.ValidationError:
        return None


def first_row(path: Path) -> Row:
    """The row of a file that has one. It is empty if the file cannot be read."""
    table = read_if_whole(path)
    return dict(table.to_pylist()[0]) if table else {}


def read_records(store: Store, kind: type[Stored], parent: str) -> list[Stored]:
    """Return the record of each run or dataset below a folder, last chosen first."""
    folders = (f"{parent}/{path.name}" for path in (store.root / parent).glob("[!_.]*"))
    records = [record for folder in folders if (record := read_record(store, kind, folder))]
    return sorted(records, key=lambda record: record.chosen_at, reverse=True)


def is_intact(store: Store, kind: type[Stored], folder: str) -> bool:
    """Whether a folder has a record, and every file that it lists is as it was written."""
    record = read_record(store, kind, folder)
    return record is not None and not damaged_files(store.root / folder, record.files)


def chosen_time(folder: Path, word: str) -> datetime:
    """When a "run" or a "dataset" was last made current, even one that is damaged."""
    try:
        name = _record_files(folder, word)[-1].stem
        return datetime.strptime(name.removeprefix(f"{word}-"), TIME_IN_NAMES)
    except (IndexError, ValueError):  # A record is the last thing to be written in its folder.
        seconds = folder.lstat().st_mtime if os.path.lexists(folder) else 0
        return datetime.fromtimestamp(seconds, UTC).replace(tzinfo=None)


def write_first_record(
    store: Store, staged: Path, record: Stored, *, is_current: bool = True
) -> None:
    """Complete a folder that is about to be committed, with the hashes of its files."""
    times: Collection[datetime] = _sibling_times(store, record).values()
    chosen_at = later_than(times) if is_current else min([now(), *times]) - _MOMENT
    _write(staged, replace(record, files=describe_files(staged), chosen_at=chosen_at))


def make_current(store: Store, record: Stored) -> Stored:
    """Make a stored run or dataset the current one, as this record has it. Write only if needed."""
    folder = store.root / record.folder
    times = _sibling_times(store, record)
    stored = first_row(_record_files(folder, _word(type(record)))[-1])
    files = read_row(type(record), stored | {"folder": record.folder}, folder).files
    record = replace(record, files=files, chosen_at=times[folder.name])
    [row] = pa.Table.from_pylist([to_row(record)], SCHEMAS[_word(type(record))]).to_pylist()
    if row != stored or record.chosen_at < max(times.values()):
        record = replace(record, chosen_at=later_than(times.values()))
        _write(folder, record)
    return record


def _word(kind: type) -> str:
    return kind.__name__.lower()


def _write(folder: Path, record: Dataset | Run) -> None:
    word = _word(type(record))
    path = folder / f"{word}-{record.chosen_at:{TIME_IN_NAMES}}.parquet"
    write_rows(path, [to_row(record)], SCHEMAS[word])


def _sibling_times(store: Store, record: Dataset | Run) -> dict[str, datetime]:
    folders = (store.root / record.folder).parent.glob("[!_.]*")
    return {folder.name: chosen_time(folder, _word(type(record))) for folder in folders}


def _record_files(folder: Path, word: str) -> list[Path]:
    """Oldest first."""
    try:
        names = os.listdir(folder)  # noqa: PTH208 - fails at once, where a glob fails silently
    except OSError:
        return []
    return [folder / name for name in sorted(names) if name.startswith(f"{word}-")]
