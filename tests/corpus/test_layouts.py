"""Crawls as their makers publish them, and shards too large to do in one go."""

import csv
import gzip
import time
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import lidwh
from lidwh import LidwhError
from lidwh.corpus import updating
from lidwh.ingest import worker
from tests.corpus.helpers import MODEL, pages, read_lines, write_lines, write_model
from tests.helpers import SENTENCES, by, column, write_csv

pytestmark = pytest.mark.usefixtures("in_process")

GERMAN, ENGLISH = [SENTENCES[2][0], SENTENCES[3][0]], [SENTENCES[0][0], SENTENCES[1][0]]
OWN = "select concat_ws(' ', id, host, predicted, score) from corpus_predictions where model = 'own-labels'"
URL, WARC = (
    "https://site.example/1",
    {"warc-record-id": "p", "warc-target-uri": "https://site.example/1"},
)
LAYOUTS = {
    "OSCAR": {"warc_headers": WARC, "metadata": {"identification": {"label": "de", "prob": 0.5}}},
    "GlotCC": WARC | {"identification-language": "deu_Latn", "identification-prob": 0.5},
    "HPLT 1": {"id": "p", "url": URL, "document_lang": "de", "scores": [0.9], "prob": 0.5},
    "NeMo Curator": {"id": "p", "url": URL, "language": "[0.5, 'DE']"},
}


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_ids_hosts_and_own_labels_need_no_option(warehouse, layout, suffix):
    rows = [LAYOUTS[layout] | {"content": GERMAN[0]}]
    write_lines("c.jsonl", rows) if suffix == "jsonl" else pq.write_table(
        pa.Table.from_pylist(rows), "c.parquet"
    )
    warehouse.ingest("cld2", corpus=f"c.{suffix}")
    assert column(warehouse, OWN) == ["p site.example deu 0.5"]


def test_options_name_the_fields_of_any_other(warehouse):
    write_lines(
        "c.jsonl",
        [
            {
                "body": GERMAN[0],
                "key": "p",
                "from": {"page": URL},
                "guess": "de",
                "p": 0.5,
                "lang": "x",
            }
        ],
    )
    named = {"text": "body", "id": "key", "url": "from.page", "label": "guess", "score": "p"}
    options = {f"{role}_column": name for role, name in named.items()}
    with pytest.raises(LidwhError, match="--url-column is 'page', which"):
        warehouse.ingest("cld2", corpus="c.jsonl", **options | {"url_column": "page"})
    warehouse.ingest("cld2", corpus="c.jsonl", **options)
    warehouse.ingest("cld2+best_effort", corpus="c")
    assert column(warehouse, OWN) == ["p site.example deu 0.5"]
    warehouse.corpus_policy("c", "own-labels", threshold=0.5, out="p.json")
    assert lidwh.load_policy("p.json")(read_lines("c.jsonl")[0]).language == "deu"


def test_redpajamas_side_files_and_finewebs_rejects_are_left_out(warehouse, caplog):
    rows = [
        {"raw_content": x, "language": "de", "language_score": y}
        for x, y in zip(GERMAN, [0.55, 0.65], strict=True)
    ]
    write_lines("c/documents/2023-06/de_head.json.gz", rows)
    write_lines(
        "c/quality_signals/2023-06/de_head.signals.json.gz", [{"id": "0", "quality_signals": {}}]
    )
    Path("c/minhash").mkdir()
    pq.write_table(pa.table({"id": ["0"]}), "c/minhash/de_head.minhash.parquet")
    assert warehouse.ingest("cld2", corpus="c")[0].inferred == 2
    warehouse.corpus_policy("c", "own-labels", threshold=0.65, out="p.json")
    assert by(warehouse.corpus_filter("c", "p.json", "kept"), "language", "kept") == {"deu": 1}
    for subset in ("deu_Latn", "deu_Latn_removed"):
        write_lines(f"web/{subset}/train/0.jsonl", [{"text": f"{GERMAN[0]} {subset}"}])
    assert (
        warehouse.ingest("cld2", corpus="web")[0].inferred == 1
        and "_removed are left out" in caplog.text
    )
    assert warehouse.ingest("cld2", corpus="web/deu_Latn_removed")[0].inferred == 1


def test_madlads_line_breaks(warehouse):
    write_lines("c/de_clean_0000.jsonl.gz", rows := [{"text": "\\n".join([*GERMAN, *ENGLISH])}])
    warehouse.ingest("cld2+lines", corpus="c")
    [shares] = column(warehouse, "select shares from corpus_predictions")
    assert {x["label"]: x["share"] for x in shares} == pytest.approx(
        {"de": 0.5, "en": 0.5}, abs=0.03
    )
    warehouse.corpus_policy("c", otherwise="keep", out="p.json")
    warehouse.corpus_filter("c", "p.json", "kept")
    assert read_lines(next(Path("kept").glob("*/*.gz")))[0]["text"] == rows[0]["text"]


