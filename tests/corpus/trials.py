"""Many trials of reading a pool whose truth is known, each as one class of a single crawl.

They go through the commands themselves. A document's text says whether it is right.
"""

import json
from pathlib import Path

import numpy as np


def write_trials(path, pools):
    """Each pool is its documents' scores, whether each is right, and the number of its text."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with Path(path).open("w") as file:
        for trial, (scores, rights, numbers) in enumerate(pools):
            label = name_of(trial)
            for score, is_right, number in zip(
                scores.tolist(), rights.tolist(), numbers, strict=True
            ):
                text = f"{'right' if is_right else 'wrong'} {trial} {Path(path).stem} {number}"
                row = {"id": text[6:], "text": text, "lang": label, "prob": round(score, 4)}
                file.write(json.dumps(row) + "\n")


def name_of(trial):
    return f"trial{trial:04}"


def read(warehouse, verdict_of=lambda text: int(text.startswith("right")), **options):
    sheet = warehouse.corpus_sample("c", "own-labels", **options).to_pydict()
    warehouse.corpus_judge("c", sheet | {"verdict": list(map(str, map(verdict_of, sheet["text"])))})


def truth_of(pools, trial, threshold=None):
    """The purity of a trial's documents from a threshold up. There may be several shards' pools."""
    scores, rights = (np.concatenate([each[trial][n] for each in pools]) for n in (0, 1))
    return rights[scores.round(4).astype(np.float32) >= np.float32(threshold or -1)].mean()


def verified_and_impure(rows, pools, target=0.9):
    """The trials among these rows of a policy whose claim is false."""
    return {
        row["language"]
        for row in rows
        if row["status"] == "verified"
        and truth_of(pools, int(row["language"][5:]), row["threshold"]) < target - 1e-9
    }


def coverage(rows, pools):
    """The share of these rows of `purity` whose interval holds the truth."""
    truths = (truth_of(pools, int(x["language"][5:]), x.get("threshold")) for x in rows)
    return np.mean(
        [x["low"] - 1e-9 <= y <= x["high"] + 1e-9 for x, y in zip(rows, truths, strict=True)]
    )
