"""Sheets, verdicts, purity and the thresholds that they support."""

import csv
import random
from pathlib import Path

import numpy as np
import openpyxl
import pyarrow as pa
import pytest
from scipy.stats import binomtest

from lidwh import LidwhError
from lidwh.warehouse.catalog import Catalog
from lidwh.warehouse.database.connection import Database
from lidwh.warehouse.database.sql_files import macro_call
from lidwh.warehouse.store import Store
from tests.crawl import draw_and_judge, fill_in, make_crawl, write_shards
from tests.helpers import by, column, news_documents, real_data, write_csv, write_module

# A text is its label, its score and its truth.
READS_THE_TEXT = """
class M:
    revision = "1"
    def __init__(self, less=0.0): self.less = less
    def predict(self, texts): return [(t.split()[0], float(t.split()[1]) - self.less) for t in texts]
"""


@pytest.fixture
def crawl(warehouse):
    """Label some documents, each given as (label, score, truth), and return every truth by id."""
    write_module("own", READS_THE_TEXT)
    truth = {}

    def add(rows, folder="a", ids=None, model="m=own:M"):
        ids = ids or [f"{folder}{n}" for n in range(len(rows))]
        texts = [f"{label} {score} {true} {n}" for n, (label, score, true) in enumerate(rows)]
        write_shards(
            f"crawl/{folder}", [{"id": x, "text": y} for x, y in zip(ids, texts, strict=True)], 1
        )
        warehouse.ingest(model, corpus="crawl", workers=1)
        truth.update({x: row[2] for x, row in zip(ids, rows, strict=True)})
        return truth

    return add


def read_and_judge(warehouse, truth, model="m", **options):
    sheet = warehouse.corpus_sample("crawl", model, **options).to_pandas()
    sheet["verdict"] = [
        int(truth[x] == y) for x, y in zip(sheet["id"], sheet["language"], strict=True)
    ]
    warehouse.corpus_judge("crawl", sheet)
    return sheet


def purity(warehouse, model="m", **options):
    return warehouse.corpus_purity("crawl", model, **options).to_pylist()[0]


def test_one_sure_document_does_not_verify_a_language(warehouse, crawl):
    doubtful = [("sw", 0.5 + n / 10_000, "swa" if n % 9 else "zxx") for n in range(900)]
    read_and_judge(warehouse, crawl([("sw", 0.95, "swa"), *doubtful]))
    [row] = warehouse.corpus_policy("crawl", precision=0.9).to_pylist()
    assert row["status"] == "too few verdicts" and 0 < row["more_verdicts"] <= 801


@pytest.mark.parametrize(
    ("label", "verdict", "share"),
    [("id", "ms", 0), ("ms", "id", 0), ("yue", "zh", 0), ("zh", "cmn", 1), ("cmn", "zh", 1)],
)
def test_only_a_macrolanguages_usual_member_is_the_same(warehouse, crawl, label, verdict, share):
    crawl([(label, 0.9, verdict)])
    sheet = warehouse.corpus_sample("crawl").to_pandas().assign(verdict=verdict)
    warehouse.corpus_judge("crawl", sheet)
    assert purity(warehouse)["purity"] == share


def test_another_models_sample_does_not_take_malay_for_indonesian(warehouse, crawl):
    crawl([("ms", 0.9, "msa")])
    warehouse.corpus_judge("crawl", warehouse.corpus_sample("crawl").to_pandas().assign(verdict=1))
    write_module("other", READS_THE_TEXT.replace("t.split()[0]", "'id'"))
    warehouse.ingest("other=other:M", corpus="crawl", workers=1)
    warehouse.corpus_sample("crawl", "other")
    assert purity(warehouse, "other")["purity"] == 0


def test_no_more_verdicts_are_asked_for_than_there_are_documents(warehouse, crawl):
    read_and_judge(warehouse, crawl([("cy", 0.95, "cym")] * 25), rows=20)
    assert warehouse.corpus_policy("crawl")["more_verdicts"].to_pylist() == [5]


def test_bands_are_weighted_by_their_size(warehouse, crawl):
    truth = crawl([("cy", 0.95, "cym")] * 1900 + [("cy", 0.2, "zxx")] * 100)
    sheet = read_and_judge(warehouse, truth)
    assert list(sheet.columns) == ["id", "language", "text", "verdict"]
    assert (
        15 <= (sheet["verdict"] == 0).sum() <= 18 and not sheet["verdict"].is_monotonic_decreasing
    )
    assert purity(warehouse)["purity"] == pytest.approx(0.95)
    [row] = warehouse.corpus_policy("crawl", precision=0.95, out="p.json").to_pylist()
    assert (row["status"], row["threshold"], row["documents"]) == ("verified", 0.95, 1900)
    kept = purity(warehouse, policy="p.json")
    assert (kept["documents"], kept["purity"], kept["low"]) == (1900, 1, row["low"])