@pytest.mark.parametrize("name", ["de.txt", "de.txt.gz", "de.csv", "de.tsv"])
def test_plain_lines_and_tables_where_there_is_nothing_else(warehouse, name):
    texts = [f'{GERMAN[0]}, "ja"', ENGLISH[0], GERMAN[1]]
    Path("c").mkdir()
    Path("c/README.txt").write_text("About this folder")
    if ".txt" in name:
        write_lines(f"c/{name}", [f"{text}\r\n\n".encode() for text in texts])
    else:
        with Path("c", name).open("w", newline="") as file:
            writer = csv.writer(file, delimiter="\t" if ".tsv" in name else ";")
            writer.writerows([["URL", "Text"], *((URL, text) for text in texts)])
    assert warehouse.ingest("cld2", corpus="c")[0].inferred == 3
    assert len(warehouse.corpus_sample("c", languages="de")) == 2
    warehouse.corpus_policy("c", languages="de", threshold=0.5, out="p.json")
    warehouse.corpus_filter("c", "p.json", "kept")
    with (gzip.open if ".gz" in name else open)(f"kept/deu/{name}", "rt", newline="") as file:
        if ".txt" in name:
            assert file.read().splitlines() == texts[::2]
        else:
            rows = list(csv.DictReader(file, delimiter="\t" if ".tsv" in name else ","))
            assert [(x["Text"], x["lidwh_language"]) for x in rows] == [
                (x, "deu") for x in texts[::2]
            ]
            assert set(column(warehouse, "select host from corpus_predictions")) == {"site.example"}
    write_csv("c/index.csv", [("1", "2")], ["shard", "size"])
    write_lines("c/a.jsonl", [{"text": GERMAN[0]}])
    warehouse.ingest("cld2", corpus="c")
    assert column(warehouse, "select shard from corpus_predictions") == ["a.jsonl"]


@pytest.mark.parametrize("place", ["c", "c/a.warc.gz"])
def test_warc_gets_advice(warehouse, place):
    write_lines("c/a.warc.gz", [b"WARC/1.0\r\nWARC-Type: response\r\n"])
    with pytest.raises(LidwhError, match="WET files"):
        warehouse.ingest("cld2", corpus=place)


def test_own_labels_are_doubted_and_bounded(warehouse, caplog, monkeypatch):
    write_model()
    own = {"als": "gsw", "se": "sv", "de": "de", "klingonish": "en"}
    write_lines(
        "c/a.jsonl", [x | {"lang": raw} for raw, said in own.items() for x in pages(raw, 3, said)]
    )
    warehouse.ingest(MODEL, corpus="c")
    commands = [message.rpartition(": ")[2] for message in caplog.messages]
    start = "lidwh labels c --model own-labels --set"
    assert commands == [f"{start} als=gsw", f"{start} se=swe", f"{start} klingonish=LANGUAGE"]
    monkeypatch.setattr(updating, "MAX_LABELS", 10)
    write_lines("many/a.jsonl", [x | {"lang": f"page {n}"} for n, x in enumerate(pages("a"))])
    warehouse.ingest(MODEL, corpus="many")
    assert "over 10 different labels" in caplog.text
    assert column(
        warehouse, "select distinct model from corpus_predictions where corpus = 'many'"
    ) == ["m"]


def test_a_large_shard_shows_progress_and_resumes_within_itself(warehouse, monkeypatch):
    write_model()
    write_lines("c/a.jsonl", rows := pages("a", 40_000))
    monkeypatch.setattr(updating, "LARGE_SHARD_BYTES", 1000)
    predict, asked, shown = worker.predict_part, [], []

    def failing(model, texts, guesses):
        asked.append(len(texts))
        if len(asked) == 4:
            time.sleep(0.6)
            raise MemoryError
        return predict(model, texts, guesses)

    monkeypatch.setattr(worker, "predict_part", failing)
    with pytest.raises(LidwhError, match="MemoryError"):
        warehouse.ingest(
            MODEL, corpus="c", progress=lambda _, done, total: shown.append(done / total)
        )
    assert any(0.5 < share < 0.8 for share in shown)
    [log] = warehouse.path.glob("corpora/c-*/unfinished/*/answers.log")
    log.write_bytes(log.read_bytes()[:-5])  # As a kill leaves it.
    warehouse.ingest(MODEL, corpus="c")
    assert sum(asked[4:]) == len(rows) - sum(asked[:2])
    assert column(warehouse, "select count(*) from corpus_predictions where predicted = 'cym'") == [
        len(rows)
    ]
    assert not list(warehouse.path.glob("corpora/c-*/unfinished/*"))
