"""The warehouse folder: where things are, its format version, and its locks."""

import atexit
import hashlib
import json
import os
import platform
import re
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from lidwh.errors import LidwhError
from lidwh.warehouse import schemas
from lidwh.warehouse.files import atomic, write_rows
from lidwh.warehouse.records import Dataset, PlannedRun

FORMAT_VERSION = 1
_FORMAT_FILE = "format.json"
_DEFAULT_FOLDER = "lidwh-data"
_LOCKS = ".lidwh-locks"
EMPTY_CATALOG = "_empty_catalog"

# Everything in a warehouse that is lidwh's, and that no output may replace.
OWN_NAMES = (
    *("datasets", "runs", "profiles", "labels", "corpora", "staging", "catalog", _LOCKS),
    *(EMPTY_CATALOG, _FORMAT_FILE, "lidwh.duckdb", "lidwh.duckdb.wal", "views.sql", ".gitignore"),
)

# DuckDB reads these as wildcards or separators, and neither it nor Arrow takes other than UTF-8.
_AWKWARD = re.compile("[\\\\*?[\ud800-\udfff]")


def digest(*parts: object) -> str:
    """A short, stable id for some JSON values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def default_path() -> Path:
    """The warehouse that is used unless another is named."""
    return Path(os.environ.get("LIDWH_WAREHOUSE") or _DEFAULT_FOLDER)


@cache
def slug(name: str) -> str:
    """A name in a form that is safe for a folder."""
    # For people only. The id below it keeps two names with one slug apart.
    return re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:60] or "x"


def dataset_folder(name: str, dataset_id: str) -> str:
    """The folder of one version of a dataset, from the warehouse's root."""
    return f"datasets/{slug(name)}/{dataset_id}"


def runs_folder(run: PlannedRun) -> str:
    """The folder of one model's runs on one dataset, from the warehouse's root."""
    return f"runs/{slug(run.dataset)}/{slug(run.model)}"


