"""A sentence of advice agrees with the evidence beside it."""

import json
import math
import random
import re
from pathlib import Path

import pytest

from lidwh import LidwhError
from lidwh.results.lengths import fewest_texts, length_ranges, length_verdict, span
from lidwh.results.sandbox import run_query
from lidwh.results.scope import NO_ROWS
from lidwh.warehouse.profiles import store_profile
from lidwh.warehouse.store import Store
from tests.helpers import SENTENCES, by, cli, column, real_data, store_answers, write_csv

CURVES = {
    "rising": lambda n: 1 - math.exp(-n / 9),
    "borderline": lambda n: 0.9,
    "poor": lambda n: 0.6,
    "perfect": lambda n: 1,
    "falling": lambda n: 0.99 if n < 150 else 0.3,
}


def lengths_of(warehouse, target, **selection):
    """Each model's sentence and its rows of the table."""
    with warehouse._scope(**selection) as scope:
        rows = length_ranges(scope, target)
    tables = {x["model"]: [row for row in rows if row["model"] == x["model"]] for x in rows}
    return {model: (length_verdict(table, target), table) for model, table in tables.items()}


def assert_agrees(sentence, table, target):
    """Read the sentence as a user does, beside the table's ranges and accuracies alone."""
    below = [span(row) for row in table if row["accuracy"] < target - 1e-9]
    if sum(row["samples"] for row in table) < fewest_texts(target):
        assert "too few texts" in sentence
        return
    assert all(row["samples"] >= fewest_texts(target) for row in table)
    if "on the longest texts" in sentence:
        assert span(table[-1]) in below and f"of {span(table[-1])} characters" in sentence
        good = re.findall(r"([\d,]*\d)(?:-([\d,]*\d))?", sentence.partition("does reach it at")[2])
        ends = [[int((x or first).replace(",", "")) for x in (first, last)] for first, last in good]
        for row in table:
            assert any(a <= row["min_chars"] <= b for a, b in ends) == (span(row) not in below)
        return
    claim, _, dips = sentence.partition("It falls short at")
    start = re.search(r"reaches [\d.]+ (?:from|even on the shortest texts, of) ([\d,]+)", claim)[1]
    covered = [row for row in table if row["min_chars"] >= int(start.replace(",", ""))]
    assert span(covered[0]) not in below and ("shortest" in claim) == (covered == table)
    assert re.findall(r"\d[\d,]*(?:-[\d,]*\d)?(?=[, ])", dips) == [
        span(row) for row in covered if span(row) in below
    ]
    right, texts = (sum(x["samples"] * x["accuracy"] ** n for x in covered) for n in (1, 0))
    assert right / texts >= target - 1e-9


@pytest.mark.parametrize("size", [100, 300, 2000, 20_000])
def test_the_length_that_is_enough_agrees_with_its_table(warehouse, size):
    draw = random.Random(size)
    lengths = [int(draw.lognormvariate(3.7, 1)) + 1 for _ in range(size)]
    gold = draw.choices(["en", "de", "fr"], [6, 3, 1], k=size)
    right = {name: [draw.random() < curve(n) for n in lengths] for name, curve in CURVES.items()}
    answers = {
        name: [label if is_right else "it" for label, is_right in zip(gold, marks, strict=True)]
        for name, marks in right.items()
    }
    store_answers(warehouse, gold, answers, texts=["x" * n for n in lengths])
    for target, only, most in [(0.9, [], None), (0.95, ["de"], None), (0.8, ["fr"], 200)]:
        found = lengths_of(warehouse, target, languages=only, max_length=most)
        chosen = [
            n for n in range(size) if gold[n] in (only or gold) and lengths[n] <= (most or math.inf)
        ]
        assert found.keys() == CURVES.keys()
        for model, (sentence, table) in found.items():
            assert_agrees(sentence, table, target)
            assert sum(row["samples"] for row in table) == len(chosen)  # No range is dropped.
            for row in table:
                own = [n for n in chosen if row["min_chars"] <= lengths[n] <= row["max_chars"]]
                assert row["samples"] == len(own)
                assert row["accuracy"] == pytest.approx(
                    sum(right[model][n] for n in own) / len(own)
                )
    found = lengths_of(warehouse, 0.9)
    assert "even on the shortest" in found["perfect"][0] and "is below 0.9" in found["poor"][0]
    if size >= 2000:  # The curve passes 0.9 at 21 characters.
        assert 15 <= int(re.search(r"from (\d+)", found["rising"][0])[1]) <= 29
        assert re.search(r"is below .* characters. It does reach it at", found["falling"][0])


