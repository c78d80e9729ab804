"""Each model against its own library called directly, or against its description."""

import json
import random
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
from pyfranc import franc

from lidwh.predictors.base import without_controls
from lidwh.predictors.choose import choose_model
from lidwh.predictors.registry import find_model
from lidwh.warehouse.catalog import Catalog
from lidwh.warehouse.store import Store
from tests import model_files
from tests.helpers import SENTENCES, column, real_data, write_csv
from tests.model_files import LABELS, WORDS, require

TEXTS = [text for text, _ in SENTENCES]


def real_rows(name, count):
    table = pq.read_table(real_data(name))
    return table.take(random.Random(0).sample(range(len(table)), count)).to_pylist()


def random_texts(count):
    generator = random.Random(0)
    pieces = [*WORDS, *"aéß中🙂<> \t\n\r\0\x0b\x0c\xa0\u2028", " </s> ", " __label__x "]
    return ["".join(generator.choices(pieces, k=generator.randint(0, 40))) for _ in range(count)]


def cld3():
    import gcld3

    model = gcld3.NNetLanguageIdentifier(min_num_bytes=1, max_num_bytes=4096)
    return lambda text: model.FindLanguage(text=without_controls(text)).language


def langid():
    import py3langid

    return lambda text: py3langid.classify(text)[0]


def lstm():
    import LanguageIdentifier

    return LanguageIdentifier.predict


def lingua():
    from lingua import LanguageDetectorBuilder

    detect = LanguageDetectorBuilder.from_all_languages().build().detect_language_of
    return lambda text: (found := detect(text)) and found.iso_code_639_3.name.lower()


def heliport():
    import heliport

    return heliport.Identifier().identify


def langdetect():
    import langdetect

    langdetect.DetectorFactory.seed = 0

    def detect(text):
        try:
            return langdetect.detect(text)
        except langdetect.LangDetectException:
            return None

    return detect


def funlangid():
    from commonlid.vendor.fun_langid import FunLangID

    return FunLangID().predict_top


def papluca():
    import transformers

    classify = transformers.pipeline("text-classification", str(choose_model("papluca").target))
    return lambda text: classify(text, truncation=True)[0]["label"]


@pytest.mark.parametrize(
    ("name", "library"),
    [
        ("cld3", cld3),
        ("langid", langid),
        ("langdetect", langdetect),
        ("funlangid", funlangid),
        ("lstm-lid", lstm),
        ("lingua", lingua),
        ("heliport", heliport),
        pytest.param("papluca", papluca, marks=pytest.mark.heavy),
    ],
)
def test_real_weights_on_real_text(warehouse, name, library):
    info = find_model(name)
    require(info)
    rows = [(row["text"], row["language"]) for row in real_rows("short_texts.parquet", 300)]
    spec = f"{name}={model_files.write_weights(info)}" if name == "funlangid" else name
    warehouse.ingest(spec, write_csv("real.csv", rows), preprocess="none", workers=1)
    detect = library()
    expected = [detect(text) for text, _ in rows]
    expected = [None if label in ("und", "zxx", "unknown") else label for label in expected]
    assert column(warehouse, "select raw_label from predictions order by sample_id") == expected
    [run] = Catalog.open(Store(warehouse.path)).runs
    assert set(run.emitted_labels) <= set(run.model_labels)


def test_langdetect_gives_one_answer_every_time():
    require(find_model("langdetect"))
    rankings = choose_model("langdetect").load().predict(["see you later anna"] * 60)
    assert len({guesses[0] for guesses in rankings}) == 1


def test_known_answers_of_cld3_and_langid(warehouse):
    require(find_model("cld3"))
    require(find_model("langid"))
    texts = ["zavtra utrom my poedem k babushke v derevnyu na poezde", "", "🙂🙂🙂", "4417 2093 55"]
    rows = warehouse.predict("cld3", texts).to_pylist()
    assert [(row["language"], row["script"]) for row in rows] == [
        ("rus", "Latn"),
        *[(None, None)] * 3,
    ]
    [row] = warehouse.predict("langid", "Chiều nay tôi sẽ đến thư viện để mượn sách").to_pylist()
    assert row["language"] == "vie" and 0 < row["score"] <= 1


