"""lidwh beside commonlid and beside a bare loop over each library.

python -m benchmarks.inference cld2 short_texts.parquet --peer PYTHON_WITH_COMMONLID
python -m benchmarks.inference pyfranc udhr_paragraphs.parquet
python -m benchmarks.inference profile short_texts.parquet --model lid.176.ftz
"""

import argparse
import json
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.measure import LIDWH, run
from lidwh import Warehouse
from lidwh.languages.labels import parse_label
from lidwh.predictors.base import without_controls

PEERS = Path(__file__).with_name("peers.py")


def ingest(scratch, model, data, *options, **watch):
    """Into a new warehouse, so that reading, storing and ranking all count."""
    shutil.rmtree(scratch / "w", ignore_errors=True)
    return run(LIDWH, "ingest", "-w", scratch / "w", "-m", model, "-d", data, *options, **watch)


def stored(scratch):
    return Warehouse(scratch / "w").sql(
        "select raw_label, score from predictions order by sample_id"
    )


def bytes_in(folder, pattern):
    return sum(path.stat().st_size for path in folder.rglob(pattern) if path.is_file())


def cld2(scratch, data, arguments):
    table = pq.read_table(data)
    codes = [parse_label(label).language for label in table["language"].to_pylist()]
    pq.write_table(pa.table({"text": table["text"], "language": codes}), scratch / "iso.parquet")

    def peer(**watch):
        shutil.rmtree(scratch / "c", ignore_errors=True)
        return run(
            arguments.peer, PEERS, "commonlid", scratch / "iso.parquet", scratch / "c", **watch
        )

    def ours(**watch):
        return ingest(scratch, "cld2", data, "--preprocess", "openlid", **watch)

    pairs = [(peer().seconds, ours().seconds) for _ in range(3)]
    theirs, mine = map(statistics.median, zip(*pairs, strict=True))
    print(f"commonlid {theirs:.1f} s, lidwh {mine:.2f} s: {theirs / mine:.1f} times faster")
    for name, measure, folder in [("commonlid", peer, "c"), ("lidwh", ours, "w/runs")]:
        megabytes = measure(watch_memory=True).megabytes
        each = bytes_in(scratch / folder, "*") / len(table)
        print(f"{name}: peak {megabytes:.0f} MB, {each:.1f} bytes a prediction")


def pyfranc(scratch, data, _):
    peer = run(sys.executable, PEERS, "pyfranc", data, "keep")
    mine = statistics.median(
        ingest(scratch, "pyfranc", data, "--preprocess", "none").seconds for _ in range(3)
    )
    labels = [label or "und" for label in stored(scratch)["raw_label"].to_pylist()]
    differ = sum(a != b for a, b in zip(labels, json.loads(peer.output)["answers"], strict=True))
    print(
        f"pyfranc {peer.seconds:.0f} s, lidwh {mine:.2f} s: {peer.seconds / mine:.0f} times faster"
    )
    print(f"labels that differ: {differ} of {len(labels):,}")


def profile(scratch, data, arguments):
    table = pq.read_table(data)
    table = table.take(np.random.default_rng(0).permutation(len(table))[:20_000])
    texts = [without_controls(text).replace("\n", " ") for text in table["text"].to_pylist()]
    cases = [
        ("cld2", "cld2", 20_000),
        ("pyfranc", "pyfranc", 500),
        (arguments.model, "fasttext", 20_000),
    ]
    for model, library, size in cases:
        sample = scratch / f"{library}.parquet"
        pq.write_table(
            pa.table({"text": texts[:size], "language": table["language"][:size]}), sample
        )
        extra = [model] if library == "fasttext" else []
        ratios = []
        for _ in range(7):
            bare = json.loads(run(sys.executable, PEERS, library, sample, "drop", *extra).output)[
                "seconds"
            ]
            [row] = Warehouse(scratch / "w").profile(model, sample, samples=size).to_pylist()
            ratios.append(row["samples_per_second"] / (size / bare))
        print(f"{library}: profiled at {statistics.median(ratios):.2f} of a bare loop's")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", choices=["cld2", "pyfranc", "profile"])
    parser.add_argument("data", type=Path)
    parser.add_argument("--peer", help="The Python of an environment that has commonlid 0.2.5.")
    parser.add_argument("--model", help="A fastText file, for profile.")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        globals()[given.work](Path(folder), given.data, given)
