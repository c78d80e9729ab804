"""Showing, doubting and correcting labels. The sentences are model-written and model-labelled."""

import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from lidwh import LidwhError, Warehouse
from tests.helpers import SENTENCES, by, cli, cli_rows, column, real_data, store_answers, write_csv

MALAY = [
    "Feri itu bertolak dari pelabuhan pada pukul tujuh setiap pagi kerana jadualnya tidak boleh diubah.",
    "Jiran saya telah mengecat dapurnya dengan warna kuning kerana beliau mahu suasana yang ceria.",
]
BURMESE = "ကျွန်တော် မနက်ဖြန် ဈေးကို သွားမယ်"
SWEDISH = "Färjan lämnar hamnen klockan sju varje morgon och kommer tillbaka på kvällen."
ARABIC = {
    "EGY": "أنا عايز أروح البيت دلوقتي عشان تعبان",
    "LAV": "بدي روح عالبيت هلق لأني تعبان كتير",
    "MSA": "أريد أن أذهب إلى المنزل الآن لأنني متعب",
    "NOR": "بغيت نمشي للدار دابا حيت عييت بزاف",
    "GLF": "أبي أروح البيت الحين لأني وايد تعبان",
}


def suggested(text):
    return re.findall(r"To correct it: .* --set (\S+)$", text, re.MULTILINE)


def test_the_command_that_is_shown_corrects_a_label_with_no_inference():
    rows = [*((text, "my") for text in MALAY), (BURMESE, "bur"), SENTENCES[0]]
    first = cli("ingest", "-m", "cld2", "-d", write_csv("my file.csv", rows), "-w", "it's here")
    [command] = re.findall(r"To correct it: (.*)", first.stderr)
    warehouse = Warehouse("it's here")
    before = sorted(warehouse.path.glob("runs/**/*.parquet"))
    assert "corrected" in cli(*shlex.split(command)[1:]).stdout
    assert sorted(warehouse.path.glob("runs/**/*.parquet")) == before
    board = warehouse.leaderboard()
    assert board["accuracy"].to_pylist() == [1]  # cld2's own `my` is still Burmese.
    assert "|labels:my=msa|" in board.schema.metadata[b"signature"].decode()
    shell = ["duckdb", "-json", warehouse.path / "lidwh.duckdb", "select accuracy from leaderboard"]
    assert json.loads(subprocess.check_output(shell)) == [{"accuracy": 1}]

    # It holds for new rows, for a new model, in the stock shell, and in a sample.
    write_csv("my file.csv", [*rows, SENTENCES[2]])
    again = cli(
        "ingest", "-m", "cld2+best_effort", "-d", "my file.csv", "--limit", 4, "-w", warehouse.path
    )
    assert not suggested(again.stderr)
    assert {row["accuracy"] for row in json.loads(subprocess.check_output(shell))} == {1}
    warehouse.labels("my file+limit=4", unset="MY")
    assert all(0 < accuracy < 1 for accuracy in warehouse.leaderboard()["accuracy"].to_pylist())


def test_a_correction_reaches_the_models_that_spell_as_the_gold_does(warehouse):
    gold = ["se", "se,da", "en", "xx1"]
    answers = {"alike": ["se", "se", "en", "en"], "iso": ["sv", "se", "en", "en"]}
    store_answers(warehouse, gold, answers | {"numbered": ["0", "0", "1", "1"]})
    store_answers(warehouse, gold, {"alike": answers["iso"]}, dataset="apart")
    warehouse.ensemble(["numbered", "iso"], "d", name="vote")

    def accuracies():
        return by(warehouse.leaderboard("d"), "model", "accuracy")

    table = warehouse.labels("d", set={"se": "Swedish", "xx1": "und", "0": "sv", "1": "en"})
    assert accuracies() == {"alike": 1, "numbered": 1, "vote": 1, "iso": pytest.approx(2 / 3)}
    assert warehouse.leaderboard("d")["unlabelled"].to_pylist() == [1] * 4
    read = {
        (row["model"], row["raw_label"]): (row["read_as"], row["samples"])
        for row in table.to_pylist()
    }
    assert (read[None, "se,da"], read["alike", "se"]) == (("dan,swe", 1), ("swe", 2))
    assert read["iso", "se"] == ("sme", 1)
    warehouse.labels("d", model="iso", set={"se": "swe"})
    assert accuracies()["iso"] == 1
    assert (
        column(warehouse, "select gold from samples where dataset = 'apart' and sample_id = 0")[0]
        == "sme"
    )
    warehouse.labels("d", set={"en": "und"})
    assert "eng" in column(
        warehouse, "select predicted from predictions where model = 'alike' and dataset = 'd'"
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--set", "enn=de"], "has no label 'enn'. Did you mean 'en'"),
        (["--set", "en=Germn"], "names no language.*Did you mean 'deu'"),
        (["--set", "en"], "LABEL=LANGUAGE"),
        (["--set", "en=de", "--set", "nope=de"], "has no label"),
        (["--unset", "en"], "has no correction"),
    ],
)
def test_a_bad_correction_changes_nothing(warehouse, arguments, cause):
    store_answers(warehouse, ["en"], {"m": ["en"]})
    assert re.search(cause, cli("labels", *arguments, status=1).stderr)
    assert set(warehouse.labels()["read_as"].to_pylist()) == {"eng"}


