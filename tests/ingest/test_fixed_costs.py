"""An ingest does no needless work, and its shortcuts change no result."""

import os
import random
import re
import signal
import subprocess
import sys
import unicodedata
from pathlib import Path

import duckdb
import gflanguages
import psutil
import pytest
import regex

import lidwh
from lidwh.ingest.datasets import udhr_excerpts
from lidwh.predictors.preprocess import preprocess
from lidwh.warehouse.database.sql_files import read_sql
from tests.helpers import SENTENCES, cli, column, write_csv
from tests.ingest.test_reliability import parts, start, survivors, wait_until

MANY = [(f"{text} {n}", label) for n in range(4000) for text, label in SENTENCES]


def test_a_few_texts_need_no_worker_unless_one_is_asked_for(warehouse, sentences, monkeypatch):
    monkeypatch.setattr("lidwh.ingest.pool.process_pool", None)
    assert warehouse.ingest(["cld2", "pyfranc"], sentences)[1].inferred == 8
    with pytest.raises(TypeError):
        warehouse.ingest("cld2+best_effort", sentences, workers=1)


@pytest.mark.skipif(sys.platform != "linux", reason="Workers are forked only on Linux")
@pytest.mark.parametrize("killed", ["the parent", "a worker"])
def test_forked_workers_hold_no_lock_and_outlive_nothing(warehouse, killed, monkeypatch):
    monkeypatch.delenv("OPENBLAS_NUM_THREADS")
    command = ("ingest", "-m", "pyfranc", "-d", write_csv("many.csv", MANY), "--workers", 2)
    process = start(*command)
    wait_until(lambda: parts(warehouse) > 0)
    parent = psutil.Process(process.pid)
    workers = parent.children()
    assert [each.cmdline() for each in workers] == [parent.cmdline()] * 2
    assert not [x for each in workers for x in each.open_files() if "lidwh-data" in x.path]
    os.kill(process.pid if killed == "the parent" else workers[0].pid, signal.SIGKILL)
    assert ("a worker crashed" in process.communicate(timeout=60)[1]) == (killed == "a worker")
    wait_until(lambda: not survivors(process.pid))
    assert "from an unfinished run" in cli(*command).stderr
    assert column(warehouse, "select count(*) from predictions") == [len(MANY)]


def test_an_unchanged_file_is_not_read_again_and_any_change_is(warehouse, sentences, monkeypatch):
    warehouse.ingest(["cld2", "pyfranc"], sentences)
    with monkeypatch.context() as patch:
        patch.setattr("lidwh.ingest.prepare.Source", None)
        before = warehouse.compare("cld2", "pyfranc").macro_f1_a
    stamp = sentences.stat()
    sentences.write_bytes(sentences.read_bytes().replace(b",de", b",nl"))
    os.utime(sentences, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    assert warehouse.compare("cld2", "pyfranc").macro_f1_a < before


def test_a_new_file_in_a_datasets_folder_is_seen(warehouse):
    write_csv("folder/a.csv", SENTENCES[:4])
    warehouse.ingest(["cld2", "pyfranc"], "folder")
    write_csv("folder/b.csv", SENTENCES[4:])
    warehouse.compare("cld2", "pyfranc")
    assert column(warehouse, "select samples from leaderboard") == [8, 8]


def test_a_second_score_opens_no_database_and_sees_nothing_of_the_first(monkeypatch):
    assert lidwh.score(["en", "de"], ["en", "en"]).accuracy == 0.5
    monkeypatch.setattr("lidwh.warehouse.database.sessions.open_duckdb", None)
    second = lidwh.score(["fr", "nl", "nl"], ["fr", "nl", "nl"])
    assert second.accuracy == 1 and sorted(second.languages["language"].to_pylist()) == [
        "fra",
        "nld",
    ]


def test_a_process_that_is_forked_after_a_score_can_score():
    Path("job.py").write_text(
        "import multiprocessing, lidwh\n"
        "def score(label): return lidwh.score(['en', 'de'], ['en', label]).accuracy\n"
        "score('en')\n"
        "with multiprocessing.get_context('fork').Pool(1) as pool: print(pool.map(score, ['de', 'fr']))"
    )
    assert subprocess.check_output([sys.executable, "job.py"], timeout=60) == b"[1.0, 0.5]\n"


def odd_texts(count):
    generator = random.Random(0)
    pool = (
        "aZ ß İΣσς.,1٣\t\n\r\0\x1c\x85\xa0\u2003\u2028\u200b\u0301\u0483й_中😀\u212b\u1100\u1161é"
    )
    return ["".join(generator.choices(pool, k=generator.randrange(12))) for _ in range(count)]


def test_cleaning_a_column_is_cleaning_each_text():
    def clean(text):
        kept = regex.sub(r"\d|[^\p{Word}\p{Zs}]", "", text.strip().lower().replace("\n", " "))
        return re.sub(r"\s\s+", " ", kept)

    texts = [*odd_texts(3000), "lone \ud800"]
    assert preprocess(texts, ["openlid"]) == list(map(clean, texts))
    assert [preprocess([x], ["openlid"])[0] for x in texts] == list(map(clean, texts))
    assert preprocess([], ["openlid"]) == []


def test_sql_normalises_texts_as_python_does():
    every = [chr(code) + mark for code in range(1, 0x2100) for mark in ("", "a", "\u0301")]
    texts = [*every, *odd_texts(1000)]
    with duckdb.connect() as connection:
        connection.execute(read_sql("staging/text_key").text)
        [(found,)] = connection.execute("select [nfc(x) for x in ?]", [texts]).fetchall()
    assert found == [unicodedata.normalize("NFC", text) for text in texts]


def test_the_excerpts_are_read_as_their_own_library_reads_them():
    found = {entry["id"]: entry for entry in udhr_excerpts._entries()}
    known = gflanguages.LoadLanguages()
    assert found.keys() == known.keys()
    for key, entry in known.items():
        own = {name: getattr(entry, name) for name in ("language", "script")}
        own |= {x: getattr(entry.sample_text, x) for x in ("note", *udhr_excerpts._SAMPLES)}
        assert {name: found[key][name] for name in own} == own
        assert (found[key]["historical"] == "true") == entry.historical
        assert bool(found[key]["source"]) == bool(entry.source)
        assert int(found[key]["population"] or 0) == entry.population
        assert bool(found[key]["base"]) == bool(entry.exemplar_chars.base)


def test_an_ingest_on_this_machine_loads_nothing_for_a_cluster(sentences):
    traced = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    imports = cli("ingest", "-m", "cld2", "-d", sentences, env=traced).stderr.split()
    assert "duckdb" in imports and not {"asyncio", "distributed"} & set(imports)
