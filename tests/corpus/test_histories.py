"""Whatever is done to a corpus, in whatever order, no work is lost and the output is right."""

import contextlib
import os
import random
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from lidwh import LidwhError
from tests.corpus.helpers import (
    MODEL,
    files_in,
    read_and_judge,
    read_lines,
    repack,
    write_lines,
    write_model,
)

# The command, which is killed just before it renames or deletes a file for the Nth time.
KILLED = """
import os, sys
from concurrent.futures import ThreadPoolExecutor
from lidwh.cli.app import main
from lidwh.corpus import tasks
from lidwh.ingest import pool

tasks.process_pool = pool.process_pool = lambda *_: ThreadPoolExecutor(1)
left = int(sys.argv.pop(1))

def count(event, arguments):
    global left
    if event in ("os.rename", "os.remove") and any(x in str(arguments) for x in ("corpora", "kept", "rest")):
        if (left := left - 1) < 0:
            os.kill(os.getpid(), 9)

sys.addaudithook(count)
main()
"""
PACKINGS = [".jsonl", ".jsonl.gz", ".json", ".zst"]
FILTER = ["corpus", "filter", "c", "--policy", "p.json", "--out", "kept", "--removed", "rest"]


class History:
    """Does things to a corpus, and keeps its own account of what must then be true."""

    def __init__(self, warehouse, seed):
        self.warehouse, self.draw, self.made = warehouse, random.Random(seed), 0
        self.folder, self.gone = Path("c"), []
        self.labelled = set()  # The texts of each shard that an ingest has finished.
        self.maybe_labelled = set()  # Those that a killed one saw.
        self.judged = set()
        self.kills = self.filters = 0

    def shards(self):
        return sorted(path for path in self.folder.rglob("*") if path.is_file())

    def contents(self):
        return [tuple(row["text"] for row in read_lines(path)) for path in self.shards()]

    def new_name(self):
        self.made += 1
        return (
            self.folder / self.draw.choice(["", "sub"]) / f"{self.made}{self.draw.choice(PACKINGS)}"
        )

    def new_rows(self, count):
        rows, has_ids = [], self.draw.random() < 0.3
        for _ in range(count):
            self.made += 1
            words = map(self.draw.choice, [["cy", "so"], ["0.2", "0.9"], ["right", "wrong"]])
            text = {"text": f"{' '.join(words)} {self.made}"}
            rows.append(text | {"id": f"d{self.made}"} if has_ids else text)
        return rows

    def add(self):
        is_back = self.gone and self.draw.random() < 0.5
        write_lines(self.new_name(), self.gone.pop() if is_back else self.new_rows(6))

    def change(self):
        rows = read_lines(path := self.draw.choice(self.shards()))
        place = self.draw.randrange(len(rows))
        write_lines(
            path, [*rows[:place], *self.new_rows(1), *rows[place + self.draw.randrange(2) :]]
        )

    def rename(self):
        old = self.draw.choice(self.shards())
        os.renames(old, self.new_name().parent / f"{self.made}{''.join(old.suffixes)}")

    def repack(self):
        repack(self.draw.choice(self.shards()), self.new_name())

    def remove(self):
        if len(self.shards()) > 1:
            self.gone.append(read_lines(path := self.draw.choice(self.shards())))
            path.unlink()

    def move(self):
        self.made += 1
        self.folder = shutil.copytree(
            old := self.folder, Path(f"c{self.made}"), copy_function=shutil.copy
        )
        self.ingest()
        shutil.rmtree(old)

    def mistype(self):
        before = files_in(self.warehouse.path / "corpora")
        with pytest.raises(LidwhError):
            self.warehouse.ingest(MODEL, corpus=f"c={self.folder}", text_column="txet")
        assert files_in(self.warehouse.path / "corpora") == before

    def kill(self):
        self.draw.choice([self.add, self.repack, self.change])()
        if is_filter := self.draw.random() < 0.5:
            self.ingest()
        command = FILTER if is_filter else ["ingest", "-m", MODEL, "--corpus", "c"]
        done = subprocess.run(
            [sys.executable, "-c", KILLED, str(self.draw.randrange(5)), *command],
            capture_output=True,
        )
        assert done.returncode in (0, -signal.SIGKILL), done.stderr
        self.kills += done.returncode != 0
        self.maybe_labelled.update(self.contents())

    def ingest(self):
        new = [texts for texts in self.contents() if texts not in self.labelled]
        [outcome] = self.warehouse.ingest(MODEL, corpus=f"c={self.folder}")
        assert (
            sum(len(x) for x in new if x not in self.maybe_labelled)
            <= outcome.inferred
            <= sum(map(len, new))
        )
        self.labelled.update(new)
        present = [text for texts in self.contents() for text in texts]
        query = "select sum(documents), sum(judged) from purity"
        [counts] = self.warehouse.sql(query).to_pylist()
        assert list(counts.values()) == [len(present), len(self.judged.intersection(present))]

    def judge(self):
        self.ingest()
        try:
            shown = read_and_judge(self.warehouse, rows=3, seed=self.made)
        except LidwhError as error:
            assert "left to draw" in str(error)
            return
        assert not self.judged.intersection(shown)
        self.judged.update(shown)
        assert len(self.warehouse.sql("from verdicts")) == len(self.judged)

    def filter(self):
        if not self.labelled.issuperset(self.contents()):
            with contextlib.suppress(LidwhError):
                self.warehouse.corpus_filter("c", "p.json", "kept", removed="rest")
                assert (self.labelled | self.maybe_labelled).issuperset(self.contents())
            self.ingest()
        counts = self.warehouse.corpus_filter("c", "p.json", "kept", removed="rest")
        self.filters += 1
        fresh = Path(f"fresh{self.filters}")
        assert (
            self.warehouse.corpus_filter("c", "p.json", fresh / "a", removed=fresh / "b") == counts
        )
        assert (files_in("kept"), files_in("rest")) == (
            files_in(fresh / "a"),
            files_in(fresh / "b"),
        )
        written = [
            row["text"] for path in Path("kept").glob("[!.]*/**/*.*") for row in read_lines(path)
        ]
        assert sorted(written) == sorted(
            x for texts in self.contents() for x in texts if " 0.9 " in x
        )
        assert sum(counts["kept"].to_pylist()) == len(written)


@pytest.mark.usefixtures("in_process")
@pytest.mark.parametrize(
    "seed", [0, 1, *(pytest.param(n, marks=pytest.mark.heavy) for n in range(2, 40))]
)
def test_no_history_loses_work_or_leaves_wrong_output(warehouse, seed):
    write_model()
    history = History(warehouse, seed)
    for step in ("add", "add", "add", "judge"):
        getattr(history, step)()
    warehouse.corpus_policy("c", threshold=0.5, out="p.json")
    steps = [
        "add",
        "change",
        "rename",
        "repack",
        "remove",
        "mistype",
        "kill",
        "ingest",
        "judge",
        "filter",
    ] * 2 + [
        "move",
        "filter",
    ]
    history.draw.shuffle(steps)
    for step in [*steps, "filter", "ingest"]:
        print(step)
        getattr(history, step)()
    while not history.kills:
        history.kill()
        history.filter()
    assert history.judged
