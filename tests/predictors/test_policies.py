"""What is deployed is what was scored."""

import json
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

import lidwh
from lidwh import LidwhError
from lidwh.ingest import worker
from lidwh.ingest.datasets.udhr_excerpts import read_excerpts
from lidwh.predictors.choose import choose_model
from lidwh.predictors.registry import find_model
from tests import model_files
from tests.corpus.helpers import MODEL, write_lines, write_model
from tests.crawl import write_shards
from tests.helpers import SENTENCES, by, cli, cli_rows, column, write_csv, write_fasttext

TEXTS = [text for text, _ in SENTENCES]


def answers(warehouse, model):
    query = "select raw_label, score from predictions where model = ? order by sample_id"
    return warehouse.sql(query, [model]).to_pylist()


@pytest.mark.parametrize("how", [{}, {"cascade": 0.8}, {"agree": True}])
def test_an_ensembles_policy_gives_the_ensembles_answers(warehouse, lid176, how):
    # The starts of lines in hundreds of languages, on which the models often differ.
    excerpts = pa.Table.from_batches(read_excerpts().batches)[::5]
    table = pa.table({"text": pc.utf8_slice_codeunits(excerpts[0], 0, 30), "language": excerpts[1]})
    pq.write_table(table, "d.parquet")
    warehouse.ingest([f"ft={lid176}", "cld2+best_effort", "pyfranc"], "d.parquet")
    warehouse.ensemble(["ft", "cld2+best_effort", "pyfranc"], name="stored", policy="p.json", **how)
    warehouse.ingest("p.json", "d")
    assert answers(warehouse, "p") == answers(warehouse, "stored")
    assert len({row["raw_label"] for row in answers(warehouse, "p")}) > 20

    texts = table["text"].to_pylist()
    write_shards("c", [{"id": n, "text": text} for n, text in enumerate(texts)], 2)
    warehouse.ingest([lid176, "cld2+best_effort", "pyfranc"], corpus="c")
    kept = by(warehouse.corpus_filter("c", "p.json", "kept"), "language", "kept")
    decisions = [each.language for each in lidwh.load_policy("p.json").label(texts) if each]
    assert {x: n for x, n in kept.items() if n} == {x: decisions.count(x) for x in decisions}


def test_a_veto_abstains_unless_all_agree(warehouse, sentences):
    warehouse.ingest(["cld2", {"english": lambda _: "en"}], sentences)
    cli("ensemble", "cld2", "english", "--agree", "--name", "both")
    assert answers(warehouse, "both")[:2] == [
        x | {"raw_label": "eng"} for x in answers(warehouse, "cld2")[:2]
    ]
    assert answers(warehouse, "both")[2:] == [{"raw_label": None, "score": None}] * 6
    assert (
        "cannot be in a policy"
        in cli("ensemble", "cld2", "english", "--policy", "p.json", status=1).stderr
    )


def test_a_policy_is_a_model_everywhere_and_refuses_other_weights(warehouse, lid176):
    write_csv("d.csv", [(f"{text} {n}", label) for n in range(60) for text, label in SENTENCES[:4]])
    shutil.copy(lid176, "m.ftz")
    cli("thresholds", "-m", "m.ftz", "-d", "d.csv", "--precision", 0.9, "--policy", "out/p.json")
    assert str(Path.cwd()) not in Path("out/p.json").read_text()
    rows = cli_rows("predict", "-m", "out/p.json", f"{TEXTS[2]} 1", TEXTS[4])
    assert [row["language"] for row in rows] == ["deu", None]
    assert warehouse.compare("m", "out/p.json").fixed == 0
    assert len(warehouse.profile("out/p.json", seconds=0.1)) == 1

    shutil.rmtree(warehouse.path)
    Path("m.ftz").rename("out/m.ftz")  # Deployed side by side.
    policy = pickle.loads(pickle.dumps(lidwh.load_policy("out/p.json")))
    assert (policy(f"{TEXTS[2]} 1")[:2], policy(TEXTS[4])) == (("deu", "de"), None)
    assert not warehouse.path.exists()
    write_fasttext("out/m.ftz", ["de"])
    with pytest.raises(LidwhError, match="made with other weights"):
        lidwh.load_policy("out/p.json")
    Path("out/p.json").write_text(
        json.dumps(json.loads(Path("out/p.json").read_text()) | {"threshold": 1})
    )
    assert "unknown field `threshold`" in cli("predict", "-m", "out/p.json", "a", status=1).stderr


def test_lines_give_the_label_with_the_most_bytes_and_each_share(warehouse):
    pages = ["EN AA\r\n\n DE BBBBBBB \nXX ?\nEN C", "xx", "", "de a\nen b"]
    Path("own.py").write_text(
        "class M:\n    revision = '1'\n    def predict(self, texts):\n"
        "        return [None if t[:2] == 'xx' else (t[:2], 0.5) for t in texts]"
    )
    warehouse.ingest(
        "m=own:M+lines+preprocess=lowercase",
        write_csv("d.csv", [(x, "de") for x in pages]),
        top_k=2,
    )
    assert column(warehouse, "select raw_label from predictions order by sample_id") == [
        "de",
        None,
        None,
        "de",
    ]
    [row] = warehouse.sql("from predictions where sample_id = 0").to_pylist()
    assert {x["label"]: x["share"] for x in row["shares"]} == pytest.approx(
        {"de": 10 / 23, "en": 9 / 23}
    )
    assert (row["score"], row["top_k"][1]["label"]) == (pytest.approx(5 / 23), "en")
    write_csv("d.csv", [(x, "en") for x in pages])
    assert warehouse.ingest("m=own:M+lines+preprocess=lowercase", "d.csv")[0].inferred == 0
    assert column(warehouse, "select len(shares) from predictions order by sample_id") == [
        2,
        0,
        0,
        2,
    ]
    assert choose_model("cld2+lines").load().predict(["", " \n"]) == [[], []]


