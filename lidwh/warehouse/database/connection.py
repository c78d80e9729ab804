"""An in-memory DuckDB on one catalog. It locks nothing, so any number can be open."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any, Self

import pyarrow as pa

from lidwh.errors import LidwhError
from lidwh.warehouse.catalog import Catalog, as_runs, where
from lidwh.warehouse.database.engine import ArrowStream, explained, memory_limit
from lidwh.warehouse.database.record_tables import record_tables
from lidwh.warehouse.database.sessions import Session, session_for
from lidwh.warehouse.database.sql_files import Sql, in_order, read_sql, relations
from lidwh.warehouse.database.users_sql import relations_needed, syntax_tree, users_result
from lidwh.warehouse.derived.schemas import OF_LABELS, OF_PREDICTIONS, OF_SAMPLES
from lidwh.warehouse.derived.tables import DerivedTables
from lidwh.warehouse.records import Dataset, Run, Status
from lidwh.warehouse.schemas import Row

Parameters = Sequence[Any] | Mapping[str, Any] | None

_PARAMETER = re.compile(r"--.*|'[^']*'|\$(\w+)")  # Outside comments and strings.
_BATCH_ROWS = 16_384
_OF_ROWS = OF_SAMPLES | OF_PREDICTIONS
_DERIVED = OF_LABELS | _OF_ROWS
_AS_PARQUET = "(format parquet, compression zstd, use_tmp_file false)"


@cache
def _parameters_of(statement: str) -> set[str]:
    return set(_PARAMETER.findall(statement)) - {""}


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
        spill, self._is_reusable = catalog.store.spill_folder(), not for_user
        self._session = (
            Session(spill, None) if for_user else session_for(spill, memory_mb or memory_limit())
        )
        self.connection = self._session.connection
        self._session.set_variable("lidwh_root", str(catalog.store.root))
        self._read: tuple[list[Run], list[Dataset]] = ([], [])
        self._helper: Database | None = None
        self._tables = record_tables(catalog, self._run_table)
        if catalog.in_memory:
            self.hold_labels()
        # These are made by their query in sql/derived, and not read from files.
        in_memory = _OF_ROWS.keys() - {"sample_facts"} if catalog.in_memory else ()
        self._queries = {f"internal.{x}": x for x in ("dataset_runs", "run_facts", *in_memory)}
        self.read_files([], [])
        self._has_subjects = False
        if for_user:
            self.read_everything()

    @cached_property
    def derived(self) -> DerivedTables:
        """The derived tables of its catalog."""
        return DerivedTables(self.catalog, self._write_query)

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

    def read_everything(self) -> None:
        """Give the next queries the files of every run and dataset."""
        self.read_files(self.runs, self._versions)

    def read_files(self, runs: Iterable[Run], datasets: Iterable[Dataset]) -> None:
        """Give the next queries the files of these runs and versions of datasets, and no others."""
        self._read, self._has_subjects = (list(runs), list(datasets)), True
        folders = [run.folder for run in self._read[0] if not run.is_damaged]
        for name in ("counts.parquet", "predictions.parquet"):
            self.list_files(f"runs/*/*/*/{name}", [f"{folder}/{name}" for folder in folders])
        whole = sorted((d for d in self._read[1] if not d.is_damaged), key=lambda d: d.folder)
        for name in ("samples.parquet", "dropped.parquet", "funnel.parquet"):
            owners = [d for d in whole if name == "samples.parquet" or d.recipe]
            self.list_files(f"datasets/*/*/{name}", [f"{d.folder}/{name}" for d in owners])

    def list_files(self, pattern: str, files: list[str]) -> None:
        """Let a list of files in the warehouse stand in for a pattern of `stored_files`."""
        root, seed = str(self.catalog.store.root), pattern.replace("*", "_empty")
        self._session.set_variable(f"lidwh {pattern}", [f"{root}/{x}" for x in [*files, seed]])

    def hold_labels(self) -> None:
        """Copy the tables of labels into memory, since a later correction replaces their files."""
        self._tables |= {f"internal.{x}": partial(self._label_rows, x) for x in OF_LABELS}

    def provide(self, name: str, make: Callable[[], pa.Table]) -> None:
        """Let a table stand in for the relation of this name, if a query comes to need it."""
        self._tables[name] = make

    def override(self, name: str, table: pa.Table) -> None:
        """Let a table stand in for the relation of this name, from now on."""
        self.provide(name, lambda: table)
        self.load(name, table)

    def load(self, name: str, table: pa.Table) -> None:
        """Copy an Arrow table into DuckDB under a name."""
        self._session.name_table(name)
        self.connection.register("_loading", ArrowStream(table))
        self.connection.execute(f"create or replace table {name} as from _loading")
        self.connection.unregister("_loading")

    def table_over(
        self, query: Sql, schema: pa.Schema, batches: Iterable[pa.RecordBatch], /, **parameters: Any
    ) -> pa.Table:
        """Like `table`, for a query that reads these batches once, as the relation `streamed`."""
        failures: list[Exception] = []

        def watched() -> Iterator[pa.RecordBatch]:
            try:
                yield from batches
            except Exception as error:  # DuckDB would keep only its text.
                failures.append(error)

        reader = pa.RecordBatchReader.from_batches(schema, watched())
        self.connection.register("streamed", ArrowStream(reader))
        table = self.table(query, **parameters)
        self.connection.unregister("streamed")
        if failures:
            raise failures[0]
        return table

    def create(self, names: Iterable[str], *, commented: bool = False) -> None:
        """Make these views and macros ready for the files that are read, after those they use."""
        instead = dict.fromkeys([*self._tables, "is_whole()"], tuple[str, ...]())
        instead |= {name: read_sql(f"derived/{x}").uses for name, x in self._queries.items()}
        for name in in_order(names, instead):
            if (table := name.removeprefix("internal.")) in _DERIVED and name not in instead:
                self._list_derived(table)
            self._create(name, commented)

    def _create(self, name: str, commented: bool) -> None:
        if self._session.has_table(name):
            return
        if name in self._tables:
            self.load(name, self._tables[name]())
        elif name in self._queries:
            query = read_sql(f"derived/{self._queries[name]}").text
            column = next((dataset.group_column for dataset in self._versions), None)
            self._session.name_table(name)
            self._run(f"create table {name} as\n{query}", {"group_column": column})
        else:
            self._session.define(name, commented=commented)

    def _list_derived(self, table: str) -> None:
        assert self._has_subjects, "Without read_files, no label would have a meaning."
        paths = self.derived.paths(table, self.derived.subjects(table, *self._read))
        paths = paths or [self.derived.files.empty_file(table)]
        self._session.set_variable(f"lidwh *catalog/{table}/*.parquet", list(map(str, paths)))

    def _label_rows(self, table: str) -> pa.Table:
        subjects = self.derived.subjects(table, self.runs, self._versions)
        return self.derived.label_rows(table, subjects)

    def _write_query(self, table: str, runs: Sequence[Run], dataset: Dataset, path: Path) -> None:
        """In a database of its own, since this one may be about to read other files."""
        query = read_sql(f"derived/{table}")
        for used in _OF_ROWS.keys() & {name.removeprefix("internal.") for name in query.uses}:
            self.derived.paths(used, self.derived.subjects(used, runs, [dataset]))
        helper = self._helper = self._helper or Database(self.catalog, [])
        helper.derived = self.derived
        helper.read_files(runs, [dataset])
        statement = f"copy ({query.text.strip().removesuffix(';')}) to $path {_AS_PARQUET}"
        helper.execute(
            Sql(statement, query.uses), path=str(path), group_column=dataset.group_column
        )

    def execute(self, query: Sql, /, **parameters: Any) -> None:
        """Run one of our own statements, with those of the parameters that it names."""
        self.create(query.uses)
        self._run(query.text, parameters)

    def _run(self, statement: str, parameters: Row) -> None:
        self.connection.execute(statement, {x: parameters[x] for x in _parameters_of(statement)})

    def stream(self, query: Sql, /, **parameters: Any) -> pa.RecordBatchReader:
        """Run one of our own queries, and return its result in batches."""
        self.create(query.uses)
        self._is_reusable = False  # A result that is not read to its end blocks the connection.
        given = {name: parameters[name] for name in _parameters_of(query.text)}
        return self.connection.sql(query.text, params=given or None).to_arrow_reader(_BATCH_ROWS)

    def table(self, query: Sql, /, **parameters: Any) -> pa.Table:
        """Run one of our own queries, and return its whole result."""
        # A streamed query is planned twice, which is most of the time that a small one takes.
        kept = query._replace(text=f"create or replace temp table _result as\n{query.text}")
        self._session.name_table("_result")
        self.execute(kept, **parameters)
        return self.connection.table("_result").to_arrow_table()

    def rows(self, query: Sql, /, **parameters: Any) -> list[Row]:
        """Like `table`, with a dict for each row."""
        rows: list[Row] = self.table(query, **parameters).to_pylist()
        return rows

    def create_all(self) -> None:
        """Create every view and macro, with the comments."""
        self.create(relations(), commented=True)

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
        result = users_result(self.connection, text, parameters)
        if result is None:  # A statement such as `create` returns nothing.
            return pa.table({}).to_reader()
        return result.to_arrow_reader(2048)  # Its rows may hold long texts.

    def close(self, *, is_sound: bool = True) -> None:
        """Free its memory. After a failure it is not used again."""
        if self._helper:
            self._helper.close(is_sound=is_sound)
        if is_sound and self._is_reusable:
            self._session.release()
        else:
            self.connection.close()
        del self.connection, self._session

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        self.close(is_sound=error is None)
        if error is not None:
            with explained(self.catalog.store):
                raise error
