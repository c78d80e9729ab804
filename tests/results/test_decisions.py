import random

import numpy as np
import pytest
from sklearn.metrics import f1_score

from lidwh import LidwhError
from lidwh.warehouse.profiles import store_profile
from lidwh.warehouse.store import Store
from tests.helpers import (
    by,
    cli,
    cli_rows,
    column,
    store_answers,
    write_csv,
    write_fasttext,
    write_module,
)


def test_scenarios(warehouse):
    gold = ["en", "en", "de", "de", "fr", "nl"]
    store_answers(
        warehouse, gold, {"wide": ["en", "en", "de", "fr", "fr", "de"]}, can_emit=["en", "de", "fr"]
    )
    store_answers(
        warehouse, gold, {"narrow": ["en", "de", "de", "de", "en", "de"]}, can_emit=["en", "de"]
    )

    def scores(**scope):
        table = warehouse.leaderboard(intervals=False, **scope)
        rows = {row["model"]: row for row in table.to_pylist()}
        return [
            rows[m][name]
            for m in ("wide", "narrow")
            for name in ("languages", "samples", "macro_f1")
        ]

    assert scores(scenario="supported") == pytest.approx([3, 5, 13 / 18, 2, 4, 7 / 12])
    assert scores(scenario="shared") == pytest.approx([2, 4, 3 / 4, 2, 4, 7 / 12])
    assert scores(scenario="shared", other_rows=False) == pytest.approx(
        [2, 4, 5 / 6, 2, 4, 11 / 15]
    )
    assert scores(min_support=2) == scores(languages=["English", "de"])
    assert "still count as false positives" in cli("leaderboard", "--scenario", "shared").stdout


def test_lengths_and_slices_equal_scikit_learn(warehouse):
    generator = random.Random(0)
    gold = generator.choices(["eng_Latn", "deu_Latn", "rus_Cyrl", "ukr_Cyrl"], k=300)
    said = [label if generator.random() < 0.7 else generator.choice(gold) for label in gold]
    lengths = [generator.randint(1, 30) for _ in gold]
    store_answers(warehouse, gold, {"m": said}, texts=["x" * n for n in lengths])

    def f1(kept):
        true, predicted = zip(*[(gold[n], said[n]) for n in range(300) if kept(n)], strict=True)
        return pytest.approx(f1_score(true, predicted, labels=sorted(set(true)), average="macro"))

    assert warehouse.leaderboard(max_length=12)["macro_f1"].to_pylist() == [
        f1(lambda n: lengths[n] <= 12)
    ]
    # Here the script follows from the gold label, so Latin rows can be false positives.
    assert by(warehouse.breakdown("script"), "slice", "macro_f1")["Cyrl"] == pytest.approx(
        f1_score(gold, said, labels=["rus_Cyrl", "ukr_Cyrl"], average="macro")
    )
    [row] = [row for row in warehouse.breakdown("length").to_pylist() if row["n_chars"] == 12]
    for name, kept in [("accuracy", {12}), ("cumulative_accuracy", range(13))]:
        marks = [g == p for g, p, n in zip(gold, said, lengths, strict=True) if n in kept]
        assert row[name] == pytest.approx(sum(marks) / len(marks))


def test_top_k_accuracy(warehouse, lid176):
    rows = [("guten morgen liebe nachbarn", label) for label in ("de", "nds", "fr", "ja")]
    warehouse.ingest(lid176, write_csv("d.csv", rows), top_k=3)
    assert by(warehouse.breakdown("top-k"), "k", "accuracy") == {1: 0.25, 2: 0.5, 3: 0.75}


def test_agreement(warehouse):
    answers = {
        "a": ["en", "fr", "nl", None],
        "b": ["en", "fr", "de", None],
        "c": ["en", "de", "de", None],
    }
    store_answers(warehouse, ["en", "de", "de", "it"], answers, texts=["x", "oui", "x", "ciao"])
    [row] = warehouse.agreement("against-gold").to_pylist()
    assert (row["text"], row["consensus_name"], row["consensus_votes"]) == ("oui", "French", 2)
    assert warehouse.agreement("samples")["text"].to_pylist()[:2] == ["ciao", "oui"]
    assert warehouse.agreement("conflicts")["languages"].to_pylist() == [["deu", "eng"]]
    assert by(warehouse.agreement(), "language", "best_f1") == {"deu": 1, "eng": 1, "ita": 0}