def test_a_range_that_falls_short_by_chance_is_not_counted_against_the_model(warehouse):
    right = {10: 20, 30: 35, 90: 40}  # Of 40 texts of each length.
    answers = ["en" if n < count else "de" for count in right.values() for n in range(40)]
    texts = ["x" * length for length in right for _ in range(40)]
    store_answers(warehouse, ["en"] * 120, {"m": answers}, texts=texts)
    assert lengths_of(warehouse, 0.9)["m"][0] == (
        "m reaches 0.9 from 90 characters on. At 30 characters, there are too few texts to tell."
    )


def test_the_length_that_is_enough_for_german_in_a_sample(warehouse):
    warehouse.ingest("cld2", real_data("short_texts.parquet"), limit=20_000)
    [(sentence, table)] = lengths_of(warehouse, 0.9, languages="de").values()
    assert_agrees(sentence, table, 0.9)
    assert "cld2 reaches 0.9 from" in sentence


def advice(warehouse, dataset=None, **limits):
    return warehouse.recommend(dataset, **limits).schema.metadata[b"advice"].decode()


def measure(warehouse, model, dataset, n_chars, ms):
    [version] = column(
        warehouse, f"select distinct dataset_id from runs where dataset = '{dataset}'"
    )
    profile = {"model": model, "weights": model, "library": "", "peak_memory_mb": 10}
    profile |= {"dataset": dataset, "dataset_id": version, "batch_texts": 1, "batch_seconds": ms}
    store_profile(
        Store(warehouse.path), profile | {"timings": [{"n_chars": n_chars, "ms": ms}] * 200}
    )


def test_a_flattered_score_wins_nowhere(warehouse):
    warehouse.ingest(["cld2", "pyfranc"])
    warehouse.profile(samples=20, seconds=0.05)
    said = cli("recommend").stdout.split("\n")[0]
    assert said.startswith("Use cld2. The score of pyfranc does not count")
    warehouse.report("r.html")
    page = Path("r.html").read_text(encoding="utf-8")
    assert f"On udhr_excerpts: {said}" in page and "clearly ahead" not in page
    frontier = "select model from pareto where on_speed_frontier or on_memory_frontier"
    assert column(warehouse, frontier) == ["cld2"]
    assert advice(warehouse, model="pyfranc").startswith("No model is shown to fit.")
    assert "pyfranc was trained on this dataset" in warehouse.compare("cld2", "pyfranc").summary()


def test_a_limit_is_met_only_by_timings_on_texts_of_that_length(warehouse):
    for name, n_chars in {"short": 20, "documents": 3000, "alike": 22}.items():
        texts = ["a" * n_chars, "b" * n_chars]
        store_answers(warehouse, ["en", "de"], {"m": ["en", "de"]}, dataset=name, texts=texts)
    assert advice(warehouse, "short", max_memory_mb=100) == (
        "Nothing is measured yet on these texts for m, which might fit. "
        "Run: lidwh profile --dataset short"
    )
    measure(warehouse, "m", "short", 20, 0.01)
    assert [advice(warehouse, x, max_latency_ms=0.1) for x in ("short", "alike")] == ["Use m."] * 2
    assert advice(warehouse, "short", max_latency_ms=0) == "No model fits."
    assert advice(warehouse, "documents", max_memory_mb=100) == "Use m."
    assert advice(warehouse, "documents", max_latency_ms=0.1).endswith("--dataset documents")
    assert by(warehouse.sql("from pareto"), "dataset", "p50_ms")["documents"] is None
    measure(warehouse, "m", "documents", 3000, 0.116)
    assert warehouse.recommend("documents", max_latency_ms=0.1)["why_out"][0].as_py() == (
        "p99 is 0.116 ms"
    )
    assert advice(warehouse, "alike", max_latency_ms=0.1) == "Use m."  # Not the newest profile.

    # The file gets longer texts, and keeps its name.
    store_answers(warehouse, ["en"], {"m": ["en"]}, dataset="short", texts=["c" * 500])
    assert advice(warehouse, "short", max_latency_ms=0.1).startswith("Nothing is measured")


