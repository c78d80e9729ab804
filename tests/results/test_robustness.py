"""Changed texts, and the overlap with a training set, against scikit-learn."""

import gzip
import json
import subprocess
import unicodedata
from pathlib import Path

import pyarrow as pa
import pytest
from sklearn.metrics import f1_score

from lidwh import LidwhError, Warehouse
from lidwh.ingest.datasets.udhr_excerpts import read_excerpts
from lidwh.languages.changes import DEFAULT_CHANGES, changer
from tests.helpers import SENTENCES, by, cli, cli_rows, column, readable, write_csv

CODES = {"de": "deu", "en": "eng", "fr": "fra", "ru": "rus", "el": "ell", "cs": "ces", "sk": "slk"}
ROWS = [
    (text, CODES[label.split("_")[0]])
    for batch in read_excerpts().batches
    for text, label in zip(batch[0].to_pylist(), batch[1].to_pylist(), strict=True)
    if label.split("_")[0] in CODES
]
BY_HAND = {
    "upper": str.upper,
    "lower": str.lower,
    "words=2": lambda text: " ".join(text.split()[:2]),
    "no-accents": lambda text: "".join(
        x if x in "йЙёЁ" else unicodedata.normalize("NFD", x)[0] for x in text
    ),
}


def macro_f1(model, rows, labels=None):
    texts, gold = zip(*rows, strict=True)
    said = [x or "none" for x in Warehouse().predict(model, texts)["language"].to_pylist()]
    return f1_score(gold, said, labels=labels or sorted(set(gold)), average="macro")


def test_the_figures_are_those_of_texts_that_are_changed_by_hand(warehouse, lid176):
    path = write_csv("d.csv", ROWS)
    rows = warehouse.robustness(["cld2", lid176], path, change=list(BY_HAND)).to_pylist()
    assert len(rows) == 2 * len(BY_HAND)
    for row in rows:
        model, change = {"cld2": "cld2", "lid.176": lid176}[row["model"]], BY_HAND[row["change"]]
        before, after = macro_f1(model, ROWS), macro_f1(model, [(change(t), x) for t, x in ROWS])
        assert (row["macro_f1"], row["difference"]) == pytest.approx((after, after - before))
        assert row["altered"] == sum(change(text) != text for text, _ in ROWS)
        assert row["low"] <= row["difference"] <= row["high"]
    assert warehouse.sql("from robustness").to_pylist() == rows
    shell = [*warehouse.shell_command(), "-json", "-c", "select difference from robustness"]
    stored = [row["difference"] for row in json.loads(subprocess.check_output(shell))]
    assert stored == pytest.approx([row["difference"] for row in rows])

    # Rows are chosen by their original length.
    [row] = warehouse.robustness(
        "cld2", change="words=2", max_length=90, languages="de"
    ).to_pylist()
    short = [(BY_HAND["words=2"](text), label) for text, label in ROWS if len(text) <= 90]
    assert row["macro_f1"] == pytest.approx(macro_f1("cld2", short, ["deu"]))
    assert row["samples"] == sum(label == "deu" for _, label in short)

    for table in (
        warehouse.leaderboard(),
        *map(warehouse.sql, ["from leaderboard", "from leaderboard()"]),
    ):
        assert table["dataset"].to_pylist() == ["d", "d"]
    assert len(warehouse.languages("cld2")) and warehouse.compare("cld2", "lid.176").dataset == "d"
    named = by(warehouse.leaderboard("d+change=upper"), "model", "macro_f1")
    assert named == {row["model"]: row["macro_f1"] for row in rows if row["change"] == "upper"}
    warehouse.report("r.html")
    html = readable(Path("r.html").read_text(encoding="utf-8"))
    assert "<h3>Robustness</h3>" in html and "+change=" not in html


def test_the_interval_is_paired_and_is_that_of_compare(warehouse):
    rows = [(f"{text} {n}", label) for n in range(40) for text, label in SENTENCES[:6]]
    answers = {text.lower(): label for text, label in rows}

    def fragile(text):
        number = int(text.split()[-1])
        is_wrong = number % 3 == 0 or (text.isupper() and number % 4 == 0)
        return "es" if is_wrong else answers[text.lower()]

    table = warehouse.robustness({"f": fragile}, write_csv("d.csv", rows), change="upper,lower")
    upper, lower = table.to_pylist()
    assert (lower["low"], lower["high"], lower["worst_languages"]) == (0, 0, None)
    compared = warehouse.compare({"f": fragile}, {"g": lambda text: fragile(text.upper())})
    assert (upper["broken"], upper["fixed"]) == (compared.broken, compared.fixed) == (36, 0)
    assert (upper["low"], upper["high"]) == pytest.approx((compared.low, compared.high), abs=0.005)
    assert upper["worst_languages"] == "deu -0.12, eng -0.12, fra -0.12"

    # Its answers on the editions say nothing of another function under the same name.
    warehouse.ingest({"f": lambda _: "en"}, "d")
    assert not len(warehouse.sql("from robustness"))


