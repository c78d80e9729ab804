"""Runs lidwh commands on a scheduler and two workers, and kills one. Needs its own network.

Commands are parted by `then`. A folder `site` is served on port 8000, with faults. With `scheduler`
before the first command, it is the scheduler that is killed.
"""

import fcntl
import itertools
import socket
import struct
import subprocess
import sys
import time
from pathlib import Path

from mock_crawl import MockCrawl

ADDRESS = "tcp://127.0.0.1:8786"
SET_INTERFACE_FLAGS, UP = 0x8914, 1
PROGRESS = {
    "ingest": ["lidwh-data/staging/run-*/part-*", "lidwh-data/corpora/*/runs/*/shards/*"],
    "filter": ["kept/.lidwh-unfinished/journal/*"],
}

with socket.socket() as handle:
    fcntl.ioctl(handle, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP))

kills_scheduler = sys.argv[1] == "scheduler"
parts = itertools.groupby(sys.argv[1 + kills_scheduler :], lambda word: word == "then")
commands = [list(words) for is_between, words in parts if not is_between]
local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
worker = ["dask", "worker", ADDRESS, "--nthreads", "1", "--no-nanny", *local]
cluster = [subprocess.Popen(["dask", "scheduler", *local], stderr=subprocess.DEVNULL)]


def run(command):
    from distributed import Client

    if not (patterns := next((PROGRESS[word] for word in command[:2] if word in PROGRESS), None)):
        return subprocess.run(["lidwh", *command]).returncode
    while sum(process.poll() is None for process in cluster[1:]) < 2:
        cluster.append(victim := subprocess.Popen(worker, stderr=subprocess.DEVNULL))
    with Client(ADDRESS, timeout=60) as client:
        client.wait_for_workers(2, timeout=60)
    with subprocess.Popen(["lidwh", *command, "--scheduler", ADDRESS]) as running:
        while running.poll() is None:
            if 10 <= sum(len(list(Path().glob(pattern))) for pattern in patterns) < 60:
                (killed := cluster[0] if kills_scheduler else victim).kill()
                killed.wait()
                print("killed a worker mid-run", flush=True)
                break
            time.sleep(0.005)
    return running.returncode


try:
    with MockCrawl("site", 0.03, 8000):
        sys.exit(next(filter(None, map(run, commands)), 0))
finally:
    for process in cluster:
        process.kill()
