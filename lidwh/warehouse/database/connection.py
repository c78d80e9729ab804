"""An in-memory DuckDB on one catalog. It locks nothing, so any number can be open."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import duckdb
import pyarrow as pa

from lidwh.errors import LidwhError
from lidwh.warehouse import schemas
from lidwh.warehouse.catalog import Catalog, as_runs, as_table, where
from lidwh.warehouse.corpora import corpus_run_table, corpus_table, stored_corpora
from lidwh.warehouse.database.sql_files import Sql, in_order, read_sql, relations, unbound
from lidwh.warehouse.database.users_sql import relations_needed, syntax_tree
from lidwh.warehouse.records import Dataset, Run, Status, to_row
from lidwh.warehouse.schemas import Row
from lidwh.warehouse.store import Store

Parameters = Sequence[Any] | Mapping[str, Any] | None

_MEMORY_MB = 600
_MEGABYTES_A_THREAD = 250  # Every thread has buffers that cannot be spilled.
_BATCH_ROWS = 16_384
_SAMPLES = "datasets/*/*/samples.parquet"
_LABEL_LISTS = ["model_labels", "emitted_labels"]
# Small, and named by nearly every other relation, which would plan them again each time.
KEPT_AS_TABLES = ("datasets", "dataset_runs", "gold_parts", "dataset_classes")
_FROM_FILE_NAMES = dict.fromkeys(["run_id", "shard_id", "content"], pa.string())
_WITHOUT_CORPORA = {
    "stored_documents": pa.schema([*_FROM_FILE_NAMES.items(), *schemas.DOCUMENTS]),
    "stored_sheets": schemas.SHEET,
    "stored_verdicts": schemas.VERDICTS,
}


def memory_limit() -> int:
    """The megabytes beyond which lidwh's own queries spill to disk."""
    given = os.environ.get("LIDWH_MEMORY_MB") or str(_MEMORY_MB)
    if not given.isdecimal():
        raise LidwhError(f"LIDWH_MEMORY_MB must be a whole number of megabytes, not {given!r}.")
    return int(given)


