"""Labelling, judging and filtering a corpus.

python -m benchmarks.corpus purity news.parquet lid.176.ftz
python -m benchmarks.corpus speed news.parquet lid.176.ftz PYTHON_WITH_DATATROVE
python -m benchmarks.corpus scale short_texts.parquet lid.176.ftz
"""

import gzip
import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from benchmarks.measure import LIDWH, run
from lidwh import Warehouse
from tests.crawl import draw_and_judge, make_crawl, write_shards
from tests.helpers import news_documents

PEERS = Path(__file__).with_name("peers.py")
LANGUAGES = ["cym", "swa", "ces", "ind", "spa", "ita"]
TARGET, THRESHOLD = 0.9, 0.65


def purity(scratch, news, model):
    documents = make_crawl(news_documents(news), 50_000)
    truth, warehouse = {x["id"]: x["truth"] for x in documents}, Warehouse(scratch / "w")
    write_shards(scratch / "crawl", documents, 8)
    [outcome] = warehouse.ingest(model, corpus=scratch / "crawl")
    rule = warehouse.corpus_policy("crawl", languages=LANGUAGES, rule="fineweb2").to_pylist()
    trials = {
        rows: list(draw_and_judge(warehouse, outcome.model, LANGUAGES, truth, range(seeds), rows))
        for rows, seeds in [(100, 300), (400, 50)]
    }
    for rows, found in trials.items():
        seeds = {x["seed"] for x in found}
        missed = {x["seed"] for x in found if x["misses"]}
        print(
            f"{rows} verdicts a language: coverage {np.mean([x['covers'] for x in found]):.3f}; "
            f"samples with a missed target {len(missed) / len(seeds):.3f}"
        )
    for row in rule:
        query = "select id, score from corpus_predictions where predicted = ? order by score desc"
        ids, scores = warehouse.sql(query, [language := row["language"]]).to_pydict().values()
        is_right = np.array([truth[each] == language for each in ids])
        right = is_right.cumsum()
        best = right[right / np.arange(1, len(ids) + 1) >= TARGET].max(initial=0)
        ruled = is_right[np.array(scores) >= row["threshold"]]
        own = [[x for x in found if x["language"] == language] for found in trials.values()]
        print(
            f"{language}: {len(ids)} documents, purity {is_right.mean():.2f}, "
            f"coverage {np.mean([x['covers'] for x in own[0]]):.3f}; good ones kept: policy "
            f"{[round(float(np.mean([x['good_kept'] for x in each])), 2) for each in own]}, "
            f"best {best / right[-1]:.2f}, FineWeb2 {ruled.sum() / right[-1]:.2f} "
            f"at a purity of {ruled.mean():.2f}"
        )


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


def speed(scratch, news, model, python):
    documents = news_documents(news)
    for copy in range(10):
        own = [each | {"id": f"{copy}-{n}"} for n, each in enumerate(documents)]
        write_shards(scratch / "news" / str(copy), own, 8)
    peer = run(python, PEERS, "datatrove", scratch / "news", scratch / "theirs", model)
    steps = [each.seconds for each in label_and_filter(scratch, scratch / "news", model)]
    print(
        f"datatrove {peer.seconds:.1f} s; lidwh {' + '.join(f'{x:.1f}' for x in steps)} s: "
        f"{peer.seconds / sum(steps):.1f} times faster"
    )
    theirs, ours = kept_ids(scratch / "theirs"), kept_ids(scratch / "kept-news")
    scores = Warehouse(scratch / "w-news").sql("select id, score from corpus_predictions")
    gaps = [
        abs(x["score"] - THRESHOLD)
        for x in scores.to_pylist()
        if (x["id"] in theirs) != (x["id"] in ours)
    ]
    print(f"kept {len(theirs):,} and {len(ours):,}; the others miss the threshold by: {gaps}")
    print(f"{sum(len(x['text'].encode()) for x in documents) / 1e5:.0f} MB of text")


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
        more = [
            ["summary"],
            ["summary", "--by", "host", "--limit", 9],
            ["sample", "--languages", "cy,en", "--out", scratch / f"{millions}.csv"],
            ["purity"],
        ]
        warehouse = scratch / f"w-{corpus.name}"
        steps += [
            run(LIDWH, "corpus", x[0], corpus.name, *x[1:], "-w", warehouse, watch_memory=True)
            for x in more
        ]
        names = ["ingest", "policy", "filter", "summary", "by host", "sample", "purity"]
        print(
            f"{millions} million:",
            *(
                f"{name} {x.seconds:.0f} s, {x.megabytes:.0f} MB;"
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
        print(f"{(whole - aside) / millions / 1e6:.1f} bytes a document, ids and hosts aside")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        globals()[sys.argv[1]](Path(folder), *(Path(x).absolute() for x in sys.argv[2:]))
