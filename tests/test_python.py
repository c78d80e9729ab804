"""Data and models as a notebook holds them."""

import random
from pathlib import Path

import datasets
import nbclient
import nbformat
import numpy as np
import pandas
import polars
import pyarrow as pa
import pytest
from sklearn import metrics
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

import lidwh
from lidwh import LidwhError
from tests.helpers import ROOT, SENTENCES, by, column, store_answers

TEXTS, LABELS = map(list, zip(*SENTENCES, strict=True))
COLUMNS = {"text": TEXTS, "language": LABELS}
KNOWN = dict(SENTENCES)


def shuffled_dataset():
    """Its own table has a row too many, in another order, and numbers for labels."""
    rows = datasets.Dataset.from_dict(
        {"text": ["x", *TEXTS[::-1]], "language": ["en", *LABELS[::-1]]}
    )
    return rows.class_encode_column("language").select(range(8, 0, -1))


@pytest.mark.parametrize(
    "make",
    [
        lambda: pandas.DataFrame(COLUMNS, index=range(10, 90, 10)),
        lambda: pandas.DataFrame(COLUMNS, dtype=object).astype({"language": "category"}),
        lambda: pandas.DataFrame(SENTENCES),
        lambda: pandas.DataFrame(COLUMNS).set_index("language"),
        lambda: polars.DataFrame(COLUMNS),
        lambda: polars.DataFrame(COLUMNS).cast({"language": polars.Categorical}),
        lambda: pa.concat_tables([pa.table(COLUMNS)[:3], pa.table(COLUMNS)[3:]]),
        shuffled_dataset,
    ],
)
def test_a_frame_is_the_dataset_that_its_file_is(warehouse, sentences, make):
    [stored] = warehouse.ingest("cld2", f"chat={sentences}")
    [again] = warehouse.ingest("cld2", {"chat": make()})
    assert (again.run_id, again.inferred) == (stored.run_id, 0)


def test_odd_cells_of_pandas(warehouse):
    frame = pandas.DataFrame(
        {
            "text": [7, "a\ud800", "ja", "si"],
            "lang": ["nan", np.nan, pandas.NA, np.array(["es", "gl"])],
        },
        dtype=object,
    )
    warehouse.ingest("cld2", {"odd": frame})
    rows = warehouse.sql("select text, gold from samples order by sample_id").to_pydict()
    assert rows == {"text": ["7", "a\ufffd", "ja", "si"], "gold": ["nan", None, None, "glg,spa"]}


def test_functions_and_objects(warehouse):
    pipeline = make_pipeline(CountVectorizer(analyzer="char"), MultinomialNB()).fit(TEXTS, LABELS)
    models = {
        "label": KNOWN.get,
        "pair": lambda text: (KNOWN[text], np.float32(0.5)),
        "ranked": lambda text: [
            {"label": KNOWN[text], "score": 0.5},
            {"label": "xx", "score": 0.1},
        ],
        "silent": lambda text: None,
        "pipeline": pipeline,
    }
    warehouse.ingest(["cld2", models], {"chat": pa.table(COLUMNS)})
    accuracy = by(warehouse.leaderboard(), "model", "accuracy")
    assert [accuracy[name] for name in models] == [1, 1, 1, 0, pipeline.score(TEXTS, LABELS)]
    assert column(warehouse, "select distinct score from predictions where model = 'pair'") == [0.5]
    assert warehouse.predict({"mine": KNOWN.get}, TEXTS[2])["language"].to_pylist() == ["deu"]


def test_a_function_that_was_defined_again_runs_again(warehouse):
    chat, answer = {"chat": polars.DataFrame(COLUMNS)}, {"label": "en"}
    mine = {"mine": lambda text: answer["label"]}
    assert warehouse.compare({"all": KNOWN.get}, mine, chat).broken == 6
    answer["label"] = "es"
    assert warehouse.compare({"all": KNOWN.get}, mine, chat).broken == 7
    assert warehouse.compare("all", "mine").broken == 7
    assert warehouse.compare("all", "mine~1").broken == 6
    assert warehouse.compare({"all": KNOWN.get}, mine, {"chat": chat["chat"][:2]}).broken == 2