@pytest.mark.parametrize("source", ["made up", "real"])
def test_vectorised_franc_is_pyfranc(source):
    if source == "real":
        texts = [row["text"] for row in real_rows("udhr_paragraphs.parquet", 200)]
    else:
        texts = [
            *TEXTS,
            *random_texts(60),
            "the " * 700,
            "a" * 10,
            "İ" * 12,
            "日本語の文章です。これは",
        ]
    expected = [[tuple(x) for x in franc.lang_detect(t)[:3] if x[0] != "und"] for t in texts]
    assert choose_model("pyfranc").load().predict(texts, 3) == expected


def test_conlid_follows_its_description(tmp_path):
    vocabulary, tensors = model_files.write_conlid(tmp_path, buckets=1_000_000, words=["la"])
    model = choose_model(f"ConLID={tmp_path}").load()
    # The rows that its authors' code gives for this text.
    rows = [vocabulary["la"], 675896, 222497, 614809, 432511, 490531, 828585]
    logits = tensors["fc.weight"] @ tensors["embedding.weight"][rows].mean(0) + tensors["fc.bias"]
    expected = dict(zip(LABELS, np.exp(logits) / np.exp(logits).sum(), strict=True))
    found, empty = model.predict(["\u2003la\0", " "], 5)
    assert dict(found) == pytest.approx(expected, abs=1e-6)
    assert empty == []


def test_commonlingua_is_its_authors_network(tmp_path):
    require(find_model("CommonLingua"))
    import torch

    original = model_files.write_commonlingua(tmp_path)
    ids = [[*text.encode()[:64], *[256] * 64][:64] for text in TEXTS]
    expected = original(torch.tensor(ids)).softmax(-1).detach().numpy()
    rankings = choose_model(f"CommonLingua={tmp_path}").load().predict(TEXTS, 5)
    found = [[dict(guesses)[label[:3]] for label in LABELS] for guesses in rankings]
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_batches_by_length_give_the_pipelines_answers():
    transformers = pytest.importorskip("transformers")
    model_files.write_transformer(Path("own"))
    expected = transformers.pipeline("text-classification", "own")(TEXTS)
    found = choose_model("own").load().predict(TEXTS)
    assert [guesses[0].label for guesses in found] == [each["label"] for each in expected]
    assert [g[0].score for g in found] == pytest.approx([e["score"] for e in expected], abs=1e-4)
    one_by_one = choose_model("own+batch_size=1").load()
    assert list(one_by_one._batches([[1], [2]])) == [[0], [1]]
    assert [g[0].label for g in one_by_one.predict(TEXTS)] == [g[0].label for g in found]


def test_an_xlm_r_tokenizer_whose_file_is_bpe_as_afrolids_is():
    transformers = pytest.importorskip("transformers")
    from tokenizers import Tokenizer, models, pre_tokenizers, trainers

    model_files.write_transformer(folder := Path("own"))
    bpe = Tokenizer(models.BPE(unk_token="<unk>"))
    bpe.pre_tokenizer = pre_tokenizers.Metaspace()
    special = ["<s>", "<pad>", "</s>", "<unk>"]
    bpe.train_from_iterator(["der die das und"], trainers.BpeTrainer(special_tokens=special))
    bpe.save(str(folder / "tokenizer.json"))
    settings = {"tokenizer_class": "XLMRobertaTokenizer", "pad_token": "<pad>"}
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))
    with pytest.raises(TypeError):
        transformers.AutoTokenizer.from_pretrained(folder)
    model = choose_model("own").load()
    assert model._tokenizer("die und")["input_ids"] == bpe.encode("die und").ids
    assert all(model.predict(["die und", "das"]))
