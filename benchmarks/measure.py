"""Times whole processes."""

import contextlib
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import psutil

LIDWH = str(Path(sys.executable).with_name("lidwh"))


class Measured(NamedTuple):
    seconds: float
    megabytes: float  # The peak over the process and its children, with shared pages counted once.
    output: str


def run(*command, watch_memory=False, **options) -> Measured:
    """Watching memory slows a process a little, so it is done only where it is reported."""
    peak, started = 0, time.perf_counter()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(list(map(str, command)), **pipes, **options) as process:
        while True:
            try:
                output, errors = process.communicate(timeout=0.05 if watch_memory else None)
                break
            except subprocess.TimeoutExpired:
                with contextlib.suppress(psutil.Error):
                    parent = psutil.Process(process.pid)
                    family = [parent, *parent.children(recursive=True)]
                    peak = max(peak, sum(each.memory_full_info().pss for each in family))
    if process.returncode:
        sys.exit(f"{command} failed:\n{errors}")
    return Measured(time.perf_counter() - started, peak / 1e6, output)
