"""A file that lists a crawl's shards, such as HPLT's .map or Common Crawl's wet.paths.gz."""

import io
import logging
import posixpath
import re
from itertools import islice, takewhile
from urllib.parse import urlsplit

from lidwh.corpus.shards import PACKED, format_of, is_url, joined, open_bytes, unpacking
from lidwh.errors import LidwhError, listing

log = logging.getLogger(__name__)

_LIST = re.compile(rf"\.(map|paths|list|lst|urls){PACKED}?$", re.I)
_MAY_BE_A_LIST = re.compile(rf"\.txt{PACKED}?$", re.I)
_OTHER_SHARD = re.compile(rf"(\.json|{PACKED})$", re.I)
_CREDENTIALS = re.compile(r"(?!(abfss?|wasbs?|az)://[^/:]*@[^?]*$)\w+://([^/]*@|.*\?.*=)")
_MOST_LINES = 2_000_000


def refuse_credentials(address: str) -> None:
    """An address is stored and shown. Azure's container@account is no secret."""
    if _CREDENTIALS.match(address):
        raise LidwhError("A corpus's URL must hold no credentials. Put them in the environment.")


def read_list(location: str) -> list[str] | None:
    """The entries of a file, if its name or its first lines show that it is a list of shards."""
    if not (_LIST.search(location) or _MAY_BE_A_LIST.search(location)):
        return None
    with open_bytes(location) as file, unpacking(file, location) as unpacked:
        text = io.TextIOWrapper(unpacked, "utf-8-sig", "replace")
        lines = (line.strip() for line in iter(lambda: text.readline(10_000), ""))
        entries = (line for line in lines if line and not line.startswith("#"))
        first = list(islice(entries, 20))
        are_shards = first and all(format_of(x) or _OTHER_SHARD.search(x) for x in first)
        if not (are_shards or _LIST.search(location)):
            return None
        found = [*first, *islice(entries, _MOST_LINES)]
    if len(found) > _MOST_LINES:
        raise LidwhError(f"{location} lists more than the limit of {_MOST_LINES:,} shards.")
    return found


def resolve(location: str, base: str | None, entries: list[str]) -> tuple[str, list[str]]:
    """Return the place that all the entries lie below, and their paths from it."""
    if not entries:
        raise LidwhError(f"{location} lists no shard.")
    base = base or _base_of(location, entries[0])
    addresses = [_address(base, entry) for entry in entries]
    for address in addresses:
        refuse_credentials(address)
    # A list from a server must not have this machine's files, or its own buckets, read.
    kinds = {_scheme(each) for each in [*addresses, *([base] if is_url(location) else [])]}
    if (
        len({kind.replace("https", "http") for kind in kinds}) > 1
        or len(set(map(_scheme, addresses))) > 1
    ):
        raise LidwhError(f"{location} mixes places of several kinds: {listing(sorted(kinds))}.")
    if repeated := len(addresses) - len(addresses := list(dict.fromkeys(addresses))):
        log.info(f"{repeated:,} lines of {location} repeat others, and are read once.")
    first, last = (each(addresses).split("/")[:-1] for each in (min, max))
    alike = takewhile(lambda pair: pair[0] == pair[1], zip(first, last, strict=False))
    shared = "".join(f"{part}/" for part, _ in alike)
    root = shared if shared.endswith("://") or shared == "/" else shared[:-1]
    return root, [address.removeprefix(shared) for address in addresses]


def _base_of(location: str, entry: str) -> str:
    """Common Crawl's paths begin at its server's root, and pass through their list's folder."""
    folder, first = location.rpartition("/")[0], entry.partition("/")[0]
    above, found, _ = f"{folder}/".rpartition(f"/{first}/")
    return above if found and is_url(above) and "/" in entry else folder


def _address(base: str, entry: str) -> str:
    if is_url(entry) or (entry.startswith("/") and not is_url(base)):
        address = entry
    else:
        address = joined(base, entry.lstrip("/"))
    scheme, mark, path = address.rpartition("://")
    if (path := posixpath.normpath(path)).startswith(".."):
        raise LidwhError(f"{listing([entry])} points outside {base}.")
    return scheme + mark + path


def _scheme(address: str) -> str:
    return urlsplit(address).scheme.lower() if is_url(address) else "local"
