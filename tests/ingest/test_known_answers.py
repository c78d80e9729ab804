"""An answer depends on the model and the text alone."""

import random
import zlib
from pathlib import Path

import pytest

from lidwh import Warehouse
from tests.helpers import SENTENCES, cli, column, write_csv, write_module

ROWS = [(f"{text} {n}", label) for n in range(10) for text, label in SENTENCES]
LOGGED = """
import zlib
class M:
    revision = "1"
    def predict(self, texts, k=1):
        with open("asked.txt", "a") as log:
            log.writelines(text + "\\n" for text in texts)
        first = [zlib.crc32(text.encode()) % 3 for text in texts]
        return [[(["en", "de", "fr"][(n + i) % 3], 0.5 / (i + 1)) for i in range(k)] for n in first]
"""


def asked():
    """The texts that the logged model was given since the last call."""
    texts = Path("asked.txt").read_text().splitlines() if Path("asked.txt").exists() else []
    Path("asked.txt").unlink(missing_ok=True)
    return sorted(texts)


def scores(warehouse):
    rows = warehouse.leaderboard().to_pylist()
    return {(row["dataset"], row["model"]): (row["macro_f1"], row["macro_f1_low"]) for row in rows}


@pytest.fixture(autouse=True)
def logged(isolated):
    write_module("logged", LOGGED)


def test_after_a_correction_every_model_has_its_new_score_and_none_runs(warehouse):
    def everything(target, rows):
        target.ingest(["logged:M", "cld2"], write_csv("d.csv", rows), workers=1)
        write_csv("mine.csv", [(*row, "de") for row in rows], ["text", "gold", "pred"])
        target.import_results("mine.csv")
        target.ensemble(["cld2", "logged:M"], cascade=0.99)

    corrected = [(text, "pt" if label == "es" else label) for text, label in ROWS]
    corrected[0] = (ROWS[0][0], "de")
    everything(warehouse, ROWS)
    before, _ = scores(warehouse), asked()
    [outcome] = warehouse.ingest("cld2", write_csv("d.csv", corrected))
    assert (outcome.inferred, asked()) == (0, [])
    everything(fresh := Warehouse("fresh"), corrected)
    assert scores(warehouse) == scores(fresh) != before
    assert len(before) == 4 and len(warehouse.check()) == 0


def test_only_added_rows_are_inferred(warehouse):
    generator = random.Random(0)
    old, new = ROWS[:60], generator.sample(ROWS + ROWS[:5], 70)
    warehouse.ingest("logged:M", write_csv("d.csv", old), top_k=3, workers=1)
    asked()
    [outcome] = warehouse.ingest("logged:M", write_csv("d.csv", new), top_k=2, workers=1)
    added = sorted(text for text, label in new if (text, label) not in old)
    assert (outcome.inferred, asked()) == (len(added), added)
    (fresh := Warehouse("fresh")).ingest("logged:M", "d.csv", top_k=2, workers=1)
    query = "from predictions order by sample_id"
    assert warehouse.sql(query) == fresh.sql(query)


def test_a_sample_of_a_finished_run_costs_nothing_and_rerun_forces_inference(warehouse):
    [full] = warehouse.ingest("logged:M", write_csv("d.csv", ROWS), workers=1)
    asked()
    outcomes = warehouse.ingest("logged:M", "d", limit=9) + warehouse.ingest("logged:M", "d_nano")
    assert ([outcome.inferred for outcome in outcomes], asked()) == ([0, 0], [])
    query = "select count(distinct raw_label) from predictions group by text"
    assert set(column(warehouse, query)) == {1}
    assert "already stored" in cli("ingest", "-m", "logged:M", "-d", "d", "--rerun").stderr
    assert len(asked()) == 80 and warehouse.leaderboard("d")["run_id"].to_pylist() == [full.run_id]


def test_a_rerun_that_answers_otherwise_supersedes_and_both_outlive_a_correction(warehouse):
    source = "class M:\n    revision = 1\n    def predict(self, texts): return [open('w').read()] * len(texts)"
    write_module("drifting", source)
    for label in ("en", "de"):
        Path("w").write_text(label)
        warehouse.ingest("drifting:M", write_csv("d.csv", ROWS), rerun=True, workers=1)
    [outcome] = warehouse.ingest("drifting:M", write_csv("d.csv", [(t, "de") for t, _ in ROWS]))
    result = warehouse.compare("drifting:M~1", "drifting:M")
    assert (outcome.inferred, result.macro_f1_a, result.macro_f1_b) == (0, 0, 1)


