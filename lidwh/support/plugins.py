"""Loads the user's own objects, named as `module:name` or offered by a package."""

import pkgutil
import re
import sys
from collections.abc import Callable
from functools import lru_cache
from importlib.metadata import EntryPoints, entry_points
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from lidwh.errors import LidwhError


def is_reference(text: str) -> bool:
    """Whether a text has the form module:name."""
    return re.fullmatch(r"[^\W\d][\w.]*:[^\W\d][\w.]*", text) is not None


def _search_working_folder() -> None:
    # An installed command does not search it, and that is where such a module usually is.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))


def can_be_found(reference: str) -> bool:
    """Whether its package is here, even if it fails to load."""
    _search_working_folder()
    return find_spec(re.split("[.:]", reference)[0]) is not None


def load_reference(reference: str) -> Any:
    """Import the object that module:name means, also from the working folder."""
    _search_working_folder()
    try:
        return pkgutil.resolve_name(reference)
    except Exception as error:
        raise LidwhError(f"Cannot load {reference}: {type(error).__name__}: {error}") from error


def offered(group: str) -> EntryPoints:
    """What installed packages offer under a group of entry points."""
    return _selector(tuple(sys.path))(group=group)


@lru_cache(maxsize=1)  # Finding them opens files of every installed package.
def _selector(_path: tuple[str, ...]) -> Callable[..., EntryPoints]:
    return entry_points().select
