"""Runs a stranger's query: it can read the warehouse's views, and do nothing else."""

import json
from collections.abc import Iterator
from typing import Any

import duckdb
import pyarrow as pa

from lidwh.errors import LidwhError, listing
from lidwh.ingest.pool import process_pool
from lidwh.warehouse.connection import Database
from lidwh.warehouse.sql_files import relations
from lidwh.warehouse.store import Store

MOST_ROWS = 10_000
MOST_SECONDS = 20
_MOST_BYTES = 50_000_000
# Some table functions write files or change settings, even inside a SELECT.
_HARMLESS = {"range", "generate_series", "unnest", "json_each", "json_tree"}


def run_query(store: Store, query: str, seconds: float = MOST_SECONDS) -> pa.Table:
    """Return up to MOST_ROWS + 1 rows. A process of its own can always be stopped."""
    with process_pool(1, 1) as pool:
        try:
            return pool.submit(_run, store, query).result(seconds)
        except TimeoutError:
            raise LidwhError(f"The query was stopped after {seconds:g} seconds.") from None
        except RuntimeError as error:
            raise LidwhError("The query crashed, or ran out of memory.") from error


def _run(store: Store, query: str) -> pa.Table:
    try:
        with Database(store).freeze() as database:
            database.prepare_for_user(query)
            connection = database.connection
            _check(connection, query)
            folders = [f"{store.root / name}/" for name in ("datasets", "runs", "profiles")]
            # A glob spells a bracket in the warehouse's own path with more brackets.
            patterns = "select list(warehouse_glob(name || '/')) from unnest(?) as folders(name)"
            [(escaped,)] = connection.execute(
                patterns, [["datasets", "runs", "profiles"]]
            ).fetchall()
            connection.execute("set allowed_directories = ?", [folders + escaped])
            connection.execute(
                "set temp_directory = ''; set memory_limit = '1GB';"
                "set autoinstall_known_extensions = false; set autoload_known_extensions = false;"
                "set enable_external_access = false; set lock_configuration = true"
            )
            table = connection.sql(query).limit(MOST_ROWS + 1).to_arrow_table()
    except (duckdb.Error, pa.ArrowException) as error:
        raise LidwhError(str(error)) from None
    if table.nbytes > _MOST_BYTES:
        raise LidwhError(
            f"The result is over {_MOST_BYTES // 10**6} MB. Use `lidwh export --query`."
        )
    return table


def _check(connection: duckdb.DuckDBPyConnection, query: str) -> None:
    [(serialised,)] = connection.execute("select json_serialize_sql(?)", [query]).fetchall()
    tree = json.loads(serialised)
    if tree["error"] and tree["error_type"] == "parser":
        raise LidwhError(tree["error_message"])
    if tree["error"] or len(tree["statements"]) != 1:
        raise LidwhError("Only one SELECT statement can run here. `lidwh sql` has no such limit.")
    allowed = _HARMLESS | {name.removesuffix("(") for name in relations()}
    if others := set(_table_functions(tree)) - allowed:
        raise LidwhError(f"Only the warehouse can be read here, so not {listing(sorted(others))}.")


def _table_functions(node: Any) -> Iterator[str]:
    if isinstance(node, dict):
        if node.get("type") == "TABLE_FUNCTION":
            yield str(node["function"].get("function_name")).lower()
        node = list(node.values())
    for child in node if isinstance(node, list) else []:
        yield from _table_functions(child)
