"""Whatever has happened, the stock shell is right, or fails and names the command that mends it."""

import json
import os
import random
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from lidwh import Warehouse
from lidwh.warehouse.database import shell_file
from lidwh.warehouse.database.sql_files import schema_script
from lidwh.warehouse.glossary.views import public_views
from tests.helpers import ROOT, SENTENCES, cli, write_csv
from tests.ingest.test_reliability import start, survivors, wait_until

QUERIES = (
    "select dataset, model, round(macro_f1, 9) as f1, tied_with_best from leaderboard",
    "select dataset, model, language, correct, predictions from language_scores",
    "select dataset, model, count(*) as n, count(*) filter (correct) as ok from predictions group by all",
    "select dataset, gold, script, count(*) as n from samples group by all",
    "select run_id, status from runs",
)


def shell(warehouse, query, program="duckdb"):
    """Its rows, or None if it names the mending command."""
    command = [program, "-readonly", "-json", warehouse.path / "lidwh.duckdb", query]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        assert "lidwh check" in result.stderr, result.stderr
        return None
    return json.loads(result.stdout or "[]")


def answered(warehouse, queries=QUERIES):
    """Require the shell to be right wherever it answers, and return how often it does."""
    found = {x: shell(warehouse, f"from ({x}) order by all") for x in queries}
    found = {query: rows for query, rows in found.items() if rows is not None}
    with warehouse.connect() as connection:  # Afterwards, since it may derive what is missing.
        for query, rows in found.items():
            right = connection.sql(f"from ({query}) order by all").to_arrow_table()
            assert rows == right.to_pylist()
    return len(found)


@pytest.fixture
def filled(warehouse, sentences):
    warehouse.ingest(["cld2", "cld2+best_effort"], sentences)
    return warehouse


def test_the_prebuilt_file_has_todays_views_and_is_only_a_shortcut(filled, sentences, monkeypatch):
    assert shell_file.prebuilt_file().exists(), "Run python scripts/shell_file.py"
    monkeypatch.setattr(shell_file, "prebuilt_file", lambda: Path("nowhere"))
    (built := Warehouse("built")).ingest("cld2", sentences)
    for query in (
        "select schema_name, view_name, sql, comment from duckdb_views() where not internal",
        "select function_name, parameters, macro_definition from duckdb_functions() where not internal",
    ):
        assert shell(built, f"{query} order by all") == shell(filled, f"{query} order by all") != []


def test_it_follows_corrections_and_removals(filled):
    before = shell(filled, QUERIES[0])
    filled.labels("sentences", set={"fr": "oc"})
    assert answered(filled) == len(QUERIES) and shell(filled, QUERIES[0]) != before
    filled.labels("sentences", model="cld2", set={"de": "lb"})
    assert answered(filled, QUERIES[:2]) == 2
    filled.remove_run(filled.runs()["run_id"][0].as_py())
    assert answered(filled, QUERIES[:2]) == 2 and len(shell(filled, QUERIES[0])) == 1
    filled.remove_dataset("sentences")
    assert [shell(filled, query) for query in QUERIES] == [[]] * len(QUERIES)
    assert not list(filled.path.glob("catalog/sample_*/*.parquet"))


def test_folders_that_are_copied_or_deleted_by_hand(filled):
    other = Warehouse("other")
    other.ingest("pyfranc", write_csv("more.csv", SENTENCES[:5]))
    for folder in ("datasets/more", "runs/more"):
        shutil.copytree(other.path / folder, filled.path / folder)
    assert answered(filled) == 0
    assert len(filled.check()) == 0 and answered(filled) == len(QUERIES)
    shutil.rmtree(filled.path / "runs/sentences/cld2")
    assert answered(filled) == 0
    assert len(filled.check()) == 0 and len(shell(filled, QUERIES[0])) == 2


@pytest.mark.parametrize("damage", ["deleted", "flipped", "cut short", "of another warehouse"])
def test_derived_files_that_are_deleted_or_damaged(filled, damage):
    right, generator = [shell(filled, f"{x} order by all") for x in QUERIES], random.Random(0)
    tables = ("stored_leaderboard", "dataset_runs", "answer_classes", "run_counts", "sample_facts")
    if damage == "of another warehouse":
        Warehouse("other").ingest("pyfranc", write_csv("more.csv", SENTENCES[:5]))
    for table, place in zip(tables, (0, 4, 1, 1, 2), strict=True):
        file = min(filled.path.glob(f"catalog/{table}/*.parquet"))
        content = bytearray(good := file.read_bytes())
        content[generator.randrange(len(content))] ^= 4
        if damage == "deleted":
            file.unlink()
        elif damage == "of another warehouse":
            shutil.copy(min(Path("other/catalog", table).iterdir()), file)
        else:
            file.write_bytes(content if damage == "flipped" else good[:100])
        assert shell(filled, QUERIES[place]) is None, table
    assert len(filled.check()) == 0
    assert [shell(filled, f"{query} order by all") for query in QUERIES] == right


