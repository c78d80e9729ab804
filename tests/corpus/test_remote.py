"""Corpora on web servers, in S3 and on the hub, and the whole job on a cluster."""

import gzip
import json
import shutil
import struct
import subprocess
import sys
from pathlib import Path

import boto3
import pytest
from moto.server import ThreadedMotoServer

from lidwh import LidwhError
from lidwh.corpus import downloads
from lidwh.corpus.listing import stored_location
from tests.corpus.test_shards import (
    TEXTS,
    documents,
    keep_german_and_english,
    read_back,
    write_layout,
    write_lines,
    write_wet,
)
from tests.helpers import ROOT, by, cli, cli_rows, column
from tests.mock_crawl import MockCrawl

LIST = "crawl-data/CC-MAIN-2026-51/wet.paths.gz"


@pytest.fixture
def pauses(in_process, monkeypatch):
    """They are noted, and not waited for."""
    monkeypatch.setattr(downloads, "wait", lambda seconds, *_: taken.append(seconds))
    monkeypatch.setattr(downloads, "_answering", set())
    return (taken := [])


def write_common_crawl(shards, copies):
    """Return the ids of its documents."""
    paths = [f"{Path(LIST).parent}/segments/{n % 3}/wet/{n:05}.warc.wet.gz" for n in range(shards)]
    for number, path in enumerate(paths):
        texts = [f"{text} {number} {n}" for n in range(copies) for text in TEXTS]
        write_wet(f"site/{path}", texts, f"s{number}-")
    Path("site", LIST).write_bytes(gzip.compress("\n".join(paths).encode()))
    return sorted(f"s{x}-{n}" for x in range(shards) for n in range(copies * len(TEXTS)))


@pytest.mark.parametrize("knows_ranges", [True, False])
def test_a_busy_server_that_drops_connections(warehouse, pauses, caplog, knows_ranges):
    caplog.set_level("INFO")
    ids = write_common_crawl(12, 20)
    with MockCrawl("site", faults=0.3) as server:
        server.knows_ranges = knows_ranges
        [first] = warehouse.ingest("cld2", corpus=f"c={server.url}/{LIST}", shards=4, seed=1)
        assert first.inferred == len(ids) // 3
        assert warehouse.ingest("cld2", corpus="c")[0].inferred == 0  # The sample holds.
        assert warehouse.ingest("cld2", corpus="c", shards=0)[0].inferred == 2 * first.inferred
        assert (
            sorted(column(warehouse, "select id from corpus_predictions where model = 'cld2'"))
            == ids
        )
        whole = [
            x for x in server.requests if x[0] == "GET" and "wet/" in x[1] and not (x[2] or x[3])
        ]
        assert len(whole) == 12 and min(pauses) >= 1
        assert len(warehouse.corpus_sample("c", "cld2", languages="de", rows=30)) == 30
        keep_german_and_english(warehouse)
        caplog.clear()
        warehouse.corpus_filter("c", "p.json", "kept", removed="rest")
    size = sum(path.stat().st_size for path in Path("site").rglob("*.wet.gz"))
    assert f"Downloading 12 shards, up to {size:,} bytes." in caplog.messages
    assert sorted([*read_back("kept"), *read_back("rest")]) == ids


def test_lists_and_single_addresses(warehouse, pauses):
    write_lines("site/a/1.jsonl.zst", documents(1))
    write_lines("site/b/2.jsonl", documents(2))
    write_layout("fineweb2")
    shutil.copy("c/000.parquet", "site/b")

    def ingested(place, **options):
        return warehouse.ingest(
            "cld2", corpus=f"n{len(list(warehouse.path.glob('corpora/*')))}={place}", **options
        )[0].inferred

    with MockCrawl("site") as server:
        names = ["a/1.jsonl.zst", "b/2.jsonl", "b/000.parquet"]
        Path("site/deu.map").write_text(
            "\ufeff" + "".join(f"{server.url}/{x}\r\n\r\n" for x in [*names, names[0]])
        )
        Path("paths.txt").write_text("\n".join(names))
        assert ingested(f"{server.url}/deu.map") == ingested("site/deu.map") == 32
        assert ingested("paths.txt", base=server.url) == ingested("paths.txt", base="site") == 32
        assert ingested(f"{server.url}/b/000.parquet") == 8
        Path("site/local.map").write_text(f"file://{Path('site/b/2.jsonl').absolute()}")
        Path("gap.map").write_text(f"{server.url}/b/2.jsonl\n{server.url}/b/3.jsonl")
        for place, cause in [
            ("paths.txt", "name that with --base"),
            (f"{server.url}/a/", "folders cannot be listed"),
            (f"{server.url}/local.map", "mixes places"),
            (f"{server.url}/none.map", "404"),
            ("gap.map", "(?s)Everything else is stored.*3.jsonl: the server answered HTTP 404"),
        ]:
            with pytest.raises(LidwhError, match=cause):
                ingested(place)
    assert not pauses


