"""The compiled engine against fasttext-predict, and against files and texts that could break it."""

import itertools
import os
import random
import shutil
import subprocess
import sys
import tracemalloc
from pathlib import Path

import fasttext
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from lidwh import LidwhError
from lidwh.predictors.adapters.fasttext import load_fasttext
from lidwh.predictors.choose import choose_model
from lidwh.predictors.ngram import sums
from tests.helpers import ROOT, SENTENCES, full_disk, real_data, write_csv, write_fasttext
from tests.model_files import LABELS, WORDS
from tests.train_fasttext import KINDS

pytestmark = pytest.mark.xdist_group("fasttext")

CORPORA = ["udhr_paragraphs.parquet", "short_texts.parquet", "news.parquet", "web_pages.parquet"]


def odd_texts(count):
    draw = random.Random(0)
    pieces = [*WORDS, *"aéß中🙂<> \t\n\r\0\x0b\x0c\x1c\x7f\xa0\u2028\U0010ffff"]
    pieces += [" </s> ", "</s>", " __label__x ", "__label__", " __label__en ", "x" * 58, "é" * 400]
    drawn = ["".join(draw.choices(pieces, k=draw.randint(0, 30))) for _ in range(count)]
    return ["", " ", "a " * 300, *("x" * n for n in range(56, 64)), "中" * 5000, *drawn, ""]


@pytest.fixture(params=["lid.176", *KINDS])
def path(request, lid176):
    is_real = request.param == "lid.176"
    return lid176 if is_real else request.getfixturevalue("trained") / f"{request.param}.bin"


def assert_is_the_library(path, texts):
    library = fasttext.load_model(str(path)).predict
    for text, guesses in zip(texts, load_fasttext(path).predict(texts), strict=True):
        labels, scores = library(line := text.replace("\n", " "))
        assert [g.score for g in guesses] == pytest.approx([min(x, 1) for x in scores], abs=1e-4)
        if guesses and (ours := f"__label__{guesses[0].label}") != labels[0]:
            every = dict(zip(*library(line, k=-1, threshold=-1), strict=True))
            assert every[ours] == pytest.approx(scores[0], abs=1e-6), text  # Only in a tie.


def test_odd_texts(path):
    assert_is_the_library(path, odd_texts(400))


@pytest.mark.parametrize("step", [200, pytest.param(1, marks=pytest.mark.heavy)])
def test_real_texts(path, step):
    tables = (pq.read_table(real_data(name)) for name in CORPORA)
    assert_is_the_library(path, [x for t in tables for x in t["text"].to_pylist()[::step]])


@pytest.mark.parametrize("step", [200, pytest.param(1, marks=pytest.mark.heavy)])
def test_a_large_matrix_is_added_block_by_block(path, step, monkeypatch):
    monkeypatch.setattr(sums, "SMALL_BYTES", 0)
    monkeypatch.setattr(sums, "BLOCK_BYTES", 4096)
    assert_is_the_library(path, pq.read_table(real_data(CORPORA[-1]))["text"].to_pylist()[::step])


def test_a_text_with_more_rows_than_are_found_at_once(lid176):
    assert_is_the_library(lid176, ["a", " ".join(text for text, _ in SENTENCES * 5000), "b"])


def test_answers_do_not_depend_on_the_batches_or_on_k(path):
    texts = pa.array(odd_texts(300))
    whole, engine = load_fasttext(path).predict_arrow(texts, 3), load_fasttext(path)
    cuts = [0, 1, 2, 9, 9, 100, len(texts)]
    pieces = [texts[a:b] for a, b in itertools.pairwise(cuts)]
    backwards = [engine.predict_arrow(piece, 3) for piece in reversed(pieces)]
    assert pa.concat_batches(backwards[::-1]).equals(whole)
    assert engine.predict_arrow(texts, 1).equals(whole.drop_columns("top_k"))


def test_answers_do_not_depend_on_the_workers(warehouse, lid176):
    write_csv("d.csv", [(f"{text} {n}", label) for n in range(80) for text, label in SENTENCES])
    ids = {warehouse.ingest(lid176, "d.csv", workers=n, rerun=True)[0].run_id for n in (1, 3)}
    assert len(ids) == 1  # Other answers would be another run.


def test_runners_up_and_a_threshold():
    path = write_fasttext("m.bin", LABELS, words=WORDS)
    model = choose_model(f"{path}+threshold=0.21")
    texts = odd_texts(200)
    ours, library = (model.load(through_library=x).predict(texts, 3) for x in (False, True))
    assert [[g.label for g in each] for each in ours] == [[g.label for g in x] for x in library]
    assert {len(guesses) for guesses in ours} == {1, 2, 3}


