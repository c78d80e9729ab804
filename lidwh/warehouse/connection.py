"""An in-memory DuckDB with the warehouse's views. It locks nothing, so any number can be open."""

import json
import logging
import re
import tempfile
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import duckdb

from lidwh.warehouse.check import damaged_data, unreadable_records
from lidwh.warehouse.label_map import map_labels
from lidwh.warehouse.sql_files import layer_sql, mentions, relations
from lidwh.warehouse.store import Store

log = logging.getLogger(__name__)


_STORED_LABELS = """
    select label_source, unnest(gold_labels) from stored_datasets
    union
    select label_source, unnest(model_labels || emitted_labels) from stored_runs
"""
_LOOKS_UP_NAMES = re.compile(r"(?i)\b(show|pragma|query|duckdb_|information_schema|pg_|sqlite_)")
_LABEL_SHAPE = json.dumps(
    [
        dict.fromkeys(["source", "raw_label", "language", "script"], "varchar")
        | {"is_iso": "boolean"}
        | dict.fromkeys(["name", "macrolanguage", "macrolanguage_name"], "varchar")
        | {"dominant_members": "varchar[]"}
    ]
)


def literal_glob(path: Path) -> str:
    """Spell a path so that DuckDB reads that file and no other."""
    return re.sub(r"[\[*?]", r"[\g<0>]", str(path))


def open_duckdb() -> duckdb.DuckDBPyConnection:
    # By default DuckDB spills into the working folder, and draws a progress bar on stdout.
    spill = Path(tempfile.gettempdir()) / f"lidwh-{uuid.uuid4().hex}"
    connection = duckdb.connect(config={"temp_directory": str(spill)})
    return connection.execute("set enable_progress_bar = false")


class Database:
    """A connection that creates relations as queries need them: each one takes time to bind."""

    def __init__(self, store: Store) -> None:
        store.require()
        self.connection = open_duckdb()
        self.connection.execute("set variable lidwh_root = ?", [str(store.root)])
        self.connection.execute("set variable lidwh_glob_root = ?", [literal_glob(store.root)])
        self._store = store
        self._created: set[str] = set()
        self.left_out: set[Path] = set()
        self._lists: dict[str, list[Path]] = {}

    def prepare(self, query: str | None) -> duckdb.DuckDBPyConnection:
        """Create what one of our own queries uses, or with None, everything."""
        self._create(relations() if query is None else mentions(query))
        return self.connection

    def prepare_for_user(self, query: str) -> None:
        """A user may name a relation in any way, or list or compute the names."""
        words = set(re.findall(r"\w+", query.lower()))
        if _LOOKS_UP_NAMES.search(query):
            self.prepare(None)
        self._create(name for name in relations() if name.removesuffix("(") in words)

    def _create(self, names: Iterable[str]) -> None:
        for name in names:
            if name in relations() and name not in self._created:
                self._created.add(name)
                self._create(relations()[name].uses)
                self.connection.execute(relations()[name].statement)

    def rows(self, query: str, parameters: Any = None) -> list[tuple[Any, ...]]:
        rows: list[tuple[Any, ...]] = self.prepare(query).execute(query, parameters).fetchall()
        return rows

    def stored_labels(self) -> list[tuple[str, str]]:
        return self.rows(_STORED_LABELS)

    def freeze(self) -> Self:
        """Keep to the runs that are committed now, and map their labels anew."""
        try:
            self._copy_records()
        except duckdb.Error:
            self._leave_out(unreadable_records(self._store))
            self._copy_records()
        damaged, run_ids = damaged_data(self._store, self._records)
        if damaged:
            self._leave_out(damaged)
            self.rows(
                "update stored_runs set is_damaged = true where run_id in ?", [[*run_ids, ""]]
            )
        labels = json.dumps(map_labels(self.stored_labels()))
        # As JSON, because a scan of an Arrow table imports pandas, which costs more than the query.
        self._make_table(
            "label_map", "select unnest(from_json(?, ?), max_depth := 2)", labels, _LABEL_SHAPE
        )
        return self

    def _copy_records(self) -> None:
        # Runs first: a dataset is committed before its runs, so none is left without its dataset.
        for name in ("stored_runs", "stored_datasets"):
            self._make_table(name, relations()[name].statement.split(" as", 1)[1])

    def _make_table(self, name: str, query: str, *parameters: str) -> None:
        self._created.add(name)
        self.rows(f"create or replace table {name} as {query}", parameters)

    def _records(self, table: str, columns: list[str]) -> list[dict[str, Any]]:
        rows = self.rows(f"select {', '.join(columns)} from {table}")
        return [dict(zip(columns, row, strict=True)) for row in rows]

    def _leave_out(self, paths: list[Path]) -> None:
        """Read lists of the other files in place of the globs, so one bad run hides no other."""
        if not paths:
            return
        log.warning(f"Damaged or missing files are left out: {len(paths)}. Run `lidwh check`.")
        self.left_out.update(paths)
        patterns = re.findall(r"warehouse_glob\('(.+?)'\)", layer_sql("storage"))
        found = {pattern: set(self._store.root.glob(pattern)) for pattern in patterns}
        self._lists = {pattern: sorted(files - self.left_out) for pattern, files in found.items()}
        self._read_lists(self._lists)

    @contextmanager
    def focus(self, runs: Sequence[Mapping[str, Any]]) -> Iterator[None]:
        """Read only these runs' files, rather than open every run's to find them."""
        whole = [run for run in runs if run["status"] != "damaged"]
        lists = dict(self._lists)
        for pattern, find in [
            ("runs/*/*/*", self._store.run_folder),
            ("datasets/*/*", self._store.dataset_folder),
        ]:
            folders = [
                self._store.root / pattern.replace("*", "_empty"),
                *dict.fromkeys(map(find, whole)),
            ]
            for name in ("counts", "predictions") if pattern.startswith("runs") else ("samples",):
                lists[f"{pattern}/{name}.parquet"] = [each / f"{name}.parquet" for each in folders]
        outer, self._lists = self._lists, lists
        self._read_lists(lists)
        try:
            yield
        finally:
            self._lists = outer
            self._read_lists(outer)

    def _read_lists(self, lists: Mapping[str, list[Path]]) -> None:
        """Let these lists of files stand in for their glob patterns."""
        cases = {pattern: list(map(literal_glob, files)) for pattern, files in lists.items()}
        self.rows(
            "set variable lidwh_files = ?::json::map(varchar, varchar[])", [json.dumps(cases)]
        )
        self.rows(
            "create or replace macro warehouse_glob(pattern) as coalesce("
            "getvariable('lidwh_files')[pattern], "
            "[getvariable('lidwh_glob_root') || '/' || pattern])"
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.connection.close()


def connect(store: Store) -> duckdb.DuckDBPyConnection:
    """Open every view on the runs that are committed now. Later ones stay out of all of them."""
    return Database(store).freeze().prepare(None)
