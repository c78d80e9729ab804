"""A folder that `corpus filter` writes. Its manifest lists the only files that lidwh may touch."""

import hashlib
import operator
import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from stat import S_ISREG

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq
from msgspec.structs import astuple

from lidwh.errors import LidwhError
from lidwh.support.paths import as_typed
from lidwh.warehouse.files import atomic, sync

MANIFEST = ".lidwh-manifest"
CARD = "README.md"
UNFINISHED = ".lidwh-unfinished"


class Written(msgspec.Struct, frozen=True):
    """A file as the filter left it."""

    bytes: int
    modified: int
    sha256: str


class Tally(msgspec.Struct, frozen=True, array_like=True):
    """The documents of one class."""

    kept: int = 0
    removed: int = 0
    kept_bytes: int = 0
    scored: int = 0
    score_sum: float = 0.0

    @property
    def documents(self) -> int:
        """How many there are in all."""
        return self.kept + self.removed

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*map(operator.add, astuple(self), astuple(other)))


class Entry(msgspec.Struct, frozen=True, kw_only=True):
    """What one shard gave. Its file in each language's folder has the shard's own name."""

    shard: str
    made_from: str = ""  # A hash of the shard's id and of the runs.
    content: str = ""  # The hash of its texts.
    has_documents: bool = False
    classes: dict[str, Tally] = {}
    files: dict[str, Written] = {}  # By the language's folder.


class Owner(msgspec.Struct, frozen=True, kw_only=True):
    """Whose output a folder is. It names no path, since the folder may be published."""

    corpus: str
    place: str  # A hash of where the corpus was.
    policy: str  # A hash of its rules.
    side: str  # Kept or removed.


class Manifest(msgspec.Struct, frozen=True):
    """The content of the manifest."""

    owner: Owner
    entries: list[Entry]
    cards: list[str] = []  # The hashes of the README as the filter may have left it.


def describe_file(path: Path) -> Written:
    """Note what tells a file from any other, and from itself after an edit."""
    with path.open("rb") as file:
        stat, digest = os.fstat(file.fileno()), hashlib.file_digest(file, "sha256")
    return Written(stat.st_size, stat.st_mtime_ns, digest.hexdigest())