def test_advice_names_a_tie_and_a_better_model_that_is_not_measured(warehouse):
    gold = ["en", "de"] * 20
    store_answers(warehouse, gold, {"a": gold, "b": ["de", *gold[1:]], "c": ["en"] * 40})
    assert advice(warehouse) == "Use a. These texts do not tell it apart from b."
    measure(warehouse, "c", "d", 7, 0.01)
    assert advice(warehouse, max_memory_mb=50) == (
        "Use c. Nothing is measured yet on these texts for a and b, which might be better. "
        "Run: lidwh profile --dataset d"
    )


def test_a_report_advises_on_a_named_model_that_is_stale_elsewhere(warehouse):
    for name in ("d", "e"):
        store_answers(warehouse, ["en", "de"], {"a": ["en", "en"]}, dataset=name)
    store_answers(warehouse, ["en"], {}, dataset="e", texts=["another"])
    warehouse.report("r.html", model="a", texts=True)
    assert "On d: Use a." in Path("r.html").read_text(encoding="utf-8")


def test_a_selection_that_leaves_no_row_says_so(warehouse, caplog):
    answers = {"a": ["en", "de"], "b": ["en", "en"]}
    store_answers(warehouse, ["en", "de"], answers, scores={"a": [0.5, 0.9]})
    for ask in (
        warehouse.leaderboard,
        lambda **x: warehouse.errors("a", **x),
        lambda **x: warehouse.languages("a", **x),
        lambda **x: warehouse.breakdown("bucket", **x),
        lambda **x: warehouse.thresholds("a", **x),
        warehouse.agreement,
    ):
        caplog.clear()
        assert len(ask(max_length=3)) == 0 and NO_ROWS in caplog.text
    caplog.clear()
    assert len(warehouse.errors("a", languages="de")) == 0 and NO_ROWS not in caplog.text
    assert advice(warehouse, max_length=3) == NO_ROWS
    assert "no run" not in cli("leaderboard", "--max-length", 3).stderr


def test_a_policy_records_its_shares_and_says_what_it_drops(lid176):
    write_csv("d.csv", [(f"{text} {n}", label) for n in range(60) for text, label in SENTENCES])
    options = ["--precision", 0.93, "--shares", "en=0.5", "--max-length", 500, "--policy", "p.json"]
    said = cli("thresholds", "-m", lid176, "-d", "d.csv", *options).stderr
    policy = json.loads(Path("p.json").read_text())
    assert policy["evidence"]["shares"] == {"en": 0.5}
    assert policy["evidence"]["selection"] == {"max_length": "500"}
    dropped = sorted(label for label, least in policy["thresholds"].items() if least is None)
    assert 0 < len(dropped) < len(policy["thresholds"])
    assert f"It drops {', '.join(dropped)} and every label that" in said


def test_an_sql_error_gives_its_line(warehouse, sentences):
    warehouse.ingest("cld2", sentences)
    for query in ("select 1,\nnothing from runs", "select 1\nfrom nowhere", "select 1\nfrom from"):
        for run in (warehouse.sql, lambda x: run_query(Store(warehouse.path), x)):
            with pytest.raises(LidwhError, match="LINE 2"):
                run(query)
