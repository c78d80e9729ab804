"""Which runs are the checkpoints of one training, and how did they progress?"""

import re
from collections.abc import Sequence

from lidwh.warehouse.records import Run, RunKind
from lidwh.warehouse.schemas import Row


def checkpoint_series(runs: Sequence[Run]) -> list[list[Run]]:
    """Runs with equal settings whose files' paths differ only in numbers, in natural order."""
    from natsort import natsorted

    series: dict[tuple[str, ...], list[Run]] = {}
    for run in runs:
        if run.kind is RunKind.FILE:
            shape = re.sub(r"\d+", "0", run.origin)
            alike = (run.dataset_id, shape, run.options, run.preprocessing)
            series.setdefault(alike, []).append(run)
    return [
        natsorted(own, key=lambda run: run.origin)
        for own in series.values()
        if len({run.origin for run in own}) > 1
    ]


def progress(series: Sequence[Sequence[Run]], board: Sequence[Row]) -> list[list[Row]]:
    """For each series that has several scored runs in a ranking, their rows in order."""
    rows = {row["run_id"]: row for row in board if row["macro_f1"] is not None}
    found = ([rows[run.run_id] for run in own if run.run_id in rows] for own in series)
    return [own for own in found if len(own) > 1]