def test_with_two_datasets_one_must_be_named(warehouse):
    for name in "ab":
        store_answers(warehouse, ["en"], {"m": ["en"]}, dataset=name)
    with pytest.raises(LidwhError, match="Name a dataset"):
        warehouse.labels(set={"en": "de"})
    assert [row["side"] for row in cli_rows("labels", "b")] == ["gold", "predicted"]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([(SWEDISH, "se"), (SWEDISH + "!", "sv")], ["se=swe"]),
        ([(text, label) for label, text in ARABIC.items()], ["EGY=LANGUAGE", "LAV=LANGUAGE", "MSA=arb", "NOR=LANGUAGE", "GLF=LANGUAGE"]),
        ([("Ich weiss nöd wänn s Schiff morn am Morge abfahrt.", "als"), ("The boat goes at seven.", "simple")], ["als=gsw"]),
        ([(SWEDISH, "Sweedish"), ("Trajekt odplouvá z přístavu.", "cz")], ["Sweedish=swe", "cz=ces"]),
        ([("हम आज बजार जात बानी", "bh")], ["bh=LANGUAGE"]),
        ([(SWEDISH, "swe_Latn"), *((f"{SENTENCES[6][0]} {n}", "swe_Hani") for n in range(5))], []),
        ([(MALAY[0], "mya_Mymr")], ["mya_Mymr=msa"]),
        ([(f"{SWEDISH} {n}", "fi") for n in range(5)], ["fi=swe"]),
        ([(f"{text} {n}", {"de": "fr", "fr": "de"}[x]) for n in range(3) for text, x in SENTENCES[2:6]], ["de=fra", "fr=deu"]),
        ([("Të gjithë njerëzit në këtë qytet shkojnë në punë herët në mëngjes.", "als"), ("naalai kaalai mazhai peyyum", "ta-Latn"), (SWEDISH, "fi")], []),
    ],
)  # fmt: skip
def test_labels_that_are_probably_misread_are_named(warehouse, caplog, rows, expected):
    with Path("d.tsv").open("w", encoding="utf-8") as file:
        file.writelines(f"{text}\t{label}\n" for text, label in [*SENTENCES[:2] * 2, *rows])
    warehouse.ingest("cld2", "d.tsv")
    assert sorted(suggested(caplog.text)) == sorted(expected)


def test_an_import_is_doubted_on_both_sides(warehouse, caplog):
    rows = [("my", "ms"), ("sv", "se"), ("de", "Germn"), ("en", "en")]
    warehouse.import_results(write_csv("p.csv", rows, ["gold", "prediction"]))
    assert suggested(caplog.text) == ["my=msa", "se=swe", "Germn=deu"]
    assert "labels p --model p --set se=swe" in caplog.text


@pytest.mark.parametrize(
    ("corpus", "true_finds"),
    [
        # Its azb is in Turkish, and its ckb repeats the Kurmanji text.
        ("udhr_paragraphs.parquet", {"azb=tur", "ckb=kmr"}),
        pytest.param("news.parquet", {"nso=sot"}, marks=pytest.mark.heavy),
        pytest.param("short_texts.parquet", set(), marks=pytest.mark.heavy),
    ],
)
def test_real_corpora_raise_only_true_doubts(warehouse, caplog, lid176, corpus, true_finds):
    for model in (lid176, "cld2"):
        warehouse.ingest(model, real_data(corpus))
    assert set(suggested(caplog.text)) == true_finds


def test_filipino_is_right_whichever_code_the_model_has(warehouse):
    pytest.importorskip("gcld3")
    text = "Umalis ang bangka sa daungan tuwing alas siyete ng umaga at hindi ito naghihintay sa mga pasahero."
    warehouse.ingest(["cld2", "cld3"], write_csv("d.csv", [(text, "fil"), (text, "Filipino")]))
    assert by(warehouse.leaderboard(), "model", "accuracy") == {"cld2": 1, "cld3": 1}
    assert by(warehouse.leaderboard(), "model", "macro_f1_exact") == {"cld2": 0, "cld3": 1}


def test_a_report_keeps_the_corrections_of_a_model_whose_name_it_shortens(warehouse):
    store_answers(
        warehouse, ["en", "de"], {"m+weights=/private/folder/w": ["0", "de"]}, weights="w"
    )
    warehouse.labels(model="m+weights=/private/folder/w", set={"0": "en"})
    warehouse.report("r.html")
    page = Path("r.html").read_text()
    assert "macro F1 of 1.000" in page and "private" not in page


def test_the_built_in_dataset_is_not_doubted_on_one_models_word(warehouse, caplog):
    warehouse.ingest("cld2")
    assert caplog.text == ""
