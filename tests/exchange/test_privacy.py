"""What is stored holds no secret, what travels holds no folder, and nothing is written over."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from lidwh import LidwhError, Warehouse
from lidwh.support.credentials import without_secrets
from lidwh.warehouse.datasets import StagedDataset
from lidwh.warehouse.store import Store
from tests.helpers import (
    SENTENCES,
    cli,
    readable,
    store_answers,
    write_csv,
    write_fasttext,
    write_module,
)

KEY = "k0123456789secretvalue"
API = """
class M:
    revision = "1"
    def __init__(self, api_key="", token="", path="", base=""): self.label = "en" if api_key else None
    def predict(self, texts): return [self.label] * len(texts)
"""


def everything_in(folder):
    """Every name and every value, decoded."""
    files = [path for path in Path(folder).rglob("*") if path.is_file()]
    return " ".join(
        f"{path.relative_to(folder)} {pq.ParquetFile(path).read().to_pylist()}"
        if path.suffix == ".parquet"
        else f"{path.relative_to(folder)} {readable(path.read_text(errors='replace'))}"
        for path in files
        if path.suffix != ".duckdb"
    )


def shared(warehouse):
    warehouse.report("shared/r.html", csv=True)
    warehouse.export_commonlid("shared/results")
    return everything_in("shared")


def test_nothing_made_for_sharing_holds_a_folder_or_a_key(tmp_path, monkeypatch):
    files = [
        write_csv(f"client{n}/out/test.csv", SENTENCES[n:], ["body", "code"]).absolute()
        for n in range(3)
    ]
    write_fasttext("private models/x.ftz", ["en", "de"])
    Path("client0/work").mkdir()
    monkeypatch.chdir("client0/work")
    write_module("api", API)
    warehouse = Warehouse()
    options = f"+api_key={KEY}+token={KEY}+base=org/name+path={tmp_path}/client"
    models = ["../../private models/x.ftz", f"api:M{options}1/out", f"api:M{options}2/out"]
    outcomes = warehouse.ingest(models, files, text_column="body", label_column="code", workers=1)
    assert [outcome.dataset for outcome in outcomes[:3]] == ["test", "out/test.csv", "test-2"]
    assert (
        warehouse.leaderboard(files[2], model=outcomes[3].model)["abstention_rate"][0].as_py() == 0
    )
    warehouse.ensemble(["x", outcomes[3].model], "test")
    assert KEY not in everything_in(warehouse.path)
    sent = shared(warehouse)
    assert not [word for word in (KEY, str(tmp_path), "client", "private") if word in sent]
    assert "--model x.ftz --dataset test-2=test.csv --text-column body --label-column code" in sent
    assert "+base=org/name+path=out+" in sent and len(list(Path("shared").rglob("*.json"))) == 10
    with pytest.raises(LidwhError, match="again with its key"):
        warehouse.compare("x", outcomes[3].model, "test")
    assert warehouse.compare("x", models[1], "test").model_b == outcomes[3].model
    assert len(warehouse.languages(outcomes[3].model.replace("+", f"+api_key={KEY}+", 1), "test"))


def test_nor_do_runs_that_were_stored_with_them(warehouse):
    options = {"api_key": KEY, "path": "/home/someone/weights"}
    name = f"api:M+api_key={KEY}+path=/home/someone/weights"
    facts = {"options": json.dumps(options), "spec": name, "origin": "api:M", "weights": "1"}
    dataset = "/home/someone/my data/test.csv"
    store_answers(warehouse, ["en"], {name: ["en"]}, dataset=dataset, **facts)
    facts = {"spec": "/home/someone/work/../models/x.ftz", "origin": "/home/someone/models/x.ftz"}
    store_answers(warehouse, ["en"], {"x": ["de"]}, dataset=dataset, **facts)
    members = [{"run_id": each, "share": 1.0} for each in warehouse.runs()["run_id"].to_pylist()]
    store_answers(
        warehouse,
        ["en"],
        {f"vote({name},x)": ["en"]},
        dataset=dataset,
        members=members,
        weights="2",
    )
    sent = shared(warehouse) + warehouse.leaderboard().schema.metadata[b"signature"].decode()
    assert not [word for word in (KEY, "someone", "my data", "models/") if word in sent]
    assert "vote(api:M+path=weights,x)" in sent


def test_which_options_are_secret():
    kept = {"max_tokens": 5, "tokenizer": "bpe", "use_token": True, "url": "https://host/v1"}
    dropped = dict.fromkeys(["api_key", "apikey", "hf_token", "client_secret", "password"], "x")
    hidden = {"key": "a", "sort_key": "b", "at": "https://me:pw@host", "x": "sk-0123456789abcdef"}
    found = without_secrets(kept | dropped | hidden)
    assert found.keys() == (kept | hidden).keys() and kept.items() <= found.items()
    assert len({found[name] for name in hidden} - set(hidden.values())) == len(hidden)
    assert without_secrets(found) == found


def test_a_removed_dataset_leaves_no_text(warehouse, sentences, caplog):
    warehouse.ingest("cld2", [sentences, write_csv("kept.csv", [("Another text", "en")])], limit=5)
    warehouse.ingest("cld2", "sentences+limit=5", limit=2)
    killed = f"""
import os, lidwh, {StagedDataset.__module__} as datasets
datasets.StagedDataset.commit = lambda self, name, *a, commit=datasets.StagedDataset.commit, **k: (
    os._exit(9) if name == "built" else commit(self, name, *a, **k)
)
lidwh.Warehouse().build("built", "sentences")
"""
    assert subprocess.run([sys.executable, "-c", killed]).returncode == 9
    assert "kettle" in everything_in(warehouse.path / "staging")
    warehouse.remove_dataset("sentences")
    left = everything_in(warehouse.path)
    assert "Another text" in left and not any(text in left for text, _ in SENTENCES)

    warehouse.build("built", sentences)
    warehouse.remove_dataset("sentences")
    assert "hold its texts: 'built'" in caplog.text


def test_nothing_is_written_over_a_warehouse_or_an_input(warehouse, sentences):
    warehouse.ingest("cld2", sentences)
    Path("mine.csv").write_text("gold,pred,score\nen,en,0.5\nde,en,0.4\n")
    warehouse.import_results("mine.csv")
    shutil.copy(sentences, "joined.csv")
    Path("link.json").symlink_to("lidwh-data/format.json")
    Store(Path("other")).create()
    before = everything_in(Path())
    for out in (
        "lidwh-data/format.json",
        "link.json",
        "other/format.json",
        "lidwh-data/catalog/x.csv",
    ):
        with pytest.raises(LidwhError, match="warehouse's own files"):
            warehouse.export(out, overwrite=True)
    for write in (
        lambda: warehouse.export(sentences, overwrite=True),
        lambda: warehouse.export("joined.csv", query="from 'join*.csv'", overwrite=True),
        lambda: warehouse.thresholds("mine", out="mine.csv", overwrite=True),
    ):
        with pytest.raises(LidwhError, match="is an input"):
            write()
    cli("export", "--commonlid", "--out", "lidwh-data/runs/new", status=1)
    assert everything_in(Path()) == before
    warehouse.export("lidwh-data/beside.csv")
