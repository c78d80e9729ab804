"""Worker processes on this machine. They only schedule; the runner decides what is stored."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import Any

import loky
import psutil

from lidwh.ingest import worker
from lidwh.predictors.adapters import custom
from lidwh.predictors.info import Parallelism
from lidwh.predictors.model import Model

_THREAD_VARIABLES = ("OMP", "OPENBLAS", "MKL", "RAYON")
_WORKER_BYTES = 200_000_000
_CONCURRENT_REQUESTS = 4


class _InThisThread(Executor):
    """So that Ctrl-C stops a user's function, and a debugger can step into it."""

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **_: Any) -> Future[Any]:
        future = Future[Any]()
        try:
            future.set_result(function(*arguments))
        except Exception as error:
            future.set_exception(error)
        return future


def default_workers(model: Model) -> int:
    """Every core, unless that many copies of the model would not fit in memory."""
    if model.is_paid:
        return _CONCURRENT_REQUESTS
    if model.info.parallelism is Parallelism.THREADS:
        return 1
    each = _WORKER_BYTES + sum(file.stat().st_size for file in model.files)
    return max(1, min(int(loky.cpu_count()), int(0.8 * psutil.virtual_memory().available / each)))


class LocalWorkers:
    """Keeps its processes from run to run, since starting them can cost more than a run."""

    def __init__(self, count: int | None) -> None:
        self._count = count
        self._stack = ExitStack()
        self._started: dict[object, Executor] = {}

    def start(self, model: Model) -> tuple[Executor, int]:
        """Return an executor that suits the model, and its number of workers."""
        workers = self._count or default_workers(model)
        if not model.can_travel:
            return _InThisThread(), 1
        is_threaded = model.info.parallelism is Parallelism.THREADS
        threads = max(loky.cpu_count() // workers, 1) if is_threaded else 1
        # A user's class may leave anything behind, so no other model comes after it.
        is_own = model.info.predictor == custom.PREDICTOR
        if (key := (workers, threads, model.is_paid, is_own and repr(model))) not in self._started:
            self.stop()
            made = ThreadPoolExecutor(workers) if model.is_paid else process_pool(workers, threads)
            self._started[key] = self._stack.enter_context(made)
            self._started[key].submit(int)  # The first task starts the processes.
        return self._started[key], workers

    def stop(self) -> None:
        """End the processes. A later `start` makes new ones."""
        self._started.clear()
        self._stack.close()


@contextmanager
def process_pool(workers: int, threads: int, *, uses_arrow: bool = True) -> Iterator[Executor]:
    """Start worker processes, and hold the libraries in each to so many `threads`."""
    environment = {f"{name}_NUM_THREADS": str(threads) for name in _THREAD_VARIABLES}
    # loky restarts a worker whose memory grows, as it does when a model loads or is paged in.
    environment["LOKY_MAX_MEMORY_LEAK_SIZE"] = "1e18"
    # Unlike multiprocessing, loky does not run the calling script again in each worker.
    pool = loky.ProcessPoolExecutor(
        workers, initializer=worker.start, initargs=(os.getpid(), uses_arrow), env=environment
    )
    try:
        yield pool
    finally:
        pool.shutdown(kill_workers=True)