@pytest.mark.parametrize("sample", ["d+limit=20", "d_nano"])
def test_a_sample_keeps_its_rows_and_its_runs_through_a_correction(warehouse, sample):
    rows = [*ROWS, ("Too few rows for a nano edition.", "it")]
    warehouse.ingest("cld2", write_csv("d.csv", rows))
    warehouse.ingest("logged:M", sample, workers=1)
    texts = asked()
    for wrong in ("en", "fr"):
        corrected = [
            (text, "de" if label in ("en", "it", wrong) else label) for text, label in rows
        ]
        warehouse.ingest("cld2", write_csv("d.csv", corrected))
        found = warehouse.sql("from predictions where model = 'logged:M'")
        assert sorted(found["text"].to_pylist()) == texts
        assert wrong not in found["gold_label"].to_pylist()
    assert warehouse.ingest("logged:M", sample)[0].inferred == 0


def test_an_import_keeps_its_own_answer_for_each_copy_of_a_text(warehouse):
    write_csv("d.csv", [("ok", "en"), ("ok", "en"), ("ja", "de")])
    warehouse.ingest("cld2", "d.csv")
    Path("mine.csv").write_text("text,gold,pred\nok,en,en\nok,en,nl\nja,de,de\n")
    warehouse.import_results("mine.csv")
    warehouse.ingest("cld2", write_csv("d.csv", [("ja", "de"), ("ok", "en"), ("ok", "nl")]))
    assert warehouse.leaderboard(model="mine")["accuracy"].to_pylist() == [1]


def test_tables_without_text_follow_a_correction_only_if_the_rows_are_the_same(warehouse):
    Path("b.csv").write_text("gold,pred\nen,nl\nde,de\n")
    found = []
    for number, rows in enumerate(["en,en\nde,de", "nl,en\nde,de", "fr,fr\nit,it"]):
        Path("a.csv").write_text(f"gold,pred\n{rows}\n")
        warehouse.import_results("a.csv", dataset="d")
        if number == 0:
            warehouse.import_results("b.csv", dataset="d")
        found.append({row["model"]: row["accuracy"] for row in warehouse.leaderboard().to_pylist()})
    assert found == [{"a": 1, "b": 0.5}, {"a": 0.5, "b": 1}, {"a": 1}]


def test_a_correction_that_is_interrupted_shows_nothing_half_done(warehouse, monkeypatch):
    warehouse.ingest(["cld2", "cld2+best_effort"], write_csv("d.csv", ROWS))
    before = scores(warehouse)
    write_csv("d.csv", [(text, "de") for text, _ in ROWS])
    with monkeypatch.context() as patch:
        patch.setattr("lidwh.warehouse.datasets.make_current", None)  # The last step fails.
        with pytest.raises(TypeError):
            warehouse.ingest("cld2", "d")
    assert scores(warehouse) == before
    assert warehouse.ingest("cld2", "d")[0].inferred == 0
    assert scores(warehouse).keys() == before.keys() and scores(warehouse) != before


def test_damaged_answers_are_not_copied(warehouse):
    warehouse.ingest("logged:M", write_csv("d.csv", ROWS), workers=1)
    file = next(warehouse.path.glob("runs/d/*/*/predictions.parquet"))
    file.write_bytes(file.read_bytes().replace(b"de", b"da", 1))
    assert warehouse.ingest("logged:M", "d", limit=9, workers=1)[0].inferred == 9


@pytest.mark.parametrize("seed", [6, *(pytest.param(n, marks=pytest.mark.heavy) for n in range(6))])
def test_no_history_gives_a_text_another_answer_or_asks_for_it_needlessly(warehouse, seed):
    generator = random.Random(seed)
    rows, answered = generator.sample(ROWS, 30), set()
    for _ in range(10):
        rows = generator.choice(
            [
                [(text, generator.choice([label] * 5 + ["nl"])) for text, label in rows],
                rows + generator.choices(ROWS, k=5),
                generator.sample(rows, len(rows) - 2),
            ]
        )
        write_csv("d.csv", rows)
        limit, top_k = generator.choice([None, None, 12]), 2
        warehouse.ingest("logged:M", "d.csv", limit=limit, top_k=top_k, workers=1)
        assert not answered & set(asked())
        found = warehouse.sql("from predictions order by dataset, sample_id").to_pylist()
        for row in found:
            first = zlib.crc32(row["text"].encode()) % 3
            expected = [["en", "de", "fr"][(first + n) % 3] for n in range(top_k)]
            assert [guess["label"] for guess in row["top_k"]] == expected
            assert row["raw_label"] == expected[0] and (row["text"], row["gold_label"]) in rows
        whole = [(row["text"], row["gold_label"]) for row in found if row["dataset"] == "d"]
        assert whole == rows or (limit and not whole)
        assert warehouse.leaderboard(intervals=False).equals(warehouse.sql("from leaderboard()"))
        answered = {row["text"] for row in found}
