"""Every question takes the one selection, and means the same by it."""

import inspect
import json
import random
from pathlib import Path

import pytest
from sklearn.metrics import f1_score
from typer.main import get_command

from lidwh import LidwhError, Warehouse
from lidwh.cli.app import app
from lidwh.results.selection import SCORING
from tests.helpers import cli_rows, column, store_answers

QUESTIONS = (
    "leaderboard languages errors breakdown agreement compare thresholds recommend export report"
)
CHOSEN = ["deu", "eng"]


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    """Rows of (gold, length, a's answer, b's answer), and a warehouse of them."""
    generator = random.Random(0)
    gold = generator.choices(["eng", "deu", "fra", "nld"], [9, 9, 9, 1], k=400)
    lengths = [generator.randint(5, 40) for _ in gold]
    answers = {
        model: [x if generator.random() < 0.7 else generator.choice(gold) for x in gold]
        for model in "ab"
    }
    warehouse = Warehouse(tmp_path_factory.mktemp("selection") / "w")
    texts = [f"{n:03}".ljust(length, "x") for n, length in enumerate(lengths)]
    scores = {model: [generator.random() for _ in gold] for model in "ab"}
    store_answers(warehouse, gold, answers, texts=texts, scores=scores)
    store_answers(warehouse, gold, {"narrow": ["eng", "deu"] * 200}, texts=texts)
    return list(zip(gold, lengths, answers["a"], answers["b"], strict=True)), warehouse


@pytest.mark.parametrize("other_rows", [True, False])
def test_every_question_scores_the_same_rows(case, other_rows):
    every, warehouse = case
    selection = {"languages": ["en", "German"], "max_length": 30, "other_rows": other_rows}
    counted = [row for row in every if row[1] <= 30 and (other_rows or row[0] in CHOSEN)]
    scored = [row for row in counted if row[0] in CHOSEN]
    bearing = [row for row in counted if row[0] in CHOSEN or row[2] in CHOSEN]
    gold, _, a, b = zip(*counted, strict=True)
    f1_a, f1_b = (f1_score(gold, said, labels=CHOSEN, average=None) for said in (a, b))
    right = sum(row[0] == row[2] for row in scored)

    def ask(question, *arguments, **more):
        return getattr(warehouse, question)(*arguments, **selection, **more).to_pylist()

    assert ask("leaderboard", model="a")[0]["macro_f1"] == pytest.approx(f1_a.mean())
    assert ask("recommend", model="a")[0]["macro_f1"] == pytest.approx(f1_a.mean())
    assert [row["f1"] for row in ask("languages", "a")] == pytest.approx(sorted(f1_a))
    assert ask("breakdown", "script", model="a")[0]["macro_f1"] == pytest.approx(f1_a.mean())
    for by in ("bucket", "length", "top-k"):
        rows = ask("breakdown", by, model="a")
        assert sum(row["samples"] for row in rows) == len(scored)
        assert sum(row["samples"] * row["accuracy"] for row in rows) == pytest.approx(right)
    wrong = sum(row[0] != row[2] for row in bearing)
    assert sum(row["samples"] for row in ask("errors", "a")) == wrong
    assert len(ask("errors", "a", texts=True)) == wrong
    assert len(ask("agreement", "samples")) == len(scored)
    assert {row["language"] for row in ask("agreement")} == set(CHOSEN)
    found = ask("thresholds", "a")
    assert [row["language"] for row in found] == CHOSEN
    assert sum(row["support"] for row in found) == len(scored)
    assert any("fra" in row["contaminants"] for row in found) == other_rows

    result = warehouse.compare("a", "b", **selection)
    assert result.difference == pytest.approx(f1_b.mean() - f1_a.mean())
    assert result.fixed == sum(row[2] != row[0] == row[3] for row in scored)
    gained = sum(row[3] in CHOSEN and row[3] not in (row[0], row[2]) for row in counted)
    assert sum(result.languages["gained"].to_pylist()) == gained

    for view, rows in {"predictions": bearing, "samples": scored}.items():
        warehouse.export(f"{view}.json", view, model="a", **selection)
        exported = json.loads(Path(f"{view}.json").read_text())
        assert [(row["gold"], len(row["text"])) for row in exported] == [row[:2] for row in rows]
        assert all(row["text"].startswith(f"{row['sample_id']:03}") for row in exported)


