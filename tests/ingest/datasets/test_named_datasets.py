import gzip
import io
import json
import random
import tarfile
import zipfile
from pathlib import Path

import pandas
import pyarrow as pa
import pytest

from lidwh import LidwhError
from lidwh.ingest.datasets.registry import find_dataset
from lidwh.ingest.datasets.sampling import nano_rows, sample_300
from lidwh.ingest.prepare import prepare_dataset
from lidwh.ingest.readers.options import DatasetOptions
from lidwh.support.hub import Repository
from lidwh.warehouse.store import Store
from tests.helpers import SENTENCES, blocks, cli, cli_rows, write_csv
from tests.ingest.readers.test_readers import parquet

PAIRS = [('"Quoted" at first, he said.', "eng"), ("Góa beh khì", "nan")]


def table(text, label):
    return parquet(pa.table({text: [t for t, _ in PAIRS], label: [x for _, x in PAIRS]}))


def flores(text, code):
    return json.dumps({"id": 0, "iso_639_3": code, "iso_15924": "Latn", "text": text, "url": ""})


SHARD = "data/train-00000-of-00001.parquet"
FLORES = {
    f"{split}/{code}_Latn.jsonl": flores(text, code)
    for split in ("dev", "devtest")
    for text, code in PAIRS
}
REPOSITORIES = {
    "commonlid": {
        "commonlid_20251209.tsv.gz": gzip.compress(
            'text\ttag\tline_id\n"""Quoted"" at first, he said."\teng\t1\nGóa beh khì\tnan\t2\n'.encode()
        )
    },
    "commonlid_nano": {SHARD.replace("train", "test"): table("text", "language_iso639_3")},
    "flores_dev": FLORES,
    "flores_devtest": FLORES,
    "smolsent_300": {SHARD: table("trg", "tl_iso693_3")},
    "bibles_300": {SHARD: table("text", "lang_iso639_3")},
    "social_media_300": {SHARD: table("text", "lang_iso639_3")},
    "papluca": {
        "test.csv": 'labels,text\nen,"""Quoted"" at first, he said."\nnan,Góa beh khì\n',
        "train.csv": "labels,text\nde,nicht dabei\n",
    },
}


def serve(hub, name, files):
    info = find_dataset(name)
    return hub.add_for(Repository(info.source, info.revision), files)


def stored(warehouse, name):
    query = "select text, gold from samples where dataset = ? order by sample_id"
    return [tuple(row.values()) for row in warehouse.sql(query, [name]).to_pylist()]


def test_every_hub_dataset_in_its_layout(hub, warehouse):
    commits = {name: serve(hub, name, files) for name, files in REPOSITORIES.items()}
    cli("ingest", "--model", "cld2", "--workers", 1, *(f"--dataset={name}" for name in commits))
    for name in commits:
        assert stored(warehouse, name) == PAIRS, name
    revisions = {row["dataset"]: row["revision"] for row in cli_rows("datasets") if row["stored"]}
    assert revisions == commits


@pytest.mark.parametrize("token", ["", "hf_expired"])
def test_a_private_set_is_rebuilt_under_another_name(hub, monkeypatch, token):
    monkeypatch.setenv("HF_TOKEN", token)
    hub.bad_token = "hf_expired"
    lines = [json.dumps({"sl": "en", "tl": "ar-MA", "src": "x", "trg": f"{n}"}) for n in range(310)]
    few = json.dumps({"sl": "bem", "tl": "en", "src": "x", "trg": "y"})
    serve(
        hub,
        "smolsent_300_rebuilt",
        {"smolsent/en_ar-MA.jsonl": "\n".join(lines), "smolsent/bem_en.jsonl": few},
    )
    [row] = cli_rows("ingest", "--model", "cld2", "--dataset", "smolsent_300")
    assert (row["dataset"], row["samples"], row["languages"]) == ("smolsent_300_rebuilt", 300, 1)
    message = cli("ingest", "--model", "cld2", "--dataset", "bibles_300", status=1).stderr
    assert ("token is not accepted" if token else "Ask its owners for access") in message
    assert "bibles_300_rebuilt=PATH" in message


def test_any_hub_dataset_and_the_docs_own_entry(hub, warehouse):
    card = """---
configs:
- {config_name: a, data_files: "a/*"}
- {config_name: b, data_files: [{split: dev, path: "b/held-*"}]}
---"""
    files = {"a/x.parquet": table("text", "lang"), "b/held-out.parquet": table("headline", "code")}
    hub.add("me/news", files | {"README.md": card})
    assert "'a', 'b'" in cli("ingest", "-m", "cld2", "-d", "hf:me/news", status=1).stderr
    Path("my_data.py").write_text(blocks("docs/datasets.md", "python")[0])
    spec = "hf:me/news+config=b+split=dev"
    columns = ["--text-column", "headline", "--label-column", "code"]
    cli("ingest", "-m", "cld2", "-d", spec, "-d", "my_data:NEWS", *columns)
    assert stored(warehouse, spec) == stored(warehouse, "news") == PAIRS


@pytest.fixture
def load(warehouse):
    def load(spec, files=None):
        for name, content in (files or {}).items():
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        store = Store(warehouse.path)
        store.create()
        return stored(warehouse, prepare_dataset(store, spec, DatasetOptions()).dataset)

    return load