def test_the_whole_catalog_deleted(filled):
    shutil.rmtree(filled.path / "catalog")
    assert answered(filled) == 0
    assert "Every file" in cli("check").stderr and answered(filled) == len(QUERIES)


def test_check_mends_the_manifest_the_empty_files_and_the_shells_own_file(filled):
    manifest = filled.path / "catalog/manifest.txt"
    manifest.write_text("x" + manifest.read_text()[1:])
    assert answered(filled, QUERIES[:1]) == 0
    (filled.path / "_empty_catalog/run_counts/0.parquet").write_bytes(b"x")
    assert len(filled.check()) == 0 and answered(filled, QUERIES[:2]) == 2
    (filled.path / "lidwh.duckdb").unlink()
    assert len(filled.check()) == 0 and answered(filled, QUERIES[:1]) == 1


def test_during_an_ingest(filled):
    rows = [(f"{text} {n}", label) for n in range(2000) for text, label in SENTENCES]
    before = shell(filled, QUERIES[0])
    process = start("ingest", "-m", "cld2", "-m", "pyfranc", "-d", write_csv("big.csv", rows))
    seen = []
    while process.poll() is None:
        seen.append(shell(filled, QUERIES[0]))
    after = shell(filled, QUERIES[0])
    assert process.communicate() and len(after) == 4 and before in seen
    scores = {(row["dataset"], row["model"], row["f1"]) for row in after}
    for rows in filter(None, seen):
        assert {(row["dataset"], row["model"], row["f1"]) for row in rows} <= scores


@pytest.mark.parametrize("kills", [3, pytest.param(50, marks=pytest.mark.heavy)])
def test_after_kills_at_random_points(filled, kills):
    generator, done, refused = random.Random(kills), 0, 0
    while done < kills:
        number = generator.randrange(10**6)
        rows = [(f"{text} {number + n}", x) for n in range(200) for text, x in SENTENCES]
        commands = [
            ("ingest", "-m", "cld2", "-d", write_csv(f"d{number % 3}.csv", rows)),
            ("labels", "sentences", "--set", f"fr={generator.choice(['oc', 'ca', 'wa', 'co'])}"),
            ("runs", "--remove", filled.runs()["run_id"][-1].as_py()),
        ]
        stamp = set(filled.path.glob("[dr]*/*/**/*.parquet"))
        process = start(*generator.choice(commands if len(filled.runs()) > 2 else commands[:2]))
        wait_until(
            lambda: (
                process.poll() is not None  # noqa: B023
                or set(Path(filled.path).glob("[dr]*/*/*/*.parquet")) - stamp  # noqa: B023
                or not all(map(Path.exists, stamp))  # noqa: B023
            )
        )
        time.sleep(generator.uniform(0, 0.5))
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
            done += 1
        process.communicate()
        wait_until(lambda: not survivors(process.pid))  # noqa: B023
        refused += answered(filled, QUERIES[:3]) < 3
        assert len(filled.check()) == 0 and answered(filled, QUERIES[:2]) == 2
    assert refused or kills < 10  # Some kills did fall between a commit and its publication.


@pytest.mark.parametrize("name", ["format-1", "format-1-corpora/warehouse"])
def test_a_released_warehouse_opens_read_only_and_then_gets_todays_views(name, monkeypatch):
    old = Warehouse(shutil.copytree(ROOT / "tests/data" / name, "old"))
    with monkeypatch.context() as patch:  # The tests may run as root, who can write anywhere.
        patch.setattr("lidwh.warehouse.store.Store.is_writable", lambda _: False)
        board = old.leaderboard()
        counts = [
            old.sql(f"select count(*) from {x}") for x in ("samples", "predictions", "labels")
        ]
        command = [*old.shell_command(), "-json", "-c", "select run_id from leaderboard"]
        in_shell = json.loads(subprocess.check_output(command))
        assert in_shell == board.select(["run_id"]).to_pylist() != []
        assert not list(old.path.glob("catalog/*/*")) and all(x[0][0].as_py() for x in counts)
    assert len(old.check()) == 0 and old.leaderboard() == board
    assert (old.path / "views.sql").read_text(encoding="utf-8") == schema_script()
    assert [row["name"] for row in shell(old, "show tables")] == sorted(public_views())
    assert answered(old) == len(QUERIES)


@pytest.mark.parametrize("variable", [None, "LIDWH_OLDER_SHELL"])
def test_the_shell_has_the_comments(filled, variable):
    program = (
        os.environ.get(variable) or pytest.skip(f"{variable} is not set") if variable else None
    )
    query = "select table_name as view, column_name as name, comment from duckdb_columns()"
    rows = shell(filled, f"{query} where schema_name = 'main'", program or "duckdb")
    assert {tuple(row.values()) for row in rows if row["view"] in public_views()} == {
        (name, each.name, each.meaning)
        for name, view in public_views().items()
        for each in view.columns
    }
