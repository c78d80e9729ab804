"""A folder that `corpus filter` writes. Its manifest lists the only files that lidwh may touch."""

import hashlib
import io
import operator
from collections.abc import Iterable
from contextlib import suppress

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq
from msgspec.structs import astuple, replace

from lidwh.corpus.destinations import NO_FILE, Destination, sha256_of
from lidwh.errors import LidwhError
from lidwh.support.paths import as_typed
from lidwh.warehouse.store import digest

MANIFEST = ".lidwh-manifest"
CARD = "README.md"
UNFINISHED = ".lidwh-unfinished"
SCRATCH = f"{UNFINISHED}/scratch"

_JOURNAL = f"{UNFINISHED}/journal"


class Written(msgspec.Struct, frozen=True):
    """A file as the filter left it."""

    bytes: int
    stamp: str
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


class OutputFolder:
    """One folder of a filter's output.

    Making one only reads the folder. Nothing is written before `begin`.

    A file is listed before it appears, and is gone before it is struck off. So after a kill, the
    manifest and its journal still list every file that the filter wrote.
    """

    def __init__(self, place: Destination) -> None:
        self.place, self.is_used = place, place.is_used()
        manifest = self._read() if self.is_used else None
        self.owner = manifest.owner if manifest else None
        self.entries = {entry.shard: entry for entry in manifest.entries} if manifest else {}
        self._cards = manifest.cards if manifest else []

    def _read(self) -> Manifest | None:
        try:
            with self.place.open(MANIFEST) as file:
                footer = pq.ParquetFile(file, thrift_string_size_limit=2**31 - 1).metadata
            manifest = msgspec.json.decode(
                (footer.metadata or {}).get(b"lidwh", b""), type=Manifest
            )
        except (OSError, pa.ArrowException, msgspec.DecodeError):
            return None
        for name in self.place.names_in(_JOURNAL):
            # A kill may have left a scratch file there.
            with suppress(msgspec.DecodeError), self.place.open(name) as file:
                manifest.entries.append(msgspec.json.decode(file.read(), type=Entry))
        names = {name for entry in manifest.entries for name in (entry.shard, *entry.files)}
        return None if any(".." in as_typed(name).split("/") for name in names) else manifest

    def _files(self, entry: Entry) -> dict[str, Written]:
        return {f"{folder}/{as_typed(entry.shard)}": x for folder, x in entry.files.items()}

    def describe(self, name: str) -> Written:
        """Note what tells a file from any other, and from itself after an edit."""
        return Written(*self.place.stamp(name) or NO_FILE, sha256_of(self.place.open(name)))

    def has_whole(self, shard: str, made_from: str) -> bool:
        """Whether it has all that a shard gives, made from these answers."""
        entry = self.entries.get(shard)
        return bool(
            entry
            and entry.made_from == made_from
            and all(map(self.place.stamp, self._files(entry)))
        )

    def require_unedited(self) -> None:
        """Fail if a listed file is no longer what the filter wrote. That is someone's work."""
        for entry in self.entries.values():
            for name, written in self._files(entry).items():
                if self._is_edited(name, written):
                    raise LidwhError(
                        f"{self.place}/{name} has been changed since the filter wrote it. Move it "
                        "away or delete it, and the same command writes it again."
                    )

    def _is_edited(self, name: str, written: Written) -> bool:
        if (stamp := self.place.stamp(name)) in (None, (written.bytes, written.stamp)):
            return False
        # A copy of the whole folder has other stamps.
        is_as_long = stamp and stamp[0] == written.bytes
        return not is_as_long or self.describe(name).sha256 != written.sha256

    def begin(self, owner: Owner) -> None:
        """Claim the folder, and clear what an interrupted filter left."""
        self.owner = owner
        self.finish()
        self.place.write(f"{UNFINISHED}/begun", b"")

    def withdraw(self, shards: Iterable[str]) -> None:
        """Delete the files that these shards gave."""
        for entry in filter(None, [self.entries.get(shard) for shard in shards]):
            for name in self._files(entry):
                self.place.delete(name)
            del self.entries[entry.shard]

    def publish(self, entry: Entry, scratch: str) -> None:
        """Put a shard's new files in place, from their scratch. It must have been withdrawn."""
        targets = dict(zip(entry.files, self._files(entry), strict=True))
        if taken := list(filter(self.place.stamp, targets.values())):
            raise LidwhError(
                f"{self.place}/{taken[0]} is in the way, and the filter did not write it. Move it."
            )
        self.place.write(f"{_JOURNAL}/{digest(entry.shard)}", msgspec.json.encode(entry))
        self.entries[entry.shard] = entry
        for folder, name in targets.items():
            self.place.move(f"{scratch}/{folder}", name)
            entry.files[folder] = replace(
                entry.files[folder], stamp=(self.place.stamp(name) or NO_FILE)[1]
            )

    def withdraw_card(self) -> bool:
        """Delete the README if the filter wrote it, and return whether its place is free."""
        is_there = self.place.stamp(CARD) not in (None, NO_FILE)
        if is_there and self.describe(CARD).sha256 in self._cards:
            self.place.delete(CARD)
        return self.place.stamp(CARD) is None

    def write_card(self, text: str) -> bool:
        """Write the README, unless someone else has written there. Return whether it did."""
        if not self.withdraw_card():
            return False
        self._cards = [hashlib.sha256(content := text.encode()).hexdigest()]
        self.finish()
        self.place.write(CARD, content)
        return True

    def finish(self) -> None:
        """Write the whole manifest in place of the journal."""
        assert self.owner is not None
        self.place.delete_folder(SCRATCH)  # First, to make room on a disk that it has filled.
        entries = [self.entries[shard] for shard in sorted(self.entries)]
        # It is Parquet with no rows, since datatrove opens even hidden files as shards.
        file, schema = io.BytesIO(), pa.schema({"text": pa.string()})
        with pq.ParquetWriter(file, schema, store_schema=False) as writer:
            content = msgspec.json.encode(Manifest(self.owner, entries, self._cards))
            writer.add_key_value_metadata({"lidwh": content})
        self.place.write(f"{UNFINISHED}/{MANIFEST}", file.getvalue())
        self.place.move(f"{UNFINISHED}/{MANIFEST}", MANIFEST)
        self.place.delete_folder(UNFINISHED)
