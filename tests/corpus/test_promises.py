"""A verified class is impure at most one time in 20, and intervals cover, however people read."""

import zlib

import numpy as np
import pytest

from tests.corpus.trials import coverage, read, verified_and_impure, write_trials

pytestmark = pytest.mark.usefixtures("in_process")

SIZES = [(60, 500, 3), pytest.param(500, 1000, 6, marks=pytest.mark.heavy)]


def pool(draw, size, purity, copies=1):
    """As pure at every score, but for one document's rounding."""
    texts = size // copies
    rights = np.empty(texts, bool)
    order = np.argsort(-(scores := draw.random(texts)))
    rights[order] = np.diff(np.floor(np.arange(texts + 1) * purity + draw.random() * 0.1)) > 0
    return scores.repeat(copies), rights.repeat(copies), np.arange(texts).repeat(copies)


def sloping(draw, size, _):
    scores = draw.random(size)
    return scores, draw.random(size) < 0.75 + 0.24 * scores, range(size)


def skips_hard_pages(text):
    is_hard = zlib.crc32(text.encode()) % 100 < (1 if text.startswith("right") else 70)
    return "" if is_hard else int(text.startswith("right"))


STRAINS = {
    "reading until it says verified": (pool, 0.87, {}),
    "just under the target": (pool, 0.899, {}),
    "purer at higher scores": (sloping, None, {}),
    "copies": (lambda draw, size, purity: pool(draw, 2 * size, purity, 5), 0.885, {}),
    "a reader who skips hard pages": (pool, 0.88, {"verdict_of": skips_hard_pages}),
    "shards that arrive later": (pool, 0.97, {}),
}


@pytest.mark.parametrize(("trials", "size", "sheets"), SIZES)
@pytest.mark.parametrize("strain", STRAINS)
def test_the_promise_holds(warehouse, strain, trials, size, sheets):
    make, purity, reader = STRAINS[strain]
    draw, pools, false = np.random.default_rng(zlib.crc32(strain.encode())), [], set()

    def arrive(purity):
        pools.append([make(draw, size, purity) for _ in range(trials)])
        write_trials(f"c/{len(pools)}.jsonl", pools[-1])
        warehouse.ingest({"none": lambda _: None}, corpus="c")

    arrive(purity)
    unverified, covered = None, []
    for sheet in range(sheets):
        if "later" in strain and sheet == sheets // 2:
            arrive(0.82)
            unverified = None
            false |= verified_and_impure(warehouse.corpus_progress("c").to_pylist(), pools)
            covered.append(coverage(warehouse.corpus_purity("c", "own-labels").to_pylist(), pools))
        read(warehouse, rows=50, languages=unverified, **reader)
        rows = warehouse.corpus_policy("c", "own-labels", out="p.json", overwrite=True).to_pylist()
        false |= verified_and_impure(rows, pools)
        # Whoever is told of nothing more to verify stops reading.
        is_done = (
            x["status"] == "verified" and not (make is sloping and x["more_verdicts"]) for x in rows
        )
        unverified = [
            x["language"] for x, done in zip(rows, is_done, strict=True) if not done
        ] or None
        if sheet in (0, sheets - 1):
            covered.append(coverage(warehouse.corpus_purity("c", "own-labels").to_pylist(), pools))
    verified = [row for row in rows if row["status"] == "verified"]
    print(f"{strain}: {len(false) / trials:.1%} false, {len(verified)} verified, covered {covered}")
    assert len(false) <= 0.05 * trials + 2 * (0.05 * 0.95 * trials) ** 0.5
    assert min(covered) >= 0.93
    if make is sloping:
        assert len(verified) > 0.4 * trials
        for _ in range(2):  # By the proof alone, and then by an audit.
            audited = warehouse.corpus_purity("c", policy="p.json").to_pylist()
            assert coverage(audited, pools) >= 0.93
            read(warehouse, rows=30, policy="p.json")
        assert all(row["sampled"] >= 30 for row in audited)
