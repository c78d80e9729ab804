"""`+lines` works through long documents in batches."""

import random
import tracemalloc
from collections import Counter

import pyarrow as pa
import pytest

from lidwh.predictors import lines
from lidwh.predictors.base import Guess
from lidwh.predictors.preprocess import preprocess


class FirstLetter:
    def predict(self, texts, k=1):
        return [[] if text[0] == "?" else [Guess(text[0], 1 / len(text))] for text in texts]


@pytest.mark.parametrize("seed", range(10))
def test_the_batches_change_no_answer(seed, monkeypatch):
    draw, model = random.Random(seed), lines.LineByLine(FirstLetter(), ())
    pages = ["".join(draw.choices("abé? \r\n\n", k=draw.choice([0, 2, 80]))) for _ in range(30)]
    texts = pa.array(["not\nthis", *pages, "nor this"])[1:-1]
    whole = model.predict_arrow(texts, 2)
    for page, shares in zip(pages, whole["shares"].to_pylist(), strict=True):
        sizes = Counter()
        for line in filter(None, map(str.strip, page.split("\n"))):
            sizes[line[0]] += len(line.encode())
        expected = [
            (x, pytest.approx(n / sizes.total())) for x, n in sizes.most_common() if x != "?"
        ]
        assert [(x["label"], x["share"]) for x in shares] == expected

    monkeypatch.setattr(lines, "BATCH_BYTES", draw.choice([3, 50, 10_000]))
    monkeypatch.setattr(lines, "BATCH_LINES", draw.choice([1, 7]))
    assert model.predict_arrow(texts, 2).equals(whole)
    assert model.predict_arrow(texts[:0], 2).equals(whole[:0])


def test_memory_does_not_grow_with_a_document(monkeypatch):
    monkeypatch.setattr(lines, "BATCH_BYTES", 20_000)
    monkeypatch.setattr(lines, "BATCH_LINES", 500)
    model, document = lines.LineByLine(FirstLetter(), ()), pa.array([f"{'a' * 40}\n" * 50_000])
    model.predict(["warm"])
    tracemalloc.start()
    model.predict_arrow(document, 1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < document.nbytes / 4


def test_a_long_text_is_cleaned_in_pieces():
    assert preprocess(["Ab,  1é " * 130_000, "C!"], ["openlid"]) == [
        "ab é " * 129_999 + "ab é",
        "c",
    ]
