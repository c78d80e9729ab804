"""Keeps lidwh.duckdb, and the labels that it reads, ready for the stock DuckDB shell."""

import itertools
import logging
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta
from operator import itemgetter
from pathlib import Path

import duckdb

from lidwh.warehouse import schemas
from lidwh.warehouse.catalog import Catalog
from lidwh.warehouse.database.connection import KEPT_AS_TABLES
from lidwh.warehouse.database.sql_files import read_sql, schema_script, unbound
from lidwh.warehouse.files import atomic, read_if_whole, write_rows
from lidwh.warehouse.label_map import RawLabel, map_label, stored_labels
from lidwh.warehouse.record_files import TIME_IN_NAMES, now
from lidwh.warehouse.schemas import Row
from lidwh.warehouse.store import Store

log = logging.getLogger(__name__)

_OLDEST_SHELL = "v1.4.0"
_DEFINED_NAME = re.compile(r"^create or replace (?:view|macro) (\w+)", re.MULTILINE)


def refresh_shell(store: Store) -> None:
    """Bring the shell up to date with this version's views and label mappings."""
    store.create()  # It may lack the empty file of a view that is new.
    _refresh_views(store)
    catalog = Catalog.open(store)
    publish_labels(store, stored_labels(catalog.run_table, catalog.datasets))


def shell_command(store: Store) -> list[str]:
    """The command line that opens the DuckDB shell, with views that are up to date."""
    store.require()
    root = str(store.root).replace("'", "''")
    shell = [sys.executable, "-m", "duckdb_cli", "-cmd", f"set variable lidwh_root = '{root}';"]
    with suppress(duckdb.IOException, OSError):
        refresh_shell(store)
        if store.shell_file.exists():
            duckdb.connect(store.shell_file).close()
            return [*shell, str(store.shell_file)]
    log.info(f"{store.shell_file.name} is in use or read-only, so tables made here are not kept.")
    return [*shell, "-cmd", unbound(schema_script())]


def publish_labels(store: Store, coming: Iterable[RawLabel]) -> None:
    """Append the mappings of these labels that the shell lacks or has wrong."""
    with store.lock("labels"):
        known: dict[tuple[str, str], list[Row]] = {}
        for file in sorted(store.root.glob("labels/*.parquet")):
            if (table := read_if_whole(file)) is None:
                file.unlink()  # Only a copy, which the next ingest completes.
                continue
            rows = table.drop_columns("mapped_at").to_pylist()
            sets = itertools.groupby(rows, itemgetter("source", "raw_label"))
            known |= {key: list(together) for key, together in sets}
        mapped = {(label.key, label.raw): map_label(label) for label in coming}
        changed = [row for key, rows in mapped.items() if rows != known.get(key) for row in rows]
        if changed:
            mapped_at = now()
            while (path := store.root / f"labels/{mapped_at:{TIME_IN_NAMES}}.parquet").exists():
                mapped_at += timedelta(microseconds=1)
            write_rows(path, [row | {"mapped_at": mapped_at} for row in changed], schemas.LABELS)


def _refresh_views(store: Store) -> None:
    """The user's own tables and views stay as they are."""
    script = schema_script()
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
            names = connection.execute(read_sql("commit/names_in_shell").text).fetchall()
            present = {name.lower() for (name,) in names}
            if taken := (present - ours) & _defined(script):
                raise FileExistsError(f"rename your own {', '.join(sorted(taken))} in it")
        connection.execute("set variable lidwh_root = ?", [str(store.root)])
        retired = sorted(ours - _defined(script))
        drops = "".join(f"drop view if exists {x}; drop macro if exists {x};" for x in retired)
        connection.execute(f"begin; {drops} {unbound(schema_script(_stand_in))} commit;")


def _stand_in(name: str) -> str:
    """A macro is bound as it is created, and an empty table in place of files binds far quicker."""
    is_much_used = name.startswith("stored_") or name in ("label_map", *KEPT_AS_TABLES)
    is_view = not name.endswith("()")
    return f"create temp table {name} as from {name} limit 0;" if is_much_used and is_view else ""
