"""The report's content, publishing, and the limits of the dashboard's SQL page."""

import json
import os
import statistics
from pathlib import Path

import pytest

from lidwh import LidwhError
from lidwh.dashboard.views.sql import EXAMPLES
from lidwh.report import charts
from lidwh.report.style import Palette, specification
from lidwh.results import sandbox
from lidwh.warehouse.store import Store
from tests.helpers import SENTENCES, cli, cli_rows, readable, store_answers


def test_the_report_has_findings_and_provenance_but_no_text_or_folder(
    warehouse, sentences, tmp_path
):
    warehouse.ingest(["cld2", "cld2+best_effort"], sentences)
    warehouse.report("r.html", csv=True)
    html = readable(Path("r.html").read_text(encoding="utf-8"))
    assert "cld2+best_effort leads, with a macro F1 of 1.000" in html
    assert "lidwh ingest --model cld2 --dataset sentences=sentences.csv" in html
    assert str(tmp_path) not in html and not any(text in html for text, _ in SENTENCES)
    assert len(Path("r-leaderboard.csv").read_text().splitlines()) == 3


def test_names_and_labels_stay_text_in_the_report(warehouse):
    name = "</title><script>alert('x')</script>\x07{{ 7*7 }}"
    store_answers(warehouse, [name, "en"], {name: ["en", name], "m": ["en", "en"]}, dataset=name)
    warehouse.report("r.html")
    html = readable(Path("r.html").read_text(encoding="utf-8"))
    assert "<script" not in html and "&lt;script&gt;" in html and "{{ 7*7 }}" in html


def test_publish(hub, warehouse, sentences, monkeypatch, tmp_path):
    warehouse.ingest("cld2", sentences)
    planned = cli_rows("publish", "org/results", "--dry-run")
    assert "needs a token" in cli("publish", "org/results", status=1).stderr
    assert hub.requests == []

    monkeypatch.setenv("HF_TOKEN", "hf_for_the_mock")
    assert "/datasets/org/results/discussions/1" in cli("publish", "org/results").stderr
    assert {row["file"]: row["bytes"] for row in planned} == {
        k: len(v) for k, v in hub.uploaded.items()
    }
    assert [name.split("/")[-1] for name in hub.uploaded] == ["summary.json"]  # No hash of a text.
    assert len(cli_rows("publish", "org/results", "--dry-run", "--predictions")) == 2
    assert json.loads(hub.uploaded["sentences/cld2+preprocess=nfc/summary.json"])["n_samples"] == 8
    sent = b"".join(hub.uploaded.values()).decode()

    cli("publish", "org/page", "--space")
    assert hub.created["sdk"] == "static"
    assert hub.created.get("private") or hub.created["visibility"] == "private"
    sent += readable(hub.uploaded["index.html"].decode())
    assert str(tmp_path) not in sent and not any(text in sent for text, _ in SENTENCES)

    hub.spaces["org/open"], hub.uploaded = False, {}
    assert "Add --public" in cli("publish", "org/open", "--space", status=1).stderr
    assert hub.uploaded == {}
    cli("publish", "org/open", "--space", "--public")
    assert list(hub.uploaded) == ["index.html"]
    with pytest.raises(LidwhError, match="only with --space"):
        warehouse.publish("org/results", public=True)


@pytest.fixture
def store(warehouse):
    store_answers(warehouse, ["en", "de"], {"m": ["en", "en"]})
    warehouse.check()  # Brings the catalog up to date, so that no query has to.
    Path("secret.csv").write_text("word\nhidden\n")
    return Store(warehouse.path)


@pytest.mark.parametrize(
    "query",
    [
        "from 'secret.csv'",
        "from 'lidwh-data/runs/../../secret.csv'",
        "from read_text('secret.csv')",
        "from query('from read_csv(''secret.csv'')')",
        "copy (select 1) to 'lidwh-data/runs/new.csv'",
        "select 1; set enable_external_access = true",
        "load json",
        "pivot (from enable_logging(storage := 'file', storage_path := 'lidwh-data/l')) on Success",
        "copy (pivot runs on model using count(*)) to 'lidwh-data/runs/new.csv'",
        "pivot runs on model using count(*); checkpoint",
        "export database 'lidwh-data/runs/new' -- pivot",
        "alter table runs add column x int default (pivot runs on model using count(*))",
        "attach 'other.duckdb'",
        "from enable_logging(storage := 'file', storage_path := 'lidwh-data/runs/log')",
        "select len(list(range)) from range(10000000000)",
    ],
)
def test_the_sql_page_can_only_read_the_warehouse(store, query):
    files = set(Path().rglob("*"))
    with pytest.raises(LidwhError, match=r"Only |Permission|Out of Memory"):
        sandbox._run(store, query, "spill")
    assert set(Path().rglob("*")) == files