@pytest.mark.parametrize(
    ("text", "copies", "texts"),
    [(SENTENCES[0][0], 1500, 100), ("a ", 3_000_000, 1), ("中", 2_000_000, 1)],
)
def test_memory_does_not_grow_with_the_texts(text, copies, texts):
    engine = load_fasttext(write_fasttext("m.bin", LABELS, words=WORDS))
    engine.predict(["warm"])
    documents = pa.array([text * copies] * texts)
    tracemalloc.start()
    engine.predict_arrow(documents, 1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < documents.nbytes / 5


DAMAGE = """
import random, struct, sys
from pathlib import Path
import numpy as np, pyarrow as pa
from lidwh import LidwhError
from lidwh.predictors.adapters.fasttext import load_fasttext
from lidwh.predictors.ngram.fasttext_file import read_fasttext
from tests.predictors.test_fasttext_engine import odd_texts

draw, refused, used = random.Random(0), 0, 0
texts = pa.array(odd_texts(30))
# Bytes that are no UTF-8, which Arrow does not check here.
noise = pa.array([draw.randbytes(draw.randrange(90)) for _ in range(50)]).view(pa.string())
for path in map(Path, sys.argv[1:]):
    whole = path.read_bytes()
    engine = load_fasttext(path)
    engine.predict_arrow(pa.array(odd_texts(300)), 2), engine.predict_arrow(noise, 2)
    weights = read_fasttext(path)
    sizes = 92 + sum(len(word) + 10 for word in weights.words)
    shapes = [whole.rfind(struct.pack("<2q", *x.shape)) for x in (weights.vectors, weights.output)]
    quantiser = shapes[0] + 20 + weights.vectors.codes.size
    places = [*range(4, 92, 4), sizes, sizes + 4, *(x + n for x in [*shapes, quantiser] for n in (0, 4, 8, 12, 16))]
    for place in places:
        old = struct.unpack_from("<i", whole, place)[0]
        for value in (0, -1, 2**31 - 1, min(old + 1, 2**31 - 1), None):
            damaged = whole[:place] + (b"" if value is None else struct.pack("<i", value) + whole[place + 4 :])
            Path(f"m{refused + used}.bin").write_bytes(damaged)
            try:
                load_fasttext(file := Path(f"m{refused + used}.bin")).predict_arrow(texts, 2)
                used += 1
            except LidwhError:
                refused += 1
            file.unlink()
print(refused, used)
"""


def test_no_damaged_file_and_no_text_leads_out_of_bounds(trained):
    """With Numba's checks turned on, any stray index is an IndexError."""
    checked = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": "cache", "PYTHONPATH": str(ROOT)}
    kinds = ["hierarchical", "word-ngrams", "pruned", "quantised-output"]
    result = subprocess.run(
        [sys.executable, "-c", DAMAGE, *(trained / f"{kind}.bin" for kind in kinds)],
        env=os.environ | checked,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    assert min(map(int, result.stdout.split())) > 100


def test_weights_that_are_not_numbers_are_refused():
    path = write_fasttext("m.bin", LABELS)
    path.write_bytes(path.read_bytes()[:-4] + b"\xff" * 4)
    with pytest.raises(LidwhError, match="not numbers"):
        load_fasttext(path).predict(["a"])


def test_it_compiles_where_no_cache_can_be_written(lid176):
    shutil.copytree(ROOT / "lidwh", "site/lidwh", ignore=shutil.ignore_patterns("__pycache__"))
    Path("site/lidwh/predictors/ngram/__pycache__").touch()  # A file, which stops even root.
    nowhere = {"PYTHONPATH": "site", "HOME": os.devnull, "XDG_CACHE_HOME": os.devnull}
    command = ["lidwh", "predict", "-m", lid176, SENTENCES[2][0]]
    assert "German" in subprocess.check_output(command, env=os.environ | nowhere, text=True)
    assert not list(Path("site").rglob("*.nbi"))


# One of the engine's functions, since compiling all of them takes ten times as long.
COMPILED = """
import numpy as np
from lidwh.predictors.ngram import output

output.exponentiate(values := np.log(np.array([0.75, 0.25], np.float32)))
print(values.round(2), len(output.exponentiate.stats.cache_hits))
"""


def test_a_full_or_damaged_cache_only_costs_the_compiling(monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", "cache")

    def run(**options):
        return subprocess.check_output([sys.executable, "-c", COMPILED], text=True, **options)

    compiled, cached = "[0.75 0.25] 0\n", "[0.75 0.25] 1\n"
    assert run(**full_disk(10)) == compiled
    assert run() == compiled
    for pattern in ("*.nbi", "*.nbc"):
        [file] = Path("cache").rglob(pattern)
        file.write_bytes(file.read_bytes()[:40])
        assert run() == compiled
    assert run() == cached
