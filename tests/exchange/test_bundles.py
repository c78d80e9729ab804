"""A colleague who imports a bundle gets the same figures, and nothing else."""

import hashlib
import io
import json
import random
import zipfile
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from lidwh import LidwhError, Warehouse
from lidwh.languages import changes
from lidwh.results.robustness import counted_rows
from lidwh.results.scope import open_catalog, open_scope
from lidwh.results.selection import Selection
from lidwh.warehouse.catalog import state
from lidwh.warehouse.store import Store
from tests.helpers import SENTENCES, cli, column, write_csv, write_fasttext, write_module

pytestmark = pytest.mark.xdist_group("bundles")

CYRILLIC = "Увече смо пили чај на тераси и слушали кишу."


def write_data(folder):
    draw = random.Random(0)
    kinds = [*SENTENCES, (CYRILLIC, "sr-Cyrl"), ("Uveče smo pili čaj i slušali kišu.", "sr-Latn")]
    rows = [
        (f"{text[: draw.randint(8, 60)]} {n}", label.replace("de", "at"), f"secret-{n % 30}")
        for n, (text, label) in enumerate(draw.choices(kinds, k=1500))
    ]
    write_csv(folder / "many.csv", rows, ["text", "language", "note"])
    write_csv(folder / "grouped.csv", rows[:300], ["text", "language", "document"])


@pytest.fixture(scope="module")
def sender(tmp_path_factory):
    write_data(folder := tmp_path_factory.mktemp("private"))
    warehouse = Warehouse(folder / "w")
    model = write_fasttext(folder / "model.bin", ["en", "de", "sr"])
    models = ["cld2", "cld2+best_effort", "pyfranc", model]
    warehouse.ingest(
        models, [folder / "many.csv", folder / "grouped.csv"], drawn_from="udhr", workers=1
    )
    warehouse.labels("many", set={"at": "de"})
    warehouse.ensemble(["cld2", "pyfranc"], "many", name="both")
    warehouse.export_bundle(folder / "runs.zip")
    return warehouse, folder


def figures(warehouse, **selection):
    board = warehouse.leaderboard(**selection)
    return board.drop_columns("run_id").to_pylist(), board.schema.metadata


def test_the_same_figures_with_no_text_and_then_on_ones_own_copy(sender, warehouse):
    theirs, folder = sender
    cli("import", folder / "runs.zip")
    for selection in [{}, {"classes": "script", "max_length": 30, "scenario": "shared"}]:
        assert figures(warehouse, **selection) == figures(theirs, **selection)
    for name in ("many", "grouped"):
        ours, expected = (x.compare("cld2", "cld2+best_effort", name) for x in (warehouse, theirs))
        assert ours == expected
    assert warehouse.thresholds("cld2", "many") == theirs.thresholds("cld2", "many")
    assert column(warehouse, "select count(text) from samples") == [0]
    runs = len(warehouse.runs())
    warehouse.import_results(folder / "runs.zip")
    assert len(warehouse.runs()) == runs and not len(warehouse.check())

    write_data(Path())
    [outcome] = warehouse.ingest("cld2", "many.csv")
    assert outcome.inferred == 1500  # A bundle's answers never stand in for a model's own.
    assert figures(warehouse) == figures(theirs)
    assert all(warehouse.errors("model", "many", texts=True)["text"].to_pylist())


def test_a_bundle_holds_no_path_text_or_hash_unless_asked(sender):
    theirs, folder = sender

    def content(path):
        with zipfile.ZipFile(path) as archive:
            members = map(archive.read, archive.namelist())
            return repr(
                [x if x[:1] == b"{" else pq.read_table(io.BytesIO(x)).to_pydict() for x in members]
            )

    [text, *_] = column(theirs, "select text from samples")
    [group, *_] = column(theirs, "select group_id from internal.sample_groups")
    private = [folder.name, text, "secret-", str(group), hashlib.md5(text.encode()).hexdigest()]
    assert not any(each in content(folder / "runs.zip") for each in private)
    theirs.export_bundle("all.zip", texts=True)
    assert text in content("all.zip") and folder.name not in content("all.zip")
    with pytest.raises(LidwhError, match="whole runs"):
        theirs.export_bundle("some.zip", languages="en")


