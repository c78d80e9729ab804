"""The answers that come one step after a leaderboard: slices, names, exports and calibration."""

import logging
import random
from pathlib import Path

import pyarrow as pa
import pytest
from sklearn.metrics import f1_score

from lidwh import LidwhError, Warehouse
from lidwh.languages.letters import NO_LETTERS, letter_keys
from tests.helpers import SENTENCES, by, cli, column, store_answers, write_csv, write_fasttext

MIXED = [
    ("Вечером мы пили чай на веранде и слушали дождь.", "ru"),
    ("Наш сосед каждое лето ездит на рыбалку с внуком.", "ru"),
    ("Увече смо пили чај на тераси и слушали кишу.", "sr-Cyrl"),
    ("Uveče smo pili čaj na terasi i slušali kišu.", "sr-Latn"),
    ("In the evening, we drank tea and listened to the rain.", "en"),
    ("Our neighbour's grandson goes fishing every summer!", "en"),
    ("شربنا الشاي في المساء واستمعنا إلى المطر.", "arb"),
    ("يذهب جارنا لصيد السمك كل صيف مع حفيده.", "arb"),
]


def test_a_slice_that_follows_from_the_gold_counts_all_its_false_positives(warehouse):
    draw, codes = random.Random(0), ["srp", "hrv", "fin", "est", "amh"]
    gold = draw.choices(codes, k=300)
    said = [label if draw.random() < 0.6 else draw.choice(codes) for label in gold]
    texts = [" ".join(["word"] * draw.choice([1, 4, 12])) + str(n) for n in range(300)]
    store_answers(warehouse, gold, {"m": said}, texts=texts)

    def f1(*labels):
        return pytest.approx(f1_score(gold, said, labels=labels, average="macro"))

    def scores(slices, **selection):
        found = by(warehouse.breakdown(slices, **selection), "slice", "macro_f1")
        return {name: score for name, score in found.items() if score is not None}

    assert scores("gold_label") == {code: f1(code) for code in codes}
    assert scores("gold_label", languages=["sr", "fi"]) == {"srp": f1("srp"), "fin": f1("fin")}
    assert scores("gold_label", scenario="shared") == scores("gold_label")
    assert scores("family") == {
        "Indo-European": f1("srp", "hrv"),
        "Uralic": f1("fin", "est"),
        "Afro-Asiatic": f1("amh"),
    }
    assert scores("region") == {"Europe": f1(*codes[:4]), "Africa": f1("amh")}
    short = [(x, y) for x, y, text in zip(gold, said, texts, strict=True) if " " not in text]
    assert list(scores("words")) == ["1", "3-5", "11-20"]
    assert scores("words")["1"] == pytest.approx(
        f1_score(*zip(*short, strict=True), average="macro")
    )


def test_serbian_by_its_gold_label():
    write_csv("p.csv", [("sr", "sr"), ("hr", "sr")] * 2, ["gold", "prediction"])
    cli("import", "p.csv")
    result = cli("breakdown", "--by", "gold_label")
    assert "0.6667" in result.stdout and "follows from the gold label" in result.stderr


def test_every_row_has_a_script_and_a_datasets_own_region_is_used(warehouse):
    rows = [(*row, "north" if n else "south") for n, row in enumerate(MIXED)]
    warehouse.ingest("cld2", write_csv("d.csv", rows, ["text", "language", "region"]))
    assert by(warehouse.breakdown("script"), "slice", "samples") == {
        "Cyrl": 3,
        "Latn": 3,
        "Arab": 2,
    }
    assert by(warehouse.breakdown("region"), "slice", "samples") == {"north": 7, "south": 1}


def test_texts_are_the_same_by_their_letters():
    same = [
        ["Straße, 12: OÙ?", "strasse ou\u0300", "ＳＴＲＡＳＳＥ où ❤️"],
        ["ΟΔΟΣ", "οδος"],
        ["İŞÇİ KIZ", "işçi kız", "İŞÇİ KIZ".lower()],
        ["我们，走吧。", "我们 走吧"],
        ["काम"],
        ["कम"],
        ["ou"],
        ["uo"],
        ["𐌰𐌱"],
        ["𐌱𐌰"],
    ]
    keys = [set(letter_keys(pa.array(["x", *texts])[1:]).tolist()) for texts in same]
    assert all(len(each) == 1 for each in keys) and len(set().union(*keys)) == len(same)
    assert letter_keys(pa.array([None, "", "12 !"])).tolist() == [NO_LETTERS] * 3


