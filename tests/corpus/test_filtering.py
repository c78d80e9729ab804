"""The filter's folder holds what the policy keeps of the corpus as it is, and touches nothing else."""

import json
import os
import random
import shutil
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import lidwh
from lidwh import LidwhError, Warehouse
from lidwh.corpus import splitting
from tests.corpus.helpers import (
    MODEL,
    files_in,
    pages,
    read_lines,
    repack,
    write_lines,
    write_model,
)
from tests.helpers import by, cli, full_disk

pytestmark = pytest.mark.usefixtures("in_process")


def label(warehouse, corpus="c", policy="p.json", **options):
    write_model()
    warehouse.ingest(MODEL, corpus=corpus)
    name = corpus.partition("=")[0]
    warehouse.corpus_policy(name, "m", threshold=0.5, out=policy, overwrite=True, **options)


def kept(warehouse, out="kept", **options):
    return by(warehouse.corpus_filter("c", "p.json", out, **options), "language", "kept")


@pytest.fixture
def filtered(warehouse):
    write_lines("c/a.jsonl", pages("a"))
    write_lines("c/sub/b.jsonl", [*pages("b"), *pages("b", 5, "so"), *pages("b", 3, score=0.1)])
    label(warehouse)
    assert kept(warehouse, removed="rest") == {"cym": 40, "som": 5}
    return warehouse


def test_a_users_own_files_are_left_alone(filtered):
    shutil.copytree("kept/cym", "kept/cym_reviewed")
    write_lines("kept/cym/notes.jsonl", [{}])
    reviewed = files_in("kept/cym_reviewed")
    write_lines("c/a.jsonl", pages("new", 2))
    shutil.rmtree("c/sub")
    filtered.ingest(MODEL, corpus="c")
    assert kept(filtered) == {"cym": 2}
    assert files_in("kept/cym_reviewed") == reviewed
    assert files_in("kept/cym").keys() == {"a.jsonl", "notes.jsonl"}

    write_lines("c/notes.jsonl", pages("notes"))
    filtered.ingest(MODEL, corpus="c")
    with pytest.raises(LidwhError, match=r"notes\.jsonl is in the way"):
        kept(filtered)
    assert read_lines("kept/cym/notes.jsonl") == [{}]


def test_an_edited_file_is_refused_and_a_copied_folder_is_not(filtered):
    shutil.copytree("kept", "copy", copy_function=shutil.copy)
    assert kept(filtered, "copy") == {"cym": 40, "som": 5}
    path = Path("kept/cym/a.jsonl")
    path.write_bytes(edited := path.read_bytes().replace(b"wrong", b"fixed"))
    with pytest.raises(LidwhError, match="changed since the filter wrote it"):
        kept(filtered)
    assert path.read_bytes() == edited


@pytest.mark.parametrize("name", ["other", "c"])
def test_another_corpuss_output_is_refused(filtered, name):
    write_lines("elsewhere/a.jsonl", pages("x"))
    label(other := Warehouse("second"), f"{name}=elsewhere", "q.json")
    shutil.rmtree("kept")
    other.corpus_filter(name, "p.json", "kept")
    before = files_in("kept")
    for folder in ("kept", "rest"):
        with pytest.raises(LidwhError, match="holds other files"):
            kept(filtered, folder)
    assert files_in("kept") == before
    Path("kept/README.md").unlink()
    shutil.rmtree("kept/cym")  # As `rm -r kept/*` does, which leaves the manifest.
    assert kept(filtered) == {"cym": 40, "som": 5}


def test_a_manifest_reaches_no_file_outside_its_folder(filtered):
    manifest = Path("kept/.lidwh-manifest")
    manifest.write_bytes(manifest.read_bytes().replace(b'"som":{', b'"../":{'))
    with pytest.raises(LidwhError, match="holds other files"):
        kept(filtered)


@pytest.mark.parametrize("is_ingested", [True, False])
def test_no_document_outlives_its_shard(filtered, is_ingested):
    repack("c/a.jsonl", "c/renamed.jsonl.gz")
    shutil.rmtree("c/sub")
    if is_ingested:
        shutil.move("c", "moved")
        filtered.ingest(MODEL, corpus="c=moved")
    assert kept(filtered, removed="rest") == {"cym": 20}
    assert files_in("kept").keys() == {"README.md", "cym", "cym/renamed.jsonl.gz"}
    assert not files_in("rest")
    assert len(read_lines("kept/cym/renamed.jsonl.gz")) == 20


