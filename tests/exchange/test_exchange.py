"""Results from and for other tools, with commonlid itself as the oracle."""

import json
import random
from pathlib import Path

import pytest

pytest.importorskip("commonlid")

from commonlid.evaluation.results import Result, load_summary, write_predictions, write_summary
from commonlid.leaderboard.data import load_results
from commonlid.metrics.core import compute_per_language_metrics

from lidwh import LidwhError, Warehouse
from tests.helpers import SENTENCES, cli, cli_rows, column, write_csv


def write_run(folder, seed, rows=400):
    generator = random.Random(0)
    gold = generator.choices(["eng", "deu", "nan", "zho", "cmn", "ajp", "apc", None], k=rows)
    generator.seed(seed)
    others = ["eng", "cmn", "sco", "zxx", "apc", None]
    predicted = [label if generator.random() < 0.6 else generator.choice(others) for label in gold]
    result = Result(
        model_id=folder.name,
        dataset_id=folder.parent.name,
        dataset_revision="abc",
        per_language=compute_per_language_metrics(gold, predicted),
        n_samples=rows,
        n_samples_with_gold=rows - gold.count(None),
        supported_languages=["eng", "deu"],
    )
    write_summary(result, folder / "summary.json")
    lines = [
        {"idx": n, "text_hash": f"{n:016x}", "gold": g, "pred": p, "correct": g == p}
        for n, (g, p) in enumerate(zip(gold, predicted, strict=True))
    ]
    write_predictions(lines, folder / "predictions.jsonl")
    return result.summary()


def assert_same_figures(found, expected):
    for part in ("macro", "micro"):
        assert found[part] == pytest.approx(expected[part], abs=1e-9)
    languages = {code: scores for code, scores in expected["per_language"].items() if code != "und"}
    assert found["per_language"].keys() == languages.keys()
    for code, scores in languages.items():
        assert found["per_language"][code] == pytest.approx(scores, abs=1e-9), code


def test_an_import_reproduces_the_summary_from_sql(warehouse):
    summaries = {
        name: write_run(Path("results/udhr", name), seed) for seed, name in enumerate("ab")
    }
    board = cli_rows("import", "results", "--matching", "exact")
    assert {(row["dataset"], row["rank"]) for row in board} == {
        ("udhr_imported", 1),
        ("udhr_imported", 2),
    }
    warehouse.export_commonlid("out")
    for name, summary in summaries.items():
        found = load_summary(f"out/udhr_imported/{name}/summary.json")
        assert_same_figures(found, summary)
        assert found["supported_languages"] == ["deu", "eng"]
    assert column(warehouse, "from length_scores") == []
    with pytest.raises(LidwhError, match="without its texts"):
        warehouse.ingest("cld2", "udhr_imported")


def test_import_from_the_hub_keeps_other_content_apart(hub, warehouse):
    write_run(Path("results/udhr/a"), 0)
    write_run(Path("results/udhr/b"), 0, rows=300)
    write_run(Path("results/other/a"), 0)
    Path("results/udhr/c").mkdir()
    Path("results/udhr/c/summary.json").write_bytes(
        Path("results/udhr/a/summary.json").read_bytes()
    )
    files = {
        str(p.relative_to("results")): p.read_bytes() for p in Path("results").rglob("*.json*")
    }
    hub.add("org/results", files)
    assert (
        "no predictions.jsonl"
        in cli("import", "hf:org/results", "--dataset", "udhr", status=1).stderr
    )
    assert column(warehouse, "select status from runs") == ["current", "current"]


def test_commonlid_loads_an_export(warehouse, sentences):
    # Only a run by commonlid's protocol takes the path of its official row.
    names = {
        "cld2": "cld2+preprocess=nfc",
        "cld2+preprocess=openlid": "cld2",
        "cld2+best_effort": "cld2+best_effort",
    }
    warehouse.ingest(list(names), sentences)
    cli("export", "--commonlid", "--out", "out")
    assert {path.name for path in Path("out/sentences").iterdir()} == set(names.values())
    frame = load_results(local_dir=Path("out"))
    board = warehouse.leaderboard(matching="exact").to_pylist()
    assert dict(zip(frame["model_id"], frame["macro_f1"], strict=True)) == {
        names[r["model"]]: r["macro_f1"] for r in board
    }

    text = Path("out/sentences/cld2/predictions.jsonl").read_text()
    rows = list(map(json.loads, text.splitlines()))
    scores = compute_per_language_metrics([r["gold"] for r in rows], [r["pred"] for r in rows])
    expected = Result("cld2", "sentences", None, scores).summary()
    assert_same_figures(load_summary("out/sentences/cld2/summary.json"), expected)
    assert "kettle" not in text


def test_a_table_with_the_rows_of_a_stored_dataset_joins_its_ranking(warehouse, sentences):
    warehouse.ingest("cld2", sentences)
    rows = [(label.upper(), text, label, "0,5") for text, label in SENTENCES]
    write_csv("mine.csv", rows, ["Gold", "Text", "Prediction", "Confidence"])
    assert [row["model"] for row in cli_rows("import", "mine.csv")] == ["mine", "cld2"]
    assert column(warehouse, "select distinct score from predictions where model = 'mine'") == [0.5]


def test_tables_without_text(warehouse):
    Path("a.csv").write_text("Results of May\n\ngold;pred\nen;en\nno;\nnan;nan\nTotal;\n")
    Path("b.tsv").write_text("truth\tanswer\nen\tde\nno\tno\nnan\ten\n")
    warehouse.import_results("a.csv", dataset="may")
    warehouse.import_results("b.tsv", dataset="may", prediction_column="answer")
    assert column(warehouse, "select accuracy from leaderboard") == [2 / 3, 1 / 3]
    warehouse.export("back.csv", model="a")
    assert Warehouse("other").import_results("back.csv")
    Path("c.csv").write_text("gold,pred\nde,de\n")
    with pytest.raises(LidwhError, match="does not have the rows of 'may'"):
        warehouse.import_results("c.csv", dataset="may")


def test_our_own_export_comes_back(warehouse, sentences):
    warehouse.ingest("cld2", sentences)
    warehouse.export("out.parquet")
    other = Warehouse("other")
    other.import_results("out.parquet")
    assert other.leaderboard()["macro_f1"] == warehouse.leaderboard()["macro_f1"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("gold,answer\nen,en\n", "--prediction-column"),
        ("gold,pred,score\nen,en,high\n", "row 1, the score 'high' is not a number"),
        ("gold,pred,model\nen,en,a\nen,de,b\n", "mixes the models"),
    ],
)
def test_bad_tables(warehouse, content, message):
    Path("a.csv").write_text(content)
    with pytest.raises(LidwhError, match=message):
        warehouse.import_results("a.csv")
