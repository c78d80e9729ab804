"""Sheets, verdicts, purity and the thresholds that they support."""

import csv
import random
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from scipy.stats import binomtest

from lidwh import LidwhError
from tests.corpus import helpers
from tests.corpus.helpers import write_lines
from tests.crawl import fill_in, write_shards
from tests.helpers import by, cli, column, write_csv, write_module

pytestmark = pytest.mark.usefixtures("in_process")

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
    assert row["status"] in ("too few verdicts", "too impure") and row["documents"] == 0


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
    read_and_judge(warehouse, crawl([("cy", 0.95, "cym")] * 12), rows=8)
    # With eleven of twelve known to be right, nothing is left to chance.
    assert warehouse.corpus_policy("crawl")["more_verdicts"].to_pylist() == [3]


def test_bands_are_weighted_by_their_size(warehouse, crawl):
    truth = crawl([("cy", 0.95, "cym")] * 1900 + [("cy", 0.2, "zxx")] * 100)
    sheet = read_and_judge(warehouse, truth)
    assert list(sheet.columns) == ["id", "language", "text", "verdict"]
    assert 0 < (sheet["verdict"] == 0).sum() < 15 and not sheet["verdict"].is_monotonic_decreasing
    assert purity(warehouse)["purity"] == pytest.approx(0.95)
    [row] = warehouse.corpus_policy("crawl", precision=0.95, out="p.json").to_pylist()
    assert (row["status"], row["threshold"], row["documents"]) == ("verified", 0.95, 1900)
    assert (row["purity"], row["low"]) == (
        None,
        0.95,
    )  # The verdicts that chose it would flatter it.
    kept = purity(warehouse, policy="p.json")
    assert (kept["documents"], kept["purity"], kept["low"], kept["high"]) == (1900, None, 0.95, 1)
    audit = read_and_judge(warehouse, truth, policy="p.json", rows=40)
    assert len(audit) == 40 and set(audit["verdict"]) == {1} and not {*audit["id"]} & {*sheet["id"]}
    kept = purity(warehouse, policy="p.json")
    assert (kept["purity"], kept["proved"]) == (1, 0.95) and 40 <= kept["sampled"] < 50


def test_the_interval_is_wilsons_and_more_verdicts_add_up(warehouse, crawl):
    truth = crawl([("cy", 0.95, "cym" if n % 25 else "eng") for n in range(3000)])
    first = read_and_judge(warehouse, truth, rows=20)
    [row] = warehouse.corpus_policy("crawl").to_pylist()
    assert row["status"] == "too few verdicts" and row["more_verdicts"] >= 10
    second = read_and_judge(warehouse, truth, rows=280)
    assert not set(first["id"]) & set(second["id"])
    expected = binomtest(first["verdict"].sum() + second["verdict"].sum(), 300).proportion_ci(
        method="wilsoncc"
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
    assert read_and_judge(warehouse, truth, rows=60)["verdict"].mean() < 0.2
    assert purity(warehouse)["purity"] == pytest.approx(0.5)

    warehouse.ingest("new=own:M+less=0.4", corpus="crawl")
    assert (
        purity(warehouse, "new+less=0.4")["judged"],
        purity(warehouse, "new+less=0.4")["purity"],
    ) == (120, None)
    read_and_judge(warehouse, truth, "new+less=0.4", rows=130)
    assert 135 < purity(warehouse, "new+less=0.4")["sampled"] < 170
    warehouse.remove_corpus("crawl")
    assert len(warehouse.sql("from verdicts")) > 120


def test_verdicts_from_another_models_sheet_do_not_flatter(warehouse, crawl):
    """The first model is always right, so only right documents have a verdict to reuse."""
    truth = crawl([("cy", 0.95, "cym"), ("en", 0.95, "eng")] * 300)
    read_and_judge(warehouse, truth, languages=["cy"], rows=200)
    warehouse.ingest({"lax": lambda _: ("cy", 0.95)}, corpus="crawl")
    sheet = warehouse.corpus_sample("crawl", "lax", rows=100)
    assert len(sheet) == 100 and purity(warehouse, "lax")["purity"] is None
    verdicts = [truth[each] for each in sheet["id"].to_pylist()]
    warehouse.corpus_judge("crawl", sheet.to_pandas().assign(verdict=verdicts))
    row = purity(warehouse, "lax")
    assert (
        row["purity"] == pytest.approx(1 - verdicts.count("eng") / row["sampled"])
        and row["low"] < 0.5 < row["high"]
    )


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
        (["ja", "nee", "?", "ja"], [1, 0, None, 1]),
        (["oui", "non", "tak", "Sí"], [1, 0, 1, 1]),
        (["ne", "da", "DA", "Cannot tell"], [0, 1, 1, None]),
        (["cy", "de", "ja", "da"], [1, 0, 0, 0]),
    ],
)
def test_ways_to_write_a_verdict(judge, verdicts, expected):
    assert judge(*verdicts) == expected


