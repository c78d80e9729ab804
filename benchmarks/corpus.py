"""Labelling, judging and filtering a corpus.

python -m benchmarks.corpus speed web_pages.parquet lid.176.ftz PYTHON_WITH_DATATROVE
python -m benchmarks.corpus scale short_texts.parquet lid.176.ftz
"""

import gzip
import json
import random
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import pyarrow.parquet as pq

from benchmarks.measure import LIDWH, run
from lidwh import Warehouse
from tests.crawl import fill_in, write_shards

PEER = Path(__file__).with_name("datatrove_peer.py")
THRESHOLD, COPIES = 0.65, 8


def label_and_filter(scratch, corpus, model, **watch):
    common = ["-w", scratch / f"w-{corpus.name}"]
    policy, two = scratch / f"{corpus.name}.json", ["--workers", 2]
    commands = [
        ["ingest", "-m", model, "--corpus", corpus, *two],
        ["corpus", "policy", corpus.name, "--threshold", THRESHOLD, "--out", policy],
        [
            "corpus",
            "filter",
            corpus.name,
            "--policy",
            policy,
            "--out",
            scratch / f"kept-{corpus.name}",
            *two,
        ],
    ]
    return [run(LIDWH, *command, *common, **watch) for command in commands]


def kept_ids(folder):
    lines = (line for path in folder.rglob("*.gz") for line in gzip.open(path))  # noqa: SIM115
    return {json.loads(line)["id"] for line in lines}


def speed(scratch, pages, model, python):
    """Each shard has all the pages, in an order of its own."""
    documents = pq.read_table(pages, columns=["text"]).to_pylist()
    for copy in range(COPIES):
        random.Random(copy).shuffle(documents)
        own = [each | {"id": f"{copy}-{n}"} for n, each in enumerate(documents)]
        write_shards(scratch / "pages" / str(copy), own, 1)
    peer = run(python, PEER, scratch / "pages", scratch / "theirs", model)
    steps = [each.seconds for each in label_and_filter(scratch, scratch / "pages", model)]
    print(
        f"datatrove {peer.seconds:.1f} s; lidwh {' + '.join(f'{x:.1f}' for x in steps)} s: "
        f"{peer.seconds / sum(steps):.1f} times faster"
    )
    theirs, ours = kept_ids(scratch / "theirs"), kept_ids(scratch / "kept-pages")
    scores = Warehouse(scratch / "w-pages").sql("select id, score from corpus_predictions")
    gaps = [
        abs(x["score"] - THRESHOLD)
        for x in scores.to_pylist()
        if (x["id"] in theirs) != (x["id"] in ours)
    ]
    print(f"kept {len(theirs):,} and {len(ours):,}; the others miss the threshold by: {gaps}")
    print(f"{sum(len(x['text'].encode()) for x in documents) * COPIES / 1e6:.0f} MB of text")


def scale(scratch, short_texts, model):
    texts = pq.read_table(short_texts)["text"].to_pylist()
    for millions in (1, 10):
        corpus = scratch / f"m{millions}"
        for part in range(millions):
            numbers = range(part * 10**6, (part + 1) * 10**6)
            own = [
                {
                    "id": f"d{n}",
                    "text": f"{texts[n * 7919 % len(texts)]} {n}",
                    "url": f"//h{n % 5000}.example",
                }
                for n in numbers
            ]
            write_shards(corpus / str(part), own, 4)
        steps = label_and_filter(scratch, corpus, model, watch_memory=True)
        warehouse, sheet = scratch / f"w-{corpus.name}", scratch / f"{millions}.csv"
        run(LIDWH, "ingest", "-m", "cld2", "--corpus", corpus.name, "-w", warehouse)
        names, main = ["ingest", "policy --threshold", "filter"], ["-m", model.stem]
        for name, more in {
            "summary": main,
            "summary --by host": [*main, "--limit", 9],
            "triage": main,
            "sample": [
                *main,
                "--second-opinion",
                "cld2",
                "--languages",
                "cy,en,de",
                "--out",
                sheet,
            ],
            "judge": [sheet],
            "purity": main,
            "policy --otherwise fineweb2": [*main, "--out", scratch / f"{millions}.json"],
        }.items():
            command, *options = name.split()
            words = ["corpus", command, corpus.name, *options, *more, "-w", warehouse]
            steps.append(run(LIDWH, *words, watch_memory=True))
            names.append(name)
            if command == "sample":
                fill_in(sheet, defaultdict(lambda: "eng"))
        print(
            f"{millions} million:",
            *(
                f"{name} {x.seconds:.1f} s, {x.megabytes:.0f} MB;"
                for name, x in zip(names, steps, strict=True)
            ),
        )
        files = list(warehouse.glob("corpora/[!_]*/runs/*/shards/*"))
        groups = (pq.read_metadata(file).to_dict()["row_groups"] for file in files)
        columns = [column for each in groups for group in each for column in group["columns"]]
        aside = sum(
            x["total_compressed_size"] for x in columns if x["path_in_schema"] in ("id", "host")
        )
        whole = sum(file.stat().st_size for file in warehouse.rglob("*") if file.is_file())
        print(f"{(whole - aside) / millions / 2e6:.1f} bytes an answer, ids and hosts aside")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        globals()[sys.argv[1]](Path(folder), *(Path(x).absolute() for x in sys.argv[2:]))
