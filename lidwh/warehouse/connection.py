"""An in-memory DuckDB with the warehouse's views. It locks nothing, so any number can be open."""

import json
import re
import tempfile
import uuid
from pathlib import Path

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


def connect_storage(store: Store) -> duckdb.DuckDBPyConnection:
    """Open the storage layer alone, as the stock shell sees it."""
    store.require()
    connection = open_duckdb()
    connection.execute("set variable lidwh_root = ?", [str(store.root)])
    return connection.execute(layer_sql("storage"))


def stored_labels(connection: duckdb.DuckDBPyConnection) -> list[tuple[str, str]]:
    return connection.execute(_STORED_LABELS).fetchall()


def connect(store: Store) -> duckdb.DuckDBPyConnection:
    """Open every view on the runs that are committed now. Later ones stay out of all of them."""
    connection = connect_storage(store)
    # Runs first: a dataset is committed before its runs, so none is left without its dataset.
    for view in ("stored_runs", "stored_datasets"):
        _replace_view(connection, view, f"select * from {view}")
    columns = connection.execute("select column_name, column_type from (describe label_map)")
    shape = json.dumps([dict(columns.fetchall())])
    labels = json.dumps(map_labels(stored_labels(connection)))
    # As JSON, because a scan of an Arrow table imports pandas, which costs more than the query.
    rows = "select unnest(from_json(?, ?), max_depth := 2)"
    _replace_view(connection, "label_map", rows, labels, shape)
    return connection.execute(layer_sql("staging", "metrics"))


def _replace_view(
    connection: duckdb.DuckDBPyConnection, name: str, query: str, *parameters: str
) -> None:
    connection.execute(f"create table snapshot as {query}", parameters)
    connection.execute(f"drop view {name}; alter table snapshot rename to {name}")