def test_the_interval_is_wilsons_and_more_verdicts_add_up(warehouse, crawl):
    truth = crawl([("cy", 0.95, "cym" if n % 25 else "eng") for n in range(3000)])
    first = read_and_judge(warehouse, truth, rows=20)
    [row] = warehouse.corpus_policy("crawl").to_pylist()
    assert row["status"] == "too few verdicts" and row["more_verdicts"] >= 15
    second = read_and_judge(warehouse, truth, rows=280)
    assert not set(first["id"]) & set(second["id"])
    expected = binomtest(first["verdict"].sum() + second["verdict"].sum(), 300).proportion_ci(
        method="wilson"
    )
    row = purity(warehouse)
    assert (row["judged"], row["low"], row["high"]) == pytest.approx((300, *expected), abs=1e-5)
    assert warehouse.corpus_policy("crawl")["status"].to_pylist() == ["verified"]
    assert warehouse.corpus_policy("crawl", precision=0.999)["status"].to_pylist() == ["too impure"]


def test_verdicts_survive_new_shards_a_new_model_and_a_removed_run(warehouse, crawl):
    truth = crawl([("cy", 0.95, "cym")] * 500)
    read_and_judge(warehouse, truth, rows=60)
    before = purity(warehouse)
    Path("crawl/a/00000.jsonl.gz").touch()
    warehouse.remove_run(warehouse.corpora()["run_id"][0].as_py())
    warehouse.ingest("m=own:M", corpus="crawl")
    assert purity(warehouse) == before

    truth = crawl([("cy", 0.95, "eng")] * 500, "b")
    row = purity(warehouse)  # Nothing is known of the new shard, and the interval says so.
    assert (row["judged"], row["low"], row["high"]) == pytest.approx((60, before["low"] / 2, 1))
    assert warehouse.corpus_policy("crawl")["status"].to_pylist() == ["too few verdicts"]
    assert set(read_and_judge(warehouse, truth, rows=60)["verdict"]) == {0}
    assert purity(warehouse)["purity"] == pytest.approx(0.5)

    warehouse.ingest("new=own:M+less=0.4", corpus="crawl")
    assert (
        purity(warehouse, "new+less=0.4")["judged"],
        purity(warehouse, "new+less=0.4")["purity"],
    ) == (120, None)
    assert len(read_and_judge(warehouse, truth, "new+less=0.4", rows=130)) < 25
    assert purity(warehouse, "new+less=0.4")["sampled"] == 130
    warehouse.remove_corpus("crawl")
    assert len(warehouse.sql("from verdicts")) > 120


def test_verdicts_from_another_models_sheet_do_not_flatter(warehouse, crawl):
    """The first model is always right, so only right documents have a verdict to reuse."""
    truth = crawl([("cy", 0.95, "cym"), ("en", 0.95, "eng")] * 300)
    read_and_judge(warehouse, truth, languages=["cy"], rows=200)
    warehouse.ingest({"lax": lambda _: ("cy", 0.95)}, corpus="crawl")
    sheet = warehouse.corpus_sample("crawl", "lax", rows=100)
    assert 30 < len(sheet) < 70 and purity(warehouse, "lax")["purity"] is None
    warehouse.corpus_judge("crawl", sheet.to_pandas().assign(verdict="en"))
    assert purity(warehouse, "lax")["purity"] == pytest.approx(1 - len(sheet) / 100)


def test_a_workbook_with_awkward_ids_and_texts(warehouse, crawl):
    ids = [
        "007",
        "12345678901234567890",
        "1e5",
        "MAR1",
        "2024-01-05",
        "=1+1",
        "a b",
        "same",
        "same",
        "12",
        "9f3a",
    ]
    crawl([("cy", 0.9, "cym\x01")] * len(ids), ids=ids)
    warehouse.corpus_sample("crawl", out="s.xlsx")
    book = openpyxl.load_workbook("s.xlsx")
    shown = {row[0].value for row in book.active.iter_rows(min_row=2)}
    assert len(shown) == len(ids) and shown & set(ids) == {"same", "12", "9f3a"}
    for row in book.active.iter_rows(min_row=2):
        row[0].value, row[3].value = 12 if row[0].value == "12" else row[0].value, True
    book.active.insert_rows(1)
    book.active["A1"] = "Read by the night shift"
    book.save("s.xlsx")
    assert warehouse.corpus_judge("crawl", "s.xlsx") == len(ids)
    assert sorted(column(warehouse, "select id from verdicts")) == sorted(ids)
    assert [purity(warehouse)[x] for x in ("low", "high")] == [1, 1]
    with pytest.raises(LidwhError, match="someone's verdicts"):
        warehouse.corpus_sample("crawl", out="s.xlsx")


