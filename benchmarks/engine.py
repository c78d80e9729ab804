"""The n-gram engine on real text, in processor time on one thread, loading aside.

python -m benchmarks.engine forks FOLDER_OF_CORPORA lid.176.ftz NEW_PYTHON TURBO_PYTHON
python -m benchmarks.engine uses FOLDER_OF_CORPORA lid.176.ftz
python -m benchmarks.engine memory FOLDER_OF_CORPORA

The two Pythons have pyarrow, and fasttext-new or fasttext-turbo.
"""

import json
import os
import random
import statistics
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

import lidwh
from benchmarks.measure import LIDWH, run
from lidwh.languages.sources import PLAIN
from lidwh.predictors.choose import choose_model
from tests.helpers import news_documents, write_fasttext

PEERS = Path(__file__).with_name("peers.py")
ROUNDS = 3


def read_texts(path):
    """New strings each time, since Python remembers the UTF-8 of those that it has encoded."""
    return pq.read_table(path)["text"].to_pylist()


def write_shuffled(texts, path):
    lines = [text.replace("\n", " ") for text in texts]
    pq.write_table(pa.table({"text": random.Random(0).sample(lines, len(lines))}), path)
    return path


def glotlid_shape(scratch, folder, width):
    """Random weights, with GlotLID's buckets and labels, and 100,000 common words."""
    common = Counter(" ".join(read_texts(folder / "udhr_paragraphs.parquet")).split())
    words = [word for word, _ in common.most_common(100_000)]
    labels = [f"l{n}" for n in range(2102)]
    path = scratch / f"{width}.bin"
    return write_fasttext(path, labels, words=words, dimension=width, buckets=10**6)


def models(scratch, folder, lid176):
    yield "lid.176.ftz", Path(lid176).absolute()
    yield "GlotLID v4's shape", glotlid_shape(scratch, folder, 96)
    yield "GlotLID v3's shape", glotlid_shape(scratch, folder, 256)


def policy_of(scratch, model):
    """A loaded policy that keeps every answer of a model."""
    chosen = choose_model(str(model))
    member = {"model": str(model), "weights": chosen.weights, "preprocess": "none"}
    members = [member | {"label_source": PLAIN}]
    content = {"lidwh_policy": 1, "models": members, "other_labels": "keep", "verified": False}
    (path := scratch / "policy.json").write_text(json.dumps(content))
    policy = lidwh.load_policy(path)
    policy("Compile, if need be.")
    return policy


def timed(call, *arguments):
    started = time.process_time()
    result = call(*arguments)
    return time.process_time() - started, result


def forks(scratch, folder, lid176, new_python, turbo_python):
    """Beside the fastest forks of fastText, on shuffled web pages."""
    pages = write_shuffled(read_texts(folder / "web_pages.parquet"), scratch / "pages.parquet")
    peers = {"fasttext_new": new_python, "fasttext_turbo": turbo_python}
    for name, model in models(scratch, folder, lid176):
        policy, rounds = policy_of(scratch, model), {x: [] for x in [*peers, "lidwh"]}
        for _ in range(ROUNDS):
            for peer, python in peers.items():
                theirs = json.loads(run(python, PEERS, peer, pages, model).output)
                rounds[peer].append(theirs["seconds"])
            seconds, ours = timed(policy.label, read_texts(pages))
            rounds["lidwh"].append(seconds)
        medians = {who: statistics.median(each) for who, each in rounds.items()}
        ratio = min(medians[peer] for peer in peers) / medians["lidwh"]
        pairs = zip(ours, theirs["answers"], strict=True)
        same = sum(bool(x) and f"__label__{x.label}" == label for x, label in pairs)
        print(
            f"{name}: {', '.join(f'{who} {x:.2f} s' for who, x in medians.items())}; "
            f"{ratio:.1f} times as fast, with the same label for {same:,} of {len(ours):,} pages",
            flush=True,
        )


def uses(scratch, folder, lid176):
    """Other texts and other ways to call it."""
    pages = pa.array(read_texts(folder / "web_pages.parquet"))
    short = pa.array(read_texts(folder / "short_texts.parquet"))
    news = pa.array([each["text"] for each in news_documents(folder / "news.parquet")])
    for name, model in models(scratch, folder, lid176):
        policy = policy_of(scratch, model)
        whole, lines = (choose_model(f"{model}{x}").load() for x in ("", "+lines"))
        work = {
            **{f"web pages, k={k}": (whole.predict_arrow, pages, k) for k in (1, 2, 10)},
            "short texts": (whole.predict_arrow, short, 1),
            "news articles, by language": (whole.predict_arrow, news, 1),
            "news articles, +lines": (lines.predict_arrow, news, 1),
            "2,000 pages, one a call": (list, map(policy, pages[::18][:2000].to_pylist())),
            "2,000 short texts, one a call": (list, map(policy, short[::111][:2000].to_pylist())),
        }
        for use, call in work.items():
            print(f"{name}, {use}: {timed(*call)[0]:.2f} s", flush=True)

    empty_cache = os.environ | {"NUMBA_CACHE_DIR": str(scratch / "cache")}
    for use in ("first", "second"):
        measured = run(LIDWH, "predict", "-m", lid176, "Guten Tag", env=empty_cache)
        print(f"lidwh predict, {use} use: {measured.seconds:.1f} s")


def memory(scratch, folder):
    """The peak of an ingest, with shared pages counted once."""
    large, tiny = (
        glotlid_shape(scratch, folder, 256),
        write_fasttext(scratch / "m.bin", ["en", "de"]),
    )
    pages = folder / "web_pages.parquet"
    for name, model, workers in [
        ("GlotLID v3's shape", large, 1),
        ("GlotLID v3's shape", large, 2),
        ("A model of 16 kB", tiny, 2),
    ]:
        command = ["ingest", "-w", tempfile.mkdtemp(dir=scratch), "-m", model, "-d", pages]
        measured = run(LIDWH, *command, "--workers", workers, watch_memory=True)
        print(f"{name}, --workers {workers}: {measured.megabytes:.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        command = {"forks": forks, "uses": uses, "memory": memory}[sys.argv[1]]
        command(Path(temporary), Path(sys.argv[2]), *sys.argv[3:])