def test_nothing_is_stored_from_a_doubtful_sheet_and_nothing_is_silently_replaced(warehouse, judge):
    for verdicts, cause in [
        (["1", "maybe?"], "not understood"),
        (["", "nl"], "or mean Dutch"),
        ([""], "no verdict yet"),
        (["ja", "ja"], "'ja' may be an answer, or mean Japanese.*'a0', 'a1'"),
        (["1", "0", "1", "da"], "or mean Danish"),
        (["yep", "0"], "may be an answer|not understood"),
        (["11", "1", "0.5", "2"], "(?s)'11'.*'0.5'.*'2'"),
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


def test_a_sheet_as_a_spreadsheet_saves_it(warehouse, crawl):
    truth = crawl([("cy", 0.9, "cym")] * 3)
    warehouse.corpus_sample("crawl", out="s.csv")
    fill_in("s.csv", truth)
    with Path("s.csv").open() as saved, Path("t.csv").open("w", encoding="utf-16") as file:
        csv.writer(file, delimiter=";").writerows(
            [*(row[::-1] for row in csv.reader(saved)), [""] * 4]
        )
    assert warehouse.corpus_judge("crawl", "t.csv") == 3


def test_copies_are_drawn_one_by_one_and_read_once(warehouse):
    texts = [f"{'right' if n % 5 else 'wrong'} page {n}" for n in range(200)]
    rows = [
        {"id": f"p{n}", "text": x, "lang": "cy"} for n, x in enumerate(texts) for _ in range(50)
    ]
    write_lines("c/a.jsonl", rows)
    warehouse.ingest({"none": lambda _: None}, corpus="c")
    shown = helpers.read_and_judge(warehouse, "own-labels")
    assert len(set(shown)) == len(shown) == 100
    [row] = warehouse.corpus_purity("c", "own-labels").to_pylist()
    assert row["low"] < 0.8 < row["high"] and row["sampled"] > 100
    assert warehouse.corpus_policy("c", "own-labels")["documents"].to_pylist() == [0]


def test_blanks_hold_up_a_proof_and_come_again(warehouse, crawl, caplog):
    truth = crawl([("gd", 0.9, "gla" if n % 8 else "eng") for n in range(1000)])
    sheet = warehouse.corpus_sample("crawl", rows=200).to_pandas()
    blank = [each for each in sheet["id"] if truth[each] != "gla"]
    warehouse.corpus_judge(
        "crawl", sheet.assign(verdict=["" if x in blank else "1" for x in sheet["id"]])
    )
    assert f"{len(blank)} rows are blank" in caplog.text
    [row] = warehouse.corpus_policy("crawl", precision=0.95).to_pylist()
    assert row["status"] == "too few verdicts" and row["unread"] >= len(blank) - 2
    row = purity(warehouse)
    assert row["low"] < 0.875 and row["purity"] < 0.95 and row["high"] == 1
    assert warehouse.corpus_sample("crawl", only="unread")["id"].to_pylist() == blank
    assert warehouse.corpus_sample("crawl")["id"].to_pylist()[: len(blank)] == blank


def test_a_sheet_that_is_out_is_not_drawn_again_and_widens_nothing(warehouse, crawl):
    read_and_judge(warehouse, crawl([("cy", 0.9, "cym")] * 500), rows=40)
    before = purity(warehouse)
    first, second = (set(warehouse.corpus_sample("crawl")["id"].to_pylist()) for _ in range(2))
    assert not first & second and purity(warehouse) == before


def test_an_interval_stays_within_what_the_unread_documents_allow(warehouse, crawl):
    truth = crawl([("cy", 0.9, "cym" if n % 2 else "eng") for n in range(42)])
    rights = read_and_judge(warehouse, truth, rows=40)["verdict"].sum()
    assert [purity(warehouse)[x] for x in ("low", "high")] == pytest.approx(
        [rights / 42, (rights + 2) / 42]
    )


def test_a_verdict_follows_the_text_in_its_row(warehouse, crawl):
    truth = crawl([("cy", 0.9, "cym"), ("cy", 0.9, "eng"), ("cy", 0.9, "cym")])
    sheet = warehouse.corpus_sample("crawl").to_pandas().sort_values("id")
    sheet["verdict"] = [int(truth[each] == "cym") for each in sheet["id"]]
    with pytest.raises(LidwhError, match="'a0' has another text"):
        warehouse.corpus_judge("crawl", sheet.assign(text=["Hello", *sheet["text"][1:]]))
    respaced = [f" {text.upper()}\r\n" for text in sheet["text"]]
    warehouse.corpus_judge("crawl", sheet.assign(id=["a1", "a2", "7"], text=respaced))
    assert column(warehouse, "select is_right from verdicts order by id") == [True, False, True]


def test_a_second_reader_gets_the_noes_and_a_third_breaks_the_ties(warehouse, crawl, caplog):
    caplog.set_level("INFO")
    crawl([("cy", 0.9, "cym")] * 10)
    sheet = warehouse.corpus_sample("crawl").to_pandas().sort_values("id")
    warehouse.corpus_judge("crawl", sheet.assign(verdict=[*"00?", *"1" * 7]), reader="first")
    noes = warehouse.corpus_sample("crawl", only="noes").to_pandas().sort_values("id")
    assert list(noes["id"]) == ["a0", "a1", "a2"]
    with pytest.raises(LidwhError, match="--reader"):
        warehouse.corpus_judge("crawl", noes.assign(verdict=[0, 1, 1]), reader="first")
    warehouse.corpus_judge("crawl", noes.assign(verdict=[0, 1, 1]), reader="second")
    assert "Readers disagree on 'a1'" in caplog.text and len(warehouse.sql("from verdicts")) == 13
    [dispute] = warehouse.corpus_disputes("crawl").to_pylist()
    assert [dispute[x] for x in ("said_right", "said_wrong", "is_right")] == [
        ["second"],
        ["first"],
        None,
    ]
    assert [purity(warehouse)[x] for x in ("purity", "low", "high")] == pytest.approx(
        [0.8, 0.8, 0.9]
    )
    tied = warehouse.corpus_sample("crawl", only="disputed").to_pandas()
    warehouse.corpus_judge("crawl", tied.assign(verdict=1, reader="third"))
    assert purity(warehouse)["low"] == pytest.approx(0.9)


def write_inspection(name, rows):
    """With the headings of HPLT's second inspection."""
    header = ["porn?\nempty/1", "unnatural?\nempty/1", "lang correct?\n0/1", "text_show", "id"]
    with Path(name).open("w", newline="") as file:
        csv.writer(file, delimiter="\t").writerows([header, *(["", "", *row] for row in rows)])


@pytest.mark.parametrize("is_random", [False, True])
def test_earlier_verdicts_are_evidence_only_if_they_are_random(warehouse, is_random, caplog):
    rows = [
        {"id": f"p{n}", "text": f"Page {n} is right. " * 9, "lang": "gla_Latn"} for n in range(400)
    ]
    write_lines("c/a.jsonl", rows)
    warehouse.ingest({"none": lambda _: None}, corpus="c")
    read = [("1", f"{x['text'][:60]} ..........", x["id"]) for x in rows[::8]]
    write_inspection(
        "s.tsv", [*read, ("1", "From another shard", "q"), ("", "Page 1 is right", "p1")]
    )
    with pytest.raises(LidwhError, match="--earlier"):
        warehouse.corpus_judge("c", "s.tsv")
    assert warehouse.corpus_judge("c", "s.tsv", earlier=True, random=is_random) == 50
    assert "1 rows match no document" in caplog.text
    assert warehouse.corpus_judge("c", "s.tsv", earlier=True, random=is_random) == 0
    [row] = warehouse.corpus_purity("c", "own-labels").to_pylist()
    assert (row["judged"], row["sampled"]) == (50, 50 * is_random)
    [row] = warehouse.corpus_policy("c", "own-labels", otherwise="drop").to_pylist()
    assert row["status"] == ("verified" if is_random else "dropped")
    shown = helpers.read_and_judge(warehouse, "own-labels", rows=40)
    assert not {x["text"] for x in rows[::8]} & set(shown)
    [row] = warehouse.corpus_purity("c", "own-labels").to_pylist()
    assert row["sampled"] == 90 if is_random else 40 < row["sampled"] < 60
    write_inspection("other.tsv", [("1", "Quite another text", "p2")])
    with pytest.raises(LidwhError, match="'p2' have other texts"):
        warehouse.corpus_judge("c", "other.tsv", earlier=True)


def test_an_audit_with_nothing_left_to_read_asks_for_no_verdicts(warehouse):
    helpers.write_model()
    write_lines("c/0.jsonl", helpers.pages("a"))
    warehouse.ingest("stated:M", corpus="c")
    helpers.read_and_judge(warehouse)
    warehouse.corpus_policy("c", threshold=0.5, out="p.json")
    said = cli("corpus", "sample", "c", "--policy", "p.json", "--out", "audit.csv").stderr
    assert "Nothing is left to read" in said and "write 1" not in said