def test_a_build_finds_texts_that_were_cleaned_for_training(warehouse):
    Path("train.txt").write_text(
        "__label__en in the evening we drank tea and listened to the rain\n"
        "__label__en our neighbours grandson goes fishing every summer\n"
        "__label__en read the whole story of our rainy summer at httpsexampleorgtea\n"
        "__label__zxx 1234\n"
    )
    more = [
        ("Read the whole story of our rainy summer at https://example.org/tea", "en"),
        ("5678", "zxx"),
    ]
    warehouse.build("b", write_csv("d.csv", MIXED + more), deduplicate={"training": ["train.txt"]})
    query = "select source_row from dropped_rows where reason = 'in_training_set' order by all"
    assert column(warehouse, query) == [4, 5, 8]


def test_other_weights_never_share_a_name(warehouse, sentences):
    for seed, folder in enumerate("abc"):
        write_fasttext(f"{folder}/model.bin", ["en", "de"], seed=seed)
    assert warehouse.ingest("a/model.bin", sentences)[0].model == "model"
    [other] = warehouse.ingest("b/model.bin", sentences, preprocess="lowercase")
    assert other.model == "b/model.bin+preprocess=lowercase"
    [same] = warehouse.ingest("a/model.bin", sentences, preprocess="lowercase")
    assert same.model == "model+preprocess=lowercase"
    Path("a").rename("moved")
    assert warehouse.ingest("c/model.bin", sentences)[0].model == "c/model.bin"
    assert warehouse.ingest("moved/model.bin", sentences)[0].model == "model"
    assert set(warehouse.runs()["status"].to_pylist()) == {"current"}


def test_a_model_whose_languages_are_unknown_is_named(warehouse, sentences):
    warehouse.ingest(["cld2", {"mine": lambda _: "en"}], sentences)
    for scenario, is_named in [("shared", True), ("supported", True), ("all", False)]:
        description = warehouse.leaderboard(scenario=scenario).schema.metadata[b"description"]
        assert (b"The languages of mine are unknown" in description) == is_named


def test_logarithms_have_no_calibration(warehouse, sentences, caplog):
    caplog.set_level(logging.INFO, "lidwh")
    models = {
        "logs": lambda text: ("en", -3e38 if len(text) < 20 else -0.2),
        "percent": lambda text: ("en", len(text)),
        "shares": lambda text: ("en", 1.00001),
    }
    warehouse.ingest(models, sentences)
    assert column(warehouse, "select model from calibration") == ["shares"]
    assert "logs has no calibration on sentences: its scores run from -3e+38 to -0.2" in caplog.text


FIGURES = [
    *("dataset", "model", "macro_f1", "macro_f1_low", "macro_f1_high"),
    *("macro_f1_exact", "macro_f1_script", "trained_on_dataset"),
]


@pytest.mark.parametrize("suffix", ["csv", "parquet", "jsonl"])
def test_exported_predictions_give_the_same_figures_elsewhere(warehouse, suffix):
    norwegian = ("Vi drakk te på verandaen om kvelden og hørte på regnet.", "nb")
    rows = [
        (f"{text} {n}", label.replace("en", "gb"), "Hans" if label == "cmn" else "", n % 7)
        for n in range(20)
        for text, label in [*MIXED, *SENTENCES, norwegian][n % 3 :]
    ]
    write_csv("d.csv", rows, ["text", "language", "script", "document"])
    warehouse.ingest(["cld2+best_effort", "pyfranc"], "d.csv", drawn_from="udhr")
    warehouse.labels(set={"gb": "en"})
    other = Warehouse("other")
    for model in ("cld2+best_effort", "pyfranc"):
        warehouse.export(path := f"{model[:4]}.{suffix}", model=model)
        other.import_results(path)
    expected = warehouse.leaderboard().select(FIGURES).to_pylist()
    assert other.leaderboard().select(FIGURES).to_pylist() == expected
    assert {row["trained_on_dataset"] for row in expected} == {True, False}


def test_an_export_joins_the_built_in_dataset_and_holds_one_run(warehouse, sentences):
    warehouse.ingest("cld2", ["udhr_excerpts", sentences])
    warehouse.export("one.parquet", dataset="udhr_excerpts")
    warehouse.export("two.csv")
    (other := Warehouse("other")).import_results("one.parquet")
    with pytest.raises(LidwhError, match="mixes the datasets"):
        other.import_results("two.csv")
    assert other.leaderboard().select(FIGURES) == warehouse.leaderboard("udhr_excerpts").select(
        FIGURES
    )