@pytest.fixture
def judge(warehouse, crawl):
    """Judge a Welsh, a Dutch, a Czech and a Norwegian document."""
    languages = ["cym", "nld", "ces", "nor"]
    crawl([(label, 0.9, "x") for label in languages])
    warehouse.corpus_sample("crawl")

    def judge(*verdicts, **options):
        rows = [(f"a{n}", x, y) for n, (x, y) in enumerate(zip(languages, verdicts, strict=False))]
        warehouse.corpus_judge(
            "crawl", write_csv("s.csv", rows, ["ID", "Language", "Verdict"]), **options
        )
        return column(warehouse, "select is_right::int from verdicts order by id")

    return judge


@pytest.mark.parametrize(
    ("verdicts", "expected"),
    [
        (["1", "0", " ", "1.0"], [1, 0, 1]),
        (["Yes", "no", "y", "no"], [1, 0, 1, 0]),
        (["CS", "NL", "WL", "CB"], [1, 0, 0, 1]),
        (["cs", "nl", "wl", "cc"], [1, 0, 0, 1]),
        (["cs", "nl", "Slovak", "no"], [0, 1, 0, 1]),
        (["cy", "zxx", "ces", "nb"], [1, 0, 1, 1]),
    ],
)
def test_ways_to_write_a_verdict(judge, verdicts, expected):
    assert judge(*verdicts) == expected


def test_nothing_is_stored_from_a_doubtful_sheet_and_nothing_is_silently_replaced(warehouse, judge):
    for verdicts, cause in [
        (["1", "maybe?"], "not understood"),
        (["", "nl"], "or mean Dutch"),
        ([""], "no verdict yet"),
    ]:
        with pytest.raises(LidwhError, match=cause):
            judge(*verdicts)
    with pytest.raises(LidwhError, match="No document 'a0' was drawn from crawl as 'eng'"):
        warehouse.corpus_judge("crawl", {"id": ["a0"], "language": ["eng"], "verdict": [1]})
    assert judge("1") == judge("yes") == [1]
    with pytest.raises(LidwhError, match="contradict"):
        judge("0", "1")
    assert judge("0", "1", replace=True) == [0, 1]
    assert len(warehouse.sql("from internal.stored_verdicts")) == 3


def test_with_no_verdicts_a_policy_is_unverified(warehouse, crawl):
    scores = [random.Random(n).random() ** 0.2 for n in range(501)]
    crawl([("cy", score, "cym") for score in scores] + [("so", 0.1, "som")])
    with pytest.raises(LidwhError, match="--rule fineweb2"):
        warehouse.corpus_policy("crawl")
    table = warehouse.corpus_policy("crawl", rule="fineweb2", out="p.json")
    expected = {"cym": np.median(scores) - np.std(scores), "som": 0.3}
    assert by(table, "language", "threshold") == pytest.approx(expected, abs=1e-3)
    assert '"verified": false' in Path("p.json").read_text()


@pytest.mark.parametrize("size", [100, 400])
def test_a_purity_just_below_the_target_at_every_score_is_seldom_verified(warehouse, crawl, size):
    crawl([("cy", 0.9, "cym")])
    draw, trials = np.random.default_rng(0), 600
    draws = {
        "run_id": ["r"] * (rows := trials * size),
        "language": np.repeat(np.arange(trials), size).astype(str),
        "score": draw.random(rows, np.float32),
        "is_right": draw.random(rows) < 0.899,
        "band": np.zeros(rows, int),
        "weight": np.full(rows, 50.0),
    }
    with Database(Catalog.open(Store(warehouse.path))) as database:
        database.load("made_up", pa.table(draws))
        found = database.rows(
            macro_call("supported_thresholds", ["draws", "target"]), draws="made_up", target=0.9
        )
    assert 0 < np.mean([row["status"] == "verified" for row in found]) <= 0.07


@pytest.mark.parametrize("seeds", [30, pytest.param(300, marks=pytest.mark.heavy)])
def test_coverage_on_a_crawl_of_real_text(warehouse, lid176, seeds):
    documents = make_crawl(news_documents(real_data("news.parquet")), 20_000, seed=1)
    write_shards("crawl", documents, 4)
    warehouse.ingest(lid176, corpus="crawl")
    truth = {each["id"]: each["truth"] for each in documents}
    trials = list(draw_and_judge(warehouse, None, ["cym", "swa", "spa"], truth, range(seeds)))
    assert np.mean([trial["covers"] for trial in trials]) >= 0.92
    assert len({trial["seed"] for trial in trials if trial["misses"]}) <= 0.07 * seeds
    assert np.mean([trial["good_kept"] for trial in trials]) > 0.3


def test_a_sheet_as_a_spreadsheet_saves_it(warehouse, crawl):
    truth = crawl([("cy", 0.9, "cym")] * 3)
    warehouse.corpus_sample("crawl", out="s.csv")
    fill_in("s.csv", truth)
    with Path("s.csv").open() as saved, Path("t.csv").open("w", encoding="utf-16") as file:
        csv.writer(file, delimiter=";").writerows(
            [*(row[::-1] for row in csv.reader(saved)), [""] * 4]
        )
    assert warehouse.corpus_judge("crawl", "t.csv") == 3
