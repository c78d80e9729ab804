"""Worker processes on this machine. They only schedule; the runner decides what is stored."""

import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any

import psutil

from lidwh.ingest import worker
from lidwh.predictors.adapters import custom
from lidwh.predictors.info import Parallelism
from lidwh.predictors.model import Model

_THREAD_VARIABLES = ("OMP", "OPENBLAS", "MKL", "RAYON")
_WORKER_BYTES = 200_000_000
_CONCURRENT_REQUESTS = 4


class InThisThread(Executor):
    """For a few texts, and for a user's function, which Ctrl-C and a debugger must reach."""

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **_: Any) -> Future[Any]:
        future = Future[Any]()
        try:
            future.set_result(function(*arguments))
        except Exception as error:
            future.set_exception(error)
        return future


def _cores() -> int:
    import loky  # With multiprocessing, it takes longer to load than a few texts take to label.

    return int(loky.cpu_count())


def default_workers(model: Model) -> int:
    """Every core, unless that many copies of the model would not fit in memory."""
    if model.is_paid:
        return _CONCURRENT_REQUESTS
    if model.info.parallelism is Parallelism.THREADS:
        return 1
    each = _WORKER_BYTES + sum(file.stat().st_size for file in model.files)
    return max(1, min(_cores(), int(0.8 * psutil.virtual_memory().available / each)))


class LocalWorkers:
    """Keeps its processes from run to run, since starting them can cost more than a run."""

    def __init__(self, count: int | None) -> None:
        self._count = count
        self._stack = ExitStack()
        self._started: dict[object, Executor] = {}

    def start(self, model: Model, *, may_fork: bool = False) -> tuple[Executor, int]:
        """Return an executor that suits the model, and its number of workers.

        `may_fork` says that the caller holds no lock, which a forked process would hold too.
        """
        workers = self._count or default_workers(model)
        if not model.can_travel:
            return InThisThread(), 1
        is_threaded = model.info.parallelism is Parallelism.THREADS
        threads = max(_cores() // workers, 1) if is_threaded else 1
        # Code that is not lidwh's may leave anything behind, so no other model comes after it.
        predictor = model.info.predictor
        is_foreign = predictor == custom.PREDICTOR or not predictor.startswith("lidwh.")
        key = (workers, threads, model.is_paid, is_foreign and repr(model))
        if key not in self._started:
            self.stop()
            made: AbstractContextManager[Executor]
            if model.is_paid:
                made = ThreadPoolExecutor(workers)
            elif may_fork and not (is_foreign or is_threaded) and _is_safe_to_fork():
                made = _forked_pool(workers)
            else:
                made = process_pool(workers, threads)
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
    import loky

    environment = _held_to(threads)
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


def _held_to(threads: int) -> dict[str, str]:
    return {f"{name}_NUM_THREADS": str(threads) for name in _THREAD_VARIABLES}


def _is_safe_to_fork() -> bool:
    """Another thread, even a library's, might hold a lock that the copy would never see freed."""
    return sys.platform == "linux" and psutil.Process().num_threads() == 1


@contextmanager
def _forked_pool(workers: int) -> Iterator[Executor]:
    """Copies of this process, which have its libraries loaded already."""
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    others, context = set(multiprocessing.active_children()), multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(workers, context, _start_forked, (os.getpid(),))
    try:
        yield pool
    finally:
        for process in set(multiprocessing.active_children()) - others:
            process.kill()
        pool.shutdown(cancel_futures=True)


def _start_forked(parent: int) -> None:
    os.environ.update(_held_to(1))
    worker.start(parent, uses_arrow=False)
