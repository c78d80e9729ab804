"""The warehouse folder: where things are, its format version, and its locks."""

import glob
import hashlib
import json
import re
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from lidwh.errors import LidwhError
from lidwh.warehouse import schemas
from lidwh.warehouse.files import atomic
from lidwh.warehouse.integrity import damaged_files, describe_files

FORMAT_VERSION = 1
_FORMAT_FILE = "format.json"
_LOCKS = ".lidwh-locks"


def digest(*parts: object) -> str:
    """A short, stable id for some JSON values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


@cache
def _slug(name: str) -> str:
    # For people only. The id below it keeps two names with one slug apart.
    return re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:60] or "x"


class Store:
    DATA_FOLDERS = ("datasets", "runs", "profiles", "labels", "staging")

    def __init__(self, root: Path) -> None:
        self.root = root.expanduser().absolute()
        self.shell_file = self.root / "lidwh.duckdb"

    def dataset_folder(self, record: Mapping[str, Any]) -> Path:
        return self.root.joinpath("datasets", _slug(record["dataset"]), record["dataset_id"])

    def samples_file(self, record: Mapping[str, Any]) -> Path:
        return self.dataset_folder(record) / "samples.parquet"

    def run_folder(self, record: Mapping[str, Any]) -> Path:
        dataset, model = _slug(record["dataset"]), _slug(record["model"])
        return self.root.joinpath("runs", dataset, model, record["run_id"])

    def model_folders(self, model: str) -> list[Path]:
        return list(self.root.glob(f"runs/*/{_slug(model)}"))

    def state(self) -> str:
        """Changes whenever a dataset, a run or a profile is added, chosen again or removed."""
        patterns = ("datasets/*/*/dataset-*", "runs/*/*/*/run-*", "profiles/*.parquet")
        return digest([sorted(glob.glob(pattern, root_dir=self.root)) for pattern in patterns])  # noqa: PTH207

    def exists(self) -> bool:
        return (self.root / _FORMAT_FILE).is_file()

    def require(self) -> None:
        """Fail unless this is a warehouse that this version can read."""
        if not self.exists():
            raise LidwhError(
                f"There is no warehouse at {self.root}. "
                "Make one with `lidwh ingest --model cld2`, or name one with --warehouse."
            )
        try:
            version = int(json.loads((self.root / _FORMAT_FILE).read_bytes())["lidwh_format"])
        except (ValueError, KeyError, TypeError):
            raise LidwhError(f"{self.root / _FORMAT_FILE} is damaged, or not lidwh's.") from None
        if version > FORMAT_VERSION:
            raise LidwhError(
                f"The warehouse at {self.root} has format version {version}, and this lidwh "
                f"reads up to version {FORMAT_VERSION}. Upgrade lidwh."
            )

    def create(self) -> None:
        """Make the warehouse if it is not there, but never among other files."""
        if not self.exists():
            names = [path.name for path in self.root.glob("*")]
            if _LOCKS not in names and any(not name.startswith(".") for name in names):
                raise LidwhError(
                    f"{self.root} holds other files and is not a warehouse. "
                    "Name a new or empty folder with --warehouse."
                )
            with self.lock("create"):
                if not self.exists():
                    self._write_skeleton()
        self.require()
        self._write_seeds()

    def _write_seeds(self) -> None:
        for name, schema in schemas.SEEDS.items():
            if not (self.root / name).exists():
                (self.root / name).parent.mkdir(parents=True, exist_ok=True)
                write_rows(self.root / name, [], schema)

    def _write_skeleton(self) -> None:
        self._write_seeds()
        # Samples may be private, and must not reach a repository by `git add .`.
        with suppress(FileExistsError), (self.root / ".gitignore").open("x") as file:
            file.write("*\n")
        with atomic(self.root / _FORMAT_FILE) as scratch:
            scratch.write_text(json.dumps({"lidwh_format": FORMAT_VERSION}) + "\n")

    @contextmanager
    def lock(self, name: str, *, wait: bool = True) -> Iterator[None]:
        """Exclude other processes. The system frees the lock of one that was killed."""
        from filelock import FileLock

        (self.root / _LOCKS).mkdir(parents=True, exist_ok=True)
        with FileLock(self.root / _LOCKS / name, blocking=wait):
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

    def remove(self, folder: Path) -> None:
        """One rename takes a committed folder out of every view."""
        with self.scratch_folder() as scratch:
            folder.rename(scratch / "removed")

    def sweep(self) -> None:
        """Delete the scratch folders of processes that were killed."""
        for folder in (self.root / "staging").glob("scratch-*"):
            with suppress(TimeoutError), self.lock(folder.name, wait=False):
                shutil.rmtree(folder, ignore_errors=True)
                (self.root / _LOCKS / folder.name).unlink(missing_ok=True)


def write_rows(path: Path, rows: list[Mapping[str, Any]], schema: pa.Schema) -> None:
    with atomic(path) as scratch:
        pq.write_table(
            pa.Table.from_pylist(rows, schema),
            scratch,
            compression="zstd",
            write_page_checksum=True,
        )


def read_file(path: Path) -> pa.Table:
    with pq.ParquetFile(path, page_checksum_verification=True) as file:
        return file.read(use_threads=False)


def read_if_whole(path: Path) -> pa.Table | None:
    try:
        return read_file(path)
    except (OSError, ValueError, pa.ArrowException):
        return None


def is_readable(path: Path) -> bool:
    return read_if_whole(path) is not None


def read_record(folder: Path, kind: str) -> dict[str, Any] | None:
    """Return the newest record of the run or dataset in a folder, or None if any is damaged."""
    try:
        records: list[dict[str, Any]] = [
            read_file(path).to_pylist()[0] for path in sorted(folder.glob(f"{kind}-*.parquet"))
        ]
        return records[-1]
    except (OSError, ValueError, IndexError, pa.ArrowException):
        return None


def read_records(parent: Path, kind: str) -> list[dict[str, Any]]:
    """Return the record of each run or dataset below a folder, last chosen first."""
    records = filter(None, (read_record(folder, kind) for folder in parent.glob("[!_.]*")))
    return sorted(records, key=lambda record: record["chosen_at"], reverse=True)


def is_intact(folder: Path, kind: str) -> bool:
    record = read_record(folder, kind)
    return record is not None and not damaged_files(folder, record["files"])


def write_record(folder: Path, kind: str, record: Mapping[str, Any], *, among: Path) -> None:
    """Add a record that makes this run or dataset the current one `among` its siblings."""
    # Later than every sibling, even if the clock was set back or another machine's runs ahead.
    taken = [other["chosen_at"] + timedelta(microseconds=1) for other in read_records(among, kind)]
    chosen_at = max([now(), *taken])
    schema = schemas.RUN if kind == "run" else schemas.DATASET
    path = folder / f"{kind}-{chosen_at:%Y%m%dT%H%M%S%f}.parquet"
    earlier = read_record(folder, kind)
    files = earlier["files"] if earlier else describe_files(folder)
    write_rows(path, [{**record, "files": files, "chosen_at": chosen_at}], schema)
