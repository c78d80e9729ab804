"""Scripts, varieties, sets and non-language: against scikit-learn, and against published results."""

import csv
import json
import random
import shutil
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
from sklearn import metrics
from sklearn.preprocessing import MultiLabelBinarizer

from lidwh import LidwhError, Warehouse
from tests.helpers import ROOT, by, cli, cli_rows, column, store_answers, write_csv

PUBLISHED = ROOT / "tests/data/published"
PREDICTIONS = ("gold", "prediction")


def import_published(name):
    with (PUBLISHED / name).open(encoding="utf-8") as file:
        _, *counts = csv.reader(file, delimiter="\t")
    rows = [(gold, said) for gold, said, count in counts for _ in range(int(count))]
    cli("import", write_csv("published.csv", rows, PREDICTIONS))
    return rows


def test_openlid_v3_on_the_udhr_as_published():
    import_published("openlid-v3-udhr.tsv")
    languages = ",".join((PUBLISHED / "openlid-v3-labels.txt").read_text().split())
    protocol = ["--matching", "exact", "--no-other-rows", "--languages", languages]
    [row] = cli_rows("leaderboard", "--classes", "script", *protocol)
    assert (row["samples"], row["languages"]) == (10_283, 151)
    assert (round(row["macro_f1"], 10), round(row["mean_fpr"], 11)) == (0.9620543486, 0.00017785324)
    assert cli_rows("leaderboard", *protocol) == [row]


def test_the_dsl_ml_baseline_as_published(warehouse):
    rows = import_published("dsl-ml-pt.tsv")
    [row] = cli_rows("leaderboard", "--sets", "strict")
    assert (row["samples"], round(row["macro_f1"], 4)) == (991, 0.6755)
    single = [(gold, "PT-PT") for gold, _ in rows if "," not in gold]
    warehouse.import_results(write_csv("constant.csv", single, PREDICTIONS))
    [row] = warehouse.leaderboard("constant").to_pylist()
    assert (round(row["accuracy"], 2), row["classes"]) == (0.31, "variety")
    assert warehouse.leaderboard("constant", classes="language")["accuracy"].to_pylist() == [1]


LETTERS = {"Latn": "abc", "Cyrl": "абв", "Arab": "ابت"}
CLASSES = ["srp_Latn", "srp_Cyrl", "uzb_Latn", "uzb_Cyrl", "uzb_Arab", "eng_Latn", "rus_Cyrl"]


