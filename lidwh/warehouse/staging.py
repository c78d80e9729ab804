"""A run's answers before they are committed. No view reads them."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from lidwh.warehouse import schemas
from lidwh.warehouse.files import atomic, read_if_whole
from lidwh.warehouse.records import PlannedRun, to_row
from lidwh.warehouse.store import Store
from lidwh.warehouse.upgrade import read_row

_ROW_GROUP_ROWS = 250_000
_ROW_GROUP_BYTES = 64_000_000


class StagedRun:
    """A folder of parts, each the answers for consecutive samples."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.key = folder.name.removeprefix("run-")

    def _part(self, first_id: int) -> Path:
        return self.folder / f"part-{first_id:012}.parquet"

    def has_part(self, first_id: int, rows: int) -> bool:
        """Whether the part that begins at a sample is staged, and whole."""
        # Parts are not synced to disk one by one, so a power cut may have left one damaged.
        return len(read_if_whole(self._part(first_id)) or ()) == rows

    def whole_parts(self) -> list[Path]:
        """The files of the parts that are not damaged."""
        return [path for path in self.folder.glob("part-*.parquet") if read_if_whole(path)]

    def write_part(self, first_id: int, answers: pa.Table | pa.RecordBatch) -> None:
        """Stage the answers for the samples from `first_id` on.

        Columns that are not given are null, and those that are not stored are ignored.
        """
        values = dict(zip(answers.schema.names, answers.columns, strict=True))
        rows = len(answers)
        values["run_id"] = pa.repeat(self.key, rows)
        values["sample_id"] = np.arange(first_id, first_id + rows)
        table = pa.table(
            {
                field.name: values.get(field.name, pa.nulls(rows, field.type))
                for field in schemas.PREDICTIONS
            },
            schemas.PREDICTIONS,
        )
        with atomic(self._part(first_id), durable=False) as scratch:
            # Parts are short-lived, so they are written the quickest way.
            pq.write_table(
                table,
                scratch,
                use_dictionary=False,
                write_statistics=False,
                write_page_checksum=True,
            )

    def answers(self, samples: int) -> Iterator[pa.Table]:
        """Yield all the answers in order, in tables that each make a row group."""
        # Each part is found by where the last one ended, so no row is missed or doubled.
        parts, group_start, next_id, size = [], 0, 0, 0
        while next_id < samples:
            with pq.ParquetFile(self._part(next_id), page_checksum_verification=True) as file:
                parts.append(part := file.read(use_threads=False))
            next_id, size = next_id + len(part), size + part.get_total_buffer_size()
            is_full = next_id - group_start >= _ROW_GROUP_ROWS or size > _ROW_GROUP_BYTES
            if is_full or next_id >= samples:
                # A part that an earlier version staged may lack a column.
                empty = schemas.PREDICTIONS.empty_table()
                yield pa.concat_tables([empty, *parts], promote_options="default")
                parts, group_start, size = [], next_id, 0

    def discard(self) -> None:
        """Delete the parts."""
        shutil.rmtree(self.folder, ignore_errors=True)


def resumable(store: Store, key: str) -> StagedRun:
    """Parts that outlive a crash. Hold the lock `run-KEY` while using them."""
    return StagedRun(store.root / "staging" / f"run-{key}")


def begin(staged: StagedRun, run: PlannedRun) -> None:
    """Note whose parts these are."""
    staged.folder.mkdir(parents=True, exist_ok=True)
    with atomic(staged.folder / "run.json", durable=False) as scratch:
        scratch.write_text(json.dumps(to_row(run)))


@contextmanager
def temporary(store: Store) -> Iterator[StagedRun]:
    """A place for parts that are not resumed, and go when the block ends."""
    with store.scratch_folder() as scratch:
        yield StagedRun(scratch)


def unfinished_runs(store: Store) -> Iterator[tuple[StagedRun, PlannedRun]]:
    """Yield the parts that each interrupted run left, and whose they are."""
    for path in sorted(store.root.glob("staging/run-*/run.json")):
        with suppress(OSError, ValueError, KeyError):
            row = json.loads(path.read_bytes())
            yield StagedRun(path.parent), read_row(PlannedRun, row, path.parent)
