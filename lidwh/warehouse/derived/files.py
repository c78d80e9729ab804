"""The derived tables' files, in catalog/. A name holds what the file is made of, and its hash."""

import errno
import hashlib
import logging
import os
import uuid
from collections.abc import Callable, Collection
from contextlib import nullcontext, suppress
from functools import cache
from pathlib import Path

import duckdb
import pyarrow.parquet as pq

from lidwh.warehouse.cache import code_hash, library_versions
from lidwh.warehouse.derived.schemas import DERIVED
from lidwh.warehouse.files import atomic
from lidwh.warehouse.store import EMPTY_CATALOG, Store, digest, temporary_folder

log = logging.getLogger(__name__)

_CODE = ("languages/*.py", "warehouse/corrections.py", "warehouse/derived/*.py", "sql/*/*.sql")


def hash_of(file: Path) -> str:
    """A file's MD5, which the stock shell can check too."""
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()


def stated_hash(file: Path) -> str:
    """The hash that a file had when it was written."""
    return file.stem.partition("-")[2]


@cache
def maker() -> str:
    """Identifies the code and the libraries that derive the tables."""
    return digest(code_hash(*_CODE), library_versions())


class DerivedFiles:
    """Finds and stores the files. Those of a read-only warehouse go into a temporary folder."""

    def __init__(self, store: Store) -> None:
        self._store = store
        is_writable = store.is_writable() and not _is_barred(store.root / "catalog")
        self.root = store.root if is_writable else temporary_folder(store.root)
        self._listed: dict[str, dict[str, Path]] = {}
        self._verified: set[Path] = set()

    def folder(self, table: str) -> Path:
        """Where a table's new files go."""
        return self.root / "catalog" / table

    def folders_of(self, tables: Collection[str]) -> list[Path]:
        """Every folder in which these tables may have a file."""
        parents = {self._store.root / "catalog", self.root / "catalog", self.root / EMPTY_CATALOG}
        return [parent / table for parent in parents for table in tables]

    def empty_file(self, table: str) -> Path:
        """The file with no rows that a table's pattern always matches."""
        path = self.root / EMPTY_CATALOG / table / "0.parquet"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with atomic(path, durable=False) as scratch:
                pq.write_table(DERIVED[table].empty_table(), scratch)
        return path

    def _files_of(self, table: str) -> dict[str, Path]:
        if table not in self._listed:
            folders = dict.fromkeys([self._store.root / "catalog" / table, self.folder(table)])
            self._listed[table] = {x[:16]: each / x for each in folders for x in _names_in(each)}
        return self._listed[table]

    def find(self, table: str, key: str, *, verify: bool = True) -> Path | None:
        """The file that has a key's rows, unless it is missing or damaged."""
        file = self._files_of(table).get(digest(key, maker()))
        return file if file and (not verify or self._is_whole(file)) else None

    def _is_whole(self, file: Path) -> bool:
        with suppress(OSError):
            if file not in self._verified and hash_of(file) == stated_hash(file):
                self._verified.add(file)
        return file in self._verified and file.exists()

    def save(self, table: str, key: str, write: Callable[[Path], object]) -> Path:
        """Store what `write` puts at a path, unless another process has just stored the same."""
        try:
            return self._save(table, key, write)
        except (OSError, duckdb.IOException) as error:  # A full disk must not stop a question.
            if self.root != self._store.root or not _is_about_writing(error):
                raise
            log.warning(f"The catalog cannot be written, so a temporary one is used: {error}")
            self.root = temporary_folder(self._store.root)
            return self._save(table, key, write)

    def _save(self, table: str, key: str, write: Callable[[Path], object]) -> Path:
        folder, stem = self.folder(table), digest(key, maker())
        folder.mkdir(parents=True, exist_ok=True)
        scratch = folder / f".{uuid.uuid4().hex}.tmp"
        try:
            write(scratch)
            file = folder / f"{stem}-{hash_of(scratch)}.parquet"
            with self._store.lock("derived") if self.root == self._store.root else nullcontext():
                for other in (folder / x for x in _names_in(folder) if x.startswith(stem)):
                    if self._is_whole(other):
                        file = other
                        break
                    other.unlink(missing_ok=True)
                else:
                    scratch.replace(file)
        finally:
            scratch.unlink(missing_ok=True)
        self._verified.add(file)
        self._files_of(table)[stem] = file
        return file

    def all_but(self, table: str, keys: Collection[str]) -> list[Path]:
        """A table's files that belong to none of these keys, or that other code made."""
        stems, folder = {digest(key, maker()) for key in keys}, self.folder(table)
        return [folder / name for name in _names_in(folder) if name[:16] not in stems]


def _is_about_writing(error: Exception) -> bool:
    """Arrow and DuckDB give the system's reason only in words."""
    reasons = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EACCES, errno.EROFS)
    return any(os.strerror(reason) in str(error) for reason in reasons)


def _is_barred(folder: Path) -> bool:
    return folder.exists() and not (folder.is_dir() and os.access(folder, os.W_OK))


def _names_in(folder: Path) -> list[str]:
    try:
        return [name for name in os.listdir(folder) if name.endswith(".parquet")]  # noqa: PTH208
    except OSError:
        return []
