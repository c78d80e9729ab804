"""The steps that use SemHash and Cleanlab. The sentences are model-written and model-labelled."""

import random

import duckdb
import numpy as np
import pyarrow as pa
import pytest

from lidwh import LidwhError
from lidwh.curation.recipe import Audit
from tests.helpers import SENTENCES, column, real_data, write_csv

KETTLE = SENTENCES[0][0]


def dropped(warehouse):
    found = warehouse.sql("select text, reason, detail from dropped_rows order by source_row")
    return [tuple(row.values()) for row in found.to_pylist()]


def real_sentences(languages, each):
    query = """
        select text, language from read_parquet(?)
        where kind = 'sentences' and list_contains(?, language)
        qualify row_number() over (partition by language order by md5(text)) <= ?
        order by md5(text)
    """
    return duckdb.execute(
        query, [str(real_data("short_texts.parquet")), languages, each]
    ).fetchall()


def test_near_duplicates_are_sought_within_a_language(warehouse):
    near = KETTLE.upper().replace(".", "!")
    cherokee = [("ᏂᎦᏓ ᎠᏂᏴᏫ ᏂᎨᎫᏓᎸᎾ", "chr"), ("ᎣᏏᏲ ᏙᎯᏧ ᎣᏍᏓ", "chr")]
    write_csv("a.csv", [*SENTENCES, (near, "en"), (KETTLE + "!", "sco"), *cherokee])
    warehouse.build("b", "a.csv", semhash={})
    assert dropped(warehouse) == [(near, "near_duplicate", KETTLE)]


def test_outliers_and_representatives(warehouse):
    odd = "Szczebrzeszyn chrząszcz brzmi"
    draw, words = random.Random(0), " ".join(text for text, _ in SENTENCES[:2]).split()
    texts = [(" ".join(draw.sample(words, 6)), "en") for _ in range(29)]
    write_csv("a.csv", [*texts, (odd, "en"), *SENTENCES[2:4]])
    options = {"threshold": 1, "outliers": 0.04, "representatives": 5, "search": "approximate"}
    warehouse.build("b", "a.csv", semhash=options)
    assert [text for text, reason, _ in dropped(warehouse) if reason == "outlier"] == [odd]
    assert warehouse.dataset_summary("b")["samples"].to_pylist() == [5, 2]


def test_an_encoder_of_the_users_choice(warehouse, tmp_path):
    from model2vec import StaticModel
    from tokenizers import Tokenizer, models, pre_tokenizers

    words = ["[UNK]", "big", "large", "house", "river"]
    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(words)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    vectors = np.eye(4, dtype=np.float32)[[0, 1, 1, 2, 3]]  # big and large are synonyms.
    StaticModel(vectors, tokenizer).save_pretrained(tmp_path / "encoder")
    texts = ["big house", "large house", "big river", "unheard words", "stranger still"]
    write_csv("a.csv", [(text, "en") for text in texts])
    warehouse.build("b", "a.csv", semhash={"encoder": f"model2vec:{tmp_path / 'encoder'}"})
    assert dropped(warehouse) == [("large house", "near_duplicate", "big house")]
    with pytest.raises(LidwhError, match="Cannot load the encoder"):
        warehouse.build("b", "a.csv", semhash={"encoder": f"model2vec:{tmp_path}"})


@pytest.mark.heavy
def test_a_sentence_transformer_finds_a_paraphrase(warehouse):
    pytest.importorskip("sentence_transformers")
    paraphrase = "Someone must have been here this morning, because the kettle is still warm."
    write_csv("a.csv", [*SENTENCES, (paraphrase, "en")])
    model = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    warehouse.build("b", "a.csv", semhash={"encoder": f"sentence-transformers:{model}"})
    assert dropped(warehouse) == [(paraphrase, "near_duplicate", KETTLE)]


def test_the_audit_finds_swapped_labels_in_every_part(warehouse, monkeypatch, caplog):
    monkeypatch.setattr("lidwh.curation.audit.ROWS_A_PART", 900)
    languages = ["de", "es", "fi", "nl"]
    rows = real_sentences(languages, 400)
    draw = random.Random(0)
    swapped = set(draw.sample(range(len(rows)), 80))
    for place in swapped:
        text, language = rows[place]
        rows[place] = text, draw.choice([other for other in languages if other != language])
    write_csv("a.csv", [*rows, ("Kia ora koutou", "mi")])
    warehouse.build("b", "a.csv", audit={"suspects": "flag"}, clean={"enabled": False})
    suspects = set(
        column(warehouse, "select source_row::integer from samples where flags = 'suspect_label'")
    )
    assert len(suspects & swapped) >= 0.85 * len(swapped)
    assert len(suspects & swapped) >= 0.7 * len(suspects)
    assert "not audited: 'mri'" in caplog.text


def test_a_row_is_trusted_only_if_every_setting_keeps_it():
    from lidwh.curation.audit import judge_labels

    shared = {"part": 0, "is_judged": True, "macrolanguage": None}
    rows = enumerate(real_sentences(["nb", "nn", "da"], 100))
    table = pa.Table.from_pylist(
        [shared | {"row_id": n, "text": text, "gold": gold} for n, (text, gold) in rows]
    )

    def suspects(*settings):
        return set(judge_labels(table, Audit(settings=settings), 0)["row_id"].to_pylist())

    first, second = suspects("short-ngrams"), suspects("logistic")
    assert first != second
    assert suspects("short-ngrams", "logistic") == first | second


def test_the_audit_spares_a_small_language_beside_a_close_large_one(warehouse):
    query = """select text, language from read_parquet(?)
        where language in ('cmn', 'hsn', 'gan', 'deu', 'fin', 'rus') order by md5(text)"""
    rows = duckdb.execute(query, [str(real_data("udhr_paragraphs.parquet"))]).fetchall()
    planted = [text for text, language in rows if language == "deu"][:3]
    write_csv("a.csv", [(text, "hsn" if text in planted else label) for text, label in rows])
    warehouse.build("b", "a.csv", audit={}, deduplicate={"enabled": False})
    lost = column(warehouse, "select text from dropped_rows where gold = 'hsn'")
    assert set(planted) <= set(lost) and len(lost) <= len(planted) + 3


def test_the_audit_can_use_an_encoder(warehouse, tmp_path):
    from model2vec import StaticModel
    from tokenizers import Tokenizer, models, pre_tokenizers

    # Only the encoder knows which made-up word belongs to which language.
    draw = random.Random(0)
    words = ["".join(draw.choices("abcdefghij", k=9)) for _ in range(3000)]
    vocabulary = {word: n for n, word in enumerate(["[UNK]", *words])}
    tokenizer = Tokenizer(models.WordLevel(vocabulary, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    vectors = (
        np.random.default_rng(0).normal(0, 0.2, (3001, 3)) + np.eye(3)[np.arange(-1, 3000) % 3]
    )
    StaticModel(vectors.astype("f4"), tokenizer).save_pretrained(tmp_path / "encoder")
    rows = [(word, ["en", "de", "fr"][(n + (n < 6)) % 3]) for n, word in enumerate(words[:300])]
    audit = {"settings": [], "encoder": f"model2vec:{tmp_path / 'encoder'}"}
    warehouse.build("b", write_csv("a.csv", rows), audit=audit)
    found = column(
        warehouse, "select source_row from dropped_rows where detail like '%the encoder'"
    )
    assert set(range(6)) <= set(found) and len(found) <= 8