@pytest.mark.parametrize("how", [None, {}, {"cascade": 0.5}])
def test_a_policy_reads_labels_as_they_were_corrected(warehouse, how):
    write_model()
    write_model("second", "text.split()[0].replace('se', 'sv')")
    gold = {"se": "sv", "de": "de", "en": "en"}
    rows = [(f"{said} 0.{n + 700} {n}", label) for said, label in gold.items() for n in range(80)]
    warehouse.ingest([MODEL, "n=second:M"], write_csv("d.csv", rows))
    warehouse.labels("d", model="m", set={"se": "sv"})
    if how is None:
        warehouse.thresholds("m", precision=0.8, policy="p.json")
    else:
        warehouse.ensemble(["m", "n"], policy="p.json", **how)
    decision = lidwh.load_policy("p.json")("se 0.99")
    assert decision[:2] == ("swe", "se" if how is None else "swe")

    warehouse.ingest("p.json", "d")
    assert by(warehouse.languages("p"), "language", "precision") == {"swe": 1, "deu": 1, "eng": 1}
    write_lines("c/a.jsonl", [{"text": "se 0.99"}])
    for name, models in {"c": [MODEL, "n=second:M"], "by_itself": "p.json"}.items():
        warehouse.ingest(models, corpus=f"{name}=c")
        counts = warehouse.corpus_filter(name, "p.json", f"from_{name}")
        assert by(counts, "language", "kept") == {"swe": 1}
        assert Path(f"from_{name}/swe/a.jsonl").exists()


def test_a_correction_to_a_code_that_the_model_uses_otherwise(warehouse, lid176, sentences):
    """lid.176's als is Swiss German, and ISO's is Tosk Albanian."""
    warehouse.ingest([f"ft={lid176}", "cld2"], sentences)
    warehouse.labels("sentences", model="ft", set={"de": "als"})
    warehouse.ensemble(["ft", "cld2"], cascade=0.1, policy="p.json")
    single = json.loads(Path("p.json").read_text())
    single = single | {"models": single["models"][:1], "combine": None, "cascade_threshold": None}
    Path("single.json").write_text(json.dumps(single))
    assert warehouse.predict("single.json", TEXTS[2])["language"].to_pylist() == ["als"]


def write_policy_of(spec, **fields):
    model = choose_model(spec)
    member = {"model": spec, "weights": model.weights, "preprocess": "none", "label_source": "iso"}
    policy = {"lidwh_policy": 1, "models": [member], "other_labels": "keep", "verified": False}
    Path("p.json").write_text(json.dumps(policy | fields))


OVERWRITTEN = """
import sys, lidwh
from pathlib import Path

policy, texts = lidwh.load_policy("p.json"), [f"text number {n} a b c" for n in range(200)]
before = policy.label(texts)
for share in (0.5, 0):  # Other numbers, and then a file that is cut short, as while it is copied.
    for file in map(Path, sys.argv[1:]):
        old = file.read_bytes()
        file.write_bytes(old[: len(old) // 2].ljust(len(old), b"\\0") if share else b"")
    assert policy.label(texts) == before and all(before)
"""


@pytest.mark.parametrize("name", ["fastText", "ConLID", "AfroLID", "neuml"])
def test_a_loaded_policy_keeps_the_weights_that_it_was_checked_with(name):
    if name == "fastText":
        files = [write_fasttext("m.bin", ["en", "de", "fr"])]
        write_policy_of("./m.bin")
    else:
        model_files.require(find_model(name))
        write = {"ConLID": model_files.write_conlid, "neuml": model_files.write_neuml}
        (folder := Path("m")).mkdir()
        write.get(name, model_files.write_transformer)(folder)
        files = list(folder.glob("*.safetensors"))
        write_policy_of(f"{name}=./m")
    subprocess.run([sys.executable, "-c", OVERWRITTEN, *files], check=True)


def test_weights_that_workers_share_stop_them_once_they_change():
    model = choose_model(str(write_fasttext("m.bin", ["en", "de"])))
    assert len(worker.predict_part(model, pa.array(TEXTS), 1)) == len(TEXTS)
    with Path("m.bin").open("r+b") as file:
        file.seek(-4, os.SEEK_END)
        file.write(bytes(4))
    for use in (lambda: worker.predict_part(model, pa.array(TEXTS), 1), model.load):
        with pytest.raises(LidwhError, match="changed while it ran"):
            use()


def test_mistakes_with_a_policy_are_refused(warehouse, sentences):
    write_policy_of("cld2")
    policy = lidwh.load_policy("p.json")
    for mistake in (lambda: policy.label("one text"), lambda: policy(TEXTS)):
        with pytest.raises(LidwhError, match="one text"):
            mistake()
    write_policy_of("cld2", thresholds={"en": 65})
    with pytest.raises(LidwhError, match="65 is no threshold"):
        lidwh.load_policy("p.json")
    assert pickle.loads(pickle.dumps(policy))(TEXTS[0]).language == "eng"  # As it was loaded.

    warehouse.ingest(["cld2", "cld2+best_effort"], sentences)
    for threshold in (65, float("nan")):
        with pytest.raises(LidwhError, match="between 0 and 1"):
            warehouse.ensemble(["cld2", "cld2+best_effort"], cascade=threshold)
        with pytest.raises(LidwhError, match="between 0 and 1"):
            choose_model(f"{write_fasttext('m.bin', ['en'])}+threshold={threshold}")
    with pytest.raises(LidwhError, match="must be a number"):
        warehouse.recommend(max_latency_ms=float("nan"))
