"""The catalog only ever saves time, and stored schemas can grow."""

import os
import random
import re
import shutil
import subprocess
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from lidwh import LidwhError, Warehouse
from lidwh.warehouse import schemas
from lidwh.warehouse.batches import parquet_batches
from lidwh.warehouse.catalog import Catalog
from lidwh.warehouse.database import sql_files
from lidwh.warehouse.database.connection import Database
from lidwh.warehouse.database.sessions import UNGUARDED
from lidwh.warehouse.store import Store
from tests.helpers import ROOT, SENTENCES, cli, cli_rows, column, store_answers, write_csv

GOLD = ["en", "de", "fr"] * 10


@pytest.fixture
def filled(warehouse):
    generator = random.Random(0)
    for dataset in "ab":
        answers = {m: [generator.choice([x, x, "en"]) for x in GOLD] for m in ("m", "n", "o")}
        store_answers(warehouse, GOLD, answers, dataset=dataset)
    return warehouse


def answers(warehouse):
    return warehouse.leaderboard(), warehouse.languages("m", "a"), warehouse.runs()


def test_deleting_or_corrupting_the_catalog_changes_no_answer(filled):
    expected, folder, generator = answers(filled), filled.path / "catalog", random.Random(0)
    good = {file: file.read_bytes() for file in folder.glob("*.parquet")}
    good.pop(folder / "sources.parquet", None)
    assert {file.stem for file in good} == {"runs", "datasets", "scores", "spreads", "ties"}

    def flip(file):
        content = bytearray(good[file])
        content[generator.randrange(len(content))] ^= 1
        file.write_bytes(content)

    def edit(file):
        table = pq.read_table(file)
        pq.write_table(table.set_column(1, table.field(1), table.column(1)[::-1]), file)

    for damage in (flip, flip, edit, lambda file: file.write_bytes(b""), Path.unlink):
        for file in good:
            damage(file)
        assert answers(filled) == expected
        assert {file: file.read_bytes() for file in good} == good  # It has mended itself.
    shutil.rmtree(folder)
    folder.write_text("not even a folder")
    assert answers(filled) == expected


def test_a_catalog_from_before_a_change_gives_no_old_answer(filled):
    first = filled.leaderboard()
    shutil.copytree(filled.path / "catalog", "earlier")
    store_answers(filled, GOLD, {"m": GOLD}, dataset="a")
    filled.remove_dataset("b")
    second = filled.leaderboard()
    shutil.copytree("earlier", filled.path / "catalog", dirs_exist_ok=True)
    assert filled.leaderboard() == second != first
    assert second["accuracy"][0].as_py() == 1


def test_the_catalogs_scores_are_those_of_the_sql_and_are_made_once(filled, monkeypatch):
    computed = filled.leaderboard()
    assert computed.to_pylist() == filled.sql("from leaderboard").to_pylist()
    plain = filled.leaderboard(intervals=False)
    assert plain.to_pylist() == filled.sql("from leaderboard()").to_pylist()
    assert filled.leaderboard(max_length=999).to_pylist() == computed.to_pylist()
    filled.ingest("cld2", write_csv("new.csv", SENTENCES))
    monkeypatch.setattr("lidwh.results.intervals.group_tallies", None)
    monkeypatch.setattr("lidwh.results.intervals.paired_with", None)
    monkeypatch.setattr("lidwh.results.leaderboard._in_parts", None)
    monkeypatch.setattr("lidwh.warehouse.catalog.read_record", None)
    assert len(filled.leaderboard()) == len(computed) + 1
    monkeypatch.setattr("lidwh.warehouse.cache.library_versions", lambda: "another version")
    with pytest.raises(TypeError):
        filled.leaderboard()


def test_a_question_on_one_dataset_leaves_the_others_in_the_catalog(filled, monkeypatch):
    filled.leaderboard()
    store_answers(filled, GOLD, {"new": GOLD}, dataset="a")
    assert filled.leaderboard("a")["model"][0].as_py() == "new"
    monkeypatch.setattr("lidwh.results.leaderboard._in_parts", None)
    monkeypatch.setattr("lidwh.warehouse.catalog.read_record", None)
    assert len(filled.leaderboard()) == 7


