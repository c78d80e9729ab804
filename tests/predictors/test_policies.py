"""What is deployed is what was scored."""

import json
import pickle
import shutil
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import lidwh
from lidwh import LidwhError
from lidwh.predictors.choose import choose_model
from tests.crawl import write_shards
from tests.helpers import SENTENCES, by, cli, cli_rows, column, real_data, write_csv, write_fasttext

TEXTS = [text for text, _ in SENTENCES]


def answers(warehouse, model):
    query = "select raw_label, score from predictions where model = ? order by sample_id"
    return warehouse.sql(query, [model]).to_pylist()


@pytest.mark.parametrize("how", [{}, {"cascade": 0.8}, {"agree": True}])
def test_an_ensembles_policy_gives_the_ensembles_answers(warehouse, lid176, how):
    pq.write_table(table := pq.read_table(real_data("short_texts.parquet"))[::300], "d.parquet")
    warehouse.ingest([f"ft={lid176}", "cld2+best_effort", "pyfranc"], "d.parquet")
    warehouse.ensemble(["ft", "cld2+best_effort", "pyfranc"], name="stored", policy="p.json", **how)
    warehouse.ingest("p.json", "d")
    assert answers(warehouse, "p") == answers(warehouse, "stored")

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