@pytest.mark.parametrize("seed", range(6))
def test_scripts_sets_and_non_language_equal_scikit_learn(warehouse, seed):
    generator = random.Random(seed)

    def some(script):
        alike = [each for each in CLASSES if each.endswith(script)]
        return generator.sample(alike, min(generator.choice([1, 1, 2, 3]), len(alike)))

    scripts = [each[4:] for each in CLASSES] + generator.choices(list(LETTERS), k=200)
    gold = [[each] for each in CLASSES]
    gold += [[] if generator.random() < 0.15 else some(script) for script in scripts[7:]]
    said = [
        generator.choice([own, own, own[:1], [], some(script), some(generator.choice(scripts))])
        for own, script in zip(gold, scripts, strict=True)
    ]
    # Half of the answers that have their text's script leave it unsaid.
    spelt = [
        ",".join(x[:3] if x.endswith(script) and generator.random() < 0.5 else x for x in answer)
        for answer, script in zip(said, scripts, strict=True)
    ]
    store_answers(
        warehouse,
        [json.dumps(own) if own else "zxx" for own in gold],
        {"m": [answer or None for answer in spelt]},
        texts=[f"{LETTERS[script]} {n}" for n, script in enumerate(scripts)],
    )
    connection, is_scored = warehouse.connect(), np.array(list(map(bool, gold)))
    for classes, width in {"script": 8, "language": 3}.items():
        true, predicted = ([{x[:width] for x in row} for row in side] for side in (gold, said))
        binary = MultiLabelBinarizer().fit(true)
        for sets in ("strict", "loose"):
            pairs = list(zip(true, predicted, strict=True))
            needed = [p if sets == "loose" and p and p <= t else t for t, p in pairs]
            y, y_hat = binary.transform(needed), binary.transform(predicted)
            arguments = f"classes := '{classes}', sets := '{sets}'"
            found = connection.sql(
                f"from language_scores({arguments}) where is_gold order by language"
            )
            found = found.to_arrow_table().to_pydict()
            assert found["language"] == list(binary.classes_)
            expected = metrics.precision_recall_fscore_support(y, y_hat)
            for name, values in zip(
                ["precision", "recall", "f1", "support"], expected, strict=True
            ):
                np.testing.assert_allclose(found[name], values, atol=1e-12, err_msg=name)
            matrices = metrics.multilabel_confusion_matrix(binary.transform(true), y_hat)
            np.testing.assert_allclose(found["fpr"], matrices[:, 0, 1] / matrices[:, 0].sum(axis=1))
            query = f"select samples, accuracy, macro_f1 from averages({arguments})"
            assert connection.sql(query).fetchall()[0] == pytest.approx(
                (
                    is_scored.sum(),
                    accuracy := metrics.accuracy_score(y[is_scored], y_hat[is_scored]),
                    metrics.f1_score(y, y_hat, average="macro"),
                )
            )
            query = f"select avg(correct::int) from predictions({arguments}) where gold <> 'zxx'"
            assert connection.sql(query).fetchall()[0] == pytest.approx((accuracy,))


def board(warehouse, rows, header=PREDICTIONS):
    """The one row of the leaderboard, which the view must give too."""
    warehouse.import_results(write_csv("p.csv", rows, header))
    [row], [in_sql] = (
        warehouse.leaderboard().to_pylist(),
        warehouse.sql("from leaderboard").to_pylist(),
    )
    assert in_sql.items() <= row.items()
    return row


def test_finer_scores_stand_beside_macro_f1(warehouse):
    rows = [("pt-BR", "pt-PT"), ("pt-PT", "pt-BR"), ("es-AR", "es-ES"), ("es-ES", "es-AR")]
    row = board(warehouse, rows)
    assert (row["macro_f1"], row["macro_f1_variety"], row["macro_f1_script"]) == (1, 0, None)
    assert "macro_f1_variety" in cli("leaderboard").stdout
    assert board(warehouse, [(gold, gold[:2]) for gold, _ in rows])["macro_f1_variety"] is None
    rows = [("zho_Hans", "zho_Hant"), ("zho_Hant", "zho_Hans"), ("srp_Cyrl", "srp_Latn")]
    row = board(warehouse, [*rows, ("eng_Latn", "eng_Latn")])
    assert (row["macro_f1"], row["macro_f1_script"], row["macro_f1_variety"]) == (1, 0.25, None)


def test_a_dataset_of_one_language_is_scored_by_its_script_column(warehouse):
    rows = [("sr", "sr-Cyrl", "Cyrillic"), ("sr", "sr-Cyrl", "latn"), ("sr", "sr", "Latin")]
    row = board(warehouse, rows, [*PREDICTIONS, "script"])
    assert (row["classes"], row["accuracy"]) == ("script", pytest.approx(2 / 3))
    assert warehouse.errors().select(["gold_name", "predicted"]).to_pylist() == [
        {"gold_name": "Serbian (Latn)", "predicted": "srp_Cyrl"}
    ]


