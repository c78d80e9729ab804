"""A shard: one file of a corpus, local or remote."""

import re
from contextlib import AbstractContextManager
from typing import IO, Any, NamedTuple

import fsspec

from lidwh.errors import LidwhError
from lidwh.support.crawl_fields import Fields
from lidwh.support.paths import as_typed
from lidwh.warehouse.records import Corpus

JSON_LINES, PARQUET, WET = "JSON Lines", "Parquet", "WET"
PACKED = r"(\.(gz|zst|zstd|bz2|xz))"

_FORMATS = {
    JSON_LINES: re.compile(rf"(\.(jsonl|ndjson){PACKED}?|\.json{PACKED})$", re.I),
    PARQUET: re.compile(r"\.parquet$", re.I),
    WET: re.compile(rf"\.wet{PACKED}?$", re.I),
}


class ShardError(LidwhError):
    """The shard itself is at fault, and not a model or this machine."""


class Shard(NamedTuple):
    """All that a worker needs to read one."""

    root: str
    name: str  # Its path from the root.
    shard_id: str
    bytes: int
    fields: Fields

    @property
    def format(self) -> str:
        """Its format, which is JSON Lines unless its name says otherwise."""
        return format_of(self.name) or JSON_LINES

    def open(self) -> AbstractContextManager[IO[Any]]:
        """Open its bytes as they are stored."""
        system, root = file_system(self.root)
        file: IO[Any] = system.open(f"{root.rstrip('/')}/{as_typed(self.name)}", "rb")
        return file


def shards_of(corpus: Corpus) -> list[Shard]:
    """The shards that a record lists."""
    return [
        Shard(corpus.root, each.shard, each.shard_id, each.bytes, corpus.fields)
        for each in corpus.shards
    ]


def format_of(name: str) -> str | None:
    """The format that a file's name states, if it states one."""
    return next((kind for kind, pattern in _FORMATS.items() if pattern.search(name)), None)


def is_url(location: str) -> bool:
    """Whether a location has a scheme, such as s3://."""
    return "://" in location


def file_system(location: str) -> tuple[Any, str]:
    """The fsspec file system of a location, and the path in it."""
    try:
        system, path = fsspec.core.url_to_fs(as_typed(location), skip_instance_cache=True)
    except ImportError as error:
        advice = 'In a clone of lidwh: pip install ".[s3]"' if "s3fs" in str(error) else error
        raise LidwhError(f"{location} needs another package. {advice}") from None
    return system, path
