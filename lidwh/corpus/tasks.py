"""Hands shards to workers. One shard's failure does not stop the others."""

import logging
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import loky

from lidwh.corpus.checkpoints import progress_in
from lidwh.corpus.shards import Shard, SourceError, is_remote
from lidwh.errors import LidwhError
from lidwh.ingest.job import cause
from lidwh.ingest.pool import InThisThread, process_pool
from lidwh.ingest.runner import Progress

log = logging.getLogger(__name__)

Result = TypeVar("Result")
Failures = dict[Shard, Exception]

_NAMED_SHARDS = 20
_SECONDS_BETWEEN_LOOKS = 0.5
_FEW_BYTES = 5_000_000  # They are read sooner than a worker starts.


class ShardProgress:
    """Counts the bytes of the shards that are done, and of the large ones that are under way."""

    def __init__(
        self,
        progress: Progress | None,
        title: str,
        every: Collection[Shard],
        pending: Collection[Shard],
        folders: Mapping[Shard, Path | None],
    ) -> None:
        self._progress, self._title, self._folders = progress, title, folders
        self._total = sum(shard.bytes for shard in every)
        self.done = self._total - sum(shard.bytes for shard in pending)

    def show(self, running: Iterable[Shard]) -> None:
        """Report how far the work has come."""
        if self._progress:
            within = sum(map(progress_in, filter(None, map(self._folders.get, running))))
            self._progress(self._title, min(self.done + within, self._total), self._total)


class Workers(NamedTuple):
    """An executor, and how many tasks it runs at once."""

    pool: Executor
    size: int

    def each_shard(
        self,
        function: Callable[..., Result],
        shards: Collection[Shard],
        failures: Failures,
        arguments: Callable[[Shard], Sequence[Any]] = lambda shard: [shard],
        *,
        tolerated: type[Exception] = Exception,
        bar: ShardProgress | None = None,
        only_glances: bool = False,
    ) -> Iterator[tuple[Shard, Result]]:
        """Yield each shard's result as it comes. A `tolerated` error only goes into `failures`."""
        if (remote := [x for x in shards if is_remote(x.root)]) and not only_glances:
            size = sum(shard.bytes for shard in remote)
            log.info(f"Downloading {len(remote):,} shards, up to {size:,} bytes.")
        waiting, pending = iter(shards), dict[Future[Result], Shard]()
        while True:
            for shard in islice(waiting, 2 * self.size - len(pending)):
                pending[self.pool.submit(function, *arguments(shard))] = shard
            if bar:
                bar.show(pending.values())
            if not pending:
                return
            wait(pending, _SECONDS_BETWEEN_LOOKS, FIRST_COMPLETED)
            # Results come before errors, so that no finished shard is lost with one that failed.
            for future in sorted(filter(Future.done, pending), key=_has_failed):
                shard, error = pending.pop(future), future.exception()
                if bar:
                    bar.done += shard.bytes
                if error is None:
                    yield shard, future.result()
                elif isinstance(error, BrokenExecutor) or not isinstance(error, Exception):
                    raise LidwhError(f"At {shard.name}, {cause(BrokenExecutor())}") from error
                elif isinstance(error, tolerated) and not isinstance(error, SourceError):
                    log.debug("The shard failed.", exc_info=error)
                    failures[shard] = error
                else:
                    raise error


def _has_failed(future: Future[Any]) -> bool:
    return future.cancelled() or future.exception() is not None


@contextmanager
def shard_workers(
    shards: Sequence[Shard], workers: int | None, scheduler: str | None = None
) -> Iterator[Workers]:
    """Processes for work on these shards that needs no model, here or on a Dask cluster."""
    if scheduler:
        from lidwh.ingest.cluster import connect_cluster

        with connect_cluster(scheduler) as cluster:
            yield Workers(cluster, workers or cluster.threads)
        return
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
    with shard_workers(list(arguments), None) as workers:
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
