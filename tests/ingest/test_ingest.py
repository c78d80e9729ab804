import json
import shutil
import unicodedata
from collections import Counter
from pathlib import Path

import pytest

from lidwh import LidwhError, Warehouse
from lidwh.languages.labels import parse_labels
from lidwh.languages.sources import CORRECTIONS
from tests.helpers import SENTENCES, column, real_data, write_csv, write_fasttext

LABELS = ["en", "de", "fr", "es"]


def test_ingest_stores_raw_labels_and_maps_them_when_read(warehouse, sentences):
    warehouse.ingest("cld2", sentences)
    rows = warehouse.sql("from predictions order by sample_id").to_pylist()
    assert [row["text"] for row in rows] == [text for text, _ in SENTENCES]
    assert [row["raw_label"] for row in rows] == ["en", "en", "de", "de", "fr", "fr", "zh", None]
    assert [row["predicted"] for row in rows][-3:] == ["fra", "cmn", None]
    assert rows[0]["gold"] == "eng"
    assert column(warehouse, "select accuracy from leaderboard") == [7 / 8]
    assert "heb" in column(warehouse, "select language from model_languages")


def test_a_corrected_mapping_needs_no_inference(warehouse, sentences, monkeypatch):
    warehouse.ingest("cld2", sentences)
    monkeypatch.setitem(CORRECTIONS["cld2"], "de", "gsw")
    # Such a change to lidwh's code changes these hashes.
    monkeypatch.setattr("lidwh.warehouse.derived.files.maker", lambda: "new")
    monkeypatch.setattr("lidwh.warehouse.cache.library_versions", lambda: "new")
    parse_labels.cache_clear()
    try:
        assert column(warehouse, "select accuracy from leaderboard") == [5 / 8]
    finally:
        parse_labels.cache_clear()


def test_repeating_an_ingest_does_no_inference_and_changes_no_file(warehouse, sentences):
    def files():
        return {path: path.stat().st_mtime_ns for path in warehouse.path.rglob("*.parquet")}

    [first] = warehouse.ingest("cld2", sentences, workers=2)
    before = files()
    [second] = warehouse.ingest("CLD2", sentences, workers=1)
    assert (first.inferred, second.inferred, second.run_id) == (8, 0, first.run_id)
    assert files() == before


def test_options_and_preprocessing_are_rows_of_their_own(warehouse, sentences):
    warehouse.ingest(["cld2", "cld2+best-effort", "cld2+best_effort=false"], sentences)
    warehouse.ingest("cld2", sentences, preprocess="openlid")
    assert warehouse.ingest("cld2", sentences, preprocess="nfc")[0].inferred == 0
    board = {row["model"]: row["accuracy"] for row in warehouse.leaderboard().to_pylist()}
    assert board == {"cld2": 7 / 8, "cld2+best_effort": 1, "cld2+preprocess=openlid": 7 / 8}
    assert warehouse.ingest("cld2+preprocess=openlid", sentences)[0].inferred == 0


def test_changed_weights_are_run_again_and_restored_ones_are_current_again(warehouse, sentences):
    def answers(seed):
        [outcome] = warehouse.ingest(write_fasttext("m.bin", LABELS, seed=seed), sentences)
        direct = warehouse.predict("m.bin", [text for text, _ in SENTENCES])["score"].to_pylist()
        assert column(warehouse, "select score from predictions order by sample_id") == direct
        assert column(warehouse, "select run_id from leaderboard") == [outcome.run_id]
        return outcome

    first, second, third = answers(1), answers(2), answers(1)
    assert (second.inferred, third.inferred, third.run_id) == (8, 0, first.run_id)
    assert warehouse.runs()["status"].to_pylist() == ["current", "superseded"]
    assert len(warehouse.languages(second.run_id)) > 0
    warehouse.remove_run(first.run_id)
    assert column(warehouse, "select run_id from leaderboard") == [second.run_id]


