"""Cuts a dataset into parts, and stages each part's predictions as they arrive."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait

from lidwh.errors import LidwhError
from lidwh.ingest.worker import Columns
from lidwh.warehouse.datasets import read_samples, stored_bytes
from lidwh.warehouse.runs import StagedRun
from lidwh.warehouse.schemas import DatasetRecord
from lidwh.warehouse.store import Store

Part = tuple[int, list[str]]  # The id of its first sample, and its texts.

_PART_BYTES = 8_000_000


def part_rows(store: Store, dataset: DatasetRecord) -> int:
    # From the dataset alone, so that a run resumes with any number of workers.
    by_count = min(max(dataset["samples"] // 64, 64), 8192)
    by_size = _PART_BYTES * dataset["samples"] // stored_bytes(store, dataset)
    return max(1, min(by_count, by_size))


def read_parts(store: Store, dataset: DatasetRecord, rows: int) -> Iterator[Part]:
    first_id = 0
    for batch in read_samples(store, dataset, rows, ["text"]):
        if batch["text"].null_count:
            raise LidwhError("the dataset was imported without its texts.")
        yield first_id, batch["text"].to_pylist()
        first_id += len(batch)


def stage_parts(
    staged: StagedRun,
    parts: Iterable[Part],
    submit: Callable[[list[str]], Future[Columns]],
    *,
    in_flight: int,
    is_paid: bool,
    progress: Callable[[int], None],
) -> int:
    """Stage every part that is missing, and return the number of texts in those."""
    pending: dict[Future[Columns], int] = {}
    done = inferred = 0

    def collect(most_pending: int) -> None:
        nonlocal done
        while len(pending) > most_pending:
            for future in wait(pending, return_when=FIRST_COMPLETED).done:
                columns = future.result()
                staged.write_part(pending[future], columns)
                del pending[future]
                done += len(columns["raw_label"])
                progress(done)

    try:
        for first_id, texts in parts:
            if staged.has_part(first_id, len(texts)):
                done += len(texts)
                continue
            pending[submit(texts)] = first_id
            inferred += len(texts)
            collect(in_flight - 1)
        collect(0)
    finally:
        # After a failure or Ctrl-C, keep what has finished, and wait for what is being paid for.
        for future, first_id in pending.items():
            if (is_paid or future.done()) and not future.cancel() and not future.exception():
                staged.write_part(first_id, future.result())
    return inferred