def open_duckdb(spill: Path, memory_mb: int | None) -> duckdb.DuckDBPyConnection:
    """Open an empty DuckDB in memory.

    Without a limit, DuckDB's own holds: most of the machine's memory.
    """
    config: dict[str, Any] = {"temp_directory": str(spill), "enable_external_file_cache": False}
    if memory_mb is not None:
        threads = max(1, min(os.cpu_count() or 1, memory_mb // _MEGABYTES_A_THREAD))
        config |= {"memory_limit": f"{memory_mb}MB", "threads": threads}
    connection = duckdb.connect(config=config)
    # In a notebook with no widgets the bar is off, and even turning it off is an error.
    with suppress(duckdb.InvalidInputException):
        connection.execute("set enable_progress_bar = false")
    return connection


@contextmanager
def explained(store: Store) -> Iterator[None]:
    """Turn DuckDB's errors into ours. Those of a streamed query arrive through Arrow."""
    try:
        yield
    except (duckdb.Error, pa.ArrowException, OSError) as error:
        if getattr(error, "errno", None):  # The system's own, which says what it needs to.
            raise
        advice = ""
        if "Out of Memory" in str(error):
            advice = "\nAllow more with the environment variable LIDWH_MEMORY_MB."
        elif str(store.root) in str(error) or "ZSTD" in str(error):
            advice = "\nRun `lidwh check`."
        raise LidwhError(f"{error}{advice}") from error


class _Stream:
    """Given an Arrow table as it is, DuckDB imports pandas, which costs more than most queries."""

    def __init__(self, table: pa.Table) -> None:
        self.__arrow_c_stream__ = table.__arrow_c_stream__


class Database:
    """The records come from the catalog, and the other files from the lists that it gives.

    Relations are created as queries need them, since each takes time to bind. With `datasets`,
    only the runs on the datasets of these names exist.
    """

    def __init__(
        self,
        catalog: Catalog,
        datasets: list[str] | None = None,
        *,
        for_user: bool = False,
        memory_mb: int | None = None,
    ) -> None:
        self.catalog = catalog
        every = catalog.run_table
        self._run_table = every if datasets is None else where(every, "dataset", datasets)
        self._versions = [d for d in catalog.datasets if not datasets or d.dataset in datasets]
        limit = None if for_user else memory_mb or memory_limit()
        self.connection = open_duckdb(catalog.store.spill_folder(), limit)
        self._created: set[str] = set()
        self._has_kept_groups = False
        self._files: dict[str, list[str]] = {}
        self._tables: dict[str, Callable[[], pa.Table]] = {
            "stored_runs": self._stored_runs,
            "stored_run_labels": lambda: self._run_table.select(["run_id", *_LABEL_LISTS]),
            "stored_datasets": self._stored_datasets,
            "stored_profiles": lambda: catalog.profiles.select(schemas.PROFILE.names),
            "label_map": self._label_map,
        }
        self._tables |= {
            "stored_corpora": lambda: corpus_table(stored_corpora(catalog.store)),
            "stored_corpus_runs": lambda: corpus_run_table(catalog.store),
        }
        if not (catalog.store.root / "corpora").exists():
            self._tables |= {name: kind.empty_table for name, kind in _WITHOUT_CORPORA.items()}
        self.connection.execute("set variable lidwh_has_snapshot = true")
        self.connection.execute("set variable lidwh_root = ?", [str(catalog.store.root)])
        self.read_files([], [])
        for name, table in catalog.in_memory.items():
            self.override(name, table)
        if for_user:
            self.read_everything()

    @cached_property
    def runs(self) -> list[Run]:
        """The runs on its datasets, last chosen first."""
        is_whole = self._run_table is self.catalog.run_table
        return self.catalog.runs if is_whole else as_runs(self._run_table)

    @cached_property
    def statuses(self) -> dict[str, Status]:
        """The status of each of those runs, by id."""
        return {row["run_id"]: row["status"] for row in self.rows(read_sql("questions/statuses"))}

    def current_runs(self) -> list[Run]:
        """The runs that are ranked, by dataset and model."""
        current = (run for run in self.runs if self.statuses[run.run_id] == "current")
        return sorted(current, key=lambda run: (run.dataset, run.model))

    def _stored_runs(self) -> pa.Table:
        return self._run_table.select([*schemas.RUN.names, "is_damaged"]).drop_columns(_LABEL_LISTS)

    def _stored_datasets(self) -> pa.Table:
        table = as_table(map(to_row, self.catalog.datasets), "dataset")
        return table.select([*schemas.DATASET.names, "is_damaged"])

    def _label_map(self) -> pa.Table:
        from lidwh.warehouse.label_map import label_table, stored_labels

        return label_table(stored_labels(self._run_table, self._versions))

    def read_everything(self) -> None:
        """Give the next queries the files of every run and dataset."""
        self.read_files(self.runs, self._versions)

    def read_files(self, runs: Iterable[Run], datasets: Iterable[Dataset]) -> None:
        """Give the next queries the files of these runs and versions of datasets, and no others."""
        folders = [run.folder for run in runs if not run.is_damaged]
        for name in ("counts.parquet", "predictions.parquet"):
            self.list_files(f"runs/*/*/*/{name}", [f"{folder}/{name}" for folder in folders])
        whole = sorted((d for d in datasets if not d.is_damaged), key=lambda d: d.folder)
        for name in ("samples.parquet", "dropped.parquet", "funnel.parquet"):
            owners = [d for d in whole if name == "samples.parquet" or d.recipe]
            self.list_files(f"datasets/*/*/{name}", [f"{d.folder}/{name}" for d in owners])

    def list_files(self, pattern: str, files: list[str]) -> None:
        """Let a list of files in the warehouse stand in for a pattern of `stored_files`."""
        if self._files.get(pattern) != files:
            if pattern == _SAMPLES and self._has_kept_groups:
                self._create_groups(as_table=False)
            self._files[pattern] = files
            root, seed = str(self.catalog.store.root), pattern.replace("*", "_empty")
            paths = [f"{root}/{file}" for file in [*files, seed]]
            self.connection.execute(f'set variable "lidwh {pattern}" = ?', [paths])

    def keep_groups(self) -> None:
        """Work out each sample's group once, for as long as the same datasets are read."""
        if not self._has_kept_groups:
            self._create_groups(as_table=True)

    def _create_groups(self, *, as_table: bool) -> None:
        self.create(["sample_groups"])
        old, new = ("view", "table") if as_table else ("table", "view")
        statement = relations()["sample_groups"].text.replace(" view ", f" {new} ", 1)
        self.connection.execute(f"drop {old} sample_groups; {statement}")
        self._has_kept_groups = as_table

    def override(self, name: str, table: pa.Table) -> None:
        """Let a table stand in for the relation of this name."""
        self.load(name, table)
        self._created.add(name)

    def load(self, name: str, table: pa.Table) -> None:
        """Copy an Arrow table into DuckDB under a name."""
        self.connection.register("_loading", _Stream(table))
        self.connection.execute(f"create or replace table {name} as from _loading")
        self.connection.unregister("_loading")

    def create(self, names: Iterable[str]) -> None:
        """Create these views and macros, after those that they use."""
        for name in in_order(names, given=[*self._tables, *self._created]):
            if name in self._created:
                continue
            if name in self._tables:
                self.load(name, self._tables[name]())
            elif name in KEPT_AS_TABLES:
                self.connection.execute(relations()[name].text.replace(" view ", " table ", 1))
            else:
                self.connection.execute(unbound(relations()[name].text))
            self._created.add(name)

    def execute(self, query: Sql, /, **parameters: Any) -> None:
        """Run one of our own statements, with those of the parameters that it names."""
        self.connection.execute(query.text, self._prepare(query, parameters))

    def stream(self, query: Sql, /, **parameters: Any) -> pa.RecordBatchReader:
        """Run one of our own queries, and return its result in batches."""
        result = self.connection.sql(query.text, params=self._prepare(query, parameters))
        return result.to_arrow_reader(_BATCH_ROWS)

    def table(self, query: Sql, /, **parameters: Any) -> pa.Table:
        """Run one of our own queries, and return its whole result."""
        # A streamed query is planned twice, which is most of the time that a small one takes.
        kept = query._replace(text=f"create or replace temp table _result as\n{query.text}")
        self.execute(kept, **parameters)
        return self.connection.table("_result").to_arrow_table()

    def _prepare(self, query: Sql, parameters: Row) -> Row | None:
        self.create(query.uses)
        return {name: parameters[name] for name in re.findall(r"\$([a-z_]+)", query.text)} or None

    def rows(self, query: Sql, /, **parameters: Any) -> list[Row]:
        """Like `table`, with a dict for each row."""
        rows: list[Row] = self.table(query, **parameters).to_pylist()
        return rows

    def create_all(self) -> None:
        """Create every view and macro."""
        self.create(relations().keys() - {"run_records"})  # The catalog stands in for that one.

    def create_for(self, users_query: str) -> None:
        """Create the views and macros that a user's query needs."""
        needed = relations_needed(syntax_tree(self.connection, users_query))
        if needed is None:
            self.create_all()
        else:
            self.create(needed)

    def users_query(self, text: str, parameters: Parameters = None) -> pa.RecordBatchReader:
        """Run a user's query, and return its result in batches."""
        if not text.strip():
            raise LidwhError("The query is empty. Try: select * from leaderboard")
        self.create_for(text)
        result = self.connection.sql(text, params=parameters)
        if result is None:  # A statement such as `create` returns nothing.
            return pa.table({}).to_reader()
        return result.to_arrow_reader(2048)  # Its rows may hold long texts.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        self.connection.close()
        if error is not None:
            with explained(self.catalog.store):
                raise error
