"""How short a text can a model identify?"""

import itertools
import math
from collections.abc import Sequence

from lidwh.errors import joined
from lidwh.results.scope import Scope
from lidwh.warehouse.schemas import Row


def fewest_texts(accuracy: float) -> int:
    """With fewer than 3 / (1 - accuracy) texts, even a run with no error could be below it."""
    return max(30, math.ceil(round(3 / (1 - accuracy), 6)))


def length_ranges(scope: Scope, accuracy: float) -> list[Row]:
    """Each run's accuracy in ranges of length that are wide enough to show this accuracy."""
    return scope.rows("length_ranges", accuracy=accuracy, fewest=fewest_texts(accuracy))


def span(row: Row) -> str:
    """A range's lengths, as in 20-24."""
    return "-".join(dict.fromkeys(f"{row[end]:,}" for end in ("min_chars", "max_chars")))


def length_verdict(ranges: Sequence[Row], accuracy: float) -> str:
    """Say from which length one run reaches an accuracy, by its rows of `length_ranges`."""
    model, last, fewest = ranges[0]["model"], ranges[-1], fewest_texts(accuracy)
    if last["samples"] < fewest:
        return (
            f"There are too few texts to tell whether {model} reaches {accuracy:g}. "
            f"That takes {fewest:,}, and there are {last['samples']:,}."
        )
    if not (reached := [row for row in ranges if row["is_reached"]]):
        return _shortfall(ranges, accuracy)
    start = (
        f"even on the shortest texts, of {span(reached[0])} characters"
        if len(reached) == len(ranges)
        else f"from {reached[0]['min_chars']:,} characters on"
    )
    dips = [span(row) for row in reached if row["is_short"]]
    doubt = f" It falls short at {joined(dips)} characters, but that may be chance." if dips else ""
    return f"{model} reaches {accuracy:g} {start}.{_undecided(ranges[: -len(reached)])}{doubt}"


def _undecided(shorter: Sequence[Row]) -> str:
    """The ranges just before the one that reaches it may fall short only by chance."""
    if not (rows := list(itertools.takewhile(lambda x: not x["is_clearly_short"], shorter[::-1]))):
        return ""
    lengths = span(rows[-1] | {"max_chars": rows[0]["max_chars"]})
    return f" At {lengths} characters, there are too few texts to tell."


def _shortfall(ranges: Sequence[Row], accuracy: float) -> str:
    """Long texts can be of harder languages, so a run may fall short there and not elsewhere."""
    last = ranges[-1]
    doubt = "" if last["is_clearly_short"] else ", which may be chance"
    stretches = (list(rows) for _, rows in itertools.groupby(ranges, lambda row: row["is_short"]))
    good = [
        span(rows[0] | {"max_chars": rows[-1]["max_chars"]})
        for rows in stretches
        if not rows[0]["is_short"]
    ]
    elsewhere = f" It does reach it at {joined(good)} characters." if good else ""
    return (
        f"{last['model']} is below {accuracy:g} on the longest texts, of {span(last)} characters"
        f"{doubt}.{elsewhere}"
    )
