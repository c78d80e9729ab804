"""Hands shards to workers. One shard's failure does not stop the others."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import contextmanager
from itertools import islice
from typing import Any, NamedTuple, TypeVar

import loky

from lidwh.corpus.shards import Shard
from lidwh.errors import LidwhError
from lidwh.ingest.job import cause
from lidwh.ingest.pool import InThisThread, process_pool

log = logging.getLogger(__name__)

Result = TypeVar("Result")
Failures = dict[Shard, Exception]

_NAMED_SHARDS = 20
_FEW_BYTES = 5_000_000  # They are read sooner than a worker starts.


class Workers(NamedTuple):
    """An executor, and how many tasks it runs at once."""

    pool: Executor
    size: int

    def each_shard(
        self,
        function: Callable[..., Result],
        shards: Iterable[Shard],
        failures: Failures,
        arguments: Callable[[Shard], Sequence[Any]] = lambda shard: [shard],
        *,
        tolerated: type[Exception] = Exception,
    ) -> Iterator[tuple[Shard, Result]]:
        """Yield each shard's result as it comes. A `tolerated` error only goes into `failures`."""
        waiting, pending = iter(shards), dict[Future[Result], Shard]()
        while True:
            for shard in islice(waiting, 2 * self.size - len(pending)):
                pending[self.pool.submit(function, *arguments(shard))] = shard
            if not pending:
                return
            for future in wait(pending, return_when=FIRST_COMPLETED).done:
                shard, error = pending.pop(future), future.exception()
                if error is None:
                    yield shard, future.result()
                elif isinstance(error, BrokenExecutor) or not isinstance(error, Exception):
                    raise LidwhError(f"At {shard.name}, {cause(BrokenExecutor())}") from error
                elif isinstance(error, tolerated):
                    log.debug("The shard failed.", exc_info=error)
                    failures[shard] = error
                else:
                    raise error


@contextmanager
def local_workers(shards: Sequence[Shard], workers: int | None) -> Iterator[Workers]:
    """Processes for work on these shards that needs no model."""
    if workers is None and sum(shard.bytes for shard in shards) < _FEW_BYTES:
        yield Workers(InThisThread(), 1)
        return
    count = max(min(workers or loky.cpu_count(), len(shards)), 1)
    with process_pool(count, 1) as pool:
        yield Workers(pool, count)


def from_every_shard(
    fetch: Callable[..., Result], arguments: Mapping[Shard, Sequence[Any]]
) -> dict[Shard, Result]:
    """What `fetch(shard, *its arguments)` gives for each shard. None of them may fail."""
    failures: Failures = {}
    with local_workers(list(arguments), None) as workers:
        found = dict(workers.each_shard(fetch, arguments, failures, lambda x: [x, *arguments[x]]))
    if failures:
        raise LidwhError(
            f"These shards cannot be read:\n{described(failures)}\n"
            "If one was moved or removed, ingest the corpus again."
        )
    return found


def described(failures: Failures) -> str:
    """A line for each of the first shards that failed."""
    lines = sorted(f"{shard.name}: {cause(error)}" for shard, error in failures.items())
    if (rest := len(lines) - _NAMED_SHARDS) > 0:
        lines[_NAMED_SHARDS:] = [f"… and {rest:,} more."]
    return "\n".join(f"  {line}" for line in lines)
