"""Keeps lidwh.duckdb, and the labels that it reads, ready for the stock DuckDB shell."""

import logging
import re
from collections.abc import Iterable
from datetime import timedelta
from pathlib import Path

import duckdb

from lidwh.warehouse import schemas
from lidwh.warehouse.connection import Database
from lidwh.warehouse.files import atomic
from lidwh.warehouse.label_map import map_labels
from lidwh.warehouse.sql_files import LAYERS, layer_sql
from lidwh.warehouse.store import Store, now, read_if_whole, write_rows

log = logging.getLogger(__name__)

_OLDEST_SHELL = "v1.4.0"
_DEFINED_NAME = re.compile(r"^create or replace (?:view|macro) (\w+)", re.MULTILINE)
_NAMES_IN_FILE = """
    select table_name from information_schema.tables where table_schema = 'main'
    union
    select function_name from duckdb_functions() where not internal and schema_name = 'main'
"""


def refresh_shell(store: Store) -> None:
    """Bring the shell up to date with this version's views and label mappings."""
    _refresh_views(store)
    with Database(store).freeze() as database:
        publish_labels(store, database.stored_labels())


def publish_labels(store: Store, coming: Iterable[tuple[str, str]]) -> None:
    """Append the mappings of these (source, raw label) that the shell lacks or has wrong."""
    with store.lock("labels"):
        known: dict[tuple[str, str], object] = {}
        for file in sorted(store.root.glob("labels/*.parquet")):
            if (table := read_if_whole(file)) is None:
                file.unlink()  # Only a copy, which the next ingest completes.
                continue
            rows = table.drop_columns("mapped_at").to_pylist()
            known |= {(row["source"], row["raw_label"]): row for row in rows}
        labels = set(coming)
        changed = [
            row for row in map_labels(labels) if row != known.get((row["source"], row["raw_label"]))
        ]
        if changed:
            mapped_at = now()
            while (path := store.root / f"labels/{mapped_at:%Y%m%dT%H%M%S%f}.parquet").exists():
                mapped_at += timedelta(microseconds=1)
            write_rows(path, [row | {"mapped_at": mapped_at} for row in changed], schemas.LABELS)


def _refresh_views(store: Store) -> None:
    """The user's own tables and views stay as they are."""
    script = layer_sql(*LAYERS)
    # A copy of the installed views tells whether they are current without opening the file,
    # which would lock a shell out for that moment.
    copy = store.root / "views.sql"
    with store.lock("shell"):
        installed = copy.read_text(encoding="utf-8") if copy.exists() else ""
        if installed == script and store.shell_file.exists():
            return
        try:
            if store.shell_file.exists():
                _install(store, store.shell_file, script, _defined(installed or script))
            else:
                with store.scratch_folder() as scratch:
                    _install(store, scratch / store.shell_file.name, script)
                    (scratch / store.shell_file.name).rename(store.shell_file)
        except (duckdb.Error, FileExistsError) as error:
            log.warning("%s is not up to date: %s", store.shell_file, error)
            return
        with atomic(copy) as scratch_copy:
            scratch_copy.write_text(script, encoding="utf-8")


def _defined(script: str) -> frozenset[str]:
    return frozenset(_DEFINED_NAME.findall(script))


def _install(store: Store, path: Path, script: str, ours: frozenset[str] = frozenset()) -> None:
    config: dict[str, str | bool | int | float | list[str]] = {
        "storage_compatibility_version": _OLDEST_SHELL
    }
    with duckdb.connect(path, config=config) as connection:
        if ours:
            present = {name.lower() for (name,) in connection.execute(_NAMES_IN_FILE).fetchall()}
            if taken := (present - ours) & _defined(script):
                raise FileExistsError(f"rename your own {', '.join(sorted(taken))} in it")
        connection.execute("set variable lidwh_root = ?", [str(store.root)])
        connection.execute(f"begin; {script} commit;")
