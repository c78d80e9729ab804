"""Cuts a dataset into parts, and stages each part's predictions as they arrive."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa

from lidwh.errors import LidwhError
from lidwh.ingest.worker import Columns
from lidwh.warehouse.batches import Rows
from lidwh.warehouse.datasets import read_samples
from lidwh.warehouse.schemas import Record
from lidwh.warehouse.staging import StagedRun
from lidwh.warehouse.store import Store

_PART_BYTES = 8_000_000


class Part(NamedTuple):
    """Consecutive samples. `known` has a value for each, and `is_known` says which of them hold."""

    first_id: int
    texts: list[str]
    known: Columns | None

    def unanswered(self) -> list[str]:
        if self.known is None:
            return self.texts
        return [
            text for text, has in zip(self.texts, self.known["is_known"], strict=True) if not has
        ]

    def completed(self, new: Columns) -> Columns:
        """The known answers, with the new ones in the gaps."""
        if self.known is None:
            return new
        merged = dict(self.known)
        for name, values in new.items():
            fresh, old = iter(values), self.known.get(name, [None] * len(self.texts))
            pairs = zip(self.known["is_known"], old, strict=True)
            merged[name] = [value if is_known else next(fresh) for is_known, value in pairs]
        return merged


@dataclass
class Tally:
    """How many texts were answered in each way."""

    inferred: int = 0
    reused: int = 0
    resumed: int = 0


def read_parts(
    store: Store, dataset: Record, known: Rows | None, *, is_paid: bool
) -> Iterator[Part]:
    # From the dataset alone, so that a run resumes with any number of workers. A paid answer is
    # staged by itself, the moment that it arrives.
    rows = 1 if is_paid else min(max(dataset["samples"] // 64, 64), 8192)
    first_id = 0
    for batch in read_samples(store, dataset, ["text"], rows=rows, size=_PART_BYTES):
        if batch["text"].null_count:
            raise LidwhError("the dataset was imported without its texts.")
        answers = _as_columns(known.take(len(batch))) if known else None
        yield Part(first_id, batch["text"].to_pylist(), answers)
        first_id += len(batch)


def _as_columns(answers: pa.Table) -> Columns:
    """In the form that a worker gives them."""
    columns: Columns = answers.to_pydict()
    ranked = columns["top_k"]
    return columns | {"top_k": [row and [tuple(each.values()) for each in row] for row in ranked]}


def stage_parts(
    staged: StagedRun,
    parts: Iterable[Part],
    submit: Callable[[list[str]], Future[Columns]],
    *,
    in_flight: Callable[[], int],
    is_paid: bool,
    progress: Callable[[int], None],
) -> Tally:
    """Stage every part that is missing."""
    pending: dict[Future[Columns], Part] = {}
    tally, done = Tally(), 0

    def finish(part: Part, new: Columns) -> None:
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
            if texts:
                pending[submit(texts)] = part
                collect(in_flight() - 1)
            else:
                finish(part, {})
        collect(0)
    finally:
        # After a failure or Ctrl-C, keep what has finished, and wait for what is being paid for.
        for future, part in pending.items():
            if (is_paid or future.done()) and not future.cancel() and not future.exception():
                staged.write_part(part.first_id, part.completed(future.result()))
    return tally