def test_editions_follow_their_dataset_and_its_corrections(warehouse):
    rows = [(text, label.replace("de", "at")) for text, label in SENTENCES]
    warehouse.ingest("cld2", write_csv("d.csv", rows))
    assert {row["change"] for row in cli_rows("robustness")} == set(DEFAULT_CHANGES)
    before = column(warehouse, "select macro_f1 from robustness where change = 'lower'")
    warehouse.labels(set={"at": "de"})
    after = column(warehouse, "select macro_f1 from robustness where change = 'lower'")
    assert after == warehouse.leaderboard()["macro_f1"].to_pylist() > before
    assert by(warehouse.datasets(), "dataset", "languages")["d+change=upper"] == 5
    warehouse.remove_dataset("d")
    assert not len(warehouse.runs())


def test_what_cannot_be_changed_is_refused(warehouse):
    assert "words=N" in cli("robustness", "-m", "cld2", "--change", "words=0", status=1).stderr
    warehouse.import_results(write_csv("p.csv", [("en", "en")], ["gold", "prediction"]))
    with pytest.raises(LidwhError, match="Only the answers of p are stored"):
        warehouse.robustness("p")
    with pytest.raises(LidwhError, match="without its texts"):
        warehouse.robustness("cld2")


@pytest.mark.parametrize(
    ("change", "text", "expected"),
    [
        ("no-accents", "Où ça? Καλημέρα", "Ou ca? Καλημερα"),
        ("no-accents", "Мой за́мок", "Мой замок"),
        ("no-accents", "مَرْحَبًا שָׁלוֹם", "مرحبا שלום"),
        ("no-accents", "हिंदी สวัสดี がぎ 한국", "हिंदी สวัสดี がぎ 한국"),
        ("words=2", "one,  two three", "one,  two"),
        ("words=2", "one two ", "one two "),
        ("words=2", "我们明天早上去", "我们明天"),
        ("words=1", "สวัสดีครับ", "สวัสดี"),
        ("words=2", "ሰላም፡ለዓለም፡ሁሉ", "ሰላም፡ለዓለም"),
        ("romanised", "Щука, café 中文", "Shchuka, café zhong wen "),
    ],
)
def test_changes_make_sense_in_every_script(change, text, expected):
    assert changer(change)(text) == expected


@pytest.mark.parametrize("change", ["typos", "links", "boilerplate"])
def test_random_changes_are_seeded(change):
    texts = [text for text, _ in SENTENCES] + ["यह एक छोटा वाक्य है"]
    first, again, other = (
        list(map(changer(x), texts)) for x in (change, change, f"{change}+seed=1")
    )
    assert first == again != other
    for text, changed in zip(texts, first, strict=True):
        assert changed != text and (
            set(changed) <= set(text) if change == "typos" else text in changed
        )


def cleaned(text):
    return "".join(x for x in text.lower() if x.isalpha() or x == " ")


def test_overlap_scores_without_the_rows_that_were_seen(warehouse):
    rows = list({cleaned(text).replace(" ", ""): (text, x) for text, x in ROWS}.values())
    seen, unseen = rows[::3], [row for n, row in enumerate(rows) if n % 3]
    warehouse.ingest("cld2", write_csv("d.csv", [*rows, ("1 2 3", "")]))
    texts = [*(cleaned(text) for text, _ in seen), "4 5", "something else"]
    Path("train.txt.gz").write_bytes(
        gzip.compress("".join(f"__label__x {t}\n" for t in texts).encode())
    )
    Path("plain").mkdir()
    Path("plain/a.txt").write_text("\n".join(texts), encoding="utf-8")
    write_csv("train.csv", [(1, text) for text in texts], ["id", "sentence"])
    [row] = cli_rows("overlap", "train.txt.gz", "-d", "d")
    assert (row["samples"], row["seen"]) == (len(rows) + 1, len(seen))
    expected = macro_f1("cld2", rows), macro_f1("cld2", unseen)
    assert (row["macro_f1"], row["macro_f1_unseen"]) == pytest.approx(expected)
    for training in ("plain", "train.csv", {"frame": pa.table({"text": texts})}):
        assert warehouse.overlap(training).to_pylist() == [row]
    [row] = warehouse.overlap("d", write_csv("new.csv", [*seen[:2], SENTENCES[0]])).to_pylist()
    assert (row["dataset"], row["seen"], row["model"]) == ("new", 2, None)
    Path("empty.txt").write_text("")
    for training, cause in [("empty.txt", "no text with a letter"), ("gone.txt", "No file or")]:
        with pytest.raises(LidwhError, match=cause):
            warehouse.overlap(training)
