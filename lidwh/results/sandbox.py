"""Runs a stranger's query: it can read the warehouse's views, and do nothing else."""

import itertools
import re
import tempfile

import duckdb
import pyarrow as pa

from lidwh.errors import LidwhError, listing
from lidwh.ingest.pool import process_pool
from lidwh.results.users_database import users_database
from lidwh.warehouse.catalog import Catalog
from lidwh.warehouse.database.sql_files import read_sql
from lidwh.warehouse.database.users_sql import (
    HARMLESS_FUNCTIONS,
    foreign_functions,
    syntax_tree,
    users_result,
)
from lidwh.warehouse.derived.schemas import DERIVED
from lidwh.warehouse.store import Store

MOST_ROWS = 10_000
MOST_SECONDS = 20
_MOST_BYTES = 50_000_000
_WRITING_WORDS = {
    "copy",
    "create",
    "alter",
    "insert",
    "update",
    "delete",
    "merge",
    "explain",
    "prepare",
    "set",
    "call",
}


def run_query(store: Store, query: str, seconds: float = MOST_SECONDS) -> pa.Table:
    """Return up to MOST_ROWS + 1 rows. A process of its own can always be stopped."""
    with tempfile.TemporaryDirectory() as spill, process_pool(1, 1) as pool:
        try:
            return pool.submit(_run, store, query, spill).result(seconds)
        except TimeoutError:
            raise LidwhError(f"The query was stopped after {seconds:g} seconds.") from None
        except RuntimeError as error:
            raise LidwhError("The query crashed, or ran out of memory.") from error


def _run(store: Store, query: str, spill: str) -> pa.Table:
    with users_database(Catalog.open(store)) as database:
        connection = database.connection
        _check(connection, query)
        database.create_for(query)
        folders = [f"{store.root / name}/" for name in ("datasets", "runs", "corpora")]
        folders += [f"{x}/" for x in database.derived.files.folders_of(DERIVED)]
        connection.execute("set allowed_directories = ?", [folders])
        connection.execute("set temp_directory = ?", [spill])
        connection.execute(read_sql("questions/lock_down").text)
        batches = users_result(connection, query).to_arrow_reader(MOST_ROWS + 1)
        table = pa.Table.from_batches(list(itertools.islice(batches, 1)), batches.schema)
    if table.nbytes > _MOST_BYTES:
        raise LidwhError(
            f"The result is over {_MOST_BYTES // 10**6} MB. Use `lidwh export --query`."
        )
    return table


def _check(connection: duckdb.DuckDBPyConnection, query: str) -> None:
    connection.extract_statements(query)  # Its error shows the line, which the tree's does not.
    tree = syntax_tree(connection, query)
    if tree["error"] and _is_harmless_pivot(connection, query):
        return
    if tree["error"] or len(tree["statements"]) != 1:
        raise LidwhError("Only one SELECT statement can run here. `lidwh sql` has no such limit.")
    if others := foreign_functions(tree):
        raise LidwhError(f"Only the warehouse can be read here, so not {listing(sorted(others))}.")


def _is_harmless_pivot(connection: duckdb.DuckDBPyConnection, query: str) -> bool:
    """DuckDB gives no tree for a pivot, so no word of it may name a way to write or to call out."""
    words = set(re.findall(r"\w+", query.lower()))
    functions = connection.execute(read_sql("questions/table_functions").text).fetchall()
    barred = {name for (name,) in functions} - HARMLESS_FUNCTIONS | _WRITING_WORDS
    kinds = [statement.type for statement in duckdb.extract_statements(query)]
    return kinds == [duckdb.StatementType.MULTI] and "pivot" in words and not words & barred
