"""This lidwh beside another version of it, on the same work.

python -m benchmarks.release small OTHER_LIDWH
python -m benchmarks.release corpora OTHER_LIDWH --data FOLDER_OF_CORPORA --model lid.176.ftz
python -m benchmarks.release rows OTHER_LIDWH --data FOLDER_OF_CORPORA    # 10 million predictions
python -m benchmarks.release runs OTHER_LIDWH --data FOLDER_OF_CORPORA    # 2,000 runs

OTHER_LIDWH is the other version's `lidwh` command, with its `python` beside it.
"""

import argparse
import shutil
import statistics
import tempfile
from importlib.resources import files
from pathlib import Path

import duckdb

from benchmarks.measure import LIDWH, run
from benchmarks.scale import ROWS, add_made_up_run, draw
from lidwh.ingest.prepare import prepare_dataset
from lidwh.ingest.readers.options import DatasetOptions
from lidwh.warehouse.store import Store

SHELL = files("duckdb_cli") / "duckdb"
EIGHT_ROWS = "text,label\n" + "".join(f"The kettle is warm at {n} o'clock.,en\n" for n in range(8))
SECOND_SCORE = """
import time, lidwh
for gold in ("en de fr nl", "es it pl sv"):
    started = time.perf_counter()
    lidwh.score(gold.split() * 250, gold.split()[:2] * 500)
print(time.perf_counter() - started)
"""


class Pair:
    """Each version has its own warehouse. They take turns, since the machine's speed drifts."""

    def __init__(self, scratch, other):
        self.scratch = scratch
        self.sides = [(other, scratch / "other"), (LIDWH, scratch / "own")]

    def compare(self, title, measure, rounds=3):
        times = [[measure(*side) for side in self.sides] for _ in range(rounds)]
        theirs, mine = map(statistics.median, zip(*times, strict=True))
        print(f"{title}: {theirs:.2f} s, {mine:.2f} s, {theirs / mine:.1f} times", flush=True)

    def command(self, *words, rounds=3, is_first=False):
        def measure(lidwh, folder):
            if is_first:
                shutil.rmtree(folder, ignore_errors=True)
            return run(lidwh, *words, "-w", folder).seconds

        self.compare(" ".join(Path(str(word)).name for word in words), measure, rounds)

    def shell(self, query):
        self.compare(query, lambda _, folder: run(SHELL, folder / "lidwh.duckdb", query).seconds)

    def share_own_warehouse(self):
        """Each version derives what it needs before it is timed."""
        (other, theirs), (_, own) = self.sides
        shutil.copytree(own, theirs)
        run(other, "runs", "-w", theirs)
        print(f"deriving every table: {run(LIDWH, 'check', '-w', own).seconds:.0f} s")


def small(pair, _):
    (eight := pair.scratch / "eight.csv").write_text(EIGHT_ROWS)
    pair.command("ingest", "-m", "cld2", "-d", eight, rounds=7, is_first=True)
    pair.command("ingest", "-m", "cld2", "-m", "pyfranc", rounds=7, is_first=True)

    def second_score(lidwh, _):
        python = Path(lidwh).with_name("python")
        return float(run(python, "-c", SECOND_SCORE, cwd=pair.scratch).output)

    pair.compare("lidwh.score, a second call", second_score)
    questions(pair, "udhr_excerpts", "pyfranc")


def corpora(pair, given):
    models = ("cld2", "cld3", "langid", "pyfranc", given.model.absolute())
    names = ("udhr_paragraphs", "short_texts", "news")
    words = [word for model in models for word in ("-m", model)]
    words += [word for name in names for word in ("-d", given.data / f"{name}.parquet")]
    pair.command("ingest", *words, rounds=1)
    pair.shell("from leaderboard")
    pair.shell("from leaderboard(matching := 'exact', max_length := 100)")
    for options in (
        "--matching exact",
        "--max-length 100",
        "--scenario shared",
        "--languages en,de",
    ):
        pair.command("leaderboard", *options.split())
    questions(pair, "news", "langid")


def questions(pair, dataset, rival):
    pair.command("compare", "cld2", rival, "-d", dataset)
    pair.command("report", "--out", pair.scratch / "report.html", "--overwrite")
    pair.command("export", "-d", dataset, "--out", pair.scratch / "rows.parquet", "--overwrite")
    for words in ("leaderboard", "runs", "datasets", "check"):
        pair.command(words)
    for words in ("languages", "errors", "thresholds", "breakdown --by script"):
        pair.command(*words.split(), "-m", "cld2", "-d", dataset)
    for words in ("agreement -d", "recommend -d", "labels", "datasets"):
        pair.command(*words.split(), dataset)
    pair.command("sql", "select model, avg(correct::int) from predictions group by model")


def rows(pair, given):
    (store := Store(pair.sides[1][1])).create()
    source, data = pair.scratch / "rows.parquet", given.data / "short_texts.parquet"
    duckdb.execute(ROWS, {"data": str(data), "rows": 2_000_000, "out": str(source)})
    dataset = prepare_dataset(store, str(source), DatasetOptions())
    for number in range(5):
        add_made_up_run(store, dataset, number)
    pair.share_own_warehouse()
    pair.command("leaderboard", "--matching", "exact")


def runs(pair, given):
    (store := Store(pair.sides[1][1])).create()
    texts = given.data / "short_texts.parquet"
    for number in range(100):
        source = draw(texts, pair.scratch / f"d{number}.parquet", number)
        dataset = prepare_dataset(store, str(source), DatasetOptions())
        for model in range(20):
            add_made_up_run(store, dataset, model)
    pair.share_own_warehouse()
    pair.command("leaderboard", "--matching", "exact", rounds=1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", choices=["small", "corpora", "rows", "runs"])
    parser.add_argument("other")
    parser.add_argument("--data", type=Path)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--keep", type=Path, help="Work in this folder, and keep it.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        both = Pair(arguments.keep or Path(temporary), arguments.other)
        globals()[arguments.work](both, arguments)
