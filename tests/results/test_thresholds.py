import hashlib
import json
import random
from pathlib import Path

import numpy as np
import pytest
import yaml
from sklearn.metrics import precision_recall_curve

from lidwh import LidwhError
from tests.helpers import SENTENCES, by, cli, column, store_answers, write_csv


@pytest.fixture
def scored(warehouse):
    """Norwegian is clean above 0.5. German never is. Icelandic has four rows."""
    generator = random.Random(0)
    rows = [("nb", "no", generator.uniform(0.3, 1)) for _ in range(600)]
    rows += [("da", "no", generator.uniform(0.1, 0.5)) for _ in range(300)]
    rows += [(gold, "de", generator.random()) for gold in ["de", "nl"] * 300]
    rows += [("is", "is", 0.9)] * 4
    gold, said, scores = map(list, zip(*rows, strict=True))
    store_answers(warehouse, gold, {"m": said}, scores={"m": scores})
    return rows


def test_thresholds(warehouse, scored):
    rows = {row["language"]: row for row in warehouse.thresholds(out="t.yaml").to_pylist()}
    statuses = [rows[language]["status"] for language in ("nob", "deu", "isl")]
    assert statuses == ["reached", "unreachable", "too few rows"]
    norwegian = rows["nob"]
    assert 0.45 < norwegian["threshold"] < 0.51 and norwegian["precision"] >= 0.95
    assert norwegian["recall"] == pytest.approx(1 - norwegian["recall_lost"])
    assert rows["deu"]["contaminants"].startswith("nld ")
    # The figures come from the half of the rows that did not choose.
    judged = f"""select count(*) from predictions where predicted = 'nob'
        and score >= {norwegian["threshold"]} and md5(text) >= '8'"""
    assert column(warehouse, judged) == [norwegian["judged_rows"]]
    exported = yaml.safe_load(Path("t.yaml").read_text())
    assert exported == json.loads(Path("t.yaml").read_text())
    assert exported == {"no": norwegian["threshold"], "de": None, "is": None}


def test_curves_and_weighted_precision(warehouse, scored):
    marks, scores = zip(
        *[(gold == "nb", score) for gold, said, score in scored if said == "no"], strict=True
    )
    precision, recall, _ = precision_recall_curve(marks, scores)
    curve = warehouse.sql("from precision_recall where language = 'nob' order by threshold")
    assert curve["precision"].to_pylist() == pytest.approx(precision[:-1])
    assert curve["recall"].to_pylist() == pytest.approx(recall[:-1])
    assert column(warehouse, "select accuracy from calibration where score_from = 0.1")[0] < 0.3
    query = "select weighted_precision from weighted_precision(map {'nob': 0.01, 'dan': 0.09}) where language = 'nob'"
    assert column(warehouse, query) == [pytest.approx(0.1)]
    rare = by(warehouse.thresholds(shares={"no": 0.01, "da": 0.09}), "language", "precision_before")
    assert rare["nob"] == pytest.approx(0.1, abs=0.02)


def test_a_score_without_confidence_is_refused(warehouse):
    with pytest.raises(LidwhError, match="carries no confidence"):
        warehouse.thresholds("pyfranc", write_csv("d.csv", SENTENCES))


def store(warehouse, rows, **more):
    """Rows of (gold, answer, score)."""
    gold, said, scores = map(list, zip(*rows, strict=True))
    store_answers(warehouse, gold, {"m": said}, scores={"m": scores}, **more)


def test_each_label_has_a_threshold_from_its_own_rows(warehouse):
    rows = [("sr", "srp_Cyrl", 0.9)] * 1000 + [("sr", "srp_Latn", 0.95)] * 10
    rows += [("hr", "srp_Latn", 0.95)] * 30 + [("sr", "srp_Cyrl", 0.8)] * 300
    rows += [("zh", "zh", 0.7)] * 1000 + [("ja", "yue", 0.9)] * 9
    store(warehouse, rows)
    table = warehouse.thresholds(out="t.json")
    assert json.loads(Path("t.json").read_text()) == {
        "srp_Cyrl": 0.7999,
        "srp_Latn": None,
        "yue": None,
        "zh": 0.6999,
    }
    assert by(table, "raw_label", "precision_before")["srp_Latn"] < 0.5
    assert by(table, "language", "raw_label")["hrv"] is None


