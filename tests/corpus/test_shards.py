"""Labelling and filtering shards: their layouts, and what breaks or changes."""

import glob
import gzip
import io
import json
import os
import random
import shutil
import signal
import subprocess
import time
from collections import Counter
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from datatrove.pipeline.readers import JsonlReader, ParquetReader
from warcio.archiveiterator import ArchiveIterator
from warcio.warcwriter import WARCWriter
from xopen import xopen

from lidwh import LidwhError
from tests.crawl import write_shards
from tests.helpers import SENTENCES, by, cli, cli_rows, column

TEXTS = [text for text, _ in SENTENCES]
URL = "https://Example.org:8080/a?b"


def documents(copies):
    return [{"id": f"d{n}", "text": f"{text} {n}"} for n, text in enumerate(TEXTS * copies)]


def write_lines(name, rows):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    with xopen(name, "wb") as file:
        file.writelines(x if isinstance(x, bytes) else json.dumps(x).encode() + b"\n" for x in rows)


def write_wet(name, texts=TEXTS, prefix="d"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    with Path(name).open("wb") as file:
        writer = WARCWriter(file, gzip=True)
        writer.write_record(writer.create_warcinfo_record(name, {"software": "a test"}))
        for n, text in enumerate(texts):
            headers = {
                "WARC-Record-ID": f"{prefix}{n}",
                "WARC-Identified-Content-Language": "fra,eng",
            }
            payload = io.BytesIO(text.encode())
            writer.write_record(
                writer.create_warc_record(URL, "conversion", payload, warc_headers_dict=headers)
            )


def write_layout(layout):
    rows = [{"id": f"d{n}", "text": text} for n, text in enumerate(TEXTS)]
    own = {"url": URL, "language": "fra", "language_script": "Latn", "language_score": 0.5}
    if layout == "datatrove":
        write_lines("c/a/00000.jsonl.gz", [row | {"metadata": own} for row in rows[:4]])
        as_text = json.dumps(own | {"language_score": "0.5"})
        write_lines("c/b/00000.jsonl.gz", [row | {"metadata": as_text} for row in rows[4:]])
        write_lines("c/logs/stats.json", [{"documents": 8}])
    elif layout == "fineweb2":
        Path("c").mkdir()
        pq.write_table(pa.Table.from_pylist([row | own for row in rows]), "c/000.parquet")
    elif layout == "hplt":
        write_lines(
            "c/1.jsonl.zst",
            [row | {"u": URL, "lang": ["fra_Latn", "x"], "prob": [0.5, 0]} for row in rows],
        )
    elif layout == "dolma":
        write_lines(
            "c/documents/a.json.gz", [row | {"source": "s", "metadata": own} for row in rows]
        )
        write_lines("c/attributes/a.json.gz", [{"id": "d0", "attributes": {}}])
    else:
        write_wet("c/x.warc.wet.gz")


def read_back(folder):
    """By other programs."""
    if any(Path(folder).rglob("*.wet.gz")):
        records = [
            (
                x.rec_headers["WARC-Record-ID"],
                (
                    x.content_stream().read().decode(),
                    x.rec_headers["Lidwh-Language"],
                ),
            )
            for path in Path(folder).rglob("*.gz")
            for x in ArchiveIterator(io.BytesIO(path.read_bytes()))
        ]
        assert len(dict(records)) == len(records)
        return dict(records)
    reader = ParquetReader if any(Path(folder).rglob("*.parquet")) else JsonlReader
    found = list(reader(str(Path(folder).absolute()))())
    assert len({x.id for x in found}) == len(found)
    return {x.id: (x.text, x.metadata.get("lidwh_language")) for x in found}


def keep_german_and_english(warehouse, name="c"):
    warehouse.corpus_policy(name, "cld2", languages=["de", "en"], threshold=0.5, out="p.json")


@pytest.mark.parametrize("layout", ["datatrove", "fineweb2", "hplt", "dolma", "wet"])
def test_each_layout_is_labelled_and_filtered_with_no_option(warehouse, layout):
    write_layout(layout)
    warehouse.ingest("cld2", corpus="c", workers=1)
    rows = warehouse.sql("from corpus_predictions order by model, id").to_pylist()
    assert [row["predicted"] for row in rows[:7]] == [
        "eng",
        "eng",
        "deu",
        "deu",
        "fra",
        "fra",
        "zho_Hans",
    ]
    assert {(row["model"], row["predicted"]) for row in rows[8:]} == {("own-labels", "fra")}
    assert {row["score"] for row in rows[8:]} == {None if layout == "wet" else 0.5}
    assert {row["host"] for row in rows} == {"example.org"}
    assert [row["bytes"] for row in rows[:8]] == [len(text.encode()) for text in TEXTS]
    assert not any(b"kettle" in path.read_bytes() for path in warehouse.path.rglob("*.parquet"))

    keep_german_and_english(warehouse)
    counts = warehouse.corpus_filter("c", "p.json", "kept", removed="rest", workers=1)
    assert by(counts, "language", "kept")["deu"] == 2
    assert sorted(os.listdir("kept")) == [".lidwh-manifest", "README.md", "deu", "eng"]  # noqa: PTH208
    assert read_back("kept/deu") == {f"d{n}": (TEXTS[n], "deu") for n in (2, 3)}
    assert sorted(read_back("rest")) == ["d4", "d5", "d6", "d7"]
    if layout != "wet":
        assert warehouse.ingest("cld2", corpus="kept")[0].inferred == 4
        own = "select distinct predicted from corpus_predictions where model = 'own-labels'"
        assert column(warehouse, own) == ["fra"]  # Its fields were kept.


def test_only_new_and_changed_shards_are_labelled(warehouse):
    write_shards("c", documents(3), 3)
    assert [warehouse.ingest("cld2", corpus="c")[0].inferred for _ in range(2)] == [24, 0]
    keep_german_and_english(warehouse)
    write_lines("c/00001.jsonl.gz", [{"text": TEXTS[2]}])
    write_lines("c/new.jsonl", [{"content": TEXTS[3]}, b"\n", {"id": 7, "text": TEXTS[0]}])
    with pytest.raises(
        LidwhError, match=r"(?s)00001.jsonl.gz: it has changed.*new.jsonl: it is not"
    ):
        warehouse.corpus_filter("c", "p.json", "kept")
    assert not list(Path("kept").rglob("00001*"))
    Path("c/00002.jsonl.gz").unlink()
    assert warehouse.ingest("cld2", corpus="c")[0].inferred == 3
    ids = "select id from corpus_predictions where shard <> '00000.jsonl.gz' order by id"
    assert column(warehouse, ids) == ["00001.jsonl.gz/0", "7", "new.jsonl/0"]
    with duckdb.connect(warehouse.path / "lidwh.duckdb") as shell:
        assert shell.sql("select sum(documents) from corpus_languages").fetchall() == [(11,)]


def test_broken_shards_and_lines_are_named_and_stop_nothing(warehouse):
    write_shards("c", documents(100), 2)
    Path("c/00001.jsonl.gz").write_bytes(Path("c/00001.jsonl.gz").read_bytes()[:-500])
    odd = b'{"id": "odd", "text": "' + TEXTS[2].encode() + b' \\ud800", "x": NaN}\n'
    write_lines(
        "c/lines.jsonl", [b"\xef\xbb\xbf" + odd, b"{oops\n", {"id": 1}, b'{"text": "\xff"}\n']
    )
    write_lines("c/other.jsonl", [{"body": "no text"}])
    write_wet("c/cut.warc.wet.gz")
    Path("c/cut.warc.wet.gz").write_bytes(Path("c/cut.warc.wet.gz").read_bytes()[:-150])
    message = cli("ingest", "-m", "cld2", "--corpus", "c", status=1).stderr
    for part in (
        "4 of the 5 shards",
        "00001.jsonl.gz:",
        "3 in all: 2, 3, 4",
        "--text-column",
        "cut.warc",
    ):
        assert part in message
    assert "3 in all" in cli("ingest", "-m", "cld2", "--corpus", "c", status=1).stderr
    [row] = cli_rows("corpus", "list")
    assert (row["documents"], row["broken_lines"], row["labelled_shards"]) == (401, 3, 2)
    keep_german_and_english(warehouse)
    cli("corpus", "filter", "c", "--policy", "p.json", "--out", "k", "--removed", "r", status=1)
    assert Path("k/deu/lines.jsonl").read_bytes().startswith(odd[:-2] + b',"lidwh_language":"deu"')
    assert Path("r/broken/lines.jsonl").read_bytes().count(b"\n") == 3


def test_the_filter_writes_over_nothing_but_its_own_files(warehouse):
    write_shards("data/c", documents(2), 2)
    warehouse.ingest("cld2", corpus="data/c")
    keep_german_and_english(warehouse)
    write_lines("used/mine.jsonl", [{}])
    for out in ("data/c", "data/c/kept", "data", "used", "lidwh-data/runs/x"):
        with pytest.raises(LidwhError, match=r"not overlap the corpus|other files|warehouse's own"):
            warehouse.corpus_filter("c", "p.json", out)
    first = warehouse.corpus_filter("c", "p.json", "kept")
    shutil.rmtree("kept/deu")
    assert warehouse.corpus_filter("c", "p.json", "kept") == first
    assert len(read_back("kept")) == 8
    warehouse.corpus_policy("c", languages=["fr"], threshold=0.5, out="p.json", overwrite=True)
    with pytest.raises(LidwhError, match="other files"):
        warehouse.corpus_filter("c", "p.json", "kept")
    with pytest.raises(LidwhError, match="is an input"):
        warehouse.export("data/c/00000.jsonl.gz", query="select 1", overwrite=True)


def test_summaries(warehouse):
    rows = [x | {"metadata": {"dump": f"v{n // 8}"}} for n, x in enumerate(documents(2))]
    write_lines("c/a.jsonl", [*rows, {"text": f"{TEXTS[2]}\n{TEXTS[3]}\n{TEXTS[0]}"}])
    scores = iter(range(1000))
    warehouse.ingest(
        ["cld2+lines", {"en": lambda _: ("en", next(scores) / 100)}], corpus="c/*.jsonl"
    )
    [row] = warehouse.corpus_summary("c", "en").to_pylist()
    assert [row[x] for x in ("documents", "score_p10", "score_median", "score_p90")] == [
        17,
        0.01,
        0.08,
        0.15,
    ]
    assert by(warehouse.corpus_summary("c", "cld2+lines"), "language", "mixed")["deu"] == 1
    for field in ("dump", "metadata.dump"):
        table = warehouse.corpus_summary("c", "cld2+lines", by=field, languages=["German"])
        assert by(table, field, "documents") == {"v0": 2, "v1": 2, None: 1}
    assert by(warehouse.corpus_summary("c", "en", by="shard"), "shard", "documents") == {
        "a.jsonl": 17
    }
    differ = warehouse.corpus_summary("c", "en", against="cld2+lines")
    assert by(differ, "other_language", "documents") == {"deu": 5, "fra": 4, "zho_Hans": 2, None: 2}
    with pytest.raises(LidwhError, match="has the field 'dumb'"):
        warehouse.corpus_summary("c", by="dumb")
    assert "lidwh corpus" in cli("languages", "-d", "c", status=1).stderr


def kill_midway(command, progress, shards):
    """Kill a command and its workers once it has done so many shards. Return whether it ran still."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(["lidwh", *command.split()], start_new_session=True, **quiet) as process:
        while process.poll() is None and progress() < shards:
            time.sleep(0.002)
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
    assert process.returncode in (0, -signal.SIGKILL)
    return process.returncode != 0


@pytest.mark.parametrize("kills", [2, pytest.param(50, marks=pytest.mark.heavy)])
def test_kills_lose_and_double_no_document(warehouse, kills):
    """Each of the two commands is killed so many times, before it has done every shard."""
    write_shards("c", rows := documents(2000), 40)  # Each has one language, and gives one file.
    ids, draw, landed = sorted(x["id"] for x in rows), random.Random(0), Counter()

    def interrupted(command, pattern):
        def progress():
            return len(glob.glob(pattern))  # noqa: PTH207 - it bears a folder that vanishes

        for shards in sorted(draw.sample(range(1, 30), 2)):
            has_landed = kill_midway(command, progress, max(shards, progress() + 1))
            landed[command] += has_landed and progress() < 40
        return 40 - progress()

    for _ in range(kills):
        for folder in ("lidwh-data", "kept", "rest"):
            shutil.rmtree(folder, ignore_errors=True)
        Path("p.json").unlink(missing_ok=True)
        ingest = "ingest -m cld2 --corpus c --workers 2"
        lacking = interrupted(ingest, "lidwh-data/corpora/c-*/runs/*/shards/*.parquet")
        assert warehouse.ingest("cld2", corpus="c")[0].inferred == lacking * len(rows) // 40
        assert sorted(column(warehouse, "select id from corpus_predictions")) == ids
        keep_german_and_english(warehouse)
        filtering = "corpus filter c --policy p.json --out kept --removed rest --workers 2"
        interrupted(filtering, "[kr]*/*/*.gz")
        warehouse.corpus_filter("c", "p.json", "kept", removed="rest")
        files = [path for x in ("kept", "rest") for path in Path(x).glob("*/*")]
        lines = [line for path in files for line in gzip.decompress(path.read_bytes()).splitlines()]
        assert sorted(json.loads(line)["id"] for line in lines) == ids
        if min(landed.values()) >= kills:
            return
    pytest.fail(f"Too few kills landed: {landed}")


def test_predict_reads_the_text_field():
    write_lines("a.jsonl.gz", [{"id": TEXTS[0] * 3, "text": TEXTS[2]}])
    [row] = cli_rows("predict", "--file", "a.jsonl.gz")
    assert (row["language"], row["text"]) == ("deu", TEXTS[2])


def test_questions_on_a_dataset_with_no_gold_say_so():
    write_lines("bare.jsonl", [{"text": text, "language": None} for text in TEXTS])
    result = cli("ingest", "-m", "cld2", "-m", "pyfranc", "-d", "bare.jsonl")
    assert result.stdout == "" and "no gold labels" in result.stderr
    for command in ("leaderboard", "errors -m cld2", "compare cld2 pyfranc", "recommend"):
        result = cli(*command.split(), status=1)
        assert result.stdout == "" and "no gold labels" in result.stderr