def test_a_refusal_or_a_dead_server_stops_at_the_first_shards(warehouse, pauses):
    write_common_crawl(30, 1)
    shutil.copy(Path("site", LIST), ".")
    with MockCrawl("site") as server:
        server.refuses = True
        with pytest.raises(LidwhError, match="HTTP 403"):
            warehouse.ingest("cld2", corpus="c=wet.paths.gz", base=server.url)
        assert sum(request[0] == "GET" for request in server.requests) <= 4
    with pytest.raises(LidwhError, match="cannot be fetched"):
        warehouse.ingest("cld2", corpus="c=wet.paths.gz", base=server.url)
    assert len(pauses) <= 5 * len(downloads.PAUSES)


def test_a_file_that_changes_during_a_break_is_not_spliced(pauses):
    write_lines("site/a.jsonl", documents(50))
    with MockCrawl("site") as server, downloads.Download(f"{server.url}/a.jsonl") as file:
        file.read(10)
        write_lines("site/a.jsonl", documents(51))
        with pytest.raises(LidwhError, match="changed on the server"):
            file._resume()


def test_credentials_stay_out_of_an_address():
    assert stored_location("abfs://pages@account.dfs.core.windows.net/v1/").endswith("/v1")
    for address in ("abfs://pages:key@account/v1", "s3://me@bucket/v1", "abfs://a@b/v1?sig=key"):
        with pytest.raises(LidwhError, match="no credentials"):
            stored_location(address)


def write_awkward_shards(folder):
    """Plain JSON Lines, and Zstandard behind a skippable frame, as pzstd writes it."""
    write_lines(f"{folder}/0.jsonl", documents(1))
    write_lines(
        packed := Path(f"{folder}/1.jsonl.zst"), [x | {"id": f"z{x['id']}"} for x in documents(1)]
    )
    content = packed.read_bytes()
    packed.write_bytes(struct.pack("<3I", 0x184D2A50, 4, len(content)) + content)
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_s3_is_read_and_written(warehouse, in_process, monkeypatch):
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    settings = {"ACCESS_KEY_ID": "a", "SECRET_ACCESS_KEY": "b", "DEFAULT_REGION": "us-east-1"}
    settings |= {"ENDPOINT_URL": f"http://127.0.0.1:{server.get_host_and_port()[1]}"}
    for name, value in (settings | {"EC2_METADATA_DISABLED": "true"}).items():
        monkeypatch.setenv(f"AWS_{name}", value)

    def keys():
        listed = client.list_objects_v2(Bucket="crawl", Prefix="out/")["Contents"]
        return {each["Key"][4:]: each["LastModified"] for each in listed}

    try:
        (client := boto3.client("s3")).create_bucket(Bucket="crawl")
        for name, content in write_awkward_shards("local").items():
            client.put_object(Bucket="crawl", Key=f"v1/c/{name}", Body=content)
        assert warehouse.ingest("cld2", corpus="s3://crawl/v1/c/")[0].inferred == 16
        keep_german_and_english(warehouse)
        cli(
            "corpus", "filter", "c", "--policy", "p.json", "--out", "s3://crawl/out", "--workers", 1
        )
        files = {f"{x}/{y}" for x in ("deu", "eng") for y in ("0.jsonl", "1.jsonl.zst")}
        assert keys().keys() == {".lidwh-manifest", "README.md", *files}
        lines = client.get_object(Bucket="crawl", Key="out/deu/0.jsonl")["Body"].read().splitlines()
        assert [json.loads(line)["id"] for line in lines] == ["d2", "d3"]

        client.put_object(Bucket="crawl", Key="v1/c/0.jsonl", Body=b'{"text": ""}')
        assert warehouse.ingest("cld2", corpus="c=s3://crawl/v1/c/*.jsonl*")[0].inferred == 1
        warehouse.ingest("cld2", corpus="c=s3://crawl/v1/c")
        before = keys()
        assert (
            by(warehouse.corpus_filter("c", "p.json", "s3://crawl/out/"), "language", "kept")["deu"]
            == 2
        )
        assert before.keys() - keys().keys() == {"deu/0.jsonl", "eng/0.jsonl"}
        assert keys()["deu/1.jsonl.zst"] == before["deu/1.jsonl.zst"]
        client.put_object(Bucket="crawl", Key="out/deu/1.jsonl.zst", Body=b"mine")
        for place, cause in [
            ("crawl/out", "changed since"),
            ("crawl/v1", "must not overlap"),
            ("none/x", "bucket"),
        ]:
            with pytest.raises(LidwhError, match=cause):
                warehouse.corpus_filter("c", "p.json", f"s3://{place}")
        with pytest.raises(LidwhError, match="Cannot list"):
            warehouse.ingest("cld2", corpus="s3://none/x")
    finally:
        server.stop()