def measure(warehouse, model, speed, memory):
    timings = [{"n_chars": n, "language": "eng", "ms": n * 1000 / speed} for n in (1, 1, 100) * 60]
    profile = {
        "batch_texts": speed,
        "batch_seconds": 1.0,
        "peak_memory_mb": memory,
        "timings": timings,
        "dataset_id": column(warehouse, "select dataset_id from runs")[0],
    }
    store_profile(
        Store(warehouse.path),
        {"model": model, "dataset": "d", "weights": model, "library": "", **profile},
    )


@pytest.fixture
def three(warehouse):
    answers = {
        "fast": ["en", "nl", "zh", None],
        "slow": ["en", "de", "cmn", None],
        "odd": ["fr", "de", "ja", "fr"],
    }
    store_answers(
        warehouse, ["en", "de", "cmn", "fr"], answers, scores={"fast": [0.9, 0.2, 0.6, None]}
    )
    measure(warehouse, "fast", 1000, 10)
    measure(warehouse, "slow", 10, 500)
    return warehouse


def test_ensembles_rank_beside_their_members_with_their_cost(three):
    def answers(outcome):
        return column(
            three,
            f"select predicted from predictions where run_id = '{outcome.run_id}' order by sample_id",
        )

    assert answers(three.ensemble(["odd", "fast", "slow"], name="vote")) == [
        "eng",
        "deu",
        "cmn",
        "fra",
    ]
    assert answers(three.ensemble(["fast", "slow"], cascade=0.6, name="cascade")) == [
        "eng",
        "deu",
        "cmn",
        None,
    ]
    board = three.leaderboard()
    assert board["model"][0].as_py() == "vote"
    speeds = by(board, "model", "samples_per_second")
    assert (speeds["cascade"], speeds["vote"]) == (pytest.approx(1 / (1 / 1000 + 0.5 / 10)), None)
    frontiers = column(
        three, "select [on_speed_frontier, on_memory_frontier] from pareto order by model"
    )
    assert frontiers == [[True, False], [True, True], [False, True]]  # cascade, fast, slow

    store_answers(three, ["en", "de", "cmn", "fr"], {"slow": ["en"] * 4})
    assert set(three.leaderboard()["model"].to_pylist()) == {"fast", "slow", "odd"}


def test_a_cascade_with_a_numpy_threshold_is_made_again_when_a_member_changes(three):
    three.ensemble(["fast", "slow"], cascade=np.float64(0.6), name="cascade")
    store_answers(three, ["en", "de", "cmn", "fr"], {"slow": ["en"] * 4})
    three.compare("fast", "cascade")
    assert by(three.leaderboard(), "model", "accuracy")["cascade"] == 0.5


def test_recommend_says_why_each_model_is_out(three):
    def reasons(**limits):
        return {
            row["model"]: row["why_out"] or row["verdict"]
            for row in three.recommend(**limits).to_pylist()
        }

    assert reasons() == {"slow": "best", "fast": "fits", "odd": "fits"}
    unmeasured = "not measured: run lidwh profile"
    assert reasons(max_memory_mb=100) == {"fast": "best", "slow": "needs 500 MB", "odd": unmeasured}
    assert reasons(max_latency_ms=5)["fast"].startswith("p99 is")
    assert reasons(max_latency_ms=5, max_length=50)["fast"] == "best"
    assert reasons(languages=["de", "zh"])["fast"] == "cannot emit deu"
    assert set(reasons(commercial=True).values()) == {"its licence is unknown"}


def test_a_profile_is_measured_in_its_own_process_and_tied_to_its_weights(warehouse, sentences):
    ballast = b"x" * 400_000_000
    warehouse.ingest(["cld2", write_fasttext("m.bin", ["en", "de"])], sentences)
    for row in warehouse.profile(seconds=0.05).to_pylist():
        assert 0 < row["peak_memory_mb"] < len(ballast) / 2e6
        assert row["p50_ms"] > 0 and row["load_seconds"] > 0 and row["hardware"]
        assert row["p99_ms"] is None  # Eight timings cannot show it.
    assert (
        "under 100 texts were timed" in warehouse.recommend(max_latency_ms=9)["why_out"][0].as_py()
    )
    assert column(warehouse, "select sum(texts)::int from latency where language = 'eng'") == [4]
    warehouse.ingest(write_fasttext("m.bin", ["en", "de"], seed=1), sentences)
    assert column(warehouse, "select model from pareto") == ["cld2"]


def test_a_profile_times_no_text_before_the_model_has_warmed_to_it(sentences):
    write_module(
        "lazy",
        """import time
class Model:
    loaded = set()
    def predict(self, texts):
        for first in {text[0] for text in texts} - self.loaded:
            self.loaded.add(first)
            time.clock += 1000
        time.clock += 0.01
        return ["en"] * len(texts)
time.clock, time.perf_counter = 0, lambda: time.clock
""",
    )
    [row] = cli_rows("profile", "-m", "lazy:Model", "-d", sentences, "--seconds", 10**6)
    assert row["p50_ms"] == pytest.approx(10, rel=0.01)


