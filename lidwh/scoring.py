"""Scores two lists with the warehouse's SQL, and stores nothing."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import Any

import pyarrow as pa

from lidwh.errors import LidwhError
from lidwh.ingest.readers.frames import list_as_arrow
from lidwh.ingest.readers.options import PredictionOptions
from lidwh.ingest.readers.predictions import read_predictions
from lidwh.results.languages import languages
from lidwh.results.leaderboard import leaderboard
from lidwh.results.scope import open_scope
from lidwh.results.selection import Selection
from lidwh.support.in_memory import InMemory
from lidwh.support.keywords import known_keywords
from lidwh.warehouse.in_memory_catalog import catalog_in_memory


@dataclass(frozen=True)
class Scores:
    """The figures of a leaderboard's row, and the table of `lidwh languages`."""

    samples: int
    accuracy: float
    macro_f1: float
    macro_f1_low: float | None
    macro_f1_high: float | None
    macro_f1_script: float | None
    macro_f1_variety: float | None
    macro_precision: float
    macro_recall: float
    micro_f1: float
    mean_fpr: float | None
    abstention_rate: float
    classes: str
    languages: pa.Table = field(repr=False)


@known_keywords(Selection)
def score(
    gold: Iterable[Any],
    predicted: Iterable[Any],
    *,
    groups: Iterable[Any] | None = None,
    intervals: bool = True,
    seed: int = 0,
    **selection: Any,
) -> Scores:
    """Score predicted labels against gold ones.

    Labels are read as in a file. Rows of one group are resampled together.
    """
    if stored := selection.keys() & {"dataset", "model", "max_length"}:
        raise LidwhError(f"{min(stored)} needs a warehouse, and score has only the two lists.")
    given = {"gold": gold, "predicted": predicted, "group": groups}
    columns = {name: list_as_arrow(each) for name, each in given.items() if each is not None}
    if len({len(column) for column in columns.values()}) > 1 or not len(columns["gold"]):
        lengths = ", ".join(f"{name} has {len(column):,}" for name, column in columns.items())
        raise LidwhError(f"The lists must be equally long, and not empty: {lengths}.")
    batches = read_predictions(InMemory("lists", pa.table(columns)), PredictionOptions())
    catalog = catalog_in_memory(pa.Table.from_batches(list(batches)))
    with open_scope(catalog, Selection(**selection)) as scope:
        [row] = leaderboard(scope, seed if intervals else None).to_pylist()
        if not row["samples"]:
            raise LidwhError("No row has a gold language, so there is nothing to score.")
        row["languages"] = languages(scope)
    return Scores(**{each.name: row.get(each.name) for each in fields(Scores)})