class OutputFolder:
    """One folder of a filter's output.

    Making one only reads the folder. Nothing is written before `begin`.

    A file is listed before it appears, and is gone before it is struck off. So after a kill, the
    manifest and its journal still list every file that the filter wrote.
    """

    def __init__(self, path: Path) -> None:
        self.path, self._journal = path, path / UNFINISHED / "journal"
        self.is_used = path.is_file() or any(path.glob("[!.]*"))
        manifest = self._read() if self.is_used else None
        self.owner = manifest.owner if manifest else None
        self.entries = {entry.shard: entry for entry in manifest.entries} if manifest else {}
        self._cards = manifest.cards if manifest else []

    def _read(self) -> Manifest | None:
        try:
            with (self.path / MANIFEST).open("rb") as file:
                notes = (
                    pq.ParquetFile(file, thrift_string_size_limit=2**31 - 1).metadata.metadata or {}
                )
            manifest = msgspec.json.decode(notes.get(b"lidwh", b""), type=Manifest)
        except (OSError, pa.ArrowException, msgspec.DecodeError):
            return None
        # A kill may have cut the journal's last line short.
        with suppress(FileNotFoundError, msgspec.DecodeError), self._journal.open("rb") as journal:
            manifest.entries.extend(msgspec.json.decode(line, type=Entry) for line in journal)
        names = {name for entry in manifest.entries for name in (entry.shard, *entry.files)}
        return None if any(".." in as_typed(name).split("/") for name in names) else manifest

    def _files(self, entry: Entry) -> dict[str, Written]:
        """Paths are text here, since making a `Path` costs more than asking the disk about it."""
        name = as_typed(entry.shard)
        return {f"{self.path}/{folder}/{name}": written for folder, written in entry.files.items()}

    def has_whole(self, shard: str, made_from: str) -> bool:
        """Whether it has all that a shard gives, made from these answers."""
        entry = self.entries.get(shard)
        return bool(
            entry and entry.made_from == made_from and all(map(os.path.exists, self._files(entry)))
        )

    def require_unedited(self) -> None:
        """Fail if a listed file is no longer what the filter wrote. That is someone's work."""
        for entry in self.entries.values():
            for path, written in self._files(entry).items():
                if _is_edited(path, written):
                    raise LidwhError(
                        f"{path} has been changed since the filter wrote it. Move it away or "
                        "delete it, and the same command writes it again."
                    )

    def begin(self, owner: Owner) -> None:
        """Claim the folder, and clear what an interrupted filter left."""
        self.owner = owner
        self.finish()
        self._journal.parent.mkdir()

    def scratch(self, name: str) -> Path:
        """A name for a folder in which a shard's files wait for `publish`."""
        return self._journal.with_name(name)

    def withdraw(self, shards: Iterable[str]) -> None:
        """Delete the files that these shards gave, and the folders that this leaves empty."""
        for entry in filter(None, [self.entries.get(shard) for shard in shards]):
            for path in map(Path, self._files(entry)):
                path.unlink(missing_ok=True)
                with suppress(OSError):
                    for folder in path.relative_to(self.path).parents[:-1]:
                        (self.path / folder).rmdir()
            del self.entries[entry.shard]

    def publish(self, entry: Entry, scratch: Path) -> None:
        """Put a shard's new files in place. It must have been withdrawn."""
        targets = map(Path, self._files(entry))
        moves = dict(zip(map(scratch.joinpath, entry.files), targets, strict=True))
        if taken := [target for target in moves.values() if os.path.lexists(target)]:
            raise LidwhError(f"{taken[0]} is in the way, and the filter did not write it. Move it.")
        with self._journal.open("ab") as journal:
            journal.write(msgspec.json.encode(entry) + b"\n")
        sync(self._journal)
        self.entries[entry.shard] = entry
        for source, target in moves.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            source.rename(target)
        scratch.rmdir()

    def withdraw_card(self) -> bool:
        """Delete the README if the filter wrote it, and return whether its place is free."""
        path = self.path / CARD
        if path.is_file() and describe_file(path).sha256 in self._cards:
            path.unlink()
        return not os.path.lexists(path)

    def write_card(self, text: str) -> bool:
        """Write the README, unless someone else has written there. Return whether it did."""
        if not self.withdraw_card():
            return False
        self._cards = [hashlib.sha256(content := text.encode()).hexdigest()]
        self.finish()
        with atomic(self.path / CARD) as scratch:
            scratch.write_bytes(content)
        return True

    def finish(self) -> None:
        """Write the whole manifest in place of the journal."""
        assert self.owner is not None
        # Scratch files go first, to make room on a disk that they have filled.
        for folder in self._journal.parent.glob("*/"):
            shutil.rmtree(folder, ignore_errors=True)
        entries = [self.entries[shard] for shard in sorted(self.entries)]
        # It is Parquet with no rows, since datatrove opens even hidden files as shards.
        self._journal.parent.mkdir(parents=True, exist_ok=True)
        new, schema = self._journal.with_name(MANIFEST), pa.schema({"text": pa.string()})
        with new.open("wb") as file, pq.ParquetWriter(file, schema, store_schema=False) as writer:
            content = msgspec.json.encode(Manifest(self.owner, entries, self._cards))
            writer.add_key_value_metadata({"lidwh": content})
        sync(new)
        new.replace(self.path / MANIFEST)
        shutil.rmtree(self._journal.parent, ignore_errors=True)


def _is_edited(path: str, written: Written) -> bool:
    try:
        stat = os.stat(path)  # noqa: PTH116
    except (FileNotFoundError, NotADirectoryError):
        return os.path.lexists(path)  # A link to nothing is not what the filter wrote.
    if not S_ISREG(stat.st_mode) or stat.st_size != written.bytes:
        return True
    # A copy of the whole folder has other times.
    is_touched = stat.st_mtime_ns != written.modified
    return is_touched and describe_file(Path(path)).sha256 != written.sha256
