"""Measures models, each in a process of its own, and stores the results."""

import logging
import platform
import random
from collections.abc import Sequence
from pathlib import Path

import psutil
import pyarrow as pa
import pyarrow.compute as pc

from lidwh.errors import LidwhError
from lidwh.ingest.datasets.registry import DEFAULT_DATASET
from lidwh.ingest.job import cause, choose_models, make_ready
from lidwh.ingest.naming import model_name
from lidwh.ingest.pool import process_pool
from lidwh.ingest.prepare import prepare_dataset
from lidwh.ingest.readers.options import DatasetOptions
from lidwh.ingest.subsets import stratified_rows
from lidwh.support.paths import as_typed
from lidwh.warehouse.catalog import Catalog, where
from lidwh.warehouse.database.connection import Database
from lidwh.warehouse.database.sql_files import whole_view
from lidwh.warehouse.datasets import read_samples
from lidwh.warehouse.profiles import store_profile
from lidwh.warehouse.records import Dataset
from lidwh.warehouse.schemas import Row
from lidwh.warehouse.store import Store
from lidwh.workflows.profile.timing import measure
from lidwh.workflows.shell_tables import changing, update_if_possible

log = logging.getLogger(__name__)


def profile(
    store: Store, names: list[str], datasets: list[str], samples: int, seconds: float, threads: int
) -> pa.Table:
    """Measure some models, or else all that have run on the dataset, and store the results."""
    if min(samples, threads) < 1 or not seconds > 0:
        raise LidwhError("samples, seconds and threads must be above 0.")
    with changing(store):
        make_ready(store)
        dataset = prepare_dataset(store, next(iter(datasets), DEFAULT_DATASET), DatasetOptions())
    catalog = Catalog.open(store)
    runs = reversed(catalog.runs_where(dataset_id=dataset.dataset_id))
    latest = {run.model: run.spec for run in runs}
    known = {model: as_typed(spec) for model in sorted(latest) if (spec := latest[model])}
    specs = [known.get(name, name) for name in names] or list(known.values())
    rows = _sample_rows(catalog, dataset, samples)
    ids, failures = _measure_each(store, specs, dataset, rows, seconds, threads)
    if failures:
        raise LidwhError("\n".join([*failures, f"{len(ids)} other profiles were stored."]))
    with Database(Catalog.open(store)) as database:
        table = where(database.table(whole_view("profiles")), "profile_id", ids)
    return table.sort_by([("samples_per_second", "descending")])


def _sample_rows(catalog: Catalog, dataset: Dataset, samples: int) -> list[Row]:
    drawn = stratified_rows(catalog, dataset, samples, seed=0)
    languages = dict(zip(*drawn.to_pydict().values(), strict=True))
    rows = [
        {"text": row["text"], "n_chars": row["n_chars"], "language": languages[row["sample_id"]]}
        for batch in read_samples(catalog.store, dataset, ["sample_id", "text", "n_chars"])
        for row in batch.filter(pc.is_in(batch["sample_id"], drawn["sample_id"])).to_pylist()
        if row["text"] is not None
    ]
    if not rows:
        raise LidwhError(f"{dataset.dataset} was imported without its texts.")
    random.Random(0).shuffle(rows)  # A slow model's time may run out before the last row.
    return rows


def _measure_each(
    store: Store,
    specs: Sequence[str],
    dataset: Dataset,
    rows: list[Row],
    seconds: float,
    threads: int,
) -> tuple[list[str], list[str]]:
    """Return the ids of the new profiles, and a message for each model that failed."""
    texts = [row.pop("text") for row in rows]
    models, failures = choose_models(specs, None)
    profile_ids = []
    for model in models:
        log.info(f"Measuring {model.title}.")
        try:
            with process_pool(1, threads, uses_arrow=False) as pool:
                measured = pool.submit(measure, model, texts, seconds).result()
        except Exception as error:
            failures.append(f"{model.title} failed: {cause(error)}")
            continue
        timed = zip(rows, measured.pop("milliseconds"), strict=False)
        record = measured | {
            "model": model_name(store, model),
            "dataset": dataset.dataset,
            "dataset_id": dataset.dataset_id,
            "weights": model.weights,
            "library": model.info.library(),
            "threads": threads,
            "hardware": ", ".join(filter(None, [hardware(), measured.get("gpu")])),
            "timings": [row | {"ms": ms} for row, ms in timed],
        }
        profile_ids.append(store_profile(store, record))
        update_if_possible(store)  # Now, so that it runs beside no measurement.
    return profile_ids, failures


def hardware() -> str:
    """Describe this machine in one line."""
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    processor = next(names, platform.processor() or platform.machine())
    memory = psutil.virtual_memory().total / 2**30
    return f"{processor}, {psutil.cpu_count()} cores, {memory:.0f} GiB, {platform.system()}"
