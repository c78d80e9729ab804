"""The engine's passes against plain Python, on random models and texts.

The buffers are made tiny, so that small inputs reach every place where work is cut into parts.
"""

import itertools
import os
import random
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

from lidwh.predictors.answers import text_buffers
from lidwh.predictors.ngram import engine, features, output, sums
from lidwh.predictors.ngram.weights import NgramWeights, Output, Vectors, frozen
from lidwh.predictors.ngram.window import WINDOW
from tests.helpers import ROOT

pytestmark = pytest.mark.xdist_group("fasttext")

SEEDS = range(40)
WORDS = ["a", "ab", "é", "12345678", "123456789", "中文中文中文", "<", "w" * (WINDOW + 9), "</s>"]
PIECES = [
    *WORDS[:-1],
    *"aß中🙂>_",
    *" " * 8,
    *"\t\n\0\x0b\x1c\xa0",
    " __label_",
    " __label__",
    " skip ",
]


def draw_vectors(draw, rows, width):
    numbers = np.random.default_rng(draw.randrange(1000))
    if draw.random() < 0.6:
        return Vectors(frozen(numbers.standard_normal((rows, width)), np.float32))
    code_of = np.arange(width) // draw.randint(1, 3)
    return Vectors(
        codes=frozen(numbers.integers(256, size=(rows, code_of[-1] + 1)), np.uint8),
        code_of=frozen(code_of, np.int32),
        centroids=frozen(numbers.standard_normal((width, 256)), np.float32),
        norm_codes=frozen(numbers.integers(256, size=draw.choice([0, rows])), np.uint8),
        norms=frozen(numbers.random(256), np.float32),
    )


def draw_weights(draw):
    words = draw.sample(WORDS, draw.randint(0, len(WORDS)))
    buckets, kept = draw.choice([1, 2, 63, 64 - len(words), 1000, 4099]), None
    if draw.random() < 0.4:
        chosen = draw.sample(range(buckets), draw.randint(0, buckets))
        kept = np.array([(x, row) for row, x in enumerate(chosen)], np.int32).reshape(-1, 2)
    rows = max(len(words) + (buckets if kept is None else len(kept)), 1)
    width, labels = draw.choice([1, 5, 16, 17, 48]), draw.choice([1, 2, 16, 17, 150])
    shortest, longest = draw.choice([(0, 0), (1, 1), (0, 3), (2, 4), (2, 5), (4, 2), (98, 100)])
    return NgramWeights(
        labels=[f"l{n}" for n in range(labels)],
        words=[word.encode() for word in [*words, "skip"]],
        word_rows=[*range(len(words)), -1],
        vectors=draw_vectors(draw, rows, width),
        first_bucket=len(words),
        buckets=buckets,
        shortest=shortest,
        longest=longest,
        word_ngrams=draw.choice([1, 1, 2, 4]),
        kept_buckets=kept,
        reads_lines=draw.random() < 0.7,
        output=draw_vectors(draw, labels, width),
        kind=draw.choice(list(Output)),
        label_counts=sorted(draw.choices(range(100), k=labels), reverse=True),
    )


def draw_texts(draw):
    def text(size):
        return "".join(draw.choices(PIECES, [1 / len(x) ** 0.8 for x in PIECES], k=size))

    texts = [text(draw.choice([0, 1, 3, 10, 30])) for _ in range(25)]
    texts += [text(1500), f"{text(600)} </s> {text(9)}", "a " * 1500, "🙂" * 700]
    texts += [f"a __label__{'x' * 2 * WINDOW}{end}" for end in ("", " ab")]
    for piece in draw.sample([*PIECES, " </s> ", ""], 8):  # Each at the end of the first window.
        texts.append("b" * (WINDOW - draw.randint(0, 12)) + piece + text(draw.choice([0, 3])))
    return draw.sample(texts, len(texts))


@contextmanager
def tiny_buffers(draw):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(features, "ROWS_AT_ONCE", draw.choice([1, 500, 100_000]))
        patch.setattr(sums, "SMALL_BYTES", draw.choice([0, 0, 10**9]))
        patch.setattr(sums, "BLOCK_BYTES", draw.choice([200, 5000]))
        patch.setattr(sums, "WAITING_ROWS", draw.choice([1, 3000, 100_000]))
        patch.setattr(engine, "MOST_TEXTS", draw.choice([7, 100]))
        yield


def fnv(data):
    key = 2166136261
    for byte in data:
        key = (key ^ (byte if byte < 128 else byte - 256)) * 16777619 % 2**32
    return key


def plain_rows(weights, text):
    """A text's rows for words and their character n-grams, and its rows for word n-grams."""
    known = dict(zip(weights.words, weights.word_rows, strict=True))
    pairs = weights.kept_buckets
    kept = {x: x for x in range(weights.buckets)} if pairs is None else dict(pairs.tolist())

    def rows_of(keys):
        buckets = (key % weights.buckets for key in keys)
        return [weights.first_bucket + kept[x] for x in buckets if x in kept]

    rows, hashes = [], []
    for word in text.encode().replace(b"\0", b" ").split() + [b"</s>"] * weights.reads_lines:
        if known.get(word) == -1 or (weights.reads_lines and word.startswith(b"__label__")):
            continue
        rows += [known[word]] if word in known else []
        hashes.append((fnv(word) + 2**31) % 2**32 - 2**31)
        if weights.reads_lines and word == b"</s>":
            break
        whole = f"<{word.decode()}>"
        rows += rows_of(
            fnv(whole[start : start + size].encode())
            for start in range(len(whole))
            for size in range(max(weights.shortest, 1), weights.longest + 1)
            if start + size <= len(whole) and (size > 1 or 0 < start < len(whole) - 1)
        )
    keys = []
    for first in range(len(hashes)):
        run = hashes[first : first + weights.word_ngrams]
        keys += list(itertools.accumulate(run, lambda a, b: (a * 116049371 + b) % 2**64))[1:]
    return rows, rows_of(keys)


