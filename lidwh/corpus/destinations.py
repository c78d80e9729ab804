"""Where a filter's output goes: a local folder, or object storage. Names are paths below it."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from stat import S_ISREG
from typing import IO, Any

from lidwh.corpus.shard_lists import refuse_credentials
from lidwh.corpus.shards import file_system, is_http, is_url, remote_stamp
from lidwh.errors import LidwhError
from lidwh.exchange.outputs import outside_warehouses
from lidwh.warehouse.files import atomic, sync

Stamp = tuple[int, str]  # A file's size, and something that changes when it is written.

NO_FILE: Stamp = (-1, "")  # Something else stands there, such as a folder.


def sha256_of(file: Any) -> str:
    """The hash of an open file, which it closes."""
    with file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class LocalFolder:
    """A folder on this machine. A cluster's workers must see it at the same path."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def __str__(self) -> str:
        return str(self.path)

    def is_used(self) -> bool:
        """Whether it holds anything that is not hidden."""
        return self.path.is_file() or any(self.path.glob("[!.]*"))

    def stamp(self, name: str) -> Stamp | None:
        """None if nothing has that name."""
        path = f"{self.path}/{name}"  # Making a `Path` costs more than asking the disk about it.
        try:
            stat = os.stat(path)  # noqa: PTH116
        except (FileNotFoundError, NotADirectoryError):
            return NO_FILE if os.path.lexists(path) else None
        return (stat.st_size, str(stat.st_mtime_ns)) if S_ISREG(stat.st_mode) else NO_FILE

    def names_in(self, folder: str) -> list[str]:
        """What lies directly in one of its folders."""
        return [f"{folder}/{path.name}" for path in (self.path / folder).glob("*")]

    def open(self, name: str) -> IO[bytes]:
        """Open a file to read."""
        return (self.path / name).open("rb")

    def write(self, name: str, content: bytes) -> None:
        """Write a small file, whole or not at all."""
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        with atomic(self.path / name) as scratch:
            scratch.write_bytes(content)

    def move(self, name: str, new_name: str) -> None:
        """Rename a file."""
        (self.path / new_name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).rename(self.path / new_name)

    def delete(self, name: str) -> None:
        """Delete a file, and the folders that this leaves empty."""
        (self.path / name).unlink(missing_ok=True)
        with suppress(OSError):
            for folder in Path(name).parents[:-1]:
                (self.path / folder).rmdir()

    def delete_folder(self, name: str) -> None:
        """Delete a folder of the filter's own, with all that it holds."""
        shutil.rmtree(self.path / name, ignore_errors=True)

    def local_path(self, name: str) -> Path | None:
        """Where a worker can leave notes."""
        return self.path / name

    @contextmanager
    def filling(self, name: str) -> Iterator[Path]:
        """Yield a local folder to write files into, which end up in the folder of this name."""
        if not (self.path / Path(name).parts[0]).is_dir():
            raise LidwhError(
                f"a worker cannot see {self.path}. Write to a shared folder or to object storage."
            )
        (folder := self.path / name).mkdir(parents=True)
        yield folder
        for file in folder.iterdir():
            sync(file)


class RemoteFolder:
    """A prefix in object storage, with the methods of `LocalFolder`. It is listed once."""

    def __init__(self, url: str) -> None:
        self._url = url

    def __str__(self) -> str:
        return self._url

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return RemoteFolder, (self._url,)

    @cached_property
    def _place(self) -> tuple[Any, str]:
        return file_system(self._url)

    def _at(self, name: str) -> str:
        return f"{self._place[1]}/{name}"

    @cached_property
    def _stamps(self) -> dict[str, Stamp]:
        system, root = self._place
        found = system.find(root, detail=True).items()
        return {
            x.removeprefix(f"{root}/"): remote_stamp(y) for x, y in found if y["type"] == "file"
        }

    def _note(self, name: str) -> None:
        self._place[0].invalidate_cache()
        self._stamps[name] = remote_stamp(self._place[0].info(self._at(name)))

    def is_used(self) -> bool:
        return any(not name.startswith(".") for name in self._stamps)

    def stamp(self, name: str) -> Stamp | None:
        return self._stamps.get(name)

    def names_in(self, folder: str) -> list[str]:
        return [name for name in self._stamps if name.rpartition("/")[0] == folder]

    def open(self, name: str) -> IO[bytes]:
        file: IO[bytes] = self._place[0].open(self._at(name), "rb")
        return file

    def write(self, name: str, content: bytes) -> None:
        self._place[0].pipe_file(self._at(name), content)
        self._note(name)

    def move(self, name: str, new_name: str) -> None:
        self._place[0].cp_file(self._at(name), self._at(new_name))
        self._note(new_name)
        self._place[0].rm_file(self._at(name))

    def delete(self, name: str) -> None:
        if self._stamps.pop(name, None):
            self._place[0].rm_file(self._at(name))

    def delete_folder(self, name: str) -> None:
        self._place[0].invalidate_cache()
        for path in self._place[0].find(self._at(name)):
            self._place[0].rm_file(path)
            self._stamps.pop(path.removeprefix(self._at("")), None)

    def local_path(self, name: str) -> Path | None:
        return None

    @contextmanager
    def filling(self, name: str) -> Iterator[Path]:
        with tempfile.TemporaryDirectory() as folder:
            yield Path(folder)
            for file in Path(folder).iterdir():
                self._place[0].put_file(str(file), self._at(f"{name}/{file.name}"))


Destination = LocalFolder | RemoteFolder


def destination(place: str) -> Destination:
    """The folder that --out or --removed names."""
    if not is_url(place := place.removeprefix("file://")):
        return LocalFolder(outside_warehouses(Path(place)))
    refuse_credentials(place)
    if is_http(place) or place.startswith("hf://"):
        raise LidwhError(f"{place} cannot be written file by file. Name a folder or a bucket.")
    return RemoteFolder(place.rstrip("/"))
