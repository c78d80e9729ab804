"""The compiled fastText engine beside fasttext-predict in a loop, on a core each, loading aside.

python -m benchmarks.engine FOLDER_OF_CORPORA lid.176.ftz
"""

import random
import statistics
import sys
import tempfile
import time
from collections import Counter, deque
from pathlib import Path

import fasttext
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.measure import LIDWH, run
from lidwh.predictors.adapters.fasttext import load_fasttext
from tests.helpers import news_documents, write_fasttext

LIBRARY_SECONDS = 3


def engine_seconds(model, texts):
    """A new engine, so that it has seen none of the words."""
    engine, array = load_fasttext(model), pa.array(texts)
    engine.predict([""])
    started = time.perf_counter()
    engine.predict_arrow(array, 1)
    return time.perf_counter() - started


def library_seconds(predict, texts, step):
    """It keeps nothing from text to text, so every n-th one stands for all."""
    started = time.perf_counter()
    deque(map(predict, texts[::step]), maxlen=0)
    return step * (time.perf_counter() - started)


def compare(name, model, corpora):
    predict = fasttext.load_model(str(model)).predict
    for corpus, texts in corpora.items():
        step = 1 + int(library_seconds(predict, texts, 101) / LIBRARY_SECONDS)
        shuffled = random.Random(0).sample(texts, len(texts))
        rounds = [
            [
                library_seconds(predict, texts, step),
                *(engine_seconds(model, x) for x in (texts, shuffled)),
            ]
            for _ in range(3)
        ]
        theirs, ours, mixed = map(statistics.median, zip(*rounds, strict=True))
        print(
            f"{name}, {corpus}: library {theirs:.1f} s, lidwh {ours:.2f} s, "
            f"{theirs / ours:.1f} times faster; shuffled {theirs / mixed:.1f}"
        )


def peak(scratch, model, data, workers):
    command = ["ingest", "-w", tempfile.mkdtemp(dir=scratch), "-m", model, "-d", data]
    return round(run(LIDWH, *command, "--workers", workers, watch_memory=True).megabytes)


def main(folder, lid176, scratch):
    documents = news_documents(folder / "news.parquet")
    corpora = {
        name: pq.read_table(folder / f"{name}.parquet")["text"].to_pylist()
        for name in ("udhr_paragraphs", "short_texts")
    } | {"news documents": [each["text"] for each in documents]}
    corpora = {name: [x.replace("\n", " ") for x in texts] for name, texts in corpora.items()}
    common = Counter(" ".join(corpora["udhr_paragraphs"]).split()).most_common(100_000)
    labels, words = [f"l{n}" for n in range(2102)], [word for word, _ in common]
    large = write_fasttext(scratch / "m.bin", labels, words=words, dimension=256, buckets=10**6)
    compare("lid.176.ftz", lid176, corpora)
    compare("GlotLID's shape", large, corpora)

    udhr = folder / "udhr_paragraphs.parquet"
    print(
        "GlotLID's shape, MB with 1 and 2 workers:", [peak(scratch, large, udhr, n) for n in (1, 2)]
    )
    pq.write_table(pa.Table.from_pylist(documents), news := scratch / "documents.parquet")
    tiny = write_fasttext(scratch / "tiny.bin", ["en", "de"])
    print("A model of 16 kB on the news documents, MB:", peak(scratch, tiny, news, 2))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(*map(Path, sys.argv[1:]), Path(temporary))
