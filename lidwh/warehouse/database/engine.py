"""Opens DuckDB within lidwh's limits, and explains its errors."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from lidwh.errors import LidwhError
from lidwh.warehouse.store import Store

_MEMORY_MB = 600
_MEGABYTES_A_THREAD = 250  # Every thread has buffers that cannot be spilled.


def memory_limit() -> int:
    """The megabytes beyond which lidwh's own queries spill to disk."""
    given = os.environ.get("LIDWH_MEMORY_MB") or str(_MEMORY_MB)
    if not given.isdecimal():
        raise LidwhError(f"LIDWH_MEMORY_MB must be a whole number of megabytes, not {given!r}.")
    return int(given)


def open_duckdb(spill: Path, memory_mb: int | None) -> duckdb.DuckDBPyConnection:
    """Open an empty DuckDB in memory.

    Without a limit, DuckDB's own holds: most of the machine's memory.
    """
    config: dict[str, Any] = {"temp_directory": str(spill), "enable_external_file_cache": False}
    if memory_mb is not None:
        threads = max(1, min(os.cpu_count() or 1, memory_mb // _MEGABYTES_A_THREAD))
        config |= {"memory_limit": f"{memory_mb}MB", "threads": threads}
    connection = duckdb.connect(config=config)
    # In a notebook with no widgets the bar is off, and even turning it off is an error.
    with suppress(duckdb.InvalidInputException):
        connection.execute("set enable_progress_bar = false")
    return connection


@contextmanager
def explained(store: Store) -> Iterator[None]:
    """Turn DuckDB's errors into ours. Those of a streamed query arrive through Arrow."""
    try:
        yield
    except (duckdb.Error, pa.ArrowException, OSError) as error:
        if getattr(error, "errno", None):  # The system's own, which says what it needs to.
            raise
        advice = ""
        if "Out of Memory" in str(error):
            advice = "\nAllow more with the environment variable LIDWH_MEMORY_MB."
        elif str(store.root) in str(error) or "ZSTD" in str(error):
            advice = "\nRun `lidwh check`."
        raise LidwhError(f"{error}{advice}") from error


class ArrowStream:
    """Given an Arrow table as it is, DuckDB imports pandas, which costs more than most queries."""

    def __init__(self, table: pa.Table | pa.RecordBatchReader) -> None:
        self.__arrow_c_stream__ = table.__arrow_c_stream__
