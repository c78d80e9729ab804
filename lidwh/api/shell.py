"""The command that opens the DuckDB shell on a warehouse."""

import logging
import sys

import duckdb

from lidwh.warehouse.shell_file import refresh_shell
from lidwh.warehouse.sql_files import LAYERS, layer_sql
from lidwh.warehouse.store import Store

log = logging.getLogger(__name__)


def shell_command(store: Store) -> list[str]:
    store.require()
    shell = [sys.executable, "-m", "duckdb_cli"]
    try:
        refresh_shell(store)
        duckdb.connect(store.shell_file).close()
    except (duckdb.IOException, OSError):
        log.info(f"{store.shell_file} is in use or read-only, so tables made here are not kept.")
        root = str(store.root).replace("'", "''")
        views = "\n".join([f"set variable lidwh_root = '{root}';", layer_sql(*LAYERS)])
        return [*shell, "-cmd", views]
    return [*shell, str(store.shell_file)]
