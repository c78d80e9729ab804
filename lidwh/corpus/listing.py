"""Finds the shards that a file, a folder, a glob or a URL holds now."""

import hashlib
import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from lidwh.corpus.documents import begins_with_documents
from lidwh.corpus.shards import PACKED, Shard, file_system, format_of, is_url
from lidwh.errors import LidwhError, listing
from lidwh.support.crawl_fields import Fields
from lidwh.support.folders import find_files, name_passed_over
from lidwh.support.paths import WILDCARD, as_typed, has_wildcard, origin_of, storable
from lidwh.warehouse.records import Corpus, ListedShard
from lidwh.warehouse.store import belongs_to_a_warehouse, is_warehouse_data

# Names such as a.json and 2.zst, which logs and archives have too.
_MAY_BE_A_SHARD = re.compile(rf"(\.json|{PACKED})$", re.I)
# What a remote file system says that changes with a file's content, most telling first.
_STAMPS = ("ETag", "etag", "blob_id", "generation", "mtime", "LastModified")
_IN_EVERY_WAREHOUSE = "runs/_empty/_empty/_empty/run-0.parquet"


class _Files(NamedTuple):
    root: str
    stamps: dict[str, tuple[int, str]]  # Each file's size, and what changes with its content.
    passed_over: list[str]


def stored_location(location: str) -> str:
    """A location as a corpus's record holds it."""
    if re.match(r"\w+://([^/]*@|.*\?.*=)", location):
        raise LidwhError("A corpus's URL must hold no credentials. Put them in the environment.")
    return location.rstrip("/") if is_url(location) else origin_of(Path(location))


def list_shards(corpus: Corpus) -> Corpus:
    """Return the record with the shards that its location has now, and name what is passed over."""
    location = corpus.location.removeprefix("file://")
    try:
        root, stamps, passed_over = (_remote if is_url(location) else _local)(location)
    except LidwhError:
        raise
    except Exception as error:  # Each file system has errors of its own.
        raise LidwhError(f"Cannot list {location}: {type(error).__name__}: {error}") from error
    files = {
        name: Shard(root, storable(name), _id(name, *stamp, corpus.fields), stamp[0], corpus.fields)
        for name, stamp in sorted(stamps.items())
    }
    known = {each.shard for each in corpus.shards}
    shards = [shard for shard in files.values() if _is_shard(shard, known)]
    if any("documents" in PurePosixPath(shard.name).parts for shard in shards):  # Dolma's layout.
        shards = [shard for shard in shards if "attributes" not in PurePosixPath(shard.name).parts]
    passed_over += {shard.name for shard in files.values()} - {shard.name for shard in shards}
    if not shards:
        others = (
            f" Passed over: {listing(sorted(map(storable, passed_over)))}." if passed_over else ""
        )
        raise LidwhError(
            f"{location} has no JSON Lines, Parquet or WET file of documents.{others} A shard has "
            "a document on each line, and --text-column names its text field."
        )
    name_passed_over(root, passed_over)
    listed = tuple(ListedShard(shard.name, shard.shard_id, shard.bytes) for shard in shards)
    return replace(corpus, root=root, shards=listed)


def _is_shard(file: Shard, known: Collection[str]) -> bool:
    if format_of(file.name) or file.name in known:
        return True
    return bool(_MAY_BE_A_SHARD.search(file.name)) and begins_with_documents(file)


def _local(location: str) -> _Files:
    path = Path(as_typed(location))
    if belongs_to_a_warehouse(path.resolve()):
        raise LidwhError(f"{location} is among a warehouse's own files, so it is no corpus.")
    is_file = path.is_file()
    root, names, passed_over = (
        (path.parent, [path.name], []) if is_file else find_files(path, is_warehouse_data)
    )
    stats = {name: (root / name).stat() for name in names}
    # A program can set a file's time of modification back, but not its time of change.
    stamps = {name: (x.st_size, f"{x.st_mtime_ns} {x.st_ctime_ns}") for name, x in stats.items()}
    return _Files(storable(str(root)), stamps, passed_over)


def _remote(location: str) -> _Files:
    system, path = file_system(location)
    is_glob = has_wildcard(path) and not system.exists(path)
    found = (system.glob if is_glob else system.find)(path, detail=True)
    fixed = WILDCARD.split(location)[0] if is_glob else location
    root = fixed.rpartition("/")[0] if is_glob or path in found else location
    prefix = file_system(root)[1].rstrip("/") + "/"
    infos = {name.removeprefix(prefix): x for name, x in found.items() if x["type"] == "file"}
    marks = (name for name in infos if name.endswith(_IN_EVERY_WAREHOUSE))
    warehouses = tuple(name.removesuffix(_IN_EVERY_WAREHOUSE) for name in marks)
    stamps = {
        name: (info["size"], str(next((info[key] for key in _STAMPS if info.get(key)), None)))
        for name, info in infos.items()
        if not (re.search(r"(^|/)\.", name) or name.startswith(warehouses))
    }
    return _Files(root, stamps, list(infos.keys() - stamps.keys()))


def _id(name: str, size: int, stamp: str, fields: Fields) -> str:
    return hashlib.sha256(ascii((name, size, stamp, fields)).encode()).hexdigest()[:16]
