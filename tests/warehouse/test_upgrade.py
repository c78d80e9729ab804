"""What 0.2.0 stored opens whole. Never regenerate its folder: it stands for what users have."""

import csv
import dataclasses
import json
import os
import shutil
from pathlib import Path

import duckdb
import pytest
from scipy.stats import binomtest

import lidwh
from lidwh import Warehouse
from lidwh.warehouse import records, schemas
from lidwh.warehouse.catalog import Catalog
from lidwh.warehouse.corpora import corpus_runs
from lidwh.warehouse.store import Store, digest
from tests.corpus.helpers import files_in, read_lines, repack
from tests.helpers import ROOT, SENTENCES, by

FIXTURE = ROOT / "tests/data/format-1-corpora"
RELEASED = json.loads((FIXTURE / "expected.json").read_text(encoding="utf-8"))


@pytest.fixture
def old():
    shutil.copytree(FIXTURE, ".", dirs_exist_ok=True)
    return Warehouse("warehouse")


def assert_as_released(name, table):
    """An interval of purity now has a continuity correction, and keeps to what is known."""
    changed = {"purity": ["low", "high"], "policy": ["purity", "low", "high", "more_verdicts"]}
    columns = [x for x in RELEASED[name][0] if x not in changed.get(name, [])]
    released = [{x: row[x] for x in columns} for row in RELEASED[name]]
    assert table.select(columns).to_pylist() == list(map(pytest.approx, released))


def test_it_has_the_same_scores_verdicts_and_purity(old):
    for_the_shell = ("labels", "catalog", "lidwh.duckdb", "views.sql")
    before = {x: own for x, own in files_in("warehouse").items() if not x.startswith(for_the_shell)}
    assert len(old.check()) == 0
    assert_as_released("leaderboard", old.leaderboard())
    assert_as_released("runs", old.sql("from runs where corpus is null order by run_id"))
    for view in ("labels", "corpus_languages", "verdicts", "purity"):
        assert_as_released(view, old.sql(f"from {view} order by all"))
    assert_as_released("policy", old.corpus_policy("crawl", "cld2", precision=0.8)[:2])
    english = old.corpus_purity("crawl", "cld2", languages="en").to_pylist()[0]
    expected = binomtest(20, 30).proportion_ci(method="wilsoncc")
    assert (english["low"], english["high"]) == pytest.approx((expected.low, 40 / 50), abs=1e-4)
    assert old.corpus_purity("crawl", policy="verified.json")["judged"].to_pylist() == [30]
    assert before.items() <= files_in("warehouse").items()  # Nothing was rewritten.
    for policy in ("verified.json", "cascade.json"):
        assert lidwh.load_policy(policy)(SENTENCES[2][0]).language == "deu"


def test_what_was_hidden_in_strings_is_read_into_fields(old):
    catalog = Catalog.open(store := Store(old.path))
    kinds = {run.model: run.kind for run in [*catalog.runs, *corpus_runs(store)]}
    assert kinds == {
        "mine": "table",
        "cascade": "cascade",
        "own-labels": "own-labels",
    } | dict.fromkeys(["cld2", "pyfranc", "cld2+best_effort"], "named")
    assert catalog.runs_where(model="cascade")[0].cascade_threshold == 0.9
    assert catalog.current_datasets["reviews+limit=5"].parent == "reviews"


def test_its_corpus_can_move_and_its_sheet_still_be_judged(old):
    repack("crawl/plain.jsonl", "crawl/renamed.jsonl.gz")
    assert [x.inferred for x in old.ingest("cld2", corpus="crawl=crawl")] == [0]
    assert_as_released("purity", old.sql("from purity order by all"))
    with duckdb.connect(old.path / "lidwh.duckdb") as shell:
        assert_as_released("purity", shell.sql("from purity order by all").to_arrow_table())
        assert_as_released(
            "runs", shell.sql("from runs where corpus is null order by run_id").to_arrow_table()
        )
    with Path("waiting.csv").open(encoding="utf-8-sig") as file:
        ids = [row["id"] for row in csv.DictReader(file)]
    assert old.corpus_judge("crawl", {"id": ids, "language": ["fra"] * 6, "verdict": [1] * 6}) == 6
    assert by(old.corpus_purity("crawl", "cld2"), "language", "sampled")["fra"] == 6

    # The filter's marks name the folder by its path, so they are moved with it.
    [marks] = old.path.glob("corpora/crawl-*/filters/*")
    for mark in marks.iterdir():
        mark.write_text(mark.read_text().replace("/example", str(Path.cwd())))
    marks.rename(marks.with_name(digest(str(Path("kept").resolve()))))
    released = read_lines("kept/deu/plain.jsonl")
    assert by(old.corpus_filter("crawl", "verified.json", "kept"), "language", "kept")["deu"] == 50
    assert sorted(os.listdir("kept/deu")) == ["ids.jsonl.gz", "nested.jsonl", "renamed.jsonl.gz"]  # noqa: PTH208
    assert read_lines("kept/deu/renamed.jsonl.gz") == released


def test_a_plan_goes_on_from_its_sample(old):
    old.ingest("cld2", corpus="crawl=crawl")
    sheet = old.corpus_sample("crawl", "cld2", languages="de", rows=15).to_pydict()
    assert not set(sheet["id"]) & {x["id"] for x in RELEASED["verdicts"] if x["language"] == "deu"}
    old.corpus_judge("crawl", sheet | {"verdict": [1] * 15})
    [row] = old.corpus_policy("crawl", "cld2", languages="de", precision=0.95).to_pylist()
    assert (row["status"], row["documents"], row["sampled"]) == ("verified", 50, 45)


def test_a_policy_of_format_2_keeps_the_same_documents():
    policy = lidwh.load_policy(ROOT / "tests/data/policy-2.json")
    german, english = SENTENCES[2][0], SENTENCES[0][0]
    documents = [
        {"text": german, "guess": "de"},
        {"text": english, "guess": "de"},
        {"text": german, "guess": "de", "url": "https://spam.example/"},
        {"text": SENTENCES[4][0], "guess": "de"},
        {"text": english, "guess": "en"},
    ]
    assert [x and x.language for x in policy.label(documents)] == ["deu", None, None, "fra", "eng"]


def test_a_run_that_was_made_current_with_no_answer_is_unfinished(old):
    run_id = by(old.corpora(), "model", "run_id")["cld2+best_effort"]
    shutil.rmtree(next(old.path.glob(f"corpora/crawl-*/runs/{run_id}/shards")))
    assert by(old.runs(), "run_id", "status")[run_id] == "unfinished"


@pytest.mark.parametrize(
    ("record", "schema", "copies"),
    [
        (records.Dataset, schemas.DATASET, ()),
        (records.Run, schemas.RUN, ()),
        (records.Corpus, schemas.CORPUS, ()),
        (records.CorpusRun, schemas.CORPUS_RUN, ("labels", "corrected", "samples")),
    ],
)
def test_every_field_of_a_record_is_stored(record, schema, copies):
    fields = {field.name for field in dataclasses.fields(record)} - {"folder", "is_damaged"}
    assert fields == set(schema.names) - set(copies)
