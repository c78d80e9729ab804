"""The time and peak memory of `lidwh build` with its default steps, and its content hash.

python benchmarks/build_scale.py short_texts.parquet --rows 5000000

Rows are the file's sentences, each followed by a word of its language, so that most are distinct.
Each build has a warehouse of its own, and so includes reading and storing the source.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import duckdb

from lidwh import Warehouse

ROWS = """
    copy (
        with texts as (
            select *, row_number() over (partition by kind, language order by text) - 1 as place
            from read_parquet($data)
        )
        select concat_ws(' ', sentences.text, words.text) as text, sentences.language
        from (from texts where kind = 'sentences') as sentences
        cross join range($rows // (select count(*) from texts where kind = 'sentences') + 1)
        left join (from texts where kind = 'single-words') as words
            on words.language = sentences.language and words.place = range
        limit $rows
    ) to $out
"""


def measure(source, warehouse):
    start = time.perf_counter()
    process = subprocess.Popen(["lidwh", "build", "built", "--source", source, "-w", warehouse])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("The build failed.")
    seconds = time.perf_counter() - start
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    built = Warehouse(warehouse).sql("select dataset_id from datasets where dataset = 'built'")
    cpu = usage.ru_utime + usage.ru_stime
    print(f"{seconds:.0f} s, {cpu:.0f} s of CPU, peak {megabytes:.0f} MB, hash {built[0][0]}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--builds", type=int, default=2)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        source = str(Path(scratch, "raw.parquet"))
        # A child's peak memory starts at its parent's, so this must stay small.
        with duckdb.connect(config={"memory_limit": "300MB", "temp_directory": scratch}) as maker:
            maker.execute(ROWS, {"data": arguments.data, "rows": arguments.rows, "out": source})
        for number in range(arguments.builds):
            measure(source, Path(scratch, f"warehouse-{number}"))