def test_a_changed_file_is_run_again_and_makes_other_models_stale(warehouse, sentences, caplog):
    warehouse.ingest(["cld2", "cld2+best_effort"], sentences)
    write_csv(sentences, [(f"{text}!", label) for text, label in SENTENCES[:4]])
    assert warehouse.ingest("cld2", "sentences")[0].inferred == 4
    assert warehouse.leaderboard()["samples"].to_pylist() == [4]
    assert "stale" in caplog.text and "'cld2+best_effort'" in caplog.text
    assert column(warehouse, "select count(*) from samples") == [4]
    stale = column(warehouse, "select run_id from runs where status = 'stale'")
    assert warehouse.leaderboard(model=stale)["samples"].to_pylist() == [8, 8]

    write_csv(sentences, SENTENCES)
    assert warehouse.ingest("cld2", sentences)[0].inferred == 0
    assert warehouse.leaderboard()["samples"].to_pylist() == [8, 8]


def test_the_same_rows_in_another_format_are_the_same_dataset(warehouse, sentences):
    lines = [json.dumps({"label": label, "sentence": text}) for text, label in SENTENCES]
    Path("sentences.jsonl").write_text("\n".join(lines))
    outcomes = warehouse.ingest("cld2", [sentences, "sentences.jsonl"])
    assert [outcome.inferred for outcome in outcomes] == [8, 0]


def test_files_with_one_stem_do_not_hide_each_other(warehouse):
    models = [write_fasttext(f"{x}/model.bin", LABELS, seed=ord(x)) for x in "ab"]
    files = [write_csv("a/test.csv", SENTENCES), write_csv("b/test.csv", SENTENCES[:3])]
    for _ in range(2):
        warehouse.ingest(models, files)
        board = warehouse.leaderboard()
        assert set(board["model"].to_pylist()) == {"model", "b/model.bin"}
        assert Counter(board["dataset"].to_pylist()) == {"test": 2, "b/test.csv": 2}


def test_a_file_never_takes_a_registered_name(warehouse):
    [outcome] = warehouse.ingest("cld2", write_csv("mine/udhr.csv", SENTENCES))
    assert outcome.dataset == "mine/udhr.csv"


def test_a_limited_run_never_replaces_a_full_one(warehouse):
    rows = [(f"{text} {n}", label) for n in range(20) for text, label in SENTENCES[:6]]
    path = write_csv("big.csv", [*rows, SENTENCES[6]])
    [full] = warehouse.ingest("cld2", path)
    [limited] = warehouse.ingest("cld2", path, limit=10)
    board = {row["dataset"]: row for row in warehouse.leaderboard().to_pylist()}
    assert (board["big"]["run_id"], board["big"]["samples"]) == (full.run_id, 121)
    golds = column(warehouse, "select gold from samples where dataset = 'big+limit=10'")
    assert Counter(golds) == {"eng": 3, "deu": 3, "fra": 3, "cmn": 1}
    assert Warehouse("other").ingest("cld2", path, limit=10)[0].run_id == limited.run_id
    assert warehouse.ingest("cld2", "big+limit=10")[0].run_id == limited.run_id
    warehouse.ingest("cld2", path, limit=10, seed=1)
    assert column(warehouse, "select count(distinct text) from samples where dataset <> 'big'") > [
        10
    ]


def test_top_k_is_stored_on_request_and_answers_a_smaller_request(warehouse, sentences, lid176):
    warehouse.ingest(lid176, sentences)
    assert column(warehouse, "select count(top_k) from predictions") == [0]
    assert warehouse.ingest(lid176, sentences, top_k=3)[0].inferred == 8
    assert warehouse.ingest(lid176, sentences)[0].inferred == 0
    query = "select len(top_k) = 3 and top_k[1].label = raw_label from predictions"
    assert column(warehouse, query) == [True] * 8
    assert column(warehouse, "select distinct label_source from runs") == ["lid176"]


