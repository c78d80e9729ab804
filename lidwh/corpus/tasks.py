"""Hands shards to workers. One shard's failure does not stop the others."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import contextmanager
from itertools import islice
from typing import Any

import loky

from lidwh.corpus.shards import Shard
from lidwh.errors import LidwhError
from lidwh.ingest.job import cause
from lidwh.ingest.pool import process_pool

log = logging.getLogger(__name__)

Submit = Callable[[Shard], Future[Any]]

_NAMED_SHARDS = 20


def each_shard(
    shards: Iterable[Shard], submit: Submit, workers: int, failures: list[str]
) -> Iterator[tuple[Shard, Any]]:
    """Yield the results as they come. A shard that fails adds a line to `failures`."""
    waiting, pending = iter(shards), dict[Future[Any], Shard]()
    while pending := pending | {submit(x): x for x in islice(waiting, 2 * workers - len(pending))}:
        for future in wait(pending, return_when=FIRST_COMPLETED).done:
            shard, error = pending.pop(future), future.exception()
            if error is None:
                yield shard, future.result()
            elif isinstance(error, BrokenExecutor) or not isinstance(error, Exception):
                raise LidwhError(f"At {shard.name}, {cause(BrokenExecutor())}") from error
            else:
                log.debug("The shard failed.", exc_info=error)
                failures.append(f"{shard.name}: {cause(error)}")


@contextmanager
def local_workers(shards: Sequence[Shard], workers: int | None) -> Iterator[tuple[Any, int]]:
    """For work that needs no model."""
    count = max(min(workers or loky.cpu_count(), len(shards)), 1)
    with process_pool(count, 1) as pool:
        yield pool, count


def from_every_shard(
    fetch: Callable[..., Any], arguments: Mapping[Shard, Sequence[Any]]
) -> dict[str, Any]:
    """What `fetch(shard, *its arguments)` gives, by the shard's name. None of them may fail."""
    failures: list[str] = []
    with local_workers(list(arguments), None) as (pool, workers):
        results = each_shard(
            arguments, lambda shard: pool.submit(fetch, shard, *arguments[shard]), workers, failures
        )
        found = {shard.name: result for shard, result in results}
    if failures:
        raise LidwhError(f"These shards cannot be read:\n{described(failures)}")
    return found


def described(failures: Sequence[str]) -> str:
    rest = [f"… and {len(failures) - _NAMED_SHARDS:,} more."] * (len(failures) > _NAMED_SHARDS)
    return "\n".join(f"  {line}" for line in [*sorted(failures)[:_NAMED_SHARDS], *rest])
