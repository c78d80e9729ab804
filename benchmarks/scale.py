"""Large warehouses and large datasets, made from the texts of a file.

python -m benchmarks.scale rows short_texts.parquet      # 10 million rows; 50 million predictions
python -m benchmarks.scale runs short_texts.parquet      # 2,000 runs
"""

import argparse
import tempfile
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa

from benchmarks.measure import LIDWH, median_seconds, run
from lidwh.ingest.importing import store_run
from lidwh.ingest.prepare import prepare_dataset
from lidwh.ingest.readers.table import ReadOptions
from lidwh.warehouse.datasets import current_datasets, read_samples
from lidwh.warehouse.store import Store

ROWS = """
    copy (
        select text, language from range($rows // 100_000 + 1), read_parquet($data) limit $rows
    ) to $out
"""


def add_made_up_run(store, dataset, number):
    """Right on four rows in five; otherwise it names one of the next five languages."""
    generator, labels = np.random.default_rng(number), pa.array(dataset["gold_labels"])

    def batches():
        for batch in read_samples(store, dataset, 250_000, ["gold_label"]):
            gold = pa.compute.index_in(batch["gold_label"], labels).to_numpy()
            slip = generator.integers(1, 6, len(gold)) * (
                generator.random(len(gold)) > 0.8 - number / 200
            )
            said = labels.take((gold + slip) % len(labels))
            yield pa.record_batch(
                {"raw_label": said, "score": generator.random(len(gold), np.float32)}
            )

    facts = {"model": f"m{number}", "origin": "made up", "weights": "", "label_source": "iso"}
    store_run(store, dataset, batches(), **facts, model_labels=labels.to_pylist())


def time_leaderboard(folder, *options):
    command = (LIDWH, "leaderboard", "-w", folder, *options)
    first = run(*command).seconds

    def after_a_change():
        for cached in folder.glob("cache/*.arrow"):
            cached.unlink()
        return run(*command)

    changed, repeated = median_seconds(after_a_change), median_seconds(lambda: run(*command), 5)
    print(
        f"leaderboard {' '.join(options)}: {first:.2f} s with every bootstrap to do, "
        f"{changed:.2f} s after a change, {repeated:.2f} s when repeated"
    )


def rows(scratch, data):
    for size in (1_000_000, 10_000_000):
        source, folder = scratch / "rows.parquet", scratch / str(size)
        duckdb.execute(ROWS, {"data": str(data), "rows": size, "out": str(source)})
        ingest = run(LIDWH, "ingest", "-w", folder, "-m", "cld2", "-d", source, watch_memory=True)
        print(f"ingest of {size:,} rows: {ingest.seconds:.1f} s, peak {ingest.megabytes:.0f} MB")
    store = Store(folder)
    for number in range(4):
        add_made_up_run(store, current_datasets(store)["rows"], number)
    time_leaderboard(folder)


def runs(scratch, data):
    store = Store(scratch / "w")
    store.create()
    for number in range(100):
        source = scratch / f"d{number}.parquet"
        query = f"from read_parquet(?) using sample 2000 rows (reservoir, {number})"
        duckdb.sql(query, params=[str(data)]).to_parquet(str(source))
        dataset = prepare_dataset(store, str(source), ReadOptions())
        for model in range(20):
            add_made_up_run(store, dataset, model)
    time_leaderboard(store.root, "--dataset", "d0")
    time_leaderboard(store.root)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", choices=["rows", "runs"])
    parser.add_argument("data", type=Path)
    parser.add_argument("--keep", type=Path, help="Work in this folder, and keep it.")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        globals()[given.work](given.keep or Path(temporary), given.data)
