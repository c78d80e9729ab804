"""The examples of the sharing guide, and those that read predictions into DataFrames, run."""

import re
import runpy
import subprocess
from pathlib import Path

from tests.helpers import ROOT, blocks


def run_example(page, containing):
    [code] = [block for block in blocks(page, "python") if containing in block]
    Path("example.py").write_text(code, encoding="utf-8")
    return runpy.run_path("example.py")


def test_reading_predictions_through_the_warehouse(warehouse, capsys):
    warehouse.ingest(["cld2", "cld2+best_effort"], "udhr_excerpts", limit=500)
    run_example("docs/python.md", "from_arrow")
    [accuracy] = warehouse.leaderboard(model="cld2")["accuracy"].to_pylist()
    assert capsys.readouterr().out.split() == [str(accuracy)] * 2


def test_reading_predictions_from_the_parquet_files(warehouse):
    warehouse.ingest("cld2", "udhr_excerpts")
    names = run_example("docs/storage.md", "read_parquet")
    columns = ["sample_id", "text", "gold_label", "raw_label", "score"]
    expected = warehouse.sql("from predictions order by sample_id").select(columns)
    assert names["in_polars"].sort("sample_id").select(columns).to_dicts() == expected.to_pylist()
    assert names["in_pandas"][columns].equals(expected.to_pandas())
    assert not {"model", "dataset", "predicted", "gold", "correct"} & set(names["in_pandas"])


def comparable(line):
    """A summary's size varies, since it holds the run's speed."""
    return re.sub(r"(summary\.json) +\d+", r"\1", line)


def test_the_sharing_guide(monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    page = (ROOT / "docs/sharing.md").read_text(encoding="utf-8")
    Path("predictions.csv").write_text(blocks("docs/sharing.md", "csv")[0], encoding="utf-8")
    for kind, block in re.findall(r"^```(sh|console)\n(.*?)^```", page, re.DOTALL | re.MULTILINE):
        steps = block.splitlines() if kind == "sh" else block.split("$ ")[1:]
        for command, *shown in map(str.splitlines, steps):
            assert "publish" not in command or "--dry-run" in command
            result = subprocess.run(command, shell=True, capture_output=True, encoding="utf-8")
            assert result.returncode == 0, result.stderr
            printed = (result.stdout + result.stderr).splitlines()
            assert set(map(comparable, shown)) - {"…"} <= set(map(comparable, printed))
