"""Keeps the views and macros in lidwh.duckdb up to date, for the stock DuckDB shell."""

import gzip
import logging
import re
import shutil
import sys
from contextlib import suppress
from pathlib import Path

import duckdb

from lidwh.warehouse.database.sql_files import quoted, read_sql, schema_script
from lidwh.warehouse.derived.files import DerivedFiles
from lidwh.warehouse.derived.schemas import DERIVED
from lidwh.warehouse.files import atomic, sync
from lidwh.warehouse.store import Store, digest, temporary_folder

log = logging.getLogger(__name__)

Definitions = frozenset[tuple[str, str]]  # The kind of each, view or macro, and its name.

SECONDS_TO_WAIT = 5.0  # For another process, which may have been suspended.

_OLDEST_SHELL = "v1.4.0"
_DEFINED_NAME = re.compile(r"^create or replace (view|macro) ([\w.]+)", re.MULTILINE)


def shell_command(store: Store) -> list[str]:
    """The command line that opens the DuckDB shell, on lidwh.duckdb if that is free."""
    folders = {"lidwh_root": store.root, "lidwh_catalog": DerivedFiles(store).root}
    shell = [sys.executable, "-m", "duckdb_cli"]
    for name, folder in folders.items():
        shell += ["-cmd", f"set variable {name} = {quoted(str(folder))};"]
    with suppress(duckdb.IOException, OSError):
        if store.is_writable() and refresh_views(store):
            duckdb.connect(store.shell_file).close()
            return [*shell, str(store.shell_file)]
    log.info(f"{store.shell_file.name} is in use or read-only, so tables made here are not kept.")
    (own := temporary_folder(store.root) / store.shell_file.name).unlink(missing_ok=True)
    _create(store, own)
    return [*shell, str(own)]


def refresh_views(store: Store) -> bool:
    """Install this version's views, and return whether they are there. The user's own stay."""
    store.create()  # It may lack the empty file of a view that is new.
    script = schema_script()
    # A copy of the installed views tells whether they are current without opening the file,
    # which would lock a shell out for that moment.
    copy = store.root / "views.sql"

    def installed() -> str:
        return copy.read_text(encoding="utf-8") if copy.exists() else ""

    if installed() == script and store.shell_file.exists():
        return True
    try:
        with store.lock("shell", seconds=SECONDS_TO_WAIT):
            if not store.shell_file.exists():
                with store.scratch_folder() as scratch:
                    _create(store, scratch / store.shell_file.name)
                    (scratch / store.shell_file.name).rename(store.shell_file)
            elif installed() != script:
                install_views(store, store.shell_file, _defined(installed() or script))
            with atomic(copy) as scratch_copy:
                scratch_copy.write_text(script, encoding="utf-8")
    except (duckdb.Error, FileExistsError, TimeoutError) as error:
        log.warning("%s is not up to date: %s", store.shell_file, error)
        return False
    shutil.rmtree(store.root / "labels", ignore_errors=True)  # Only earlier views read it.
    return True


def _defined(script: str) -> Definitions:
    return frozenset(_DEFINED_NAME.findall(script))


def prebuilt_file() -> Path:
    """Where scripts/shell_file.py puts a lidwh.duckdb that has these very views."""
    return Path(__file__).with_name(f"shell-{digest(schema_script())}.duckdb.gz")


def _create(store: Store, path: Path) -> None:
    if prebuilt_file().exists():  # Making the views takes longer than all of a small ingest.
        _with_empty_files(store)
        path.write_bytes(gzip.decompress(prebuilt_file().read_bytes()))
        sync(path)
    else:
        install_views(store, path)


def _with_empty_files(store: Store) -> DerivedFiles:
    """DuckDB needs a file to bind a view, before it can tell what is missing."""
    files = DerivedFiles(store)
    for table in DERIVED:
        files.empty_file(table)
    return files


def install_views(store: Store, path: Path, ours: Definitions = frozenset()) -> None:
    """Make every view and macro in a DuckDB file, in place of those that are `ours`."""
    script, files = schema_script(), _with_empty_files(store)
    config: dict[str, str | bool | int | float | list[str]] = {
        "storage_compatibility_version": _OLDEST_SHELL
    }
    with duckdb.connect(path, config=config) as connection:
        if ours:
            names = connection.execute(read_sql("commit/names_in_shell").text).fetchall()
            present = {name.lower() for (name,) in names}
            new = {name for _, name in _defined(script)} - {name for _, name in ours}
            if taken := present & new:
                raise FileExistsError(f"rename your own {', '.join(sorted(taken))} in it")
        connection.execute("set variable lidwh_root = ?", [str(store.root)])
        connection.execute("set variable lidwh_catalog = ?", [str(files.root)])
        retired = sorted(ours - _defined(script))
        drops = "".join(f"drop {kind} if exists {name};" for kind, name in retired)
        connection.execute(f"begin; {drops} {script} commit;")