def plain_matrix(vectors):
    if not len(vectors.codes):
        return vectors.dense
    values = vectors.centroids[np.arange(len(vectors.code_of)), vectors.codes[:, vectors.code_of]]
    return values * vectors.norms[vectors.norm_codes if len(vectors.norm_codes) else [0], None]


def find(finder, texts):
    data, offsets = text_buffers(pa.array(texts))
    return finder.find(frozen(data, np.uint8), frozen(offsets, np.int64))


@pytest.mark.parametrize("seed", SEEDS)
def test_rows_and_their_means(seed):
    weights, texts = draw_weights(draw := random.Random(seed)), draw_texts(draw)
    with tiny_buffers(draw):
        finder, parts = features.RowFinder(features.Features(weights)), [[] for _ in texts]
        for found in find(finder, texts):
            for number, rows in enumerate(np.split(found.rows, found.ends[:-1]), found.first_text):
                parts[number].append(rows.tolist())
        matrix = sums.Matrix(weights.vectors, in_order=draw.random() < 0.4)
        adder = sums.RowAdder(matrix, finder.most_rows)
        means, counts = adder.means(find(finder, texts), len(texts))

    plain = plain_matrix(weights.vectors)
    for text, its_parts, mean, count in zip(texts, parts, means, counts, strict=True):
        of_words, of_word_ngrams = plain_rows(weights, text)
        rows, expected = list(itertools.chain(*its_parts)), of_words + of_word_ngrams
        if len(its_parts) > 1 and of_word_ngrams:  # Each part ends with its own word n-grams.
            assert sorted(rows) == sorted(expected)
        else:
            assert rows == expected
        if matrix.by_blocks and len(its_parts) == 1:
            rows.sort(key=lambda row: row >> matrix.block_bits)
        total = plain[rows].cumsum(0)[-1] if rows else np.zeros(plain.shape[1])  # One by one.
        error = np.abs(mean[: plain.shape[1]] - total * np.float32(1 / max(count, 1))).max()
        assert count == len(rows)
        assert error <= (1e-3 if matrix.by_blocks and len(its_parts) > 1 else 0)


@pytest.mark.parametrize("seed", SEEDS)
def test_an_answer_does_not_depend_on_the_texts_around_it(seed):
    weights, texts = draw_weights(draw := random.Random(seed)), draw_texts(draw)
    only = draw.choice([None, weights.labels[::2]])
    k = draw.choice([1, 2, 5, 200])
    with tiny_buffers(draw):
        model = engine.NgramEngine(weights, only=only, renormalise=bool(only and seed % 2))
        together = model.predict_arrow(pa.array(texts), k)
        # Bytes that are no UTF-8 have no right answer, but must leave nothing behind.
        noise = [draw.randbytes(draw.randrange(3000)) for _ in range(9)]
        noise += [start + b"\x80" * size for start in (b"", b"a ") for size in (WINDOW - 1, 3000)]
        model.predict_arrow(pa.array(noise).view(pa.string()), k)
        singly = [model.predict_arrow(pa.array([text]), k) for text in reversed(texts)]
    assert pa.concat_batches(singly[::-1]).equals(together)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_output_layer_ranks_a_softmax(seed):
    weights = replace(draw_weights(draw := random.Random(seed)), kind=Output.SOFTMAX)
    plain, texts = plain_matrix(weights.output), draw.randint(1, 9)
    means = np.random.default_rng(seed).standard_normal((texts, 48), np.float32)
    means[0] = 0  # All labels tie.
    shape = texts, min(draw.choice([1, 2, 5, 200]), len(plain))
    best, scores = np.empty(shape, np.int32), np.empty(shape, np.float32)
    output.OutputLayer(weights, None, False).rank(means, np.ones(texts), best, scores)
    expected = np.exp(means[:, : plain.shape[1]].astype(float) @ plain.T)
    expected /= expected.sum(1, keepdims=True)
    assert scores == pytest.approx(-np.sort(-expected)[:, : shape[1]], rel=1e-4)
    assert scores == pytest.approx(np.take_along_axis(expected, best, 1), rel=1e-4)
    assert best[0].tolist() == list(range(len(plain)))[::-1][: shape[1]]


def test_exponentiate():
    exact = np.exp(np.clip(values := np.linspace(-90, 90, 100_001, dtype=np.float32), -80, 80))
    output.exponentiate(values)
    assert np.abs(values / exact - 1).max() < 1e-5


CHECKED = """
import numpy as np, pytest
from lidwh.predictors.ngram import output
from tests.predictors import test_ngram_passes as tests

with pytest.raises(IndexError):  # The checks reach vectors too: here the last lane has no room.
    output._multiply(*(np.zeros(shape, np.float32) for shape in [(1, 16), (1, 1, 16), (1, 15)]))
for seed in range(100, 250):
    tests.test_an_answer_does_not_depend_on_the_texts_around_it(seed)
"""


def test_no_pass_leaves_its_arrays():
    """With Numba's checks turned on, any stray index is an IndexError."""
    checked = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": "cache", "PYTHONPATH": str(ROOT)}
    command = [sys.executable, "-c", CHECKED]
    result = subprocess.run(command, env=os.environ | checked, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
