"""Worker processes on this machine. They only schedule; the runner decides what is stored."""

import os
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

import loky
import psutil

from lidwh.ingest import worker
from lidwh.predictors.model import Model

# Each worker has a core to itself, so a library's own threads would only compete.
_ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS"], "1"
)
_WORKER_BYTES = 200_000_000


def default_workers(model: Model) -> int:
    """Every core, unless that many copies of the model would not fit in memory."""
    each = _WORKER_BYTES + (model.path.stat().st_size if model.path else 0)
    return max(1, min(int(loky.cpu_count()), int(0.8 * psutil.virtual_memory().available / each)))


@contextmanager
def local_pool(workers: int) -> Iterator[Executor]:
    # Unlike multiprocessing, loky does not run the calling script again in each worker.
    pool = loky.ProcessPoolExecutor(
        workers, initializer=worker.start, initargs=(os.getpid(),), env=_ONE_THREAD
    )
    try:
        yield pool
    finally:
        pool.shutdown(kill_workers=True)