def test_the_importers_own_datasets_and_models_stay(sender, warehouse, caplog):
    theirs, folder = sender
    write_data(Path())
    warehouse.ingest(
        ["cld2", write_fasttext("model.bin", ["fr"], seed=1)], "renamed=many.csv", workers=1
    )
    warehouse.ingest("cld2", write_csv("grouped.csv", SENTENCES))
    warehouse.import_results(folder / "runs.zip")
    assert set(warehouse.runs()["status"].to_pylist()) == {"current"}
    assert "your runs on renamed: at=deu" in caplog.text and "stored as grouped@" in caplog.text
    names = ["model", "macro_f1", "macro_f1_low", "trained_on_dataset"]
    expected = theirs.leaderboard("many").select(names).to_pylist()
    found = [
        row
        for row in warehouse.leaderboard("renamed").select(names).to_pylist()
        if row["model"] != "model"
    ]
    assert [row | {"model": row["model"].removesuffix("@runs")} for row in found] == expected


def test_another_warehouse_brings_its_texts(sender, warehouse):
    theirs, _ = sender
    warehouse.import_results(theirs.path, dataset="grouped")
    assert figures(warehouse) == figures(theirs, dataset="grouped")
    assert column(warehouse, "select count(text) from samples") == [300]


@pytest.fixture(scope="module")
def tester(tmp_path_factory):
    """A sender who has tested robustness, of a model that is pinned and of one that is not."""
    write_data(folder := tmp_path_factory.mktemp("tested"))
    warehouse = Warehouse(folder / "w")

    def by_case(text):
        return "de" if text[:3].isupper() or len(text) < 5 else "en"

    warehouse.robustness(
        ["cld2", {"by_case": by_case}], folder / "many.csv", change=["upper", "words=1"], workers=1
    )
    warehouse.export_bundle(folder / "runs.zip")
    return warehouse, folder


def costs(warehouse, *without):
    names = ", ".join(["dataset", "edition", "run_id", *without])
    return warehouse.sql(f"select * exclude ({names}) from robustness order by model, change")


@pytest.mark.parametrize("own", ["nothing", "the rows", "the rows and a run", "other rows"])
def test_the_runs_on_editions_come_too(tester, warehouse, own):
    theirs, folder = tester
    write_data(Path())
    if own == "other rows":
        warehouse.ingest("pyfranc", write_csv("many.csv", SENTENCES))
    elif own != "nothing":
        warehouse.ingest("cld2" if "run" in own else "pyfranc", "renamed=many.csv")
    assert len(costs(theirs)) == 4 and all(costs(theirs)["difference"].to_pylist()[:2])
    for _ in range(2):
        assert len(warehouse.import_results(folder / "runs.zip")) == 2
        assert costs(warehouse, "altered") == costs(theirs, "altered")
    altered = costs(theirs)["altered"].to_pylist() if own.startswith("the") else [None] * 4
    assert costs(warehouse)["altered"].to_pylist() == altered
    assert not any("change" in name for name in warehouse.leaderboard()["dataset"].to_pylist())
    assert set(warehouse.runs()["status"].to_pylist()) == {"current"} and not len(warehouse.check())


def test_editions_without_texts_take_corrections_and_then_their_texts(tester, warehouse):
    theirs = Warehouse("copy")
    theirs.import_results(tester[0].path, dataset="many")
    assert costs(theirs) == costs(tester[0])
    warehouse.import_results(tester[1] / "runs.zip")
    for each in (theirs, warehouse):
        each.labels("many", set={"at": "de"})
    assert costs(warehouse, "altered") == costs(theirs, "altered") != costs(tester[0], "altered")
    with open_scope(open_catalog(Store(warehouse.path)), Selection(model="cld2")) as scope:
        assert len(counted_rows(scope, scope.one_run(), "words=1", "broken")) == 1215
        with pytest.raises(LidwhError, match="without its texts"):  # It must not find none.
            counted_rows(scope, scope.one_run(), "words=1", "altered")
    warehouse.report("r.html")
    assert "words=1" in Path("r.html").read_text()
    write_data(Path())
    warehouse.ingest("pyfranc", "many.csv")
    assert costs(warehouse) == costs(theirs)


