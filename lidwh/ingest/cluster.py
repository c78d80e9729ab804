"""Workers on an existing Dask cluster. Like local ones, they get texts and return labels."""

import asyncio
import logging
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future
from contextlib import contextmanager
from typing import Any

from lidwh.errors import LidwhError
from lidwh.predictors.model import Model
from lidwh.version import VERSION

log = logging.getLogger(__name__)

_CONNECT_SECONDS = 10

_checked: dict[str, Model] = {}


class Cluster(Executor):
    """Submits functions to Dask. A model, as the first argument, is checked on the worker."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self.threads = max(sum(client.nthreads().values()), 1)

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **_: Any) -> Future[Any]:
        """Have one of the cluster's workers call a function."""
        if isinstance(arguments[0], Model):
            function, arguments = _call, (_versions(arguments[0]), function, *arguments)
        task = self._client.submit(function, *arguments, pure=False)
        return asyncio.run_coroutine_threadsafe(_outcome(task), self._client.loop.asyncio_loop)


async def _outcome(task: Any) -> Any:
    """Dask's own executor would wait for ever if the scheduler died while sending a result."""
    try:
        return await task
    except (CancelledError, OSError) as error:
        if task.status == "error":  # The function raised it.
            raise
        raise asyncio.CancelledError from error


@contextmanager
def connect_cluster(address: str) -> Iterator[Cluster]:
    """Connect to the Dask scheduler at an address."""
    try:
        from distributed import Client
    except ImportError:
        raise LidwhError(
            '--scheduler needs Dask. In a clone of lidwh: pip install ".[dask]"'
        ) from None
    if not log.isEnabledFor(logging.DEBUG):  # It logs tracebacks for what is explained below.
        for name in ("distributed", "distributed.client"):
            logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise LidwhError(f"no Dask scheduler answers at {address} ({error}).") from error
    with client:
        try:
            yield Cluster(client)
        except Exception as error:
            if client.status == "running" and not isinstance(error, CancelledError):
                raise
            raise LidwhError(
                f"the Dask scheduler at {address} was lost. The finished parts are stored. "
                "Run the same command again to resume."
            ) from error


def _versions(model: Model) -> str:
    return f"lidwh {VERSION}, {model.info.library()}, weights {model.weights}"


def _call(expected: str, function: Callable[..., Any], model: Model, *arguments: Any) -> Any:
    """The worker fetches the weights itself, and must have what the run's record will claim."""
    key = repr(model)
    if key not in _checked or _checked[key].has_changed():
        here = model.fetch()
        if _versions(here) != expected:
            raise LidwhError(f"a worker has {_versions(here)}, and this machine has {expected}.")
        _checked[key] = here
    return function(_checked[key], *arguments)