def test_the_sql_pages_examples_and_limits(store):
    assert all(len(sandbox._run(store, query, "spill")) for query in EXAMPLES.values())
    assert len(sandbox._run(store, "select 1; -- done", "spill")) == 1
    pivot = "pivot leaderboard on model using max(rank) group by dataset"
    assert sandbox._run(store, pivot, "spill")["m"].to_pylist() == [1]
    beyond_memory = """
        with wide as (select range || repeat('x', 2000) as text from range(600000))
        select count(earlier) as pairs from (select lag(text) over (order by text) as earlier from wide)
    """
    assert sandbox.run_query(store, beyond_memory).to_pylist() == [{"pairs": 599_999}]
    assert len(sandbox.run_query(store, "from range(1000000);")) == sandbox.MOST_ROWS + 1
    with pytest.raises(LidwhError, match="stopped after"):
        sandbox.run_query(store, "select sum(range % 7) from range(10000000000000)", seconds=1)


def test_a_report_on_results_with_no_texts_scores_or_labels(warehouse):
    Path("table.csv").write_text("gold,pred\nen,en\nde,en\n")
    warehouse.import_results("table.csv")
    store_answers(warehouse, [None], {"m": ["en"]})
    warehouse.report("r.html", texts=True, csv=True)
    assert "table scores a macro F1 of 0.333" in Path("r.html").read_text(encoding="utf-8")


def test_a_published_dataset_is_sent_with_its_rows(warehouse):
    warehouse.ingest("cld2", limit=50)
    assert len(warehouse.publish("org/results", dry_run=True)) == 2


def test_a_table_and_figures_for_a_paper(warehouse):
    gold = ["en", "de"] * 20
    store_answers(warehouse, gold, {"a_1": gold, "b": ["de", *gold[1:]], "c": ["en"] * 40})
    store_answers(warehouse, gold, {"a_1": ["en"] * 40, "b": gold}, dataset="e")
    latex = cli("leaderboard", "--pivot", "--format", "latex").stdout
    for line in (
        r"a\_1 & \textbf{1.000} & 0.333 \\",
        r"b & 0.975= & \textbf{1.000} \\",
        "% data:d@",
    ):
        assert line in latex
    assert "| c | 0.333 |  |" in cli("leaderboard", "--pivot", "--format", "markdown").stdout
    assert cli_rows("leaderboard", "--pivot")[2] == {
        "model": "c",
        "d": pytest.approx(1 / 3),
        "e": None,
    }

    warehouse.report("r.html", figures="figures")
    page = Path("r.html").read_text(encoding="utf-8")
    assert "No model is clearly better than b on any dataset." in page
    assert "On d: Use a_1. These texts do not tell it apart from b." in page
    pictures = list(Path("figures").glob("*.svg"))
    assert len(pictures) == page.count("<img")
    assert all(path.with_suffix(".pdf").read_bytes().startswith(b"%PDF") for path in pictures)


def test_marks_that_could_not_be_seen_still_count_for_the_box():
    scores = [0.0] * 60 + [n / 40 for n in range(1, 41)]
    rows = [{"model": "m", "name": str(n), "f1": f1} for n, f1 in enumerate(scores)]
    drawn = specification(charts.spread(rows, Palette(["m"]), ["m"]), 600)
    marks, [box] = sorted(drawn["datasets"].values(), key=len, reverse=True)
    assert {mark["f1"] for mark in marks} == set(scores) and len(marks) == 44
    assert [box["low"], box["middle"], box["high"]] == statistics.quantiles(
        scores, method="inclusive"
    )


def test_jupyters_slow_grammar_is_not_loaded_for_a_report(warehouse, sentences):
    pytest.importorskip("rfc3987_syntax")
    warehouse.ingest("cld2", sentences)
    imports = cli("report", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert " altair\n" in imports and " lark\n" not in imports
