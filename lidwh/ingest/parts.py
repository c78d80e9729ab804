"""Cuts a dataset into parts, and stages each part's predictions as they arrive."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lidwh.errors import LidwhError
from lidwh.warehouse.batches import Rows
from lidwh.warehouse.datasets import read_samples
from lidwh.warehouse.records import Dataset
from lidwh.warehouse.staging import StagedRun
from lidwh.warehouse.store import Store

_PART_BYTES = 8_000_000


class Part(NamedTuple):
    """Consecutive samples. `known` has a value for each, and `is_known` says which of them hold."""

    first_id: int
    texts: pa.Array
    known: pa.Table | None

    def unanswered(self) -> pa.Array:
        """A copy, since a slice would take its whole buffer to the worker."""
        if self.known is None:
            return pa.concat_arrays([self.texts])
        return self.texts.filter(pc.invert(self.known["is_known"].combine_chunks()))

    def completed(self, new: pa.RecordBatch | None) -> pa.Table:
        """The known answers, with the new ones in the gaps."""
        tables = [self.known, new and pa.table(new)]
        both = pa.concat_tables(filter(None, tables), promote_options="default")
        if self.known is None:
            return both
        is_known, rows = self.known["is_known"].to_numpy(), len(self.texts)
        return both.take(np.where(is_known, np.arange(rows), rows + np.cumsum(~is_known) - 1))


@dataclass
class Tally:
    """How many texts were answered in each way."""

    inferred: int = 0
    reused: int = 0
    resumed: int = 0


def read_parts(
    store: Store, dataset: Dataset, known: Rows | None, *, is_paid: bool
) -> Iterator[Part]:
    """Cut a dataset's texts into parts, each with the answers that are known for it."""
    # From the dataset alone, so that a run resumes with any number of workers. A paid answer is
    # staged by itself, the moment that it arrives.
    rows = 1 if is_paid else min(max(dataset.samples // 64, 64), 8192)
    first_id = 0
    for batch in read_samples(store, dataset, ["text"], rows=rows, size=_PART_BYTES):
        if batch["text"].null_count:
            raise LidwhError("the dataset was imported without its texts.")
        answers = known.take(len(batch)) if known else None
        yield Part(first_id, batch["text"], answers)
        first_id += len(batch)


def stage_parts(
    staged: StagedRun,
    parts: Iterable[Part],
    submit: Callable[[pa.Array], Future[pa.RecordBatch]],
    *,
    in_flight: Callable[[], int],
    is_paid: bool,
    progress: Callable[[int], None],
) -> Tally:
    """Stage every part that is missing."""
    pending: dict[Future[pa.RecordBatch], Part] = {}
    tally, done = Tally(), 0

    def finish(part: Part, new: pa.RecordBatch | None) -> None:
        nonlocal done
        staged.write_part(part.first_id, part.completed(new))
        done += len(part.texts)
        progress(done)

    def collect(most_pending: int) -> None:
        while len(pending) > most_pending:
            for future in wait(pending, return_when=FIRST_COMPLETED).done:
                finish(pending[future], future.result())
                del pending[future]

    try:
        for part in parts:
            if staged.has_part(part.first_id, len(part.texts)):
                tally.resumed += len(part.texts)
                done += len(part.texts)
                continue
            texts = part.unanswered()
            tally.inferred += len(texts)
            tally.reused += len(part.texts) - len(texts)
            if len(texts):
                pending[submit(texts)] = part
                collect(in_flight() - 1)
            else:
                finish(part, None)
        collect(0)
    finally:
        # After a failure or Ctrl-C, keep what has finished, and wait for what is being paid for.
        for future, part in pending.items():
            if (is_paid or future.done()) and not future.cancel() and not future.exception():
                staged.write_part(part.first_id, part.completed(future.result()))
    return tally
