"""Data and models that a Python program holds, given as `{"name": value}`."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from lidwh.errors import LidwhError
from lidwh.support.paths import StrPath

IN_PYTHON = "Python"  # The origin of whatever was given so.

OneGiven = StrPath | Mapping[str, Any]
Given = OneGiven | Sequence[OneGiven]


@dataclass(frozen=True, eq=False)
class InMemory:
    """A DataFrame, a function or an object, with the name that its results are stored under."""

    name: str
    value: Any = field(repr=False)

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and re.fullmatch(r"\w[\w.-]*", self.name)):
            raise LidwhError(f"{self.name!r} cannot be a name. Use letters, digits, ., - and _.")

    def __str__(self) -> str:
        return self.name


Named = str | InMemory  # A name or a path as the command line takes it, or a thing in memory.


def named(given: Given | None) -> list[Named]:
    """List the different things that a keyword was given. No two may share a name."""
    found: dict[str, Named] = {}
    for each in [] if given is None else _flattened(given):
        if _value(found.setdefault(str(each), each)) is not _value(each):
            raise LidwhError(f"Two inputs are called {str(each)!r}. Give each its own name.")
    return list(found.values())


def one_named(given: OneGiven) -> Named:
    """Read a keyword that takes exactly one thing."""
    if len(names := named(given)) != 1:
        raise LidwhError(f"One name is needed here, and {len(names)} were given.")
    return names[0]


def _value(thing: Named) -> object:
    return thing.value if isinstance(thing, InMemory) else None


def _flattened(given: object) -> list[Named]:
    if isinstance(given, str | os.PathLike):
        return [os.fspath(given)]
    if isinstance(given, Mapping):
        return [
            f"{name}={os.fspath(value)}"
            if isinstance(value, str | os.PathLike)
            else InMemory(name, value)
            for name, value in given.items()
        ]
    if isinstance(given, Sequence | set):
        return [name for each in given for name in _flattened(each)]
    kind = type(given).__name__
    raise LidwhError(f'Give this {kind} a name, as in {{"mine": the_{kind.lower()}}}.')