def test_a_question_opens_only_its_own_runs_files(filled):
    expected = filled.errors("m", "a")
    for file in [*filled.path.glob("runs/*/[no]/*/pred*"), *filled.path.glob("datasets/b/*/sam*")]:
        file.write_bytes(bytes(file.stat().st_size))  # Of the right size, so not seen as damaged.
    assert filled.errors("m", "a") == expected
    with pytest.raises(LidwhError, match="lidwh check"):
        filled.errors("n", "a")


def test_every_stored_schema_can_gain_a_column(monkeypatch):
    warehouse = Warehouse(shutil.copytree(ROOT / "tests/data/format-1", "old"))
    before = warehouse.leaderboard().to_pylist()
    for name in ("SAMPLES", "DROPPED", "FUNNEL", "COUNTS", "PREDICTIONS"):
        longer = getattr(schemas, name).append(pa.field("new", pa.int32()))
        monkeypatch.setitem(schemas.STORED, name.lower(), longer)
    monkeypatch.setattr("lidwh.warehouse.database.sessions._idle", [])
    monkeypatch.setitem(schemas.DEFAULTS, "new", 7)
    sql_files.relations.cache_clear()
    try:
        for kind in ("texts", "dropped", "funnel", "counts", "predictions"):
            assert column(warehouse, f"select distinct new from internal.stored_{kind}") == [7]
        assert warehouse.leaderboard(seed=0, max_length=999).to_pylist() == before
    finally:
        sql_files.relations.cache_clear()


def test_the_shell_reads_old_and_new_records_together():
    warehouse = Warehouse(shutil.copytree(ROOT / "tests/data/format-1", "old"))
    Path("t.csv").write_text("gold,pred\nen,en\n")
    warehouse.import_results("t.csv")
    query = "select code_revision, is_pinned, count(*) from runs group by all order by all"
    with duckdb.connect(warehouse.path / "lidwh.duckdb") as shell:
        assert shell.execute(query).fetchall() == [(1, False, 1), (1, True, 5)]
    assert warehouse.connect().execute(query).fetchall() == [(1, False, 1), (1, True, 5)]


def test_each_sql_file_declares_what_it_uses(filled):
    store = Store(filled.path)
    filled.check()
    for name in sql_files.relations():
        with duckdb.connect() as connection:
            connection.execute("create schema internal")
            connection.execute("set variable lidwh_root = ?", [str(store.root)])
            *used, _ = (sql_files.relations()[each].text for each in sql_files.in_order([name]))
            used = [UNGUARDED if "macro is_whole" in each else each for each in used]  # Quicker.
            connection.execute(
                sql_files.unbound("\n".join(used)) + sql_files.relations()[name].text
            )
    with Database(Catalog.open(store), for_user=True) as database:
        database.create(["is_correct()"])
        assert database.connection.sql("show tables").fetchall() == []


def test_sql_knows_every_relation_however_it_is_asked(filled):
    views = column(filled, "select table_name from information_schema.tables")
    assert {"leaderboard", "runs", "samples", "lineage"} <= set(views) and len(views) > 35
    assert sorted(filled.sql("describe")["name"].to_pylist()) == sorted(views)
    assert len(filled.sql("from query('from leader' || 'board')")) == 6
    assert (
        len(filled.sql("with runs as (from RUNS) from runs join main.averages using (run_id)")) == 6
    )
    assert len(filled.sql("pivot leaderboard on dataset using max(rank) group by model")) == 3
    for query in ("from leaderbord", "from leaderbord()"):
        with pytest.raises(LidwhError, match=r'Did you mean "(main.)?leaderboard"'):
            filled.sql(query)


def test_thousands_of_labels_and_no_texts(warehouse):
    write_csv("many.csv", [(f"l{n}", f"l{n}") for n in range(2100)], ["gold", "pred"])
    warehouse.import_results("many.csv")
    warehouse.report("r.html")
    assert "l2099" in cli("datasets", "many").stdout
    with duckdb.connect(warehouse.path / "lidwh.duckdb") as shell:
        query = "select count(gold) from samples where text is not null"
        assert shell.execute(query).fetchall() == [(0,)]


