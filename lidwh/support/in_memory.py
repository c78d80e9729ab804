"""Data and models that a Python program holds, given as `{"name": value}`."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any, Self

from lidwh.errors import LidwhError
from lidwh.support.paths import StrPath

IN_PYTHON = "Python"  # The origin of whatever was given so.

OneGiven = StrPath | Mapping[str, Any]
Given = OneGiven | Sequence[OneGiven]


class Held(str):
    """A name that carries its value, so that it can go wherever a typed name does."""

    value: Any

    def __new__(cls, name: str, value: Any) -> Self:
        if not (isinstance(name, str) and re.fullmatch(r"\w[\w.-]*", name)):
            raise LidwhError(f"{name!r} cannot be a name. Use letters, digits, ., - and _.")
        held = super().__new__(cls, name)
        held.value = value
        return held


def named(given: Given | None) -> list[str]:
    """Like `as_list`, with a `Held` for each value that is not itself a name or a path."""
    if given is None:
        return []
    names = _names(given)
    values: dict[str, Any] = {}
    for name in names:
        value = getattr(name, "value", None)
        if values.setdefault(name, value) is not value:
            raise LidwhError(f"Two things are called {name!r}. Give each its own name.")
    return names


def one_named(given: OneGiven) -> str:
    if len(names := named(given)) != 1:
        raise LidwhError(f"One name is needed here, and {len(names)} were given.")
    return names[0]


def _names(given: object) -> list[str]:
    if isinstance(given, str | os.PathLike):
        return [os.fspath(given)]
    if isinstance(given, Mapping):
        return [
            f"{name}={os.fspath(value)}"
            if isinstance(value, str | os.PathLike)
            else Held(name, value)
            for name, value in given.items()
        ]
    if isinstance(given, Sequence | set):
        return [name for each in given for name in _names(each)]
    kind = type(given).__name__
    raise LidwhError(f'Give this {kind} a name, as in {{"mine": the_{kind.lower()}}}.')
