"""Which files are a corpus's shards, and what is found in their records."""

import json
import logging
import os
import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from lidwh import LidwhError
from lidwh.corpus.listing import list_shards, stored_location
from lidwh.warehouse.records import Corpus
from tests.corpus.helpers import MODEL, pages, write_lines, write_model
from tests.helpers import column, store_answers

pytestmark = pytest.mark.usefixtures("in_process")


def shards(location):
    corpus = Corpus(corpus="c", location=stored_location(location), root="")
    return [each.shard for each in list_shards(corpus).shards]


def test_every_shard_is_read_and_the_rest_is_named_in_one_line(caplog):
    caplog.set_level(logging.INFO)
    for name in (
        "c/a.json",
        "c/c.json.gz",
        "c/2.zst",
        "c/2024/x.jsonl",
        "disk/y.jsonl",
        "c/.old/z.jsonl",
    ):
        write_lines(name, pages(name))
    write_lines("c/stats.json", [{"documents": 8}])
    write_lines("c/notes.txt.gz", [b"Not JSON\n"])
    Path("c/list.json").write_text(json.dumps(pages("list"), indent=1))
    for link, target in {
        "linked": "../disk",
        "0-latest": "2024",
        "loop": ".",
        "gone.jsonl": "x",
    }.items():
        Path("c", link).symlink_to(target)
    assert shards("c") == ["2.zst", "2024/x.jsonl", "a.json", "c.json.gz", "linked/y.jsonl"]
    assert caplog.messages == [
        f"Passed over in {Path('c').absolute()}: '0-latest/', 'gone.jsonl', 'list.json', 'loop/', "
        "'notes.txt.gz', 'stats.json', '.old/'."
    ]


@pytest.mark.parametrize("place", ["", "file://", "memory://"])
@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("c/a?.jsonl", ["a1.jsonl", "a2.jsonl"]),
        ("c/a[2-9].jsonl", ["a2.jsonl"]),
        ("c/v[12]/*.jsonl", ["v1/b.jsonl"]),
        ("c/v?/**/b.jsonl", ["v1/b.jsonl", "v2/deep/b.jsonl"]),
        ("c/a1.jsonl", ["a1.jsonl"]),
    ],
)
def test_globs(place, pattern, expected, tmp_path):
    import fsspec

    for name in ("a1", "a2", "a10", "v1/b", "v2/deep/b"):
        with fsspec.open(f"{place}{tmp_path}/c/{name}.jsonl", "wb") as file:
            file.write(b'{"text": "a"}')
    assert shards(f"{place}{tmp_path}/{pattern}") == expected


def test_a_glob_names_its_corpus_and_brackets_in_a_folder_are_no_glob(warehouse):
    write_model()
    write_lines("w[1]/web/a1.jsonl", pages("a"))
    write_lines("w1/web/a2.jsonl", pages("b", 3))
    [outcome] = warehouse.ingest(MODEL, corpus="w[1]/web/a?.jsonl")
    assert (outcome.corpus, outcome.inferred) == ("web", 20)


def test_no_warehouse_is_ever_read_as_shards(warehouse, tmp_path):
    import fsspec

    store_answers(warehouse, ["en"], {"m": ["en"]}, texts=["a private text"])
    shutil.copytree(warehouse.path, "backup/old")
    write_lines("a.jsonl", pages("a"))
    samples = next(warehouse.path.glob("datasets/d/*/samples.parquet"))
    os.symlink(samples, "linked.parquet")  # noqa: PTH211
    os.symlink(samples.parent, "linked")  # noqa: PTH211
    assert shards(".") == shards("**/*") == ["a.jsonl"]
    for place in (
        "lidwh-data",
        "lidwh-data/datasets",
        "linked",
        "linked.parquet",
        "*/*/*/*/*.parquet",
    ):
        with pytest.raises(LidwhError, match=r"warehouse's own files|has no JSON Lines"):
            shards(place)
    fsspec.filesystem("memory").put(["a.jsonl"], f"{tmp_path}/")
    fsspec.filesystem("memory").put("backup", f"{tmp_path}/", recursive=True)
    assert shards(f"memory://{tmp_path}") == ["a.jsonl"]


@pytest.mark.parametrize("kind", ["object", "text", "struct", "map"])
def test_ids_hosts_and_labels_are_found_in_any_kind_of_metadata(warehouse, kind):
    write_model()
    metadata = {"id": "page-0", "url": "https://a.example/", "language": "cy"}
    row = pages("a", 1)[0] | {"metadata": json.dumps(metadata) if kind == "text" else metadata}
    if kind in ("object", "text"):
        write_lines("c.jsonl", [row])
    else:
        pairs = pa.schema({"text": pa.string(), "metadata": pa.map_(pa.string(), pa.string())})
        pq.write_table(pa.Table.from_pylist([row], pairs if kind == "map" else None), "c.parquet")
    warehouse.ingest(MODEL, corpus=next(Path().glob("c.*")))
    query = (
        "select concat_ws(' ', model, id, host, predicted) from corpus_predictions order by model"
    )
    assert column(warehouse, query) == ["m page-0 a.example cym", "own-labels page-0 a.example cym"]
