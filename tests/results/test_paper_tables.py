"""Pivots, the confusion matrix and chosen columns, against scikit-learn."""

import random
from pathlib import Path

import pytest
from sklearn.metrics import accuracy_score, confusion_matrix, f1_score

from lidwh import LidwhError
from tests.helpers import by, cli, cli_rows, store_answers

CODES = ["deu", "eng", "fra", "isl"]


@pytest.fixture
def stored(warehouse):
    """The model b cannot emit Icelandic, and has no run on z."""
    draw, found = random.Random(0), {}
    for dataset in "xyz":
        gold = draw.choices(CODES, k=120)
        answers = {
            "a": [x if draw.random() < 0.8 else draw.choice([*CODES, "nld", None]) for x in gold],
            "b": [
                x if x != "isl" and draw.random() < 0.7 else draw.choice(CODES[:3]) for x in gold
            ],
        }
        store_answers(
            warehouse, gold, {"a": answers["a"]} if dataset == "z" else answers, dataset=dataset
        )
        found[dataset] = (
            gold,
            {model: [x or "(none)" for x in own] for model, own in answers.items()},
        )
    return found


def test_a_mean_is_over_the_datasets_that_every_model_has(warehouse, stored):
    wide = warehouse.leaderboard_pivot(metric="macro_f1,accuracy", mean=True)
    for row in wide.table().to_pylist():
        pairs = [(stored[name][0], stored[name][1][row["model"]]) for name in "xy"]
        f1 = [f1_score(*pair, labels=CODES, average="macro") for pair in pairs]
        assert (row["x macro_f1"], row["mean macro_f1"]) == pytest.approx((f1[0], sum(f1) / 2))
        assert row["mean accuracy"] == pytest.approx(sum(accuracy_score(*x) for x in pairs) / 2)
        assert (row["z accuracy"] is None) == (row["model"] == "b")
    assert "every model has: x, y." in wide.description
    [_, a, b, *_] = cli(
        "leaderboard", "--pivot", "--metric", "abstention_rate", "-d", "x"
    ).stdout.splitlines()[1:]
    assert b.split() == ["b", "0.000*"] and "*" not in a
    with pytest.raises(LidwhError, match="no metric 'f2'"):
        warehouse.leaderboard_pivot(metric="f2")
    assert "goes with --pivot" in cli("leaderboard", "--mean", status=1).stderr


def test_models_side_by_side_with_what_they_cannot_emit(warehouse, stored):
    gold, answers = stored["x"]
    table = warehouse.languages_pivot("x").table()
    assert table["language"].to_pylist() == CODES
    for model, said in answers.items():
        assert table[model].to_pylist() == pytest.approx(
            f1_score(gold, said, labels=CODES, average=None)
        )
    [line] = [
        x
        for x in cli("languages", "--pivot", "-d", "x", "--format", "latex").stdout.splitlines()
        if "isl" in x
    ]
    assert line.endswith(r"} & 0.000\ddag{} \\")
    marks = by(warehouse.errors("b", "x"), "gold", "is_supported")
    assert marks == {"deu": True, "eng": True, "fra": True, "isl": False}
    assert "is_supported" in cli("languages", "-m", "b", "-d", "x").stdout
    rows = cli_rows("leaderboard", "-d", "x", "--columns", "model,accuracy")
    assert rows == [
        {"model": x, "accuracy": accuracy_score(gold, said)} for x, said in answers.items()
    ]
    assert "The columns are" in cli("breakdown", "--columns", "nothing", status=1).stderr


def test_the_confusion_matrix(warehouse, stored):
    gold, answers = stored["x"]
    table = warehouse.confusion_matrix("a", "x")
    assert table.column_names == ["gold", *CODES, "(other)", "(none)", "is_supported"]
    expected = confusion_matrix(gold, answers["a"], labels=[*CODES, "nld", "(none)"])[:4]
    assert [list(row.values())[1:-1] for row in table.to_pylist()] == expected.tolist()
    [german, others] = warehouse.confusion_matrix("a", "x", languages="de").to_pylist()
    assert (german["deu"], others["deu"]) == (expected[0, 0], expected[1:, 0].sum())
    cli("errors", "--matrix", "-m", "b", "-d", "x", "--figure", "m.svg")
    assert all(words in Path("m.svg").read_text() for words in ("b on x", "isl ‡"))
    with pytest.raises(LidwhError, match="exists"):
        warehouse.confusion_matrix("b", "x", figure="m.svg")
