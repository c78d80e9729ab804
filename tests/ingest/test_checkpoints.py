"""A glob of checkpoints, a name on the leaderboard, and a function, each as --model."""

from pathlib import Path

import pytest

from lidwh import LidwhError
from tests.helpers import (
    SENTENCES,
    cli,
    cli_rows,
    column,
    readable,
    write_csv,
    write_fasttext,
    write_module,
)


def names(outcomes):
    return [outcome.model for outcome in outcomes]


def test_a_glob_runs_in_natural_order_under_names_that_stay_apart(warehouse, sentences, caplog):
    for seed, path in enumerate(["a/step10", "a/step9", "b/step9"]):
        write_fasttext(f"{path}/model.bin", ["en", "de", "fr"], seed=seed)
    assert names(warehouse.ingest("a/*/model.bin", sentences)) == ["step9", "step10"]
    assert names(warehouse.ingest("b/*/model.bin", sentences)) == ["b-step9"]
    again = warehouse.ingest("a/step*/model.bin", sentences)
    assert names(again) == ["step9", "step10"] and not any(x.inferred for x in again)
    assert names(warehouse.ingest("x=b/*/*.bin+threshold=0.5", sentences)) == [
        "x-step9-model+threshold=0.5"
    ]
    with pytest.raises(LidwhError, match="No file matches"):
        warehouse.ingest("c/*.bin", sentences)

    warehouse.report("r.html", model=["step10", "step9"], figures="figures")
    [svg] = Path("figures").glob("*checkpoint*.svg")
    assert "2 values: step9, step10" in svg.read_text()
    assert "each checkpoint" in readable(Path("r.html").read_text())

    other = write_csv("other.csv", SENTENCES[:4])
    stored = ["step9", "x-step9-model+threshold=0.5", "step10+threshold=0.9"]
    assert names(warehouse.ingest(stored, other)) == stored
    assert len(column(warehouse, "select distinct weights from runs where model = 'step9'")) == 1
    write_fasttext("a/step9/model.bin", ["en", "de"], seed=7)
    warehouse.ingest("step9", other)
    assert "has changed since step9 ran" in caplog.text
    Path("a/step9/model.bin").unlink()
    with pytest.raises(LidwhError, match="no longer at"):
        warehouse.ingest("step9", other)


def test_a_function_an_object_and_a_factory_on_the_command_line(warehouse, sentences):
    write_module(
        "own",
        "def detect(text, otherwise='de'): return 'en' if ' the ' in text else otherwise\n"
        "class French:\n"
        "    def predict(self, texts): return ['fr'] * len(texts)\n"
        "ready = French()\n"
        "def make(): return French()\n",
    )
    models = ["own:detect", "own:detect+otherwise=es", "own:ready", "own:make"]
    rows = cli_rows("ingest", *(f"--model={each}" for each in models), "-d", sentences)
    right = {row["model"]: row["accuracy"] * 8 for row in rows}
    assert right == dict(zip(models, [3, 2, 2, 2], strict=True))
    assert "module:function" in cli("ingest", "-m", "nobody", status=1).stderr


def test_a_corpus_takes_a_glob_and_a_stored_name(warehouse, sentences):
    for step in (9, 10):
        write_fasttext(f"a/step{step}/model.bin", ["en", "de", "fr"], seed=step)
    write_fasttext("other.bin", ["en", "de", "fr"], seed=1)
    warehouse.ingest("best=other.bin", sentences)
    outcomes = warehouse.ingest(["a/*/model.bin", "best"], corpus=f"c={sentences}")
    assert [x for x in names(outcomes) if x != "own-labels"] == ["step9", "step10", "best"]
