"""What the API accepts where it takes names. Importing this loads nothing heavy."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

Parameters = Sequence[Any] | Mapping[str, Any] | None
StrPath = str | os.PathLike[str]
Names = StrPath | Sequence[StrPath]


def as_list(names: Names | None) -> list[str]:
    if isinstance(names, str | os.PathLike):
        names = [names]
    return [os.fspath(name) for name in names or []]