def test_tweetlid(load):
    train = '1\tu\tes\t"hola\n2\tu\tes/gl\tsi\n3\tu\ten+es\tok vale\n4\tu\tother\tja\n5\tu\tca\tNot Available'
    expected = [('"hola', "spa"), ("si", "glg,spa"), ("ok vale", "eng,spa"), ("ja", "other")]
    assert load("tweetlid=t", {"t/train_complete_clean.txt": train}) == expected
    test = {
        "t/test_complete_clean.txt": "7\tu\t?\tkaixo\n8\tu\t?\tx",
        "t/tweetLID-test_ids-7july.tsv": "7\tu\teu",
    }
    assert load("tweetlid=t/test_complete_clean.txt", test) == [("kaixo", "eus"), ("x", None)]


def test_opensubtitles_and_saji(load):
    assert load("opensubtitles=o", {"o/no.txt": "Hei\n", "o/zh_cn.txt": "你好\n"}) == [
        ("Hei", "nor"),
        ("你好", "zho"),
    ]
    saji = {
        "s/Language Detection.csv": 'Text,Language\r\n" um\r\ndois",Portugeese\r\nhej,Sweedish\r\nναι,Greek\r\n'
    }
    assert load("saji=s", saji) == [(" um\ndois", "por"), ("hej", "swe"), ("ναι", "ell")]


def test_tatoeba(load):
    text = b'1\teng\t"Wait\\\there\\\nnow \\\\\n2\t\\N\tunknown\n3\tber\tAzul\n'
    expected = [('"Wait\there\nnow \\', "eng"), ("unknown", None), ("Azul", "ber")]
    assert load("tatoeba=sentences.csv", {"sentences.csv": text}) == expected
    with tarfile.open("sentences.tar.bz2", "w:bz2") as archive:
        archive.add("sentences.csv")
    assert load("tatoeba=sentences.tar.bz2") == expected


def test_wili(load):
    labels = ["als", "zh-yue", "nan", "nrm", "roa-tara"]
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("x_test.txt", "one\u2028\x85line\n" * 5)
        archive.writestr("y_test.txt", "\n".join(labels))
    golds = [gold for _, gold in load("wili=wili-2018.zip", {"wili-2018.zip": data.getvalue()})]
    assert golds == ["gsw", "yue", "nan", "nrf", "nap"]
    with pytest.raises(LidwhError, match="differ in their number of lines"):
        load("wili=w", {"w/x_test.txt": "a\nb\n", "w/y_test.txt": "eng\n"})


def test_bibles_from_their_source(load):
    verses = "".join(
        f"{code}_x\tverse {n}\n"
        for code, size in [("dan", 1000), ("eng", 999)]
        for n in range(size)
    )
    rows = load("bibles_300_rebuilt=b.tsv", {"b.tsv": verses})
    assert (len(rows), {gold for _, gold in rows}) == (300, {"dan"})


def test_a_manual_set_says_where_to_get_it(load):
    with pytest.raises(LidwhError, match=r"zenodo.*wili=PATH"):
        load("wili")


def test_a_nano_edition_of_any_dataset(load):
    write_csv("big.csv", [*SENTENCES[:6] * 400, SENTENCES[6]])
    load("big.csv")
    rows = load("big_nano")
    assert (len(rows), {gold for _, gold in rows}) == (1014, {"eng", "deu", "fra"})


@pytest.mark.parametrize("seed", range(3))
def test_sampling_rules_draw_commonlids_rows(seed):
    tools = pytest.importorskip("commonlid.datasets_tools")
    labels = random.Random(seed).choices(["eng", "deu", "fra", "nld"], [500, 200, 30, 0.5], k=3000)
    expected = tools.stratified_sample_with_minimum_per_class(
        labels, max_size=1000, min_size=5, seed=42
    )
    assert nano_rows(labels) == expected.selected
    columns = {"text": list(map(str, range(3000))), "gold_label": labels}
    frame = tools.filter_by_language_frequency_and_sample(
        pandas.DataFrame(columns),
        language_column="gold_label",
        min_count=300,
        n_samples_per_language=300,
    )
    found = pa.Table.from_batches(sample_300(iter([pa.record_batch(columns)]), fewest=300))
    assert found["text"].to_pylist() == list(frame["text"])


def test_chalis_keeps_its_sets_and_its_non_language(hub):
    sections = {
        "single": [{"text": "Dnes prší.", "label": ["ces_Latn"]}],
        "joint": [{"text": "To je dobrý nápad.", "label": ["slk_Latn", "ces_Latn"]}],
        "non-language": [{"text": "978-0-00", "label": []}],
        "cyrilic_to_english": [
            {"text": "dom", "label": ["rus_Cyrl"], "original": "дом"},
            {"text": "dim", "label": [], "original": "дім"},
        ],
    }
    serve(hub, "chalis", {"dataset.json": json.dumps(sections)})
    [row] = cli_rows("ingest", "-m", "cld2", "-d", "chalis")
    assert (row["samples"], row["unlabelled"], row["non_language"]) == (3, 1, 1)
    rows = cli_rows("sql", "select gold, script from samples order by sample_id")
    assert [x["gold"] for x in rows] == ["ces", "ces,slk", "zxx", "rus", None]
    assert rows[3]["script"] == "Latn"


def test_fastspell_comes_from_github_and_me_is_montenegrin(hub):
    info = find_dataset("fastspell")
    assert "fastspell=PATH" in cli("ingest", "-m", "cld2", "-d", "fastspell", status=1).stderr
    hub.add("mbanon/benchmarks", {x: f"A line of {x}\n" for x in info.files}, info.revision)
    [row] = cli_rows("ingest", "-m", "cld2", "-d", "fastspell")
    assert (row["samples"], row["languages"]) == (20, 20)
    assert cli_rows("sql", "select gold from samples where gold_label = 'me'") == [{"gold": "cnr"}]
