import contextlib
import csv
import json
import os
import pty
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from typer.main import get_command

from lidwh import LidwhError
from lidwh.cli.app import app
from tests.helpers import SENTENCES, cli, cli_rows, store_answers, write_csv

FORMULA = '=HYPERLINK("http://example.invalid")'


def test_help_imports_nothing_heavy():
    code = "import sys, lidwh.cli.app; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not {"duckdb", "pyarrow", "numpy", "rich", "iso639"} & set(loaded.stdout.split())


def test_ingest_ends_with_the_leaderboard_and_says_when_it_is_stored(sentences):
    command = ("ingest", "--model", "cld2", "--model", "pyfranc", "--dataset", sentences)
    first, second = cli(*command), cli(*command)
    assert "macro_f1" in first.stdout and "pyfranc" in first.stdout
    assert second.stdout == first.stdout
    assert second.stderr.count("no inference was needed") == 2
    assert "\x1b" not in first.stderr


def test_a_terminal_gets_a_progress_bar(sentences):
    ours, theirs = pty.openpty()
    command = ["lidwh", "ingest", "--model", "cld2", "--dataset", sentences]
    with subprocess.Popen(
        command, stderr=theirs, stdout=subprocess.DEVNULL, env=os.environ | {"TERM": "xterm"}
    ):
        os.close(theirs)
        drawn = b""
        with contextlib.suppress(OSError):
            while chunk := os.read(ours, 65536):
                drawn += chunk
    assert b"8/8" in drawn


def test_languages_and_errors_give_names_and_texts(warehouse, sentences):
    warehouse.ingest("cld2", sentences)
    assert cli_rows("languages")[0]["name"] == "Spanish"
    [row] = cli_rows("errors", "--model", "CLD2", "--dataset", sentences)
    assert (row["gold_name"], row["predicted"], row["example"]) == (
        "Spanish",
        None,
        "ya casi llego",
    )
    [row] = cli_rows("errors", "--texts", "--language", "Spanish", "--predicted", "und")
    assert (row["sample_id"], row["text"]) == (7, "ya casi llego")
    [row] = cli_rows("leaderboard", "--matching", "exact", "--languages", "en,Mandarin")
    assert (row["languages"], row["macro_f1"]) == (2, 0.5)


def test_listing_and_removing(warehouse, sentences):
    assert {"cld2", "pyfranc"} <= {row["model"] for row in cli_rows("models")}
    assert not any(row["stored"] for row in cli_rows("datasets"))
    assert not warehouse.path.exists()
    warehouse.ingest("cld2", sentences)
    assert cli_rows("datasets")[-1]["languages"] == 5
    [run] = cli_rows("runs")
    assert (run["library"], run["preprocessing"]) == (run["weights"], "nfc")
    cli("runs", "--remove", run["run_id"])
    assert cli_rows("leaderboard") == []


def test_where_the_warehouse_is(sentences):
    environment = os.environ | {"LIDWH_WAREHOUSE": "there"}
    cli("ingest", "--model", "cld2", "--dataset", sentences, env=environment)
    assert cli_rows("runs", "--warehouse", "there") == cli_rows("--warehouse", "there", "runs")
    assert "no warehouse" in cli("runs", "--warehouse", "else", env=environment, status=1).stderr


def test_predict_labels_arguments_files_and_stdin():
    lines = f"{SENTENCES[0][0]}\n\n{SENTENCES[2][0]}\n"
    Path("texts.txt").write_text(lines, encoding="utf-16")
    rows = cli_rows("predict", input=lines)
    assert [row["name"] for row in rows] == ["English", None, "German"]
    assert cli_rows("predict", "--file", "texts.txt") == rows
    assert cli_rows("predict", SENTENCES[0][0]) == rows[:1]


def test_users_text_stays_text_in_every_format(warehouse):
    store_answers(warehouse, ["en"], {"m": ["en"]}, texts=["=a|b_ & [red]<i>\x1b[2J\n50%"])

    def last_line(output, back=1):
        return cli("sql", "select text from samples", "--format", output).stdout.splitlines()[-back]

    assert last_line("table").strip() == r"=a|b_ & [red]<i>\x1b[2J\n50%"
    assert last_line("markdown") == r"| =a\|b\_ \& \[red\]\<i\>\\x1b\[2J\\n50% |"
    assert last_line("latex", 3).startswith(r"=a\textbar{}b\_ \& {[}red]\textless{}i")
    assert last_line("csv", 2).startswith("\"'=a|b")


