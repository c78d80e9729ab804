"""Measures models, each in a process of its own, and stores the results."""

import logging
import platform
import random
from collections.abc import Sequence
from pathlib import Path

import psutil

from lidwh.analysis.profiler import measure
from lidwh.errors import LidwhError
from lidwh.ingest.job import cause, choose_models
from lidwh.ingest.pool import process_pool
from lidwh.ingest.runner import model_name
from lidwh.queries.reader import Reader
from lidwh.warehouse.profiles import store_profile
from lidwh.warehouse.schemas import DatasetRecord
from lidwh.warehouse.sql_files import read_sql
from lidwh.warehouse.store import Store

log = logging.getLogger(__name__)

_TEXTS = """
    select text, n_chars, gold as language
    from samples
    where dataset = ? and sample_id in (select unnest(?)) and text is not null
    order by sample_id
"""


def profile(
    store: Store,
    reader: Reader,
    specs: Sequence[str],
    dataset: DatasetRecord,
    samples: int,
    seconds: float,
    threads: int,
) -> tuple[list[str], list[str]]:
    """Return the ids of the new profiles, and a message for each model that failed."""
    parameters = {"dataset_id": dataset["dataset_id"], "size": samples, "seed": 0}
    ids = [row for (row,) in reader.tuples(read_sql("commit/stratified_sample.sql"), parameters)]
    rows = reader.rows(_TEXTS, [dataset["dataset"], ids])
    if not rows:
        raise LidwhError(f"{dataset['dataset']} was imported without its texts.")
    random.Random(0).shuffle(rows)  # A slow model's time may run out before the last row.
    texts = [row.pop("text") for row in rows]

    models, failures = choose_models(specs, None)
    profile_ids = []
    for model in models:
        log.info(f"Measuring {model.title}.")
        try:
            with process_pool(1, threads) as pool:
                measured = pool.submit(measure, model, texts, seconds).result()
        except Exception as error:
            failures.append(f"{model.title} failed: {cause(error)}")
            continue
        timed = zip(rows, measured.pop("milliseconds"), strict=False)
        record = measured | {
            "model": model_name(store, model),
            "dataset": dataset["dataset"],
            "weights": model.weights,
            "library": model.info.library(),
            "threads": threads,
            "hardware": hardware(),
            "timings": [row | {"ms": ms} for row, ms in timed],
        }
        profile_ids.append(store_profile(store, record))
    return profile_ids, failures


def hardware() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    processor = next(names, platform.processor() or platform.machine())
    memory = psutil.virtual_memory().total / 2**30
    return f"{processor}, {psutil.cpu_count()} cores, {memory:.0f} GiB, {platform.system()}"
