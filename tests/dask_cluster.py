"""Runs a lidwh command on a scheduler and two workers, and kills one. Needs its own network."""

import fcntl
import socket
import struct
import subprocess
import sys
import time
from pathlib import Path

ADDRESS = "tcp://127.0.0.1:8786"
SET_INTERFACE_FLAGS, UP = 0x8914, 1

with socket.socket() as handle:
    fcntl.ioctl(handle, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP))

local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
worker = ["dask", "worker", ADDRESS, "--nthreads", "1", "--no-nanny", *local]
cluster = [subprocess.Popen(each) for each in (["dask", "scheduler", *local], worker, worker)]
try:
    from distributed import Client

    with Client(ADDRESS, timeout=60) as client:
        client.wait_for_workers(2, timeout=60)
    ingest = subprocess.Popen(["lidwh", *sys.argv[1:], "--scheduler", ADDRESS])
    cluster.append(ingest)
    while ingest.poll() is None:
        done = ("staging/run-*/part-*", "corpora/*/runs/*/shards/*")
        if 10 <= sum(len(list(Path("lidwh-data").glob(pattern))) for pattern in done) < 60:
            cluster[1].kill()
            print("killed a worker mid-run")
            break
        time.sleep(0.005)
    sys.exit(ingest.wait(120))
finally:
    for process in cluster:
        process.kill()