@pytest.mark.parametrize("folder", [r"a\b[1]", os.fsdecode(b"caf\xe9")])
def test_awkward_paths(folder, lid176):
    odd = Path(os.fsdecode(b"donn\xe9es.csv"))
    write_csv(odd, SENTENCES)
    shutil.copy(lid176, model := os.fsdecode(b"mod\xe8le.ftz"))
    common = ("--warehouse", f"{folder}/w")
    [row] = cli_rows("ingest", "-m", model, "-d", odd, *common)
    assert (row["model"], row["dataset"]) == (r"mod\xe8le", r"donn\xe9es")
    write_csv(odd, SENTENCES[:4])
    assert cli_rows("compare", model, "cld2", "-d", row["dataset"], *common)[0]["macro_f1_a"] == 1
    cli("export", "--out", f"{folder}/{odd.stem}.parquet", "-d", odd, *common)
    assert "n=2" in cli("shell", *common, input="select 'n=' || count(*) from leaderboard;").stdout


def test_an_unreadable_run_is_damaged_and_no_earlier_one_stands_in(warehouse):
    # Root can read anything, but not once it is in a user namespace of its own.
    plain = ["unshare", "--user"] if os.geteuid() == 0 else []
    if plain and (not shutil.which("unshare") or subprocess.run([*plain, "true"]).returncode):
        pytest.skip("needs a user namespace")

    def run(*arguments):
        command = [*plain, "lidwh", *arguments, "--format", "csv"]
        return subprocess.run(command, capture_output=True, text=True)

    store_answers(warehouse, ["en"], {"My model": ["de"], "other": ["en"]})
    store_answers(warehouse, ["en"], {"My model": ["en"]})
    latest = warehouse.leaderboard(model="My model")["run_id"][0].as_py()
    folder = warehouse.path / "runs/d/my-model" / latest
    files = folder / "predictions.parquet"
    for barred, mode in [(folder, 0), (folder.parent, 0), (folder.parent, 0o644), (files, 0)]:
        barred.chmod(mode)
        try:
            listed = run("sql", "select status from runs where model ilike 'my_model'")
            checked = run("check")
        finally:
            barred.chmod(0o755)
        assert "damaged" in listed.stdout and "current" not in listed.stdout
        assert "lidwh check" in listed.stderr
        assert checked.returncode == 1 and "permission" in checked.stdout
    assert len(warehouse.leaderboard()) == 2


@pytest.mark.parametrize("kind", ["plain", "dictionary", "categorical"])
def test_batches_are_bounded_by_their_decoded_size(kind):
    texts = ["short"] * 3000 + ["x" * 5000] * 2000 + [None, "y" * 200_000, ""]
    found = []
    for group in (100, 10_000):
        values = pa.array(texts).dictionary_encode() if kind == "categorical" else texts
        pq.write_table(pa.table({"t": values}), "t.parquet", group, use_dictionary=kind != "plain")
        batches = [
            b["t"].to_pylist() for b in parquet_batches(Path("t.parquet"), rows=999, size=100_000)
        ]
        assert [text for batch in batches for text in batch] == texts
        assert all(len(b) == 1 or len("".join(filter(None, b))) <= 100_000 for b in batches)
        found.append(list(map(len, batches)))
    assert found[0] == found[1] and found[0][:3] == [999] * 3


def test_long_work_says_how_far_it_has_come_and_quick_work_does_not(filled, monkeypatch, caplog):
    caplog.set_level("INFO", "lidwh")
    monkeypatch.setattr("lidwh.support.progress.SECONDS_BETWEEN_NOTES", 1e9)
    filled.leaderboard()
    assert " of " not in caplog.text
    shutil.rmtree(filled.path / "catalog")
    monkeypatch.setattr("lidwh.support.progress.SECONDS_BETWEEN_NOTES", 0)
    filled.leaderboard()
    assert "Listing runs: 5 of 6." in caplog.text and "Deriving run_counts: 5 of 6." in caplog.text
    filled.ingest("cld2", write_csv("long.csv", SENTENCES * 5000))
    assert re.search(r"Reading the dataset: [\d,]+ rows", caplog.text)
