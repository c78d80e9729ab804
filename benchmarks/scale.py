"""Large warehouses and large datasets, made from the texts of a file.

python -m benchmarks.scale rows short_texts.parquet      # 10 million rows; 50 million predictions
python -m benchmarks.scale runs short_texts.parquet      # 2,000 runs
"""

import argparse
import shutil
import statistics
import tempfile
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa

from benchmarks.measure import LIDWH, run
from lidwh.exchange.table_import import store_import
from lidwh.ingest.prepare import prepare_dataset
from lidwh.ingest.readers.options import DatasetOptions
from lidwh.warehouse.catalog import current_datasets
from lidwh.warehouse.datasets import read_samples
from lidwh.warehouse.records import Provenance, RunKind
from lidwh.warehouse.store import Store

REPEATS = 15
ROWS = """
    copy (
        select text, language from range($rows // 100_000 + 1), read_parquet($data) limit $rows
    ) to $out
"""


def add_made_up_run(store, dataset, number):
    """Right on four rows in five; otherwise it names one of the next five languages."""
    generator, labels = np.random.default_rng(number), pa.array(dataset.gold_labels)

    def batches():
        for batch in read_samples(store, dataset, ["gold_label"], rows=250_000):
            gold = pa.compute.index_in(batch["gold_label"], labels).to_numpy()
            slip = generator.integers(1, 6, len(gold)) * (
                generator.random(len(gold)) > 0.8 - number / 200
            )
            said = labels.take((gold + slip) % len(labels))
            yield pa.record_batch(
                {"raw_label": said, "score": generator.random(len(gold), np.float32)}
            )

    made_up = Provenance(
        model=f"m{number}", kind=RunKind.TABLE, origin="made up", model_labels=dataset.gold_labels
    )
    store_import(store, dataset, batches(), made_up)


def time_leaderboard(folder, data):
    """Each time is taken straight after the ingest of a new dataset."""
    command, times = (LIDWH, "leaderboard", "-w", folder), []
    for number in range(REPEATS):
        source = draw(data, folder.parent / f"new{number}.parquet", 1000 + number)
        run(LIDWH, "ingest", "-w", folder, "-m", "cld2", "-d", source)
        times.append(run(*command).seconds)
    print(f"after an ingest: median {statistics.median(times):.2f} s, most {max(times):.2f} s")
    print(f"exact matching: {run(*command, '--matching', 'exact').seconds:.1f} s")
    seconds = run(*command, "--matching", "exact", "--no-intervals").seconds
    print(f"exact matching, no intervals: {seconds:.1f} s")
    shutil.rmtree(folder / "catalog")
    print(f"with the catalog to rebuild: {run(*command).seconds:.1f} s")


def draw(data, file, seed):
    query = f"from read_parquet(?) using sample 2000 rows (reservoir, {seed})"
    duckdb.sql(query, params=[str(data)]).to_parquet(str(file))
    return file


def rows(scratch, data):
    for size in (1_000_000, 10_000_000):
        source, folder = scratch / "rows.parquet", scratch / str(size)
        duckdb.execute(ROWS, {"data": str(data), "rows": size, "out": str(source)})
        ingest = run(LIDWH, "ingest", "-w", folder, "-m", "cld2", "-d", source, watch_memory=True)
        print(f"ingest of {size:,} rows: {ingest.seconds:.1f} s, peak {ingest.megabytes:.0f} MB")
    store = Store(folder)
    for number in range(4):
        add_made_up_run(store, current_datasets(store)["rows"], number)
    time_leaderboard(folder, data)


def runs(scratch, data):
    small, large = Store(scratch / "20"), Store(scratch / "2000")
    for store, datasets in ((small, 1), (large, 100)):
        store.create()
        for number in range(datasets):
            source = draw(data, scratch / f"d{number}.parquet", number)
            dataset = prepare_dataset(store, str(source), DatasetOptions())
            for model in range(20):
                add_made_up_run(store, dataset, model)
    time_leaderboard(large.root, data)

    times = {small: [], large: []}
    for number in range(REPEATS):  # In turn, since the machine's speed drifts.
        source = draw(data, scratch / f"more{number}.parquet", 2000 + number)
        for store, seconds in times.items():
            run(LIDWH, "ingest", "-w", store.root, "-m", "cld2", "-d", source)
            seconds.append(
                run(LIDWH, "languages", "-w", store.root, "-m", "m0", "-d", "d0").seconds
            )
    few, many = map(statistics.median, times.values())
    print(f"languages: {few:.2f} s at 20 runs, {many:.2f} s at 2,000: {many / few:.2f} times")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", choices=["rows", "runs"])
    parser.add_argument("data", type=Path)
    parser.add_argument("--keep", type=Path, help="Work in this folder, and keep it.")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        globals()[given.work](given.keep or Path(temporary), given.data)