def test_no_text_ends_a_run(warehouse, lid176):
    texts = ["", "🙂🙂🙂", "4417 2093 55", "\0\x07\x92\ufffe", "a\nb", "Stadt \ud83d"]
    Path("odd.jsonl").write_text("\n".join(json.dumps({"text": t, "lang": "zxx"}) for t in texts))
    warehouse.ingest(["cld2", "pyfranc", lid176], "odd.jsonl")
    board = {row["model"]: row for row in warehouse.leaderboard().to_pylist()}
    assert [row["non_language"] for row in board.values()] == [6, 6, 6]
    assert (board["pyfranc"]["false_alarm_rate"], board["lid.176"]["false_alarm_rate"]) == (0, 1)


def test_other_columns_can_be_sliced_across_datasets(warehouse, sentences):
    rows = [(unicodedata.normalize("NFD", "été"), "fr", "a", "latn"), ("да", "rus_Cyrl", "b", "")]
    warehouse.ingest(
        "cld2", [sentences, write_csv("k.csv", rows, ["text", "lang", "Kind", "script"])]
    )
    query = "select concat_ws(' ', kind, script, n_chars) from samples where kind is not null"
    assert sorted(column(warehouse, query)) == ["a Latn 3", "b Cyrl 2"]


def test_unknown_gold_labels_are_named(warehouse, caplog):
    warehouse.ingest("cld2", write_csv("typo.csv", [*SENTENCES, ("Olá", "Portugeese")]))
    assert "'Portugeese'" in caplog.text
    assert "portugeese" in warehouse.languages()["language"].to_pylist()


def test_a_bad_file_stores_nothing(warehouse, sentences):
    warehouse.ingest("cld2", sentences)
    with sentences.open("a") as file:
        file.write("one, two,en\n")
    with pytest.raises(LidwhError, match="line 10"):
        warehouse.ingest("cld2", sentences)
    assert warehouse.leaderboard()["samples"].to_pylist() == [8]
    assert not list((warehouse.path / "staging").iterdir())


def test_a_stored_dataset_outlives_its_file_and_can_be_removed(warehouse, sentences):
    warehouse.ingest("cld2", [sentences, shutil.copy(sentences, "kept.csv")])
    sentences.unlink()
    assert warehouse.ingest("cld2+best_effort", "sentences")[0].inferred == 8
    warehouse.remove_dataset("sentences")
    assert column(warehouse, "select dataset from runs union select dataset from samples") == [
        "kept"
    ]


def test_the_default_dataset(warehouse, caplog):
    warehouse.ingest("cld2")
    [row] = warehouse.leaderboard().to_pylist()
    assert (row["dataset"], row["samples"], row["languages"]) == ("udhr_excerpts", 3505, 453)
    assert "no known language" not in caplog.text
    unwanted = "text ilike '%missing%' or script in ('Brai', 'Egyp', 'Phag', 'Kana', 'Hira')"
    assert column(warehouse, f"select text from samples where {unwanted}") == []


def test_cld2_on_real_short_texts(warehouse):
    warehouse.ingest("cld2", real_data("short_texts.parquet"))
    query = """
        select kind from predictions join samples using (dataset, sample_id)
        group by kind order by avg(correct::int)
    """
    assert column(warehouse, query) == ["single-words", "word-pairs", "sentences"]
    assert warehouse.leaderboard()["samples"].to_pylist() == [222_790]


def test_agreement_with_commonlid_on_the_udhr(warehouse):
    """commonlid 0.2.5 gives 0.225266 and 8,625 rows; docs/metrics.md explains the difference."""
    warehouse.ingest("cld2", real_data("udhr_paragraphs.parquet"), preprocess="openlid")
    query = """
        select [sum(f1) / 445, sum(correct)] from language_scores(matching := 'exact')
        where support > 0 and language <> 'nob'
    """
    assert column(warehouse, query) == [[pytest.approx(0.225266, abs=1e-6), 8625]]
