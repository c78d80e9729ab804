"""Lists the files of a local folder or glob, and whatever had to be passed over."""

import logging
import os
from collections import deque
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from lidwh.errors import listing
from lidwh.support.paths import fixed_part, storable

log = logging.getLogger(__name__)

_Step = tuple[str, tuple[str, ...]]  # A folder from the root, and the pattern that is left for it.


class Found(NamedTuple):
    """What a folder or a glob holds. Paths are from the root, and a folder's ends in a slash."""

    root: Path
    files: list[str]
    passed_over: list[str]


def find_files(path: Path, is_barred: Callable[[Path], bool]) -> Found:
    """List a folder with its subfolders, or a glob. `is_barred` is asked about each real path.

    Links are followed, but no folder is read twice. Hidden files are passed over.
    """
    root = fixed_part(path)
    files, passed_over, seen = set[str](), set[str](), set[tuple[Path, tuple[str, ...]]]()
    waiting = deque[_Step]([("", path.relative_to(root).parts or ("**",))])
    while waiting:
        folder, pattern = waiting.popleft()
        real = (root / folder).resolve()
        if (real, pattern) in seen or (entries := _entries(real)) is None:
            passed_over.add(folder or "./")
            continue
        seen.add((real, pattern))
        for entry in entries:
            if not (rests := _rests(entry.name, pattern)):
                continue
            place = Path(os.path.realpath(entry) if entry.is_symlink() else entry.path)
            is_folder, is_file = os.path.isdir(place), os.path.isfile(place)  # noqa: PTH112, PTH113
            name = folder + entry.name + ("/" if is_folder else "")
            is_wanted = not (entry.name.startswith(".") or is_barred(place))
            if is_wanted and is_folder and any(rests):
                # A link waits until the end, so that a folder goes by its own name if it can.
                add = waiting.append if entry.is_symlink() else waiting.appendleft
                for rest in filter(None, rests):
                    add((name, rest))
            elif is_wanted and is_file and () in rests:
                files.add(name)
            elif () in rests or not is_file:
                passed_over.add(name)
    return Found(root, sorted(files), sorted(passed_over))


def name_passed_over(place: object, names: Iterable[str]) -> None:
    """Say in one line what a folder holds that is not read."""
    if shown := sorted(map(storable, names), key=lambda name: (name.startswith("."), name)):
        log.info(f"Passed over in {storable(str(place))}: {listing(shown)}.")


def _entries(folder: Path) -> list[os.DirEntry[str]] | None:
    try:
        with os.scandir(folder) as entries:
            return sorted(entries, key=lambda entry: entry.name)
    except PermissionError:
        return None


def _rests(name: str, pattern: tuple[str, ...]) -> set[tuple[str, ...]]:
    """What may be left of a pattern after this name. An empty rest is a whole match."""
    if pattern[0] == "**":
        return {pattern} | _rests(name, pattern[1:] or ("*",))
    return {pattern[1:]} if fnmatchcase(name, pattern[0]) else set()
