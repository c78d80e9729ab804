"""A made-up crawl from real articles, with a hidden truth that can fill in a sheet."""

import csv
import gzip
import json
import random
from collections import defaultdict
from pathlib import Path

from lidwh.languages.labels import parse_label

BOILERPLATE = [
    "Home | News | Contact us | Log in",
    "We use cookies. Accept all",
    "All rights reserved",
]
# How often each language is drawn. Every other one has a weight of 1.
WEIGHTS = {"eng": 60, "deu": 12, "fra": 12, "spa": 12, "rus": 12, "cym": 6, "som": 4, "swa": 4}


def make_crawl(articles, size, seed=0):
    """Return documents, each with its `truth`: the language of most of its text, or zxx."""
    draw, by_language = random.Random(seed), defaultdict(list)
    for document in articles:
        by_language[parse_label(document["language"]).language].append(document["text"].split("\n"))
    languages = sorted(by_language)

    def passage(language, most):
        lines = draw.choice(by_language[language])
        start = draw.randrange(len(lines))
        return lines[start : start + draw.randint(1, most)]

    def junk(language):
        """A language's letters, and none of its words."""
        letters = "".join(passage(language, 1)).replace(" ", "") or "x"
        starts = (draw.randrange(len(letters)) for _ in range(draw.randint(3, 25)))
        return [" ".join(letters[start : start + draw.randint(3, 9)] for start in starts)]

    documents = []
    for number, truth in enumerate(
        draw.choices(languages, [WEIGHTS.get(x, 1) for x in languages], k=size)
    ):
        lines, kind = passage(truth, 5), draw.random()
        if kind < 0.03:
            lines, truth = junk(draw.choice([truth, "cym", "som"])), "zxx"
        elif kind < 0.08:
            other = passage(second := draw.choice(languages), 2)
            truth = max([(truth, lines), (second, other)], key=lambda x: len("".join(x[1])))[0]
            lines = lines + other
        elif kind < 0.3:
            lines = [BOILERPLATE[0], *lines, *BOILERPLATE[1:]]
        url = f"https://site{draw.randrange(4)}.{'spam' if truth == 'zxx' else truth}.example/{number}"
        documents.append(
            {"id": f"doc-{number}", "text": "\n".join(lines), "url": url, "truth": truth}
        )
    return documents


def write_shards(folder, documents, shards):
    """In datatrove's layout, and without the truth."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    for shard in range(shards):
        with gzip.open(Path(folder, f"{shard:05}.jsonl.gz"), "wt", 1, encoding="utf-8") as file:
            for each in documents[shard::shards]:
                row = {"text": each["text"], "id": each["id"], "metadata": {"url": each.get("url")}}
                file.write(json.dumps(row, ensure_ascii=False) + "\n")


def write_web_pages(folder, pages, shards=8):
    """The rows of web_pages.parquet, with HPLT's labels and without its verdicts."""
    Path(folder).mkdir()
    for shard in range(shards):
        with gzip.open(Path(folder, f"{shard:05}.jsonl.gz"), "wt", 1, encoding="utf-8") as file:
            for page in pages[shard::shards]:
                row = {"id": page["id"], "text": page["text"], "lang": page["label"]}
                file.write(json.dumps(row, ensure_ascii=False) + "\n")


def fill_in(sheet, truth):
    with Path(sheet).open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    with Path(sheet).open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(
            row | {"verdict": int(truth[row["id"].removeprefix("id:")] == row["language"])}
            for row in rows
        )
