"""Finds the shards of a folder, a glob or a URL."""

import hashlib
import re
from contextlib import AbstractContextManager
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

import fsspec

from lidwh.errors import LidwhError
from lidwh.support.paths import as_typed, origin_of, storable

JSON_LINES, PARQUET, WET = "JSON Lines", "Parquet", "WET"

_PACKED = r"(\.(gz|zst|zstd|bz2|xz))"
_FORMATS = {
    JSON_LINES: re.compile(rf"(\.(jsonl|ndjson){_PACKED}?|\.json{_PACKED})$", re.I),
    PARQUET: re.compile(r"\.parquet$", re.I),
    WET: re.compile(rf"\.wet{_PACKED}?$", re.I),
}
# What a file system says that changes with a file's content, most telling first.
_STAMPS = ("ETag", "etag", "blob_id", "generation", "mtime", "LastModified")


class Shard(NamedTuple):
    root: str
    name: str  # Its path from the root.
    shard_id: str
    bytes: int
    text_field: str | None

    @property
    def format(self) -> str:
        return _format_of(self.name) or JSON_LINES

    def open(self) -> AbstractContextManager[IO[Any]]:
        system, root = file_system(self.root)
        file: IO[Any] = system.open(f"{root.rstrip('/')}/{as_typed(self.name)}", "rb")
        return file


def is_url(location: str) -> bool:
    return "://" in location


def stored_location(location: str) -> str:
    if re.match(r"\w+://([^/]*@|.*\?.*=)", location):
        raise LidwhError("A corpus's URL must hold no credentials. Put them in the environment.")
    return location.rstrip("/") if is_url(location) else origin_of(Path(location))


def file_system(location: str) -> tuple[Any, str]:
    try:
        system, path = fsspec.core.url_to_fs(as_typed(location), skip_instance_cache=True)
    except ImportError as error:
        advice = 'In a clone of lidwh: pip install ".[s3]"' if "s3fs" in str(error) else error
        raise LidwhError(f"{location} needs another package. {advice}") from None
    return system, path


def find_shards(location: str, text_field: str | None) -> tuple[str, list[Shard]]:
    """Return their root, and the shards in the order of their names."""
    try:
        root, files = _list_files(location)
    except LidwhError:
        raise
    except Exception as error:  # Each file system has errors of its own.
        raise LidwhError(f"Cannot list {location}: {type(error).__name__}: {error}") from error
    visible = [name for name in files if not re.search(r"(^|/)\.", name)]
    names = [name for name in visible if _format_of(name)]
    # Beside other shards, a plain .json file is a log or an index.
    names = names or [name for name in visible if name.lower().endswith(".json")]
    if any("documents" in PurePosixPath(name).parts for name in names):  # Dolma's layout.
        names = [name for name in names if "attributes" not in PurePosixPath(name).parts]
    if not names:
        raise LidwhError(f"{location} has no JSON Lines, Parquet or WET file.")
    return root, [
        Shard(
            root,
            storable(name),
            _id(name, files[name], text_field),
            files[name]["size"],
            text_field,
        )
        for name in sorted(names)
    ]


def _list_files(location: str) -> tuple[str, dict[str, dict[str, Any]]]:
    system, path = file_system(location)
    is_glob = "*" in path and not system.exists(path)
    found = (system.glob if is_glob else system.find)(path, detail=True)
    is_folder = not is_glob and path not in found
    root = location if is_folder else location.split("*")[0].rpartition("/")[0] or "/"
    prefix = file_system(root)[1].rstrip("/") + "/"
    # A link's own size and time say nothing of its file.
    infos = {
        name: system.info(str(Path(name).resolve())) if x.get("islink") else x
        for name, x in found.items()
    }
    return root, {name.removeprefix(prefix): x for name, x in infos.items() if x["type"] == "file"}


def _format_of(name: str) -> str | None:
    return next((kind for kind, pattern in _FORMATS.items() if pattern.search(name)), None)


def _id(name: str, info: dict[str, Any], text_field: str | None) -> str:
    stamp = next((info[key] for key in _STAMPS if info.get(key)), None)
    return hashlib.sha256(ascii((name, info["size"], str(stamp), text_field)).encode()).hexdigest()[
        :16
    ]
