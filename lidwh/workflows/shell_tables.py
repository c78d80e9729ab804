"""Keeps the derived tables that the stock shell reads in step with what is stored.

The shell fails, and names `lidwh check`, whenever they are not. So nothing here must be atomic but
the manifest, which is written last.
"""

import logging
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from lidwh.errors import LidwhError
from lidwh.results.leaderboard import leaderboard
from lidwh.results.robustness import robustness
from lidwh.results.scope import Scope, open_scope
from lidwh.results.selection import Selection
from lidwh.warehouse.catalog import Catalog, state
from lidwh.warehouse.database.connection import Database
from lidwh.warehouse.database.record_tables import LANGUAGES_FILE
from lidwh.warehouse.database.shell_file import SECONDS_TO_WAIT, refresh_views
from lidwh.warehouse.database.sql_files import Sql, whole_view
from lidwh.warehouse.derived.files import DerivedFiles, hash_of, stated_hash
from lidwh.warehouse.derived.manifest import is_published, write_manifest
from lidwh.warehouse.derived.schemas import DERIVED, OF_EVERYTHING
from lidwh.warehouse.files import atomic
from lidwh.warehouse.store import Store

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_LOOKS = 1.0
_SECONDS_TO_STOP = 5.0


@contextmanager
def changing(store: Store) -> Iterator[None]:
    """Update the shell's tables after a change, even one that fails, and during a long one."""
    is_over = threading.Event()

    def follow() -> None:
        pause = _SECONDS_BETWEEN_LOOKS
        while not is_over.wait(pause):
            started = time.perf_counter()
            was_current = not update_if_possible(store)
            # Looking takes longer in a large warehouse, and must not slow the work down.
            cost = time.perf_counter() - started if was_current else 0
            pause = max(_SECONDS_BETWEEN_LOOKS, 20 * cost)

    (follower := threading.Thread(target=follow, daemon=True)).start()
    try:
        yield
    except KeyboardInterrupt:
        is_over.set()
        follower.join(_SECONDS_TO_STOP)
        raise
    finally:
        if not is_over.is_set():
            is_over.set()
            follower.join()
            update_if_possible(store)


def update_if_possible(store: Store) -> bool:
    """Like `update_shell`. Another run's damage must not fail a command: `check` reports that."""
    try:
        is_ours = store.exists() and store.is_writable()
        return is_ours and update_shell(store, seconds=SECONDS_TO_WAIT)
    except (LidwhError, OSError):  # After a timeout, whoever holds the lock sees the change.
        log.debug("The shell's tables are not up to date.", exc_info=True)
        return False


def update_shell(store: Store, *, thorough: bool = False, seconds: float = -1) -> bool:
    """Derive what the shell lacks, and return whether it did. `thorough` hashes every file."""
    store.require()
    has_changed = False
    while True:
        with store.lock("shell-tables", seconds=seconds) if store.is_writable() else nullcontext():
            before = state(store)
            if not is_published(DerivedFiles(store), before, thorough=thorough):
                has_changed = True
                _publish(store, before, thorough)
        if state(store) == before:
            break
    if (has_changed or thorough) and store.is_writable():
        refresh_views(store)
    return has_changed


def _publish(store: Store, before: str, thorough: bool) -> None:
    with open_scope(Catalog.open(store), Selection()) as scope:
        database = scope.database
        [found] = database.rows(Sql("select stored_listing() as hash", ("stored_listing()",)))
        unwanted = _unwanted_files(database)
        if state(store) != before:  # The catalog and the listing may disagree.
            return
        for file in unwanted:
            file.unlink(missing_ok=True)
        hashes = {table: _hashes(scope, table, thorough) for table in DERIVED}
        write_manifest(database.derived.files, before, found["hash"], hashes)


def _unwanted_files(database: Database) -> list[Path]:
    derived, catalog = database.derived, database.catalog
    return [
        file
        for table in DERIVED.keys() - OF_EVERYTHING.keys()
        for file in derived.files.all_but(
            table, derived.subjects(table, catalog.runs, catalog.datasets)
        )
    ]


def _hashes(scope: Scope, table: str, verify: bool) -> list[str]:
    """Put all of a table's files in place, and return their hashes."""
    derived, catalog = scope.database.derived, scope.catalog
    derived.files.empty_file(table)
    (folder := derived.files.folder(table)).mkdir(parents=True, exist_ok=True)
    if table in OF_EVERYTHING:
        with atomic(folder / "all.parquet", durable=False) as scratch:
            if table == "stored_languages":
                shutil.copyfile(LANGUAGES_FILE, scratch)
            else:
                pq.write_table(_whole(scope, table).cast(DERIVED[table]), scratch)
            return [hash_of(scratch)]
    subjects = derived.subjects(table, catalog.runs, catalog.datasets)
    files = derived.paths(table, subjects, verify=verify)
    for file in files:
        if file.parent != folder and not (folder / file.name).exists():  # It is read-only.
            (folder / file.name).symlink_to(file)
    return list(map(stated_hash, files))


def _whole(scope: Scope, table: str) -> pa.Table:
    if table == "stored_leaderboard":
        return leaderboard(scope) if scope.runs else DERIVED[table].empty_table()
    if table == "stored_robustness":
        return robustness(scope)
    return scope.database.table(whole_view(f"internal.{table}"))
