"""Finds the shards that a file, a folder, a glob or a URL holds now."""

import hashlib
import logging
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from lidwh.corpus.documents import begins_with_documents
from lidwh.corpus.shard_lists import read_list, refuse_credentials, resolve
from lidwh.corpus.shards import (
    ANONYMOUS_S3,
    LINES,
    PACKED,
    TABLE,
    Shard,
    file_system,
    format_of,
    is_http,
    is_url,
    joined,
    remote_stamp,
)
from lidwh.errors import LidwhError, described_error, listing
from lidwh.support.crawl_fields import Fields
from lidwh.support.folders import find_files, name_passed_over
from lidwh.support.overlap import overlapped
from lidwh.support.paths import WILDCARD, as_typed, has_wildcard, origin_of, storable
from lidwh.support.progress import tracked
from lidwh.warehouse.records import Corpus, ListedShard
from lidwh.warehouse.store import belongs_to_a_warehouse, digest, is_warehouse_data

log = logging.getLogger(__name__)

# Names such as a.json and 2.zst, which logs and archives have too.
_MAY_BE_A_SHARD = re.compile(rf"(\.json|{PACKED})$", re.I)
_WARC = re.compile(rf"\.warc{PACKED}?$", re.I)
_NOTES = re.compile(r"(^|/)(readme|licen[cs]e|notice|(md5|sha\d*)sums?)\b[^/]*$", re.I)
_BESIDE_DOCUMENTS = {"attributes", "quality_signals", "minhash", "duplicates"}  # Dolma, RedPajama.
_REMOVED = "_removed"
_REQUESTS_AT_ONCE = 4
_IN_EVERY_WAREHOUSE = "runs/_empty/_empty/_empty/run-0.parquet"


class _Files(NamedTuple):
    root: str
    stamps: dict[str, tuple[int, str]]  # Each file's size, and what changes with its content.
    passed_over: list[str] | None  # None if each file was named as a shard.


def stored_location(location: str) -> str:
    """A location as a corpus's record holds it."""
    refuse_credentials(location)
    return location.rstrip("/") if is_url(location) else origin_of(Path(location))


def list_shards(corpus: Corpus) -> Corpus:
    """Return the record with the shards that its location has now, and name what is passed over."""
    location = corpus.location.removeprefix("file://")
    try:
        root, stamps, passed_over = _files(corpus, location)
    except LidwhError:
        raise
    except Exception as error:  # Each file system has errors of its own.
        advice = f". {ANONYMOUS_S3}" if location.startswith("s3://") else ""
        raise LidwhError(f"Cannot list {location}: {described_error(error)}{advice}") from error
    files = [
        Shard(root, storable(name), _id(name, *stamp, corpus.fields), stamp[0], corpus.fields)
        for name, stamp in sorted(stamps.items())
    ]
    shards = files if passed_over is None else _shards_among(files, corpus)
    passed_over = [*(passed_over or ()), *({x.name for x in files} - {x.name for x in shards})]
    if any(_WARC.search(name) for name in ([x.name for x in shards] or passed_over)):
        raise LidwhError(
            f"{location} has WARC files, which hold pages as they were served. Use the crawl's WET "
            "files, which Common Crawl lists in wet.paths.gz, or extract the texts first."
        )
    if not shards:
        others = (
            f" Passed over: {listing(sorted(map(storable, passed_over)))}." if passed_over else ""
        )
        raise LidwhError(
            f"{location} has no JSON Lines, Parquet, WET, CSV or text file of documents.{others} A "
            "shard must have one document on each line. Name the text field with --text-column."
        )
    name_passed_over(root, passed_over)
    names = _sampled(corpus, [shard.name for shard in shards])
    listed = tuple(ListedShard(x.name, x.shard_id, x.bytes) for x in shards if x.name in names)
    return replace(corpus, root=root, shards=listed)


def _files(corpus: Corpus, location: str) -> _Files:
    is_file = is_url(location) or Path(as_typed(location)).is_file()
    if is_file and not has_wildcard(location) and (entries := read_list(location)) is not None:
        root, names = resolve(location, corpus.base, entries)
        return _listed(root, sorted(_sampled(corpus, names)))
    if corpus.base:
        raise LidwhError(f"--base applies only to a list of shards, and {location} is not one.")
    if not is_http(location):
        return (_remote if is_url(location) else _local)(location)
    root, _, name = location.rpartition("/")
    if has_wildcard(name) or not (format_of(name) or _MAY_BE_A_SHARD.search(name)):
        raise LidwhError(
            f"{location} is neither a shard nor a list of shards, by its name. A web server's "
            "folders cannot be listed, so write the shards' addresses into a file, one on a line."
        )
    return _listed(root, [name])


def _sampled(corpus: Corpus, names: list[str]) -> set[str]:
    """A larger sample of the same seed holds a smaller one, so its answers are used again."""
    if not corpus.sampled_shards or corpus.sampled_shards >= len(names):
        return set(names)
    log.info(f"Taking a sample of {corpus.sampled_shards:,} of the {len(names):,} shards.")
    return set(sorted(names, key=lambda x: digest(corpus.sample_seed, x))[: corpus.sampled_shards])


