"""An in-memory DuckDB with the warehouse's views. It locks nothing, so any number can be open."""

import json
import re
import tempfile
import uuid
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Self

import duckdb

from lidwh.warehouse.label_map import map_labels
from lidwh.warehouse.store import Store

SQL_FOLDER = Path(__file__).parent.parent / "sql"
LAYERS = ("storage", "staging", "metrics")

_STORED_LABELS = """
    select label_source, unnest(gold_labels) from stored_datasets
    union
    select label_source, unnest(model_labels || emitted_labels) from stored_runs
"""
_LABEL_COLUMNS = "select column_name, column_type from (describe from label_map)"


def read_sql(name: str) -> str:
    return (SQL_FOLDER / name).read_text(encoding="utf-8")


def layer_sql(*layers: str) -> str:
    """The files of some layers. Their numbers put each after those that it uses."""
    paths = [path for layer in layers for path in sorted((SQL_FOLDER / layer).glob("*.sql"))]
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)


def literal_glob(path: Path) -> str:
    """Spell a path so that DuckDB reads that file and no other."""
    return re.sub(r"[\[*?]", r"[\g<0>]", str(path))


def open_duckdb() -> duckdb.DuckDBPyConnection:
    # By default DuckDB spills into the working folder, and draws a progress bar on stdout.
    spill = Path(tempfile.gettempdir()) / f"lidwh-{uuid.uuid4().hex}"
    connection = duckdb.connect(config={"temp_directory": str(spill)})
    return connection.execute("set enable_progress_bar = false")


class Relation(NamedTuple):
    """A view or macro. A view and a table macro may share a name, so a macro's ends in "("."""

    statement: str
    uses: frozenset[str]


@cache
def _relations() -> dict[str, Relation]:
    script = re.sub(r"--.*", "", layer_sql(*LAYERS))
    found = re.finditer(r"create or replace (?:view|macro) (\w+\(?)(.*?);\s*$", script, re.S | re.M)
    return {match[1]: Relation(match[0], _mentions(match[2])) for match in found}


def _mentions(sql: str) -> frozenset[str]:
    """Every name that may be a relation: one too many costs only time."""
    views = re.findall(r"\b(?:from|join)\s+(\w+)\b(?!\()", sql) + re.findall(r"'(\w+_counts)'", sql)
    return frozenset([*views, *re.findall(r"\w+\(", sql)])


class Database:
    """A connection that creates relations as queries need them: each one takes time to bind."""

    def __init__(self, store: Store) -> None:
        store.require()
        self.connection = open_duckdb()
        self.connection.execute("set variable lidwh_root = ?", [str(store.root)])
        self._created: set[str] = set()

    def prepare(self, query: str | None) -> duckdb.DuckDBPyConnection:
        """Create what one of our own queries uses, or with None, everything."""
        self._create(_relations() if query is None else _mentions(query))
        return self.connection

    def _create(self, names: Iterable[str]) -> None:
        for name in names:
            if name in _relations() and name not in self._created:
                self._created.add(name)
                self._create(_relations()[name].uses)
                self.connection.execute(_relations()[name].statement)

    def rows(self, query: str, parameters: Any = None) -> list[tuple[Any, ...]]:
        rows: list[tuple[Any, ...]] = self.prepare(query).execute(query, parameters).fetchall()
        return rows

    def stored_labels(self) -> list[tuple[str, str]]:
        return self.rows(_STORED_LABELS)

    def freeze(self) -> Self:
        """Keep to the runs that are committed now, and map their labels anew."""
        # Runs first: a dataset is committed before its runs, so none is left without its dataset.
        for view in ("stored_runs", "stored_datasets"):
            self._replace_view(view, f"select * from {view}")
        labels = json.dumps(map_labels(self.stored_labels()))
        shape = json.dumps([dict(self.rows(_LABEL_COLUMNS))])
        # As JSON, because a scan of an Arrow table imports pandas, which costs more than the query.
        rows = "select unnest(from_json(?, ?), max_depth := 2)"
        self._replace_view("label_map", rows, labels, shape)
        return self

    def _replace_view(self, name: str, query: str, *parameters: str) -> None:
        self.rows(f"create table snapshot as {query}", parameters)
        self.connection.execute(f"drop view {name}; alter table snapshot rename to {name}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.connection.close()


def connect(store: Store) -> duckdb.DuckDBPyConnection:
    """Open every view on the runs that are committed now. Later ones stay out of all of them."""
    return Database(store).freeze().prepare(None)