def test_sets_in_a_table(warehouse):
    rows = [("nob_Latn,nno_Latn", "nno"), ("hrv_Latn_srp_Latn", "srp")]
    row = board(warehouse, [*rows, ("nob_Latn,nno_Latn", "dan"), ("dan_Latn", "dan")])
    assert (row["samples"], row["accuracy"], row["macro_f1"]) == (4, 0.75, pytest.approx(7 / 12))
    [row] = warehouse.leaderboard(languages=["nb", "nn"]).to_pylist()
    assert (row["samples"], row["accuracy"]) == (2, 0.5)
    [error] = warehouse.errors(language="nb", languages="nb", texts=True).to_pylist()
    assert (error["gold"], error["gold_name"]) == ("nno,nob", "Norwegian Nynorsk, Norwegian Bokmål")
    warehouse.export("samples.json", "samples", languages="hr")
    assert [row["gold"] for row in json.loads(Path("samples.json").read_text())] == ["hrv,srp"]
    warehouse.export_commonlid("out")
    warehouse.import_results("out")
    assert len(set(warehouse.leaderboard()["macro_f1"].to_pylist())) == 1


def test_lists_and_other(warehouse):
    rows = [
        ("Båten går frå hamna klokka sju, og eg veit ikkje når han kjem.", ["nn"]),
        ("Vi må kjøpe ost.", ["nb", "nn"]),
        ("Det er sol i dag.", ["nn", "nb"]),
        ("Färjan lämnar hamnen klockan sju varje morgon.", ["sv"]),
        ("The ferry leaves the harbour at seven every morning.", ["other"]),
    ]
    Path("lists.jsonl").write_text(
        "".join(json.dumps({"text": t, "languages": x}) + "\n" for t, x in rows)
    )
    Path("lines.txt").write_text("".join(f"__label__{' __label__'.join(x)} {t}\n" for t, x in rows))
    for name in ("lists.jsonl", "lines.txt"):
        [run] = warehouse.ingest("cld2", name)
        found = warehouse.sql(f"from predictions where run_id = '{run.run_id}' order by sample_id")
        assert found["gold"].to_pylist() == ["nno", "nno,nob", "nno,nob", "swe", "other"]
        assert found.select(["raw_label", "correct"]).to_pylist()[4] == {
            "raw_label": "en",
            "correct": True,
        }
    assert "eng" in column(warehouse, "select language from model_languages")


def test_non_language_counts_against_precision(warehouse):
    board(warehouse, [("so", "so"), *[("zxx", "so")] * 3, ("en", "en")])
    assert by(warehouse.languages(), "language", "precision") == {"som": 0.25, "eng": 1}
    assert by(warehouse.languages(), "language", "fpr") == {"som": 0.75, "eng": 0}


@pytest.mark.parametrize(
    ("classes", "gold", "answers", "exact", "aligned"),
    [
        ("script", "cmn_Hani cmn_Hani", "cmn_Hans cmn_Hant", "00", "11"),
        ("script", "kor_Kore kor_Kore", "kor_Hang ko", "01", "11"),
        ("script", "cmn_Hans cmn_Hant", "cmn_Hant zh", "00", "01"),
        ("script", "en sr sr-Latn sr", "eng_Latn srp_Cyrl srp_Latn srp_Latn", "1110", "1110"),
        ("variety", "de-DE en pt-BR pt-PT", "de en-US pt pt_pt", "1101", "1101"),
        ("variety", "pt pt-BR pt-BR", "pt-PT pt-BR pt", "010", "110"),
    ],
)
def test_how_scripts_and_varieties_meet(warehouse, classes, gold, answers, exact, aligned):
    store_answers(warehouse, gold.split(), {"m": answers.split()})
    connection = warehouse.connect()
    query = """select string_agg(correct::int, '' order by sample_id)
        from predictions(matching := ?, classes := ?)"""
    for matching, marks in {"exact": exact, "aligned": aligned}.items():
        assert connection.execute(query, [matching, classes]).fetchall() == [(marks,)]


