"""Lists what is stored, without opening a file."""

import os
from contextlib import suppress

from lidwh.warehouse.store import Store

_DEPTHS = {"run": 3, "dataset": 2, "profile": 1}

Stamps = dict[str, str]


def scan(store: Store, kind: str, within: list[str] | None = None) -> Stamps:
    """Map the folder of each run or dataset, or the file of each profile, to a stamp.

    The stamp changes whenever a file is added, removed or touched. It is empty for a folder that
    cannot be listed, at whatever depth. `within` names the only folders to look in.
    """
    stamps: Stamps = {}
    root = f"{store.root}/"

    def visit(place: str, depth: int) -> None:
        try:
            if depth == 0:
                stamps[place] = _stamp(root + place, is_file=kind == "profile")
                return
            with os.scandir(root + place) as entries:
                names = [entry.name for entry in entries if _is_ours(entry, kind)]
        except OSError:
            if not is_gone(root + place):
                stamps[place] = ""
            return
        for name in names:
            visit(f"{place}/{name}", depth - 1)

    for place in [f"{kind}s"] if within is None else within:
        visit(place, _DEPTHS[kind] - place.count("/"))
    return stamps


def scan_corpora(store: Store, *, with_verdicts: bool) -> Stamps:
    """Stamp the corpora. Their files arrive by a rename, which changes their folder's time."""
    places = ["corpus.parquet", "runs/*/", "runs/*/shards/"]
    places += ["sheets/", "verdicts/"] if with_verdicts else []
    stamps = {}
    for path in (each for place in places for each in store.root.glob(f"corpora/*/{place}")):
        with suppress(OSError):  # It has just been removed.
            stamps[str(path)] = str(path.stat().st_mtime_ns)
    return stamps


def is_gone(path: str) -> bool:
    """Whether it was removed, as may happen between listing and reading it. Barred is not gone."""
    try:
        os.lstat(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError)
    return False


def _is_ours(entry: os.DirEntry[str], kind: str) -> bool:
    if entry.name.startswith((".", "_")):
        return False
    if kind == "profile":
        return entry.name.endswith(".parquet") and entry.name != "0.parquet"
    return not entry.is_file()


def _stamp(path: str, *, is_file: bool) -> str:
    if is_file:
        files = [("", os.stat(path))]  # noqa: PTH116 - there are thousands, and pathlib is slow
    else:
        with os.scandir(path) as entries:
            files = [(entry.name, entry.stat()) for entry in entries if entry.name[0] != "."]
    return " ".join(sorted(f"{name}:{stat.st_size}:{stat.st_ctime_ns}" for name, stat in files))