def test_a_sample_of_a_shard_that_moved_advises_the_ingest_that_mends_it(filtered):
    repack("c/a.jsonl", "c/a.jsonl.gz")
    with pytest.raises(LidwhError, match=r"(?s)a\.jsonl.*ingest the corpus again"):
        filtered.corpus_sample("c")
    filtered.ingest(MODEL, corpus="c")
    assert len(filtered.corpus_sample("c")) == 48


def test_a_shard_that_changed_after_a_filter_is_refused_until_it_is_labelled(filtered):
    write_lines("c/a.jsonl", pages("a")[:-1])
    with pytest.raises(LidwhError, match=r"(?s)a\.jsonl: it has changed.*lidwh ingest") as error:
        kept(filtered)
    assert not Path("kept/cym/a.jsonl").exists()
    cli(*str(error.value).rpartition("lidwh ")[2].split())
    assert kept(filtered) == {"cym": 39, "som": 5}
    write_lines("c/a.jsonl", [x | {"licence": "none"} for x in pages("a")])  # The texts are known.
    assert kept(filtered)["cym"] == 40 and read_lines("kept/cym/a.jsonl")[0]["licence"] == "none"


def test_the_output_cannot_lie_in_a_linked_folder_of_the_corpus(warehouse):
    write_lines("disk/a.jsonl", pages("a"))
    Path("c").mkdir()
    Path("c/linked").symlink_to("../disk")
    label(warehouse)
    with pytest.raises(LidwhError, match="not overlap the corpus"):
        kept(warehouse, "disk/kept")


def test_a_threshold_holds_for_a_language_that_arrives_later(warehouse):
    write_lines("c/a.jsonl", pages("a"))
    label(warehouse)
    warehouse.corpus_policy("c", rule="fineweb2", out="rule.json")
    warehouse.corpus_policy("c", threshold=0.5, languages="cy", out="welsh.json")
    write_lines(
        "c/later.jsonl", [x for score in (0.4, 0.6, 0.95) for x in pages("b", 1, "fr", score)]
    )
    warehouse.ingest(MODEL, corpus="c")
    for policy, french in {"p.json": 2, "rule.json": 1, "welsh.json": 0}.items():
        assert (
            by(warehouse.corpus_filter("c", policy, policy[:-5]), "language", "kept")["fra"]
            == french
        )
    assert lidwh.load_policy("p.json")("fr 0.6").language == "fra"


def test_a_named_language_need_not_have_arrived(warehouse):
    write_lines("c/a.jsonl", [{"text": "The kettle is still warm, so somebody was here."}])
    warehouse.ingest("cld2", corpus="c")
    table = warehouse.corpus_policy("c", threshold=0.5, languages=["en", "fr"], out="p.json")
    assert by(table, "language", "documents") == {"eng": 1, "fra": 0}
    assert json.loads(Path("p.json").read_text())["thresholds"] == {"en": 0.5, "fr": 0.5}


def test_a_threshold_must_be_on_the_scale_of_the_scores(filtered):
    for threshold in (65, -1, float("nan"), float("inf")):
        with pytest.raises(LidwhError, match="between 0 and 1"):
            filtered.corpus_policy("c", threshold=threshold)
    write_lines("c/percent.jsonl", pages("p", score=70))
    filtered.ingest(MODEL, corpus="c")
    filtered.corpus_policy("c", threshold=65, out="p.json", overwrite=True)
    assert kept(filtered, "again")["cym"] == 20


def test_json_keeps_every_byte_through_two_filters(warehouse):
    fields = r'"n": [1.10, 1e400, 123456789012345678901234567890, -0, NaN],"s":"\ud800é\"}"'
    line = f'{{"text": "cy 0.9","metadata": {{"lidwh_language": "x"}},{fields}}}'
    write_lines("c/a.jsonl", [line.encode()])
    label(warehouse)
    kept(warehouse)
    label(warehouse, "again=kept")
    warehouse.corpus_filter("again", "p.json", "twice")
    once = Path("kept/cym/a.jsonl").read_text()
    assert once.startswith(line[:-1]) and Path("twice/cym/cym/a.jsonl").read_text() == once