def test_few_answers_that_are_all_right_are_too_few_and_not_unreachable(warehouse):
    rows = [("is", "is", 0.9)] * 30 + [("is", None, None)] * 500 + [("fo", "da", 0.5)] * 500
    store(warehouse, rows)
    assert by(warehouse.thresholds(), "language", "status") == {
        "isl": "too few rows",
        "fao": "unreachable",
    }


def test_a_precision_of_exactly_the_target_reaches_it(warehouse):
    texts = [f"text {n}" for n in range(9000)]
    halves = by_half(texts)
    for filler in (1, 2, 3, 5):  # The weights, and so the last digits of their sums, vary with it.
        rows = [("ga", "ga", 0.9)] * 780 + [("gd", "ga", 0.9)] * 20
        chosen = halves[True][:400] + halves[False][: 400 + 7 * filler]
        store(warehouse, rows + [("en", "en", 0.5)] * 7 * filler, texts=chosen)
        [irish] = [row for row in warehouse.thresholds().to_pylist() if row["raw_label"] == "ga"]
        assert (irish["status"], irish["precision"]) == ("reached", 0.95)


def short_hash(text):
    return int.from_bytes(hashlib.md5(text.encode()).digest(), "little") % 2**63


def by_half(texts):
    halves = {True: [], False: []}
    for text in texts:
        halves[hashlib.md5(text.encode()).hexdigest() < "8"].append(text)
    return halves


@pytest.mark.parametrize(
    ("edge", "gap"),
    [(0.9999294, 1), (0.9999294, 50), (0.99, 9999), (0.95, 9999), (1e-7, 2), (-3.3, 9)],
)
def test_a_threshold_keeps_the_rows_that_were_counted(warehouse, edge, gap):
    """In 32 bits, in 64, and as it is printed. The wrong rows lie `gap` 32-bit steps below."""
    stored = np.float32(edge)
    below = stored - gap * abs(np.spacing(stored))
    store(warehouse, [("en", "en", edge)] * 300 + [("de", "en", float(below))] * 300)
    printed = cli("thresholds", "--languages", "en", "--out", "t.json").stdout.splitlines()[2]
    exported = json.loads(Path("t.json").read_text())["en"]
    assert float(printed.split()[4]) == exported
    assert float(below) < exported <= min(edge, float(stored))
    assert below < np.float32(exported) <= stored


def test_the_halves_never_split_a_group(warehouse):
    """One half of the documents is clean, so a threshold that it chose must miss on the other."""
    documents = sorted(range(4), key=lambda n: short_hash(f"group {n}"))
    rows = [
        ("de" if place % 2 and n % 2 else "en", "en", 0.5 + n % 3 / 10, document)
        for place, document in enumerate(documents)
        for n in range(100)
    ]
    warehouse.import_results(write_csv("p.csv", rows, ["gold", "prediction", "score", "doc_id"]))
    [row] = warehouse.thresholds(languages="en").to_pylist()
    assert (row["status"], row["precision"], row["judged_rows"]) == ("missed", 0.5, 200)


def test_the_macro_takes_a_name_and_any_spelling_or_fails(warehouse, scored):
    def precision(arguments):
        query = f"select precision_before from thresholds({arguments}) where language = 'nob'"
        return column(warehouse, query)

    [run] = column(warehouse, "select run_id from runs")
    expected = precision(f"'{run}', shares := map {{'nob': 0.01, 'dan': 0.09}}")
    assert expected == [pytest.approx(0.1, abs=0.02)]
    assert precision("'M', shares := map {'no': 0.01, 'Danish': 0.09}") == expected
    spelt = "'m', shares := map {'nb-NO': 0.01, 'dan_Latn': 0.09}, only_languages := ['NB']"
    assert precision(spelt) == expected
    for arguments, cause in [
        ("'nobody'", "No run or current model is called nobody"),
        ("'m', shares := map {'Dansih': 0.1}", "Dansih is not a gold language"),
        ("'m', only_languages := ['fr']", "fr is not a gold language"),
    ]:
        with pytest.raises(LidwhError, match=cause):
            precision(arguments)
    store_answers(warehouse, ["nb"], {"m": ["nb"]}, dataset="e")
    with pytest.raises(LidwhError, match="several runs"):
        precision("'m'")
    assert precision("'m', dataset := 'd'")
