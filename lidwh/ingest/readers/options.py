"""How a user says that a file is to be read. Importing this loads nothing heavy."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """How to read a file. Columns are named, or numbered from 1. None means: find it."""

    text_column: str | None = None
    label_column: str | None = None
    group_column: str | None = None  # "none" keeps the rows apart.
    encoding: str = "utf-8"
    sheet: str | None = None
    quotes: bool | None = None
    text_names: Sequence[str] = ()  # What marks the header, in place of a usual text column.

    def given(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        defaults = asdict(type(self)())
        return {
            name: value for name, value in asdict(self).items() if value not in (defaults[name], [])
        }


@dataclass(frozen=True, kw_only=True)
class DatasetOptions(ReadOptions):
    """How to read a dataset."""

    labels: str | None = None  # A file with the label of each line of the texts.


@dataclass(frozen=True, kw_only=True)
class PredictionOptions(ReadOptions):
    """How to read a table of predictions."""

    prediction_column: str | None = None
    score_column: str | None = None