def test_json_holds_any_type(warehouse):
    store_answers(warehouse, ["en"], {"m": ["en"]})
    query = "select sum(2) as a, 0.99::float as a, 'nan'::double as b, [date '2024-01-02'] as c"
    assert cli_rows("sql", query) == [{"a": 2, "a_": 0.99, "b": None, "c": ["2024-01-02"]}]


def test_export(warehouse):
    warehouse.ingest("cld2", write_csv("d.csv", [(FORMULA, "en"), ("a\rb", "de"), *SENTENCES]))
    for name in ("out.csv", "out.json", "out.parquet"):
        cli("export", "--out", name)
    rows = json.loads(Path("out.json").read_text(encoding="utf-8"))
    assert (len(rows), rows[0]["text"]) == (10, FORMULA)
    assert pq.read_table("out.parquet")["text"].to_pylist() == [row["text"] for row in rows]
    with Path("out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["text"] for row in csv.DictReader(file)][:2] == [f"'{FORMULA}", "a\rb"]

    assert "exists" in cli("export", "--out", "out.json", "--view", "leaderboard", status=1).stderr
    cli("export", "--out", "out.json", "--query", "select nonsense", "--overwrite", status=1)
    assert json.loads(Path("out.json").read_text(encoding="utf-8")) == rows
    cli("export", "--out", "out.json", "--view", "leaderboard", "--overwrite")
    [row] = json.loads(Path("out.json").read_text(encoding="utf-8"))
    assert [row] == [pytest.approx(each) for each in cli_rows("leaderboard", "--no-intervals")]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ingest", "--model", "cld9"], "No model or file is called 'cld9'"),
        (["ingest", "--model", "cld2", "--dataset", "nope.csv"], "No dataset or file"),
        (["sql", "select nonsense"], "nonsense"),
        (["sql", "from leaderboard(matching := 'fuzzy')"], "aligned, exact or macrolanguage"),
        (["languages"], "Choose one with --model: 'a', 'b'"),
        (["languages", "--model", "c"], "'c' has no run"),
        (["leaderboard", "--dataset", "e"], "Which dataset is 'e'"),
        (["errors", "--model", "a", "--language", "Klingonish"], "has the language"),
        (["runs", "--remove", "../.."], "There is no run"),
        (["export", "--out", "out.doc"], "must end in"),
        (["export", "--out", "lidwh-data/labels/x.parquet"], "warehouse's own files"),
        (["predict", "--file", "missing.txt"], "Cannot read missing.txt"),
    ],
)
def test_a_mistake_gets_one_message(warehouse, arguments, message):
    store_answers(warehouse, ["en"], {"a": ["en"], "b": ["de"]})
    assert message in cli(*arguments, status=1).stderr


def single_options(command, path=()):
    for option in command.params:
        if option.param_type_name == "option" and not (option.multiple or option.is_flag):
            yield path, option.opts[0]
    for name, inner in getattr(command, "commands", {}).items():
        yield from single_options(inner, (*path, name))


def test_no_option_takes_the_last_of_two_values():
    options = list(single_options(get_command(app)))
    assert (("corpus", "filter"), "--policy") in options and len(options) > 200
    command = get_command(app)
    for path, option in options:
        with pytest.raises(Exception, match=f"{option} takes one value"):
            command.main([*path, option, "1", option, "2"], standalone_mode=False)
    assert "one value" in cli("-w", "a", "runs", "-w", "b", status=2).stderr


def test_no_name_takes_the_last_of_two_values(warehouse, sentences):
    with pytest.raises(LidwhError, match="given two"):
        warehouse.ingest("cld2+preprocess=nfc+preprocess=none", sentences)
    with pytest.raises(LidwhError, match="two values"):
        warehouse.ingest("cld2", "hf:a/b+split=test+split=dev")
    assert "two meanings" in cli("labels", "--set", "de=de", "--set", "de=nl", status=1).stderr


def test_a_pipe_gets_every_row():
    lines = cli("predict", input="Hallo\n" * 10_003).stdout.splitlines()
    assert [line.split()[0] for line in lines[2:]] == [str(n) for n in range(1, 10_004)]
