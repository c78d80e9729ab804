"""Worker processes on this machine. They only schedule; the runner decides what is stored."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import loky
import psutil

from lidwh.ingest import worker
from lidwh.predictors.info import Parallelism
from lidwh.predictors.model import Model

_THREAD_VARIABLES = ("OMP", "OPENBLAS", "MKL", "RAYON")
_WORKER_BYTES = 200_000_000
_CONCURRENT_REQUESTS = 4


class _InThisThread(Executor):
    """So that Ctrl-C stops a user's function, and a debugger can step into it."""

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **_: Any) -> Future[Any]:
        future = Future[Any]()
        future.set_result(function(*arguments))
        return future


def default_workers(model: Model) -> int:
    """Every core, unless that many copies of the model would not fit in memory."""
    if model.is_paid:
        return _CONCURRENT_REQUESTS
    if model.info.parallelism is Parallelism.THREADS:
        return 1
    each = _WORKER_BYTES + sum(file.stat().st_size for file in model.files)
    return max(1, min(int(loky.cpu_count()), int(0.8 * psutil.virtual_memory().available / each)))


def local_pool(model: Model, workers: int) -> AbstractContextManager[Executor]:
    if model.is_paid:
        return ThreadPoolExecutor(workers)
    if not model.can_travel:
        return _InThisThread()
    is_threaded = model.info.parallelism is Parallelism.THREADS
    return process_pool(workers, max(loky.cpu_count() // workers, 1) if is_threaded else 1)


@contextmanager
def process_pool(workers: int, threads: int) -> Iterator[Executor]:
    """`threads` holds the libraries in each worker to that many."""
    environment = {f"{name}_NUM_THREADS": str(threads) for name in _THREAD_VARIABLES}
    # loky restarts a worker whose memory grows, as it does when a model loads or is paged in.
    environment["LOKY_MAX_MEMORY_LEAK_SIZE"] = "1e18"
    # Unlike multiprocessing, loky does not run the calling script again in each worker.
    pool = loky.ProcessPoolExecutor(
        workers, initializer=worker.start, initargs=(os.getpid(),), env=environment
    )
    try:
        yield pool
    finally:
        pool.shutdown(kill_workers=True)
