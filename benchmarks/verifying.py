"""How much of a class's good documents a verified policy keeps, for so much reading.

python -m benchmarks.verifying pools judged_pools.parquet lid.176.ftz [TRIALS]
python -m benchmarks.verifying news news.parquet lid.176.ftz [TRIALS]

judged_pools.parquet has the columns label, text, is_right and weight. `news` makes such pools of
what lid.176 calls some languages in a made-up crawl.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from lidwh import Warehouse
from lidwh.corpus.policy_files import applied_policy
from lidwh.corpus.scanning import Scan
from lidwh.corpus.scope import CorpusScope
from lidwh.warehouse.store import Store
from tests.crawl import make_crawl
from tests.helpers import news_documents

TARGET, SHEET_ROWS, MARKS, DOCUMENTS = 0.9, 50, (100, 200, 400), 10_000
OWN_POOLS = ("cym", "swa", "ces", "ind", "spa", "ita", "hrv")


def pools(data, _):
    return pq.read_table(data).to_pylist()


def news(data, model):
    documents = make_crawl(news_documents(data), 100_000, seed=7)
    said = Warehouse().predict(model, [each["text"] for each in documents])["language"].to_pylist()
    return [
        {"label": label, "text": each["text"], "is_right": each["truth"] == label, "weight": 1}
        for each, label in zip(documents, said, strict=True)
        if label in OWN_POOLS
    ]


def crawl_of(rows):
    """Blanks at its end make each document a text of its own, so that no verdict serves twice."""
    draw, documents = np.random.default_rng(0), []
    for label in sorted({row["label"] for row in rows}):
        own = [row for row in rows if row["label"] == label]
        weights = np.array([row["weight"] for row in own])
        for number, row in enumerate(draw.choice(own, DOCUMENTS, p=weights / weights.sum())):
            blanks = f"{number:b}".replace("0", " ").replace("1", "\t")
            documents.append(row | {"id": f"d{len(documents)}", "text": row["text"] + blanks})
    return documents


def main(scratch, rows, model, trials):
    documents, warehouse = crawl_of(rows), Warehouse(scratch / "w")
    records = [{"id": x["id"], "text": x["text"], "lang": x["label"]} for x in documents]
    (scratch / "c.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    runs = warehouse.ingest([model, "cld2+best_effort", "cld3"], corpus=scratch / "c.jsonl")
    truth, results = {x["id"]: x["is_right"] for x in documents}, []
    labels, rights = (np.array([x[name] for x in documents]) for name in ("label", "is_right"))
    for seed in range(trials):
        for folder in warehouse.path.glob("corpora/c-*/[sv]*"):  # Its sheets and verdicts.
            shutil.rmtree(folder)
        for read in range(SHEET_ROWS, MARKS[-1] + 1, SHEET_ROWS):
            plan = {
                "second_opinion": [run.model for run in runs],
                "precision": TARGET,
                "seed": seed,
            }
            sheet = warehouse.corpus_sample("c", "own-labels", rows=SHEET_ROWS, **plan).to_pydict()
            warehouse.corpus_judge("c", sheet | {"verdict": [int(truth[x]) for x in sheet["id"]]})
            if read in MARKS:
                warehouse.corpus_policy("c", "own-labels", out=scratch / "p.json", overwrite=True)
                is_kept = kept_by(warehouse, scratch / "p.json")
                for label in np.unique(labels):
                    kept, good = rights[is_kept & (labels == label)], rights[labels == label].sum()
                    is_false = len(kept) > 0 and kept.mean() < TARGET
                    results.append((read, label, kept.sum() / good, is_false))
    for label in [*np.unique(labels), None]:
        own = [x for x in results if label in (None, x[1])]
        shares = [np.mean([x[2] for x in own if x[0] == mark]) for mark in MARKS]
        purity = rights[labels == label].mean() if label else rights.mean()
        false = np.mean([x[3] for x in own if x[0] == MARKS[-1]])
        print(
            f"{label or 'mean'}: purity {purity:.2f}, kept {np.round(shares, 3)}, false {false:.1%}"
        )


def kept_by(warehouse, policy):
    corpus = CorpusScope(Store(warehouse.path), "c")
    return np.concatenate([x.is_kept for _, x in Scan(corpus, applied_policy(corpus, policy))])


if __name__ == "__main__":
    work, data, model, *trials = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        made = globals()[work](Path(data), Path(model).absolute())
        main(Path(folder), made, Path(model).absolute(), int(trials[0]) if trials else 20)