def _listed(root: str, names: list[str]) -> _Files:
    """One that is missing stays in the list, and is named as broken when it is read."""
    addresses = [joined(root, name) for name in names]
    describing = overlapped(_stamp, tracked(addresses, "Looking at the shards"), _REQUESTS_AT_ONCE)
    stamps = dict(zip(names, describing, strict=True))
    if not any(stamps.values()):
        advice = "" if is_url(root) else " If its paths lie on a server, name that with --base."
        raise LidwhError(f"No shard is there, such as {addresses[0]}.{advice}")
    return _Files(root, {name: stamp or (0, "missing") for name, stamp in stamps.items()}, None)


def _stamp(address: str) -> tuple[int, str] | None:
    if is_http(address):
        from lidwh.corpus.downloads import describe

        return describe(address)
    with suppress(FileNotFoundError):
        if not is_url(address):
            return _local_stamp(Path(as_typed(address)))
        system, path = file_system(address)
        return remote_stamp(_asking(address, lambda: system.info(path)))
    return None


def _shards_among(files: list[Shard], corpus: Corpus) -> list[Shard]:
    """Crawls keep other records beside their documents, which a folder's name gives away."""
    known, folders = {each.shard for each in corpus.shards}, {x: _folders(x) for x in files}
    if any("documents" in each for each in folders.values()):
        files = [file for file in files if _BESIDE_DOCUMENTS.isdisjoint(folders[file])]
    kept = [x for x in files if not any(name.endswith(_REMOVED) for name in folders[x])]
    if (
        len(kept) < len(files)
        and any(map(_has_shards_name, kept))
        and _REMOVED not in corpus.location
    ):
        log.warning(
            f"The {len(files) - len(kept):,} files in folders that end in {_REMOVED} are left out, "
            "since FineWeb2 keeps there what it rejected. Name such a folder to label it."
        )
        files = kept
    plain = [file for file in files if format_of(file.name) in (TABLE, LINES)]
    others = [file for file in files if format_of(file.name) not in (TABLE, LINES)]
    return [file for file in others if _is_shard(file, known)] or [
        file for file in plain if len(plain) == 1 or not _NOTES.search(file.name)
    ]


def _folders(file: Shard) -> tuple[str, ...]:
    return PurePosixPath(file.name).parts[:-1]


def _has_shards_name(file: Shard) -> bool:
    return format_of(file.name) not in (None, TABLE, LINES)


def _is_shard(file: Shard, known: Collection[str]) -> bool:
    if _has_shards_name(file) or file.name in known:
        return True
    return bool(_MAY_BE_A_SHARD.search(file.name)) and begins_with_documents(file)


def _local(location: str) -> _Files:
    path = Path(as_typed(location))
    if belongs_to_a_warehouse(path.resolve()):
        raise LidwhError(f"{location} is among a warehouse's own files, so it cannot be a corpus.")
    is_file = path.is_file()
    root, names, passed_over = (
        (path.parent, [path.name], []) if is_file else find_files(path, is_warehouse_data)
    )
    return _Files(storable(str(root)), {x: _local_stamp(root / x) for x in names}, passed_over)


def _local_stamp(path: Path) -> tuple[int, str]:
    """A program can set a file's time of modification back, but not its time of change."""
    stat = path.stat()
    return stat.st_size, f"{stat.st_mtime_ns} {stat.st_ctime_ns}"


def _asking(location: str, ask: Callable[[], Any]) -> Any:
    if not location.startswith("hf://"):
        return ask()
    from lidwh.corpus.hub_files import patiently, place_on_hub

    return patiently(on_hub[0], ask) if (on_hub := place_on_hub(location)) else ask()


def _remote(location: str) -> _Files:
    system, path = file_system(location)
    is_glob = has_wildcard(path) and not _asking(location, lambda: system.exists(path))
    found = _asking(location, lambda: (system.glob if is_glob else system.find)(path, detail=True))
    fixed = WILDCARD.split(location)[0] if is_glob else location
    root = fixed.rpartition("/")[0] if is_glob or path in found else location
    prefix = file_system(root)[1].rstrip("/") + "/"
    infos = {name.removeprefix(prefix): x for name, x in found.items() if x["type"] == "file"}
    marks = (name for name in infos if name.endswith(_IN_EVERY_WAREHOUSE))
    warehouses = tuple(name.removesuffix(_IN_EVERY_WAREHOUSE) for name in marks)
    stamps = {
        name: remote_stamp(info)
        for name, info in infos.items()
        if not (re.search(r"(^|/)\.", name) or name.startswith(warehouses))
    }
    return _Files(root, stamps, list(infos.keys() - stamps.keys()))


def _id(name: str, size: int, stamp: str, fields: Fields) -> str:
    return hashlib.sha256(ascii((name, size, stamp, fields)).encode()).hexdigest()[:16]