def write_parquet(columns, **options):
    Path("c").mkdir()
    texts = columns.pop("text", ["cy 0.9"] * 6)
    pq.write_table(pa.table({"text": texts} | columns), "c/a.parquet", row_group_size=2, **options)


@pytest.mark.parametrize(
    "times",
    [
        pa.array([datetime(9999, 12, 31), datetime(1, 1, 1), None] * 2, pa.timestamp("us")),
        pa.array([1_700_000_000_123_456_789, 0, None] * 2, pa.timestamp("ns")),
    ],
)
def test_int96_times_stay_as_they_were(warehouse, times):
    columns = {"until": times, "nested": pa.StructArray.from_arrays([times], ["at"])}
    write_parquet(dict(columns), use_deprecated_int96_timestamps=True, store_schema=False)
    label(warehouse)
    kept(warehouse)
    assert pq.read_table("kept/cym/a.parquet").select(list(columns)) == pa.table(columns)


def test_views_and_nested_dictionaries_are_kept(warehouse):
    words = pa.array(list("abcabc")).dictionary_encode()
    write_parquet(
        {
            "text": pa.array(["cy 0.9"] * 6, pa.string_view()),
            "metadata": pa.StructArray.from_arrays([words], ["source"]),
            "tags": pa.ListArray.from_arrays(range(7), words),
            "raw": pa.array([[b"x"]] * 6, pa.list_(pa.binary_view())),
        }
    )
    label(warehouse)
    kept(warehouse)
    written = duckdb.sql("select text, metadata, tags, raw from 'kept/cym/a.parquet'").fetchall()
    assert written == duckdb.sql("from 'c/a.parquet'").fetchall()


@pytest.mark.parametrize("name", ["a.jsonl.zst", "a.parquet"])
def test_what_waits_on_disk_keeps_its_order(warehouse, monkeypatch, name):
    rows = [{"text": f"{('cy', 'so')[n % 2]} 0.9 {n}"} for n in range(45_000)]
    Path("c").mkdir()
    is_parquet = name.endswith("parquet")
    pq.write_table(pa.Table.from_pylist(rows), f"c/{name}") if is_parquet else write_lines(
        f"c/{name}", rows
    )
    label(warehouse)
    monkeypatch.setattr(splitting, "_MOST_WAITING_BYTES", 1_000_000)
    kept(warehouse)
    found = (
        pq.read_table(f"kept/som/{name}").to_pylist()
        if is_parquet
        else read_lines(f"kept/som/{name}")
    )
    assert [row["text"] for row in found] == [row["text"] for row in rows[1::2]]


PEAK = """
import resource, subprocess, sys
resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def test_many_labels_need_few_open_files_and_one_compressor(warehouse):
    write_lines("c/a.jsonl.xz", [{"text": f"label{n // 2} 0.{n % 2 * 9}"} for n in range(200)])
    label(warehouse)
    command = [
        "lidwh",
        "corpus",
        "filter",
        "c",
        "--policy",
        "p.json",
        "--out",
        "k",
        "--removed",
        "r",
    ]
    kilobytes = int(subprocess.check_output([sys.executable, "-c", PEAK, *command]))
    assert len(list(Path().glob("[kr]/*/a.jsonl.xz"))) == 200
    assert kilobytes < 700_000 or sys.platform != "linux"  # An open one takes over 10 MB.


def test_a_full_disk_stops_the_filter_and_the_same_command_goes_on(filtered):
    write_lines(
        "c/large.jsonl", [{"text": f"cy 0.9 {random.Random(n).random()}"} for n in range(999)]
    )
    filtered.ingest(MODEL, corpus="c")
    message = cli(
        *("corpus", "filter", "c", "--policy", "p.json", "--out", "new"),
        status=1,
        **full_disk(20_000),
    ).stderr
    assert "too large" in message and "ingest" not in message
    assert sorted(os.listdir("new")) == [".lidwh-manifest", "cym"]  # noqa: PTH208
    assert kept(filtered, "new") == kept(filtered, "fresh")
    assert files_in("new") == files_in("fresh")