@cache
def temporary_folder(warehouse: Path) -> Path:
    """A private folder for one warehouse, which lasts as long as this process."""
    folder = tempfile.mkdtemp(prefix="lidwh-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


@cache
def _plain_link(path: Path) -> Path:
    (link := temporary_folder(path) / "warehouse").symlink_to(path)
    return link


class Store:
    """A warehouse on disk.

    `path` is the folder as the user named it, and `root` a spelling that libraries can take.
    """

    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().absolute()
        self.root = _plain_link(self.path) if _AWKWARD.search(str(self.path)) else self.path
        self.shell_file = self.root / "lidwh.duckdb"

    def options(self) -> list[str]:
        """What a command that is shown to the user needs, to find this warehouse."""
        is_default = self.path == Path(_DEFAULT_FOLDER).absolute()
        return [] if is_default else ["--warehouse", str(self.path)]

    def samples_file(self, dataset: Dataset) -> Path:
        """The file that holds a dataset's texts and gold labels."""
        return self.root / dataset.folder / "samples.parquet"

    def exists(self) -> bool:
        """Whether the warehouse has been made."""
        return (self.root / _FORMAT_FILE).is_file()

    def is_writable(self) -> bool:
        """Whether this user may store results in it."""
        return os.access(self.root, os.W_OK)

    def require(self) -> None:
        """Fail unless this is a warehouse that this version can read."""
        if not self.exists():
            raise LidwhError(
                f"There is no warehouse at {self.path}. "
                "Make one with `lidwh ingest --model cld2`, or name one with --warehouse."
            )
        try:
            version = int(json.loads((self.root / _FORMAT_FILE).read_bytes())["lidwh_format"])
        except (ValueError, KeyError, TypeError):
            raise LidwhError(f"{self.path / _FORMAT_FILE} is damaged, or not lidwh's.") from None
        if version > FORMAT_VERSION:
            raise LidwhError(
                f"The warehouse at {self.path} has format version {version}, and this lidwh "
                f"reads up to version {FORMAT_VERSION}. Upgrade lidwh."
            )

    def create(self) -> None:
        """Make the warehouse if it is not there, but never among other files."""
        if not self.exists():
            names = [path.name for path in self.path.glob("*")]
            if _LOCKS not in names and any(not name.startswith(".") for name in names):
                raise LidwhError(
                    f"{self.path} holds other files and is not a warehouse. "
                    "Name a new or empty folder with --warehouse."
                )
            self.path.mkdir(parents=True, exist_ok=True)
            with self.lock("create"):
                if not self.exists():
                    self._write_skeleton()
        self.require()
        self._write_seeds()

    def _write_seeds(self) -> None:
        for name, schema in (schemas.SEEDS | schemas.CORPUS_SEEDS).items():
            if not (self.root / name).exists():
                write_rows(self.root / name, [], schema)

    def _write_skeleton(self) -> None:
        self._write_seeds()
        # Samples may be private, and must not reach a repository by `git add .`.
        with suppress(FileExistsError), (self.root / ".gitignore").open("x") as file:
            file.write("*\n")
        with atomic(self.root / _FORMAT_FILE) as scratch:
            scratch.write_text(json.dumps({"lidwh_format": FORMAT_VERSION}) + "\n")

    @contextmanager
    def lock(self, name: str, *, seconds: float = -1) -> Iterator[None]:
        """Exclude other processes. The system frees the lock of one that was killed.

        With `seconds`, raise TimeoutError after waiting so long.
        """
        from filelock import FileLock

        (self.root / _LOCKS).mkdir(parents=True, exist_ok=True)
        with FileLock(self.root / _LOCKS / name, timeout=seconds, poll_interval=0.005):
            yield

    @contextmanager
    def scratch_folder(self) -> Iterator[Path]:
        """A folder on the warehouse's file system that no view reads."""
        name = f"scratch-{uuid.uuid4().hex}"
        folder = self.root / "staging" / name
        with self.lock(name):
            folder.mkdir(parents=True)
            try:
                yield folder
            finally:
                shutil.rmtree(folder, ignore_errors=True)
                (self.root / _LOCKS / name).unlink(missing_ok=True)

    def spill_folder(self) -> Path:
        """A name for the folder that DuckDB makes if it must spill. It may come to hold texts."""
        staging = self.root / "staging"
        parent = staging if os.access(staging, os.W_OK) else Path(tempfile.gettempdir())
        # A reader takes no lock, so the name says whose it is.
        return parent / f"spill-{digest(platform.node())}-{os.getpid()}-{uuid.uuid4().hex}"

    def remove(self, folder: Path) -> None:
        """One rename takes a committed folder out of every view."""
        with self.scratch_folder() as scratch:
            folder.rename(scratch / "removed")

    def sweep(self) -> None:
        """Delete what killed processes left behind."""
        import psutil

        # Version 0.1.0 kept whole leaderboards there, with any key that a model's name held.
        shutil.rmtree(self.root / "cache", ignore_errors=True)
        for folder in self.root.glob("staging/scratch-*"):
            with suppress(TimeoutError), self.lock(folder.name, seconds=0):
                shutil.rmtree(folder, ignore_errors=True)
                (self.root / _LOCKS / folder.name).unlink(missing_ok=True)
        for folder in self.root.glob(f"staging/spill-{digest(platform.node())}-*"):
            if not psutil.pid_exists(int(folder.name.split("-")[2])):
                shutil.rmtree(folder, ignore_errors=True)


def is_warehouse(folder: Path) -> bool:
    """Whether a folder is a warehouse, this one or any other."""
    marks = (folder / name for name in ("runs/_empty", _LOCKS))
    return os.path.isfile(folder / _FORMAT_FILE) and any(map(os.path.isdir, marks))  # noqa: PTH113


def belongs_to_a_warehouse(path: Path) -> bool:
    """Whether a path is, or lies among, the own files of any warehouse."""
    return any(
        part.lower() in OWN_NAMES and is_warehouse(Path(*path.parts[:place]))
        for place, part in enumerate(path.parts)
    )


def is_warehouse_data(path: Path) -> bool:
    """Whether no dataset or corpus may be read from it. A warehouse holds others' private texts."""
    return belongs_to_a_warehouse(path) or is_warehouse(path)
