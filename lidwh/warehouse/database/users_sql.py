"""What a user's query reads, by DuckDB's own parser."""

import json
from collections.abc import Iterator
from typing import Any

import duckdb

from lidwh.warehouse.database.sql_files import read_sql, relations

# Any other table function may read files, change settings, or look up relations by name.
HARMLESS_FUNCTIONS = {"range", "generate_series", "unnest", "json_each", "json_tree"}


def syntax_tree(connection: duckdb.DuckDBPyConnection, query: str) -> dict[str, Any]:
    """Parse a query. The tree's "error" is true for anything but SELECT statements."""
    [(tree,)] = connection.execute(read_sql("questions/syntax_tree").text, [query]).fetchall()
    return dict(json.loads(tree))


def users_result(connection: duckdb.DuckDBPyConnection, query: str, parameters: Any = None) -> Any:
    """Like `connection.sql`, but an unknown name is reported with its line, as `execute` does."""
    try:
        return connection.sql(query, params=parameters)
    except (duckdb.BinderException, duckdb.CatalogException):
        statements = connection.extract_statements(query)
        if [each.type for each in statements] == [duckdb.StatementType.SELECT]:
            connection.execute(query, parameters)
        raise


def nodes(tree: Any) -> Iterator[dict[str, Any]]:
    """Yield every node of a syntax tree."""
    if isinstance(tree, dict):
        yield tree
        tree = list(tree.values())
    for child in tree if isinstance(tree, list) else []:
        yield from nodes(child)


def foreign_functions(tree: dict[str, Any]) -> set[str]:
    """The table functions that are neither ours nor harmless."""
    calls = (node["function"] for node in nodes(tree) if node.get("type") == "TABLE_FUNCTION")
    names = {str(call.get("function_name")).lower() for call in calls}
    return {name for name in names - HARMLESS_FUNCTIONS if f"{name}()" not in relations()}


def relations_needed(tree: dict[str, Any]) -> set[str] | None:
    """Our relations that a query reads, or None unless it plainly reads only ours."""
    found = list(nodes(tree))
    tables = {_table_name(node) for node in found if node.get("type") == "BASE_TABLE"}
    ctes = (entry for node in found if "cte_map" in node for entry in node["cte_map"]["map"])
    own = {entry["key"].lower() for entry in ctes}
    is_listing = any(node.get("type") == "SHOW_REF" for node in found)
    if tree["error"] or is_listing or foreign_functions(tree) or tables - own - relations().keys():
        return None
    macros = {f"{node['function_name'].lower()}()" for node in found if "function_name" in node}
    return (tables | macros) & relations().keys()


def _table_name(node: dict[str, Any]) -> str:
    name = str(node["table_name"]).lower()
    return f"internal.{name}" if str(node.get("schema_name")).lower() == "internal" else name