def test_a_hub_of_600_shards_with_a_rate_limit(hub, warehouse):
    write_layout("fineweb2")
    files = write_awkward_shards("local") | {"2.parquet": Path("c/000.parquet").read_bytes()}
    files |= {
        f"{n}.jsonl": json.dumps({"id": f"n{n}", "text": f"{TEXTS[2]} {n}"}) for n in range(3, 600)
    }
    hub.add(
        "me/web", {f"data/{name}": content for name, content in files.items()} | {"README.md": ""}
    )
    hub.api_limit, hub.hiccups["GET", "/17.jsonl"] = 2, [429]
    rows = cli_rows("ingest", "-m", "cld2", "--corpus", "c=hf://datasets/me/web/data")
    assert (rows[0]["documents"], rows[0]["labelled_shards"]) == (597 + 24, 600)
    cli("corpus", "sample", "c", "-m", "cld2", "--languages", "de", "--rows", 20, "--out", "s.csv")
    keep_german_and_english(warehouse)
    kept = by_language(cli_rows("corpus", "filter", "c", "--policy", "p.json", "--out", "kept"))
    assert kept["deu"] == 597 + 6 and len(hub.api_calls) < 20

    hub.refusals["me/web/resolve"], hub.requests = (403, "GatedRepo"), []
    message = cli("ingest", "-m", "cld2+best_effort", "--corpus", "c", status=1).stderr
    assert "it is gated" in message and "broken" not in message and len(hub.requests) < 20
    assert (
        "does not exist"
        in cli("ingest", "-m", "cld2", "--corpus", "hf://datasets/me/none", status=1).stderr
    )


def by_language(rows):
    return {row["language"]: row["kept"] for row in rows}


def on_a_cluster(words):
    isolate = ["unshare", "--net", "--map-root-user"]  # Dask would probe a public address.
    if not shutil.which("unshare") or subprocess.run([*isolate, "true"]).returncode:
        pytest.skip("needs a network namespace")
    command = [*isolate, sys.executable, ROOT / "tests/dask_cluster.py", *words.split()]
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


def test_the_whole_job_on_dask_with_workers_killed():
    ids = write_common_crawl(50, 30)
    result = on_a_cluster(
        f"ingest -m cld2 --corpus c=http://127.0.0.1:8000/{LIST} --label-column none "
        "then corpus sample c --languages de --rows 5 --out s.csv "
        "then corpus policy c --languages de,en --threshold 0.5 --out p.json "
        "then corpus filter c --policy p.json --out kept --removed rest"
    )
    assert result.returncode == 0, result.stderr
    assert result.stdout.count("killed a worker mid-run") == 2
    assert sorted([*read_back("kept"), *read_back("rest")]) == ids


# Loaded by the scheduler, which then dies while every task's result is on its way to lidwh.
DIES_WHILE_SENDING = """
import asyncio, itertools, os

def dask_setup(scheduler):
    send, calls = scheduler.handlers["gather"], itertools.count()

    async def gather(keys, serializers=None):
        if next(calls) >= 3:
            await asyncio.sleep(2)
            os._exit(1)
        return await send(keys=keys, serializers=serializers)

    scheduler.handlers["gather"] = gather
"""


@pytest.mark.parametrize("is_sending", [False, True])
def test_a_lost_scheduler_gets_a_sentence(warehouse, monkeypatch, is_sending):
    if is_sending:
        Path("dies.py").write_text(DIES_WHILE_SENDING)
        monkeypatch.setenv("DASK_DISTRIBUTED__SCHEDULER__PRELOAD", "['dies.py']")
    for number in range(80):
        write_lines(f"c/{number}.jsonl", documents(50))
    result = on_a_cluster("scheduler ingest -m cld2 --corpus c")
    assert result.returncode == 1 and "Traceback" not in result.stderr, result.stderr
    assert "scheduler at tcp://127.0.0.1:8786 was lost" in result.stderr
    assert 0 < warehouse.corpora()["labelled_shards"][0].as_py() < 80
