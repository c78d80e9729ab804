import json
import os
import re
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pytest

from lidwh import LidwhError, Warehouse
from lidwh.warehouse.database.sql_files import schema_script
from tests.corpus.helpers import MODEL, pages, read_and_judge, write_lines, write_model
from tests.helpers import SENTENCES, cli, column, store_answers, write_csv


@pytest.fixture(params=["current", "older"])
def shell(request):
    if request.param == "current":
        return "duckdb"
    return os.environ.get("LIDWH_OLDER_SHELL") or pytest.skip("LIDWH_OLDER_SHELL is not set")


def ask(shell, path, query, **options):
    result = subprocess.run(
        [shell, "-json", path, query], capture_output=True, text=True, **options
    )
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


@contextmanager
def held_shell(path):
    """A shell that stays open, and a function that asks it for one value."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(["duckdb", "-list", "-noheader", path], text=True, **pipes) as process:

        def value(query):
            print(f"{query};", file=process.stdin, flush=True)
            return process.stdout.readline().strip()

        assert value("select 1") == "1"
        yield value


def test_the_stock_shell_reads_every_view_after_a_move(shell, tmp_path, sentences):
    Warehouse("w1").ingest("cld2", write_csv("decoy.csv", SENTENCES[:2]))
    Warehouse("first").ingest("cld2", sentences)
    write_model()
    write_lines("c/a.jsonl", pages("a"))
    Warehouse("first").ingest(MODEL, corpus="c")
    read_and_judge(Warehouse("first"))
    moved = tmp_path / "dataset=it's" / "w[1]"
    moved.parent.mkdir()
    shutil.move("first", moved)
    shutil.copytree("w1", moved.parent / "w1")
    views = column(Warehouse(moved), "show tables")
    # One statement for each: together they would take DuckDB far longer to plan.
    counts = [
        f"select '{v}' as view, count(*) as n from {v} as each where hash(each) > 0" for v in views
    ]
    query = "create temp table found (view varchar, n bigint);"
    query += "".join(f"insert into found {each};" for each in counts) + "from found"
    found = ask(shell, moved / "lidwh.duckdb", query, cwd="/")
    assert found == Warehouse(moved).sql(query).to_pylist()
    assert {row["view"]: row["n"] for row in found}["purity"] == 1
    [run] = column(Warehouse(moved), "select run_id from runs where corpus is null")
    for macro in [
        "leaderboard(max_length := 70, scenario := 'shared')",
        "slice_scores('script')",
        f"thresholds('{run}')",
        f"language_changes('{run}', '{run}')",
        f"recommendations(['{run}'], barred_licences := ['GPL'])",
    ]:
        assert ask(shell, moved / "lidwh.duckdb", f"from {macro}")
    query = "select dataset, macro_f1 from leaderboard(matching := 'exact')"
    assert ask(shell, "lidwh.duckdb", query, cwd=moved) == [
        {"dataset": "sentences", "macro_f1": 0.6}
    ]


def test_an_open_shell_blocks_nothing_and_sees_new_runs(warehouse, sentences):
    warehouse.ingest("cld2", sentences)
    with held_shell(warehouse.path / "lidwh.duckdb") as value:
        assert value("create table mine as select 7 as n; from mine") == "7"
        warehouse.ingest(
            "pyfranc", write_csv("more.csv", [(*SENTENCES[0], "x")], ["text", "lang", "kind"])
        )
        assert value("select count(macro_f1) from leaderboard") == "2"
        assert value("select max(kind) from samples") == "x"
        second = cli("shell", input=".mode list\nselect 'runs: ' || count(*) from runs;")
        assert "runs: 2" in second.stdout and "in use" in second.stderr
    assert "7" in cli("shell", input="from mine;").stdout


def test_newer_views_keep_the_users_own_tables(warehouse, sentences, caplog):
    warehouse.ingest("cld2", sentences)
    path = warehouse.path / "lidwh.duckdb"
    with duckdb.connect(path) as connection:
        connection.execute("create table mine as select 7; create or replace view runs as select 1")
    with (warehouse.path / "views.sql").open("a") as file:
        file.write("-- as an older version wrote it")
    with held_shell(path):
        warehouse.ingest("cld2", sentences)
    assert "is not up to date" in caplog.text
    warehouse.ingest("cld2", sentences)
    assert ask("duckdb", path, "select model from runs, mine") == [{"model": "cld2"}]


def test_the_shell_never_scores_a_run_without_its_labels(warehouse, sentences):
    warehouse.ingest("cld2", sentences)
    max((warehouse.path / "catalog/answer_classes").iterdir()).unlink()
    with (
        duckdb.connect(warehouse.path / "lidwh.duckdb") as connection,
        pytest.raises(duckdb.Error, match="lidwh check"),
    ):
        connection.execute("from language_scores").fetchall()
    assert column(warehouse, "select accuracy from leaderboard") == [7 / 8]


def test_a_connection_does_not_see_a_run_that_commits_later(warehouse):
    store_answers(warehouse, ["en"], {"first": ["en"]})
    connection = warehouse.connect()
    store_answers(warehouse, ["en"], {"second": ["de"]})
    assert connection.execute("select model from language_scores").fetchall() == [("first",)]


@pytest.mark.parametrize("name", ["2024", "null", "../up", "it's [a] *", "Ω"])
def test_names_stay_as_they_are(warehouse, name):
    store_answers(warehouse, ["en"], {name: ["en"], name.upper() + " ": ["de"]}, dataset=name)
    [best, _] = warehouse.leaderboard(name).to_pylist()
    assert (best["model"], best["dataset"]) == (name, name)
    assert [path.name for path in Path().iterdir()] == ["lidwh-data"]


def test_a_newer_format_is_refused(warehouse, sentences):
    warehouse.ingest("cld2", sentences)
    (warehouse.path / "format.json").write_text('{"lidwh_format": 99}')
    for use in (warehouse.leaderboard, lambda: warehouse.ingest("cld2", sentences)):
        with pytest.raises(LidwhError, match="format version 99"):
            use()


def test_a_folder_of_other_files_is_left_alone(sentences):
    with pytest.raises(LidwhError, match="holds other files"):
        Warehouse(".").ingest("cld2", sentences)
    assert list(Path().iterdir()) == [Path(sentences.name)]


def test_no_name_of_a_users_column_breaks_a_view(warehouse, caplog):
    """The names come from the SQL itself, so a new view cannot bring a clash unnoticed."""
    names = set(re.findall(r"\b[a-z_]+\b", re.sub("--.*|comment on .*", "", schema_script())))
    header = ["text", "language", *sorted(names - {"text", "language"})]
    rows = [[*row, *["x"] * (len(header) - 2)] for row in SENTENCES]
    path = write_csv("wide.csv", rows, header)
    warehouse.ingest("cld2", path, text_column="1", label_column="2")
    connection = warehouse.connect()
    for (view,) in connection.execute("show tables").fetchall():
        connection.execute(f"from {view}").fetchall()
    assert warehouse.breakdown("sample")["accuracy"].to_pylist() == [7 / 8]
    assert warehouse.leaderboard(max_length=15)["samples"].to_pylist() == [1]
    assert len(warehouse.dataset_summary("wide")) == 5
    assert warehouse.profile(seconds=0.01)["timed_texts"].to_pylist() == [8]
    assert warehouse.build("again", "wide", clean={"enabled": False})["rows_out"][-1].as_py() == 8
    assert "not up to date" not in caplog.text