def test_a_sample_without_texts_takes_corrections_and_then_its_texts(warehouse):
    write_data(Path())
    theirs = Warehouse("theirs")
    theirs.ingest("cld2", "many.csv")
    theirs.ingest("cld2", "many", limit=100)
    theirs.export_bundle("runs.zip")
    warehouse.import_results("runs.zip")
    warehouse.labels("many", set={"at": "de"})
    assert warehouse.leaderboard("many+limit=100")["model"].to_pylist() == ["cld2"]
    assert "deu" in warehouse.languages(dataset="many+limit=100")["language"].to_pylist()
    warehouse.ingest("pyfranc", "many.csv", limit=100)
    texts = "select text from samples where dataset = 'many+limit=100' order by sample_id"
    assert column(warehouse, texts) == column(theirs, texts)
    assert len(warehouse.leaderboard("many+limit=100")) == 2


def test_runs_on_texts_that_are_changed_differently_here_are_left_out(
    tester, warehouse, monkeypatch, caplog
):
    write_data(Path())
    warehouse.ingest("pyfranc", "many.csv")
    monkeypatch.setitem(changes._FIXED, "upper", str.title)
    warehouse.import_results(tester[1] / "runs.zip")
    assert costs(warehouse)["change"].to_pylist() == ["words=1"] * 2
    assert "many+change=upper are left out" in caplog.text


def test_an_edition_does_not_tell_which_texts_begin_alike(tester):
    with zipfile.ZipFile(tester[1] / "runs.zip") as archive:
        facts = [archive.read(f"datasets/{n}/text_facts.parquet") for n in range(3)]
    original, *editions = (pq.read_table(io.BytesIO(x)).drop("written_script") for x in facts)
    assert editions == [original, original]


def edited(source, change):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile("bad.zip", "w") as new:
        members = {name: old.read(name) for name in old.namelist()}
        change(contents := json.loads(members["bundle.json"]), members)
        for name, data in (members | {"bundle.json": json.dumps(contents)}).items():
            new.writestr(name, data)
    return "bad.zip"


def test_a_damaged_bundle_changes_nothing(sender, warehouse, sentences):
    source = sender[1] / "runs.zip"
    warehouse.ingest("cld2", sentences)
    before, whole, last = (
        state(Store(warehouse.path)),
        source.read_bytes(),
        "datasets/1/runs/3.parquet",
    )

    def refused(path):
        with pytest.raises(LidwhError, match="Cannot read"):
            warehouse.import_results(path)
        assert state(Store(warehouse.path)) == before

    place = len(whole) * 3 // 4
    for data in (whole[:place], whole[:place] + bytes(20) + whole[place + 20 :]):
        Path("cut.zip").write_bytes(data)
        refused("cut.zip")
    for change in (
        lambda _, members: members.pop(last),
        lambda _, members: members.update({last: members["datasets/0/runs/0.parquet"]}),
        lambda contents, _: contents["datasets"][1].update(dataset_id="../../outside"),
        lambda contents, _: contents["datasets"][1].update(change="unheard-of"),
        lambda contents, _: contents.update(lidwh_bundle=99),
    ):
        refused(edited(source, change))


def test_nothing_in_a_bundle_is_run_or_written_elsewhere(sender, warehouse):
    write_module("trap", "open('ran', 'w')\ndef f(text): return 'en'")

    def change(contents, members):
        contents["datasets"] = [first := contents["datasets"][0] | {"dataset": "../../outside"}]
        first["runs"] = [first["runs"][0] | {"model": "trap:f", "spec": "trap:f", "kind": "class"}]
        members["../outside"] = b"x"

    warehouse.import_results(edited(sender[1] / "runs.zip", change))
    assert len(warehouse.thresholds()) and warehouse.compare("trap:f", "trap:f").difference == 0
    assert {path.name for path in Path().iterdir()} == {"bad.zip", "trap.py", "lidwh-data"}
    assert not Path("../outside").exists()