def test_the_report_keeps_to_the_languages_that_all_its_models_share(case):
    _, warehouse = case
    warehouse.report("r.html", scenario="shared", texts=True)
    html = Path("r.html").read_text()
    second, first = sorted(warehouse.leaderboard(scenario="shared")["macro_f1"].to_pylist())[-2:]
    assert f"macro F1 {second:.4f} to {first:.4f}" in html and "<td>fra</td>" not in html
    warehouse.report("supported.html", scenario="supported", min_support=20)
    assert "<td>nld</td>" not in Path("supported.html").read_text()


def test_every_question_has_every_option_on_the_command_line(case):
    for name in QUESTIONS.split():
        offered = {parameter.name for parameter in get_command(app).commands[name].params}
        assert {"dataset", *(option.name for option in SCORING)} <= offered, name
    rows = cli_rows(
        "languages", "-m", "a", "--languages", "en,nl", "--min-support", 50, "-w", case[1].path
    )
    assert [row["language"] for row in rows] == ["eng"]


def test_an_unknown_keyword_suggests_the_right_one(warehouse):
    for name in QUESTIONS.split():
        with pytest.raises(LidwhError, match="Did you mean 'max_length'"):
            getattr(warehouse, name)(max_len=5)
    with pytest.raises(LidwhError, match="Did you mean 'text_column'"):
        warehouse.ingest("cld2", text_col="x")
    methods = [
        each
        for name, each in inspect.getmembers(Warehouse)
        if inspect.isfunction(each) and name[0] != "_"
    ]
    unchecked = [each.__name__ for each in methods if not hasattr(each, "__wrapped__")]
    assert all(
        len(inspect.signature(getattr(warehouse, name)).parameters) == 0
        for name in unchecked
        if name != "build"  # A recipe's keys have a check of their own.
    )


@pytest.mark.parametrize(
    "selection",
    [{"matching": "fuzzy"}, {"max_length": 0}, {"min_support": "5"}, {"other_rows": "no"}],
)
def test_a_bad_value_is_named(warehouse, selection):
    with pytest.raises(LidwhError, match=f"The {next(iter(selection))} must be"):
        warehouse.leaderboard(**selection)


def test_a_language_is_resolved_for_each_dataset_by_itself(warehouse):
    store_answers(warehouse, ["nor", "nob"], {"m": ["nor", None]}, dataset="a")
    store_answers(warehouse, ["nob"], {"m": ["nob"]}, dataset="b")
    assert warehouse.leaderboard("a", languages="no")["macro_f1"].to_pylist() == [1]
    assert warehouse.leaderboard(languages="no")["macro_f1"].to_pylist() == [1, 1]


def test_a_language_is_resolved_for_each_matching_by_itself(warehouse):
    store_answers(warehouse, ["en", "cmn", "yue"], {"m": ["en", "zh", "yue"]})
    selection = {"languages": ["en", "zh"]}
    [row] = warehouse.leaderboard(matching="macrolanguage", **selection).to_pylist()
    [exact] = warehouse.leaderboard(matching="exact", **selection)["macro_f1"].to_pylist()
    assert (row["macro_f1"], row["macro_f1_exact"], exact) == (1, 0.5, 0.5)
    query = "from leaderboard(matching := 'macrolanguage', only_languages := ['eng', 'zho'])"
    assert column(warehouse, f"select macro_f1_exact {query}") == [pytest.approx(2 / 3)]
    assert warehouse.errors(language="zh", matching="exact")["gold"].to_pylist() == ["cmn"]