def test_every_question_goes_by_the_classes(warehouse):
    gold = ["srp_Latn", "srp_Cyrl", "hrv_Latn"] * 200
    answers = {
        "a": gold,
        "b": ["srp_Cyrl", "srp_Cyrl", "hrv_Latn"] * 200,
        "c": ["sr", "sr", "hr"] * 200,
    }
    scores = {"b": [0.5, 0.9, 0.9] * 200}
    store_answers(warehouse, gold, answers, scores=scores)
    assert by(warehouse.leaderboard(languages="srp_Latn"), "model", "macro_f1") == {
        "a": 1,
        "c": 1,
        "b": 0,
    }
    assert by(warehouse.leaderboard(languages="sr"), "model", "macro_f1")["b"] == 1
    shared = warehouse.leaderboard(classes="script", scenario="shared")
    assert shared["languages"].to_pylist() == [2, 2, 2]
    assert (
        by(warehouse.recommend(languages="sr-Latn"), "model", "why_out")["b"]
        == "cannot emit srp_Latn"
    )
    assert len(warehouse.errors("b")) == 0
    assert warehouse.errors("b", language="srp_Latn")["samples"].to_pylist() == [200]
    limits = warehouse.thresholds("b", classes="script")
    assert by(limits, "raw_label", "threshold")["srp_Cyrl"] == 0.8999
    assert warehouse.breakdown("top-k", model="b", classes="script")["accuracy"].to_pylist() == [
        2 / 3
    ]
    assert warehouse.agreement(classes="script")["language"].to_pylist()[0] == "srp_Latn"
    warehouse.export("p.json", model="b", classes="script")
    assert json.loads(Path("p.json").read_text())[0]["correct"] is False
    result = warehouse.compare("a", "b")
    assert (result.difference, result.is_regression) == (0, True)
    assert set(result.regressed) == {"srp_Latn", "srp_Cyrl"} and "By script" in result.summary()
    with pytest.raises(LidwhError, match="not a gold language"):
        warehouse.leaderboard(languages="hrv_Cyrl")
    with pytest.raises(LidwhError, match="classes := 'script'"):
        warehouse.sql("from leaderboard(only_languages := ['srp_Latn'])")


def test_the_gate_sees_varieties_go(warehouse):
    gold = ["pt-BR", "pt-PT", "en"] * 20
    store_answers(warehouse, gold, {"fine": gold, "plain": [label[:2] for label in gold]})
    assert warehouse.compare("fine", "plain").regressed == ["por-BR", "por-PT"]
    assert warehouse.compare("plain", "fine").finer == []


def test_an_ensemble_votes_on_varieties_and_keeps_what_other_stands_for(warehouse):
    answers = {
        "a": ["pt-BR", "pt", "en", "nb,nn"],
        "b": ["pt-PT", "es", "en", "nn,nb"],
        "c": ["pt-PT", "pt-BR", "es", "es"],
    }
    store_answers(warehouse, ["pt-PT", "pt-BR", "other", "nb,nn,es"], answers)
    warehouse.ensemble(["a", "b", "c"], name="v")
    query = "select raw_label from predictions where model = 'v' order by sample_id"
    assert column(warehouse, query) == ["por-PT", "por-BR", "eng", "nno,nob"]


def test_a_record_that_is_too_old_to_say_still_has_its_scripts_and_groups(warehouse):
    rows = [
        ("sr", "sr-Cyrl", "Cyrl", "a"),
        ("sr", "sr-Cyrl", "Latn", "b"),
        ("en", "en", "Latn", "b"),
    ]
    expected = board(warehouse, rows, [*PREDICTIONS, "script", "group"])
    old = Warehouse(
        shutil.copytree(warehouse.path, "old", ignore=shutil.ignore_patterns("catalog"))
    )
    for file in old.path.glob("datasets/p/*/dataset-*"):
        pq.write_table(pq.read_table(file).drop_columns(["gold_counts", "group_column"]), file)
    assert old.leaderboard().to_pylist() == [expected]
    query = "select macro_f1_script from leaderboard"
    shell = cli("shell", "-w", old.path, input=f".mode json\n{query};")
    assert json.loads(shell.stdout) == [{"macro_f1_script": pytest.approx(5 / 9)}]