def test_frames_are_imported_and_built_from(warehouse):
    chat = pandas.DataFrame(COLUMNS)
    warehouse.import_results({"whole": chat.assign(prediction="en")}, dataset="chat")
    warehouse.import_results({"alone": polars.DataFrame({"pred": LABELS})}, dataset="chat")
    assert by(warehouse.leaderboard("chat"), "model", "accuracy") == {"alone": 1, "whole": 0.25}
    more = {
        "dataset": {"more": pa.table({"said": ["Hej med dig, du"], "lang": ["da"]})},
        "text_column": "said",
    }
    warehouse.build("clean", [{"raw": pandas.concat([chat, chat])}, more])
    assert len(warehouse.sql("from samples where dataset = 'clean'")) == 9
    with pytest.raises(LidwhError, match="is an input"):
        warehouse.build("clean", {"clean": chat})


@pytest.mark.parametrize(
    ("model", "dataset", "cause"),
    [
        ("cld2", pandas.DataFrame(COLUMNS), "Give this DataFrame a name"),
        (KNOWN.get, None, "a name, as in"),
        ("cld2", {"udhr": COLUMNS}, "is a named dataset"),
        ({"cld2": KNOWN.get}, None, "is a named model"),
        ([{"m": KNOWN.get}, {"m": len}], None, "Two inputs are called 'm'"),
        ({"m": len}, {"d": COLUMNS}, "must give a label.*gave 71"),
        ("cld2", {"d": polars.LazyFrame(COLUMNS)}, "it is a LazyFrame"),
        ("cld2", {"d": datasets.DatasetDict(test=shuffled_dataset())}, "the splits 'test'"),
    ],
)
def test_mistakes_are_named(warehouse, model, dataset, cause):
    with pytest.raises(LidwhError, match=cause):
        warehouse.ingest(model, dataset)


def test_score_equals_scikit_learn_and_the_leaderboard_and_writes_nothing(warehouse):
    draw = random.Random(0)
    gold = draw.choices(["en", "de", "fr", "nan"], k=300)
    said = [label if draw.random() < 0.7 else draw.choice(["en", "nl", None]) for label in gold]
    scores = lidwh.score(np.array(gold), pandas.Series(said))
    assert not any(Path().iterdir())
    expected = metrics.f1_score(
        gold, list(map(str, said)), labels=sorted(set(gold)), average="macro"
    )
    assert scores.macro_f1 == pytest.approx(expected)
    store_answers(warehouse, gold, {"m": said})
    [row] = warehouse.leaderboard().to_pylist()
    assert (scores.accuracy, scores.mean_fpr) == pytest.approx((row["accuracy"], row["mean_fpr"]))
    assert scores.macro_f1_low == pytest.approx(row["macro_f1_low"], abs=0.01)
    assert by(scores.languages, "language", "f1") == by(warehouse.languages(), "language", "f1")
    thrice = lidwh.score(gold * 9, said * 9, groups=list(range(300)) * 9)
    assert thrice.macro_f1_low == pytest.approx(scores.macro_f1_low, abs=0.02)


def test_score_takes_the_selection():
    gold, said = ["cmn", "German", {"es", "gl"}], iter(["zh", "__label__de", "gl"])
    assert lidwh.score(gold, said).macro_f1 == 1
    assert lidwh.score(["cmn", "de"], pa.array(["zh", "de"]), matching="exact").accuracy == 0.5
    with pytest.raises(LidwhError, match="gold has 2, predicted has 1"):
        lidwh.score(["en", "de"], ["en"])


def test_the_example_notebook_ends_in_a_papers_table():
    notebook = nbformat.read(ROOT / "docs/notebook.ipynb", as_version=4)
    saved = notebook.cells[-1].outputs[0].text
    nbclient.NotebookClient(notebook).execute(cwd=Path.cwd())
    assert notebook.cells[-1].outputs[0].text == saved
    assert saved.startswith("\\begin{tabular}") and "bayes" in saved
