"""One policy for a whole crawl: classes, second opinions, other rules, and the data card."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import lidwh
from lidwh import LidwhError
from tests.corpus.helpers import MODEL, pages, read_and_judge, read_lines, write_lines, write_model
from tests.helpers import SENTENCES, by, cli, write_module

pytestmark = pytest.mark.usefixtures("in_process")

SERBIAN = {
    "Cyrl": "Сутра идемо на пијацу да купимо свеже воће и поврће за целу недељу.",
    "Latn": "Sutra idemo na pijacu da kupimo sveže voće i povrće za celu nedelju.",
}
# It knows the truth, but for one document in ten.
CAREFUL = """
class M:
    revision = "1"
    def labels(self): return {"cy", "en", "fo"}
    def predict(self, texts):
        return [("fo" if "faroese" in t else "cy" if "right" in t and t[-1] != "1" else "en", 0.9) for t in texts]
"""


def delivered(warehouse, policy="p.json", out="kept"):
    """The texts in each folder, which must be those that the loaded policy keeps."""
    warehouse.corpus_filter("c", policy, out)
    files = sorted(Path(out).glob("*/*.jsonl"))
    found = {x.parent.name: [] for x in files}
    for file in files:
        found[file.parent.name] += [row["text"] for row in read_lines(file)]
    documents = [row for file in sorted(Path("c").glob("*.jsonl")) for row in read_lines(file)]
    decisions = lidwh.load_policy(policy).label(documents)
    kept = [row["text"] for row, decision in zip(documents, decisions, strict=True) if decision]
    assert sorted(kept) == sorted(text for texts in found.values() for text in texts)
    return found


def ingest(warehouse, rows, *models):
    write_model()
    write_module("careful", CAREFUL)
    write_lines("c/a.jsonl", rows)
    warehouse.ingest([MODEL, *models], corpus="c")


def test_a_script_that_the_labels_tell_apart_is_a_class(warehouse):
    ingest(warehouse, [*pages("a", 6, "zh"), *pages("b", 4, "zh-Hant"), *pages("c", 3, "ast_Latn")])
    sizes = {"zho_Hans": 6, "zho_Hant": 4, "ast": 3}
    assert by(warehouse.corpus_summary("c"), "language", "documents") == sizes
    assert warehouse.corpus_summary("c", languages="zho_Hant")["documents"].to_pylist() == [4]
    assert {x.split()[0] for x in read_and_judge(warehouse, languages="zho_Hant")} == {"zh-Hant"}
    assert by(warehouse.corpus_purity("c", languages="zh"), "language", "judged") == {
        "zho_Hans": 0,
        "zho_Hant": 4,
    }
    warehouse.corpus_policy("c", languages=["zh-Hant", "ast_Latn"], threshold=0.5, out="p.json")
    assert {x: len(y) for x, y in delivered(warehouse).items()} == {"zho_Hant": 4, "ast": 3}
    with pytest.raises(LidwhError, match="Asturian only in 'Latn'"):
        warehouse.corpus_sample("c", languages="ast_Cyrl")


def test_where_a_label_names_no_script_the_text_does(warehouse):
    menu = "Home News Contact us " * 10
    scores = {"Cyrl": np.linspace(0.9, 1, 30), "Latn": np.linspace(0.4, 0.7, 10)}
    rows = [{"text": f"sr {x} {menu}{SERBIAN[s] * 9} right"} for s in scores for x in scores[s]]
    ingest(warehouse, [*rows, *pages("z", 1, "zh")])
    assert all("Сутра" in text for text in read_and_judge(warehouse, languages="srp_Cyrl"))
    assert warehouse.corpus_summary("c", languages="sr-Latn")["documents"].to_pylist() == [10]
    warehouse.corpus_policy("c", out="p.json")
    assert {x: len(y) for x, y in delivered(warehouse).items()} == {"srp_Cyrl": 30}
    assert by(warehouse.sql("from purity"), "language", "purity")["srp_Cyrl"] == 1
    table = warehouse.corpus_policy("c", languages="sr", rule="fineweb2", out="rule.json")
    expected = {f"srp_{x}": min(np.median(y) - np.std(y), 0.9) for x, y in scores.items()}
    thresholds = by(table, "language", "threshold")
    assert {x: thresholds[x] for x in expected} == pytest.approx(expected, abs=0.02)
    assert len(delivered(warehouse, "rule.json", "by_rule")["srp_Latn"]) >= 8
    with pytest.raises(LidwhError, match="letters do not show whether it is Hant"):
        warehouse.corpus_sample("c", languages="zho_Hant")
    with pytest.raises(LidwhError, match="overlap"):
        warehouse.corpus_sample("c", languages=["sr", "srp_Latn"])


def test_a_second_opinion_is_advised_planned_and_deployed(warehouse, caplog):
    caplog.set_level("INFO")
    ingest(warehouse, pages("a", 2000), "careful=careful:M")
    read_and_judge(warehouse, "m", rows=150)
    [row] = warehouse.corpus_progress("c").to_pylist()
    assert (row["status"], row["would_keep"], row["second_opinion"]) == ("too impure", 0, "careful")
    assert row["second_would_keep"] == pytest.approx(0.7, abs=0.1)
    read_and_judge(warehouse, "m", second_opinion="careful", rows=20)
    assert "drawn afresh" in caplog.text
    [row] = warehouse.corpus_progress("c").to_pylist()
    assert row["status"] == "too few verdicts" and row["would_keep"] >= 0.7
    read_and_judge(warehouse, "m", rows=30, seed=5)  # The plan stays as it is.
    assert "keep their seeds" in caplog.text
    warehouse.corpus_policy("c", "m", out="p.json")
    assert len(kept := delivered(warehouse)["cym"]) == 1400 and all("right" in x for x in kept)
    assert lidwh.load_policy("p.json")("cy 0.9 right") == ("cym", "cy", pytest.approx(0.9))
    assert (
        warehouse.predict("p.json", ["cy 0.9 right", "cy 0.9 wrong"])["language"].to_pylist()[0]
        == "cym"
    )
    warehouse.remove_run(by(warehouse.corpora(), "model", "run_id")["careful"])
    with pytest.raises(LidwhError, match="which is gone"):
        warehouse.corpus_policy("c")


def test_a_runner_up_ranks_the_same_when_stored_and_when_deployed(warehouse, lid176):
    words = " ".join(text for text, _ in SENTENCES).split()
    rows = [{"text": f"{x} {y}", "lang": "de"} for x in words[::3] for y in words[1::3]]
    write_lines("c/a.jsonl", rows)
    warehouse.ingest(lid176, corpus="c")
    sheet = warehouse.corpus_sample(
        "c", "own-labels", second_opinion="lid.176", rows=1000
    ).to_pydict()
    guesses = warehouse.predict(lid176, sheet["text"], top_k=2).to_pylist()
    is_near = {x["text"] for x in guesses if x["language"] == "deu" and x["score"] >= 0.05}
    first = {x["text"] for x in guesses if x["language"] == "deu" and x["rank"] == 1}
    warehouse.corpus_judge("c", sheet | {"verdict": [int(x in is_near) for x in sheet["text"]]})
    warehouse.corpus_policy("c", "own-labels", precision=0.99, out="p.json")
    assert first < set(delivered(warehouse)["deu"]) <= is_near


def own_pages(count=400):
    """One host in five is all wrong."""
    return [
        row
        | {
            "lang": "cym_Latn",
            "url": f"https://site{n % 5}.example/{n}",
            "metadata": {"dump": n % 2},
        }
        for n, row in enumerate(pages("a", count))
    ]


@pytest.mark.parametrize(("otherwise", "welsh"), [("drop", 0), ("keep", 20), ("fineweb2", 20)])
def test_own_labels_with_no_scores(warehouse, otherwise, welsh):
    ingest(warehouse, own_pages(20))
    [row] = warehouse.corpus_policy(
        "c", "own-labels", otherwise=otherwise, out="p.json"
    ).to_pylist()
    assert (row["documents"], row["threshold"]) == (welsh, None)
    assert len(delivered(warehouse).get("cym", [])) == welsh
    for use in (
        lambda: lidwh.load_policy("p.json")("Bore da"),
        lambda: warehouse.predict("p.json", "Bore da"),
    ):
        with pytest.raises(LidwhError, match="needs each document's own label"):
            use()
    with pytest.raises(LidwhError, match="has no scores"):
        warehouse.corpus_policy("c", "own-labels", otherwise=0.5)


def test_a_host_is_dropped_before_anything_is_drawn(warehouse):
    ingest(warehouse, own_pages())
    read_and_judge(warehouse, "own-labels")
    by_host = by(warehouse.corpus_purity("c", "own-labels", by="host"), "host", "purity")
    assert by_host == {f"site{n}.example": float(n > 0) for n in range(5)}
    assert set(warehouse.corpus_purity("c", "own-labels", by="dump")["dump"].to_pylist()) == {
        "0",
        "1",
    }
    # The verdicts that led to it must not also prove that it worked.
    spam = "host=SITE0.example"
    assert warehouse.corpus_policy("c", "own-labels", drop=spam)["documents"].to_pylist() == [0]
    with pytest.raises(LidwhError, match="No document of c has dump=7"):
        warehouse.corpus_sample("c", "own-labels", drop="dump=7")
    shown = read_and_judge(warehouse, "own-labels", drop=[spam, "dump=1"], rows=30)
    assert all("right" in text and int(text[-1]) % 2 == 0 for text in shown)
    [row] = warehouse.corpus_policy("c", "own-labels", out="p.json").to_pylist()
    assert (row["status"], row["documents"]) == ("verified", 160)
    assert len(delivered(warehouse)["cym"]) == 160


def test_a_class_is_taken_from_another_model(warehouse):
    rows = [
        *pages("faroese", 40, "is"),
        *pages("i", 30, "is"),
        *pages("x", 5, "fo"),
        *pages("s", 5, "so"),
    ]
    ingest(
        warehouse,
        [{"text": x["text"].replace("wrong", "right")} for x in rows],
        "careful=careful:M",
    )
    read_and_judge(warehouse, "careful", languages="fo")
    table = warehouse.corpus_policy("c", "m", use={"fo": "careful"}, otherwise=0.5, out="p.json")
    assert by(table, "language", "status") == {
        "fao": "verified",
        "isl": "unverified",
        "som": "unverified",
    }
    kept = delivered(warehouse)
    assert {x: len(y) for x, y in kept.items()} == {"fao": 40, "isl": 30, "som": 5}
    assert all("faroese" in text for text in kept["fao"])
    assert by(warehouse.corpus_purity("c", policy="p.json"), "language", "purity")["fao"] == 1


def test_an_impure_class_that_is_not_verified_yet_keeps_its_first_cut(warehouse):
    rows = [
        {"text": f"gd {0.9 - n / 2000} {'right' if n < 300 else 'wrong'} {n}"} for n in range(900)
    ]
    ingest(warehouse, rows)
    read_and_judge(warehouse, rows=25)
    assert warehouse.corpus_policy("c")["documents"].to_pylist() == [0]
    [row] = warehouse.corpus_policy("c", otherwise="keep").to_pylist()
    assert (row["status"], row["rule"], row["documents"]) == ("unverified", "first cut", 225)


def test_a_few_verdicts_cost_a_class_only_if_they_show_it_impure(warehouse):
    wrong = [{"text": x["text"].replace("right", "wrong")} for x in pages("s", 200, "so")]
    ingest(warehouse, [*(x for x in pages("a", 250) if "right" in x["text"]), *wrong])
    read_and_judge(warehouse, rows=6)
    table = warehouse.corpus_policy("c", otherwise="keep")
    assert by(table, "language", "documents") == {"cym": 200, "som": 0}


LOAD = """
import datasets
print(*(datasets.load_dataset("kept", name, cache_dir="cache")["train"].num_rows for name in (None, "nor")))
"""


def test_the_card_says_what_is_proved_and_a_proof_stays_with_its_texts(
    warehouse, caplog, monkeypatch
):
    right = [{"text": x["text"].replace("wrong", "right")} for x in pages("secret", 100)]
    ingest(warehouse, [*right, *pages("b", 10, "no"), *pages("c", 4, "en", 0.1)])
    sheet = warehouse.corpus_sample("c", languages="cy", rows=40).to_pydict()
    warehouse.corpus_judge("c", sheet | {"verdict": [1] * 40}, reader="night shift")
    warehouse.corpus_policy("c", otherwise=0.5, out="p.json")
    statuses = by(warehouse.corpus_filter("c", "p.json", "kept"), "language", "status")
    assert statuses == {"cym": "verified", "nor": "unverified", "eng": "dropped"}
    card, size = Path("kept/README.md").read_text(), sum(len(x["text"]) for x in right)
    assert (
        f"| cym | Welsh | 100 | {size:,} | all that m gives it | verified | at least 0.9 | 40 |"
        in card
    )
    assert not any(word in card for word in ("secret", "night shift", str(Path.cwd())))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert subprocess.check_output([sys.executable, "-c", LOAD], text=True).split() == ["110", "10"]

    write_lines("later/a.jsonl", [*pages("feb", 300, score=0.6), *pages("b", 10, "no")])
    warehouse.ingest(MODEL, corpus="later")
    assert set(warehouse.corpus_filter("later", "p.json", "feb")["status"].to_pylist()) == {
        "unverified"
    }
    assert "does not carry over" in caplog.text and "mean score from 0.9 to 0.6" in caplog.text
    assert "at least 0.9" not in Path("feb/README.md").read_text()
    assert by(warehouse.corpus_purity("later", policy="p.json"), "language", "low")["cym"] == 0

    write_lines("c/more.jsonl", pages("more", 5))
    warehouse.ingest(MODEL, corpus="c")
    Path("kept/README.md").write_text(edited := card + "Licence: CC0")
    assert (
        by(warehouse.corpus_filter("c", "p.json", "kept"), "language", "status")["cym"]
        == "unverified"
    )
    assert Path("kept/README.md").read_text() == edited and "was edited" in caplog.text


def test_mistakes_in_a_policy_or_its_options_are_refused(warehouse):
    ingest(warehouse, own_pages(20))
    for options, cause in [
        ({"otherwise": "all"}, "drop, keep, fineweb2 or a threshold"),
        ({"otherwise": "keep", "threshold": 0.5}, "only one of"),
        ({"otherwise": "keep", "drop": "spam.example"}, "FIELD=VALUE"),
        ({"otherwise": "keep", "use": {"fo": "own-labels"}}, "not among the languages"),
    ]:
        with pytest.raises(LidwhError, match=cause):
            warehouse.corpus_policy("c", "m", **options)
    assert "LANGUAGE=MODEL" in cli("corpus", "policy", "c", "--use", "cld2", status=1).stderr
    warehouse.corpus_policy("c", "m", otherwise="keep", out="p.json")
    broken = json.loads(Path("p.json").read_text())
    broken["classes"] = {"cym": {"model": 1, "labels": ["cy"], "threshold": 0.5}}
    Path("p.json").write_text(json.dumps(broken))
    with pytest.raises(LidwhError, match="must use each model"):
        lidwh.load_policy("p.json")
