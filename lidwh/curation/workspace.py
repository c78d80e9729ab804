"""A build in progress: its rows on disk, and in DuckDB what each step decided about them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from lidwh.curation.columns import with_columns
from lidwh.warehouse.batches import BATCH_ROWS
from lidwh.warehouse.database.engine import open_duckdb
from lidwh.warehouse.database.sql_files import read_sql

VERDICTS = pa.schema({"row_id": pa.int64(), "reason": pa.string(), "detail": pa.string()})


class Workspace:
    """The rows of a build, and what each step decided about them.

    Rows never change. A step only adds to the tables `drops` and `flags`.
    """

    def __init__(self, folder: Path, memory_mb: int) -> None:
        self._folder = folder
        self._rows = 0
        self._steps = 0
        self.connection = open_duckdb(folder / "spill", memory_mb)
        self.connection.execute(read_sql("staging/text_key").text)
        self.run("tables")

    def run(self, name: str, **parameters: Any) -> None:
        """Run a statement from sql/curation."""
        self.connection.execute(read_sql(f"curation/{name}").text, parameters)

    def stream(self, name: str, **parameters: Any) -> Iterator[pa.RecordBatch]:
        """Yield the result of a query from sql/curation, in batches."""
        with self.connection.cursor() as cursor:
            result = cursor.sql(read_sql(f"curation/{name}").text, params=parameters or None)
            yield from result.to_arrow_reader(BATCH_ROWS)

    def write(self, view: str, batches: Iterable[pa.RecordBatch]) -> None:
        """Add to the Parquet files behind a view."""
        earlier = sorted(self._folder.glob(f"{view}-*.parquet"))
        path = self._folder / f"{view}-{len(earlier)}.parquet"
        with ExitStack() as stack:
            writer = None
            for batch in batches:
                writer = writer or stack.enter_context(pq.ParquetWriter(path, batch.schema))
                writer.write_batch(batch)
        files = [str(file) for file in [*earlier, path] if file.exists()]
        relation = self.connection.read_parquet(files, hive_partitioning=False, union_by_name=True)
        relation.create_view(view)

    def add_rows(self, batches: Iterable[pa.RecordBatch]) -> None:
        """Number some rows, and add them to the build."""

        def numbered(batch: pa.RecordBatch) -> pa.RecordBatch:
            first, self._rows = self._rows, self._rows + len(batch)
            return with_columns(batch, {"row_id": pa.array(np.arange(first, self._rows))})

        self.write("all_rows", map(numbered, batches))
        self.run("kept")

    def judge(self, step: str, name: str, only_flag: Sequence[str] = (), **parameters: Any) -> None:
        """Drop the rows that a query names, unless their reason is one to flag."""
        query = read_sql(f"curation/{name}").text
        self.connection.execute(f"insert into verdicts {query}", parameters)
        self._apply(step, only_flag)

    def judge_rows(
        self, step: str, verdicts: Iterable[pa.Table], only_flag: Sequence[str] = ()
    ) -> None:
        """Drop or flag rows by verdicts that Python has made."""
        for table in verdicts:
            self.connection.from_arrow(table).insert_into("verdicts")
        self._apply(step, only_flag)

    def _apply(self, step: str, only_flag: Sequence[str]) -> None:
        self.run("flag_verdicts", reasons=list(only_flag))
        self.run("drop_verdicts", reasons=list(only_flag), step=step)
        self.connection.execute("truncate verdicts")

    def finish(self, step: str) -> None:
        """Count what a step has dropped and passed on."""
        self._steps += 1
        self.run("count_step", position=self._steps, step=step)

    def groups(self, name: str, **parameters: Any) -> Iterator[pa.Table]:
        """Yield a query's rows one `part` at a time. It must be ordered by that number."""
        held: list[pa.RecordBatch] = []
        for batch in self.stream(name, **parameters):
            parts = batch["part"].to_numpy()
            _, starts, lengths = np.unique(parts, return_index=True, return_counts=True)
            for start, length in zip(starts, lengths, strict=True):
                if held and held[0]["part"][0].as_py() != parts[start]:
                    yield pa.Table.from_batches(held)
                    held = []
                held.append(batch.slice(start, length))
        if held:
            yield pa.Table.from_batches(held)


def verdict_table(verdicts: Mapping[int, tuple[str, str | None]]) -> pa.Table:
    """Make a table of the rows that a step objects to, each with its reason and detail."""
    rows = [
        {"row_id": row_id, "reason": reason, "detail": detail}
        for row_id, (reason, detail) in verdicts.items()
    ]
    return pa.Table.from_pylist(rows, VERDICTS)