def test_a_cascade_gives_no_answer_that_was_below_its_threshold(warehouse):
    answers = {"first": ["en", "de", "fr"], "last": ["nl", None, "es"]}
    store_answers(warehouse, ["en", "de", "es"], answers, scores={"first": [0.9, 0.2, 0.2]})
    warehouse.ensemble(["first", "last"], cascade=0.5, name="c")
    rows = warehouse.sql("from predictions where model = 'c' order by sample_id").to_pylist()
    assert [(row["predicted"], row["score"] is None) for row in rows] == [
        ("eng", False),
        (None, True),
        ("spa", False),
    ]


def test_compare_names_a_regression_while_the_average_rises(warehouse):
    gold = [language for language in ("en", "de", "fr", "es", "nl") for _ in range(100)]
    old = [label if n % 10 < 6 or label == "nl" else None for n, label in enumerate(gold)]
    new = ["af" if label == "nl" and n % 4 == 0 else label for n, label in enumerate(gold)]
    store_answers(warehouse, gold, {"m": old})
    store_answers(warehouse, gold, {"m": new})
    result = warehouse.compare("m~1", "m")
    assert (result.regressed, result.fixed, result.broken) == (["nld"], 160, 25)
    assert result.low > 0 and result.difference == pytest.approx((4 + 6 / 7) / 5 - 0.8)
    assert by(result.languages, "language", "went_to")["nld"] == "afr 25"
    assert (
        warehouse.compare("m~1", "m").low == result.low != warehouse.compare("m~1", "m", seed=1).low
    )
    assert "Dutch" in cli("compare", "m~1", "m", "--fail-on-regression", status=3).stdout
    [whole] = cli_rows("compare", "m~1", "m", "--fail-on-regression", "--tolerance", "0.2")
    assert (whole["regressed"], len(whole["languages"])) == ([], 5)


def test_losing_a_language_is_a_regression_although_its_false_positives_go_too(warehouse):
    gold = ["xh"] * 50 + ["en"] * 100
    store_answers(warehouse, gold, {"a": ["xh"] * 150, "b": ["en"] * 150})
    assert warehouse.compare("a", "b").regressed == ["xho"]


def test_compare_runs_a_model_of_which_only_a_variant_is_stored(warehouse, sentences):
    warehouse.ingest("cld2+best_effort", sentences)
    result = warehouse.compare("cld2", "cld2+best_effort")
    assert (result.model_a, result.fixed) == ("cld2", 1)


def test_compare_runs_two_checkpoints_and_sees_one_change(warehouse, sentences):
    a, b = (
        write_fasttext(f"{name}/model.bin", ["en", "de", "fr"], seed=n)
        for n, name in enumerate("ab")
    )
    assert warehouse.compare(a, b, sentences).model_b == "b/model.bin"
    b.write_bytes(a.read_bytes())
    result = warehouse.compare(a, b, sentences)
    assert (result.difference, result.fixed, result.p_value) == (0, 0, 1)


def test_the_leaderboard_marks_ties_and_signs_its_tables(warehouse):
    gold = ["en", "de"] * 100
    answers = {"best": [None, *gold[1:]], "close": [*gold[:-2], None, None], "poor": ["en"] * 200}
    store_answers(warehouse, gold, answers)
    board = warehouse.leaderboard()
    assert by(board, "model", "tied_with_best") == {"best": True, "close": True, "poor": False}
    assert all(r["macro_f1_low"] < r["macro_f1"] <= r["macro_f1_high"] for r in board.to_pylist())
    assert warehouse.leaderboard() == board
    latex = cli("leaderboard", "--format", "latex").stdout.splitlines()
    assert latex[-1].startswith("% data:d@") and "|matching:aligned|" in latex[-1]


def test_an_own_model_states_its_licence(warehouse, lid176, sentences):
    def verdict():
        return warehouse.recommend(commercial=True)["verdict"].to_pylist()

    warehouse.ingest(lid176, sentences)
    assert verdict() == ["out"]
    warehouse.ingest([f"{lid176}+licence=non-commercial"], sentences)
    assert verdict() == ["out"]
    warehouse.ingest([f"{lid176}+licence=MIT"], sentences)
    cli("thresholds", "--model", "lid.176")  # It brings the run up to date.
    assert verdict() == ["best"] and len(warehouse.runs()) == 1
    with pytest.raises(LidwhError, match="no option 'licence'"):
        warehouse.ingest("cld2+licence=MIT", sentences)
