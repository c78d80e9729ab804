"""A shard: one file of a corpus, local or remote."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple, cast

from xopen import xopen

from lidwh.errors import LidwhError
from lidwh.support.crawl_fields import Fields
from lidwh.support.paths import as_typed
from lidwh.warehouse.records import Corpus

JSON_LINES, PARQUET, WET = "JSON Lines", "Parquet", "WET"
TABLE, LINES = "CSV", "plain lines"  # Notes and indexes are these too, so they are a last resort.
PACKED = r"(\.(gz|zst|zstd|bz2|xz))"
ANONYMOUS_S3 = "For a public bucket on S3, set FSSPEC_S3_ANON=true."

_FORMATS = {
    JSON_LINES: re.compile(rf"(\.(jsonl|ndjson){PACKED}?|\.json{PACKED})$", re.I),
    PARQUET: re.compile(r"\.parquet$", re.I),
    WET: re.compile(rf"\.wet{PACKED}?$", re.I),
    TABLE: re.compile(rf"\.[ct]sv{PACKED}?$", re.I),
    LINES: re.compile(rf"\.txt{PACKED}?$", re.I),
}
# What a remote file system says that changes with a file's content, most telling first.
_STAMPS = ("ETag", "etag", "blob_id", "generation", "mtime", "LastModified", "created")
_BUFFER_BYTES = 1 << 20


class SourceError(LidwhError):
    """The corpus's host refuses or cannot be reached, so no other shard need be tried."""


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

    @property
    def address(self) -> str:
        """Its whole path or URL."""
        return joined(self.root, self.name)

    def open(self) -> IO[Any]:
        """Open its bytes as they are stored. Only over HTTP is the file not seekable."""
        return open_bytes(self.address)


def joined(root: str, name: str) -> str:
    """A path below a folder or a URL. A list of shards on several hosts has the root https://."""
    return f"{root}{'' if root.endswith('/') else '/'}{name}"


def open_bytes(address: str) -> IO[bytes]:
    """Open a local or remote file."""
    if not is_url(address):
        return Path(as_typed(address)).open("rb")
    from lidwh.corpus import downloads, hub_files

    if on_hub := hub_files.place_on_hub(address):
        return io.BufferedReader(hub_files.download(*on_hub), _BUFFER_BYTES)
    if is_http(address):
        return io.BufferedReader(downloads.Download(address), _BUFFER_BYTES)
    system, path = file_system(address)
    try:
        # An fsspec file's own `readline` takes no size.
        (file := io.BufferedReader(system.open(path, "rb"), _BUFFER_BYTES)).peek(1)
    except PermissionError as error:
        raise SourceError(f"{address} is refused: {error}. {ANONYMOUS_S3}") from error
    return file


@contextmanager
def unpacking(file: IO[bytes], name: str) -> Iterator[IO[bytes]]:
    """Read a file that may be compressed. Its start tells how, but not for pzstd's."""
    is_zstandard = name.lower().endswith((".zst", ".zstd"))
    with xopen(file, "rb", threads=0, format="zst" if is_zstandard else None) as unpacked:
        # The decompressors' own `readline` is written in Python, and is far slower.
        yield io.BufferedReader(cast(io.RawIOBase, unpacked), 65_536)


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


def is_http(location: str) -> bool:
    """Whether a location is on a web server."""
    return location.lower().startswith(("http://", "https://"))


def is_remote(location: str) -> bool:
    """Whether reading a location means downloading it."""
    return is_url(location) and not location.startswith(("file://", "memory://"))


def file_system(location: str) -> tuple[Any, str]:
    """The fsspec file system of a location, and the path in it."""
    import fsspec

    try:
        system, path = fsspec.core.url_to_fs(as_typed(location), skip_instance_cache=True)
    except ImportError as error:
        advice = 'In a clone of lidwh: pip install ".[s3]"' if "s3fs" in str(error) else error
        raise LidwhError(f"{location} needs another package. {advice}") from None
    return system, path


def remote_stamp(info: dict[str, Any]) -> tuple[int, str]:
    """A file's size, and something that changes with its content, from what fsspec says of it."""
    return info["size"], str(next((info[key] for key in _STAMPS if info.get(key)), None))
