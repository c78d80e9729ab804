"""The peak memory of commands on inputs that are large in one way each.

python -m benchmarks.memory short_texts.parquet
"""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.measure import LIDWH, run

MOST_MEGABYTES = 1200
BOTH = ("-m", "cld2", "-m", "cld2+best_effort")


def long_texts(rows: pa.Table, count: int, size: int) -> Iterator[pa.Table]:
    """Distinct texts of `size` bytes, each in one language."""
    joined = rows.group_by("language").aggregate([("text", "list")]).to_pylist()
    pools = [(row["language"], " ".join(row["text_list"]).encode()) for row in joined]
    pools = [(language, pool * (2 * size // len(pool) + 2)) for language, pool in pools]
    for first in range(0, count, 1000):
        chosen = [(n, *pools[n % len(pools)]) for n in range(first, min(first + 1000, count))]
        texts = [f"{n} {pool[n : n + size].decode(errors='ignore')}" for n, _, pool in chosen]
        yield pa.table({"text": texts, "language": [language for _, language, _ in chosen]})


def repeated(rows: pa.Table, count: int) -> pa.Table:
    return pa.concat_tables([rows] * (count // len(rows) + 1)).slice(0, count)


def cases(folder: Path, rows: pa.Table) -> Iterator[tuple[str, tuple[object, ...]]]:
    """Each command is run before the next input is made."""
    file = folder / "input.parquet"
    pq.write_table(pa.concat_tables(long_texts(rows, 20_000, 50_000)), file)
    title = "20,000 texts of 50 kB, two models"
    yield title, ("ingest", *BOTH, "-d", f"long={file}")
    yield title, ("agreement", "-d", "long", "--show", "samples")
    yield title, ("export", "-d", "long", "--out", folder / "o.parquet")
    yield title, ("export", "-d", "long", "--view", "samples", "--out", folder / "s.parquet")
    yield title, ("errors", "-d", "long", "-m", "cld2", "--texts")
    yield title, ("agreement", "-d", "long", "--show", "conflicts")
    yield title, ("datasets", "long")
    yield title, ("report", "-d", "long", "--texts", "--out", folder / "r.html")

    one = pa.DictionaryArray.from_arrays([0] * 8000, ["The kettle is warm. " * 10_000])
    same = pa.table({"text": one, "language": ["en"] * 8000})
    for kind in ("plain", "categorical"):
        pq.write_table(same, file, compression="zstd", store_schema=kind == "categorical")
        title = f"A file of {file.stat().st_size:,} bytes: one 200 kB text, 8,000 times"
        yield title, ("ingest", "-m", "cld2", "-d", f"{kind}={file}")

    pq.write_table(
        pa.concat_tables([repeated(rows, 500_000), *long_texts(rows, 8000, 100_000)]), file
    )
    yield "500,000 short rows, then 8,000 of 100 kB", ("ingest", "-m", "cld2", "-d", f"skew={file}")

    labels = [f"label{n % 19_000}" for n in range(57_000)]
    scores = [n % 97 / 97 for n in range(57_000)]
    texts = [f"text {n}" for n in range(57_000)]
    pq.write_table(pa.table({"text": texts, "gold": labels, "pred": labels, "score": scores}), file)
    title = "57,000 rows with 19,000 labels"
    yield title, ("import", file, "-m", "many", "-d", "many")
    yield title, ("thresholds", "-m", "many", "-d", "many")

    pq.write_table(repeated(rows, 2_000_000), file)
    title = "2 million short rows, two models"
    yield title, ("ingest", *BOTH, "-d", f"short={file}")
    yield title, ("ensemble", "cld2", "cld2+best_effort", "-d", "short")
    yield title, ("agreement", "-d", "short", "--show", "samples")
    yield title, ("agreement", "-d", "short", "--show", "against-gold")

    table = pq.read_table(file)
    corrected = pa.chunked_array([["zxx"], *table["language"].slice(1).chunks])
    pq.write_table(table.set_column(1, "language", corrected), file)
    yield f"{title}, one label corrected", ("ingest", *BOTH, "-d", f"short={file}")


def main(data: Path) -> None:
    rows = pq.read_table(data, columns=["text", "language"])
    rows = rows.cast(pa.schema({"text": pa.string(), "language": pa.string()}))
    peaks = []
    with tempfile.TemporaryDirectory() as scratch:
        for title, command in cases(Path(scratch), rows):
            measured = run(LIDWH, *command, "-w", Path(scratch, "w"), watch_memory=True)
            words = " ".join(str(word).replace(f"{scratch}/", "") for word in command)
            print(f"{title} | {words} | {measured.megabytes:.0f} MB | {measured.seconds:.0f} s")
            peaks.append(measured.megabytes)
    sys.exit(f"A peak is over {MOST_MEGABYTES:,} MB." if max(peaks) > MOST_MEGABYTES else 0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    main(parser.parse_args().data)
