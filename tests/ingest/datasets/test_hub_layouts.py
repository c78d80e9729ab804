"""lidwh reads the rows that `datasets.load_dataset` reads, whatever a repository's layout."""

import gzip
import io
import json
import os
import subprocess
import sys
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.helpers import cli
from tests.mock_hub import MockHub

CLASSES = "dataset_info: {features: [{name: text, dtype: string}, {name: label, dtype: {class_label: {names: [fr, de]}}}]}"


def config(*entries):
    return f"configs: [{', '.join(f'{{config_name: {entry}}}' for entry in entries)}]"


def paths(pattern):
    return config(f"default, data_files: [{{split: test, path: {pattern}}}]")


# The files, the card, and what is asked for. Without a split, that is test or the only one.
LAYOUTS = {
    "one-file": ("all.csv", "", {}),
    "three-splits": ("train.csv valid.csv test.csv", "", {}),
    "dev-is-validation": ("train.csv dev.csv test.csv", "", {"split": "validation"}),
    "eval-is-test": ("train.jsonl eval.jsonl", "", {}),
    "latest-is-not-test": ("test.csv latest.csv contest.csv train.csv", "", {}),
    "split-folders": ("train/a.csv test/a.csv test/b.csv test/deep/c.csv", "", {}),
    "folders-outrank-names": ("train/test.csv test/train.csv", "", {}),
    "shards": ("data/train-00000-of-00001.parquet data/test-00000-of-00002.parquet data/test-00001-of-00002.parquet", "", {}),
    "test-and-test_hard": ("data/test-00000-of-00001.parquet data/test_hard-00000-of-00001.parquet", "", {}),
    "own-split": ("data/test-00000-of-00001.parquet data/wild-00000-of-00001.parquet", "", {"split": "wild"}),
    "checkpoints": ("test.csv .ipynb_checkpoints/test-checkpoint.csv __pycache__/test.csv", "", {}),
    "hidden-file": ("a.csv .b.csv", "", {}),
    "stray-config": ("a.csv config.json", "", {}),
    "stray-config-beside-json": ("a.jsonl config.json", "", {}),
    "two-formats": ("a.csv b.csv c.jsonl", "", {}),
    "parquet-wins-a-tie": ("test.csv test.parquet", "", {}),
    "compressed": ("train.jsonl.gz test.jsonl.gz", "", {}),
    "zipped": ("train.zip test.zip", "", {}),
    "tabs": ("train.tsv test.tsv", "", {}),
    "arrow": ("test/data-00000-of-00001.arrow train/data-00000-of-00001.arrow", "", {}),
    "capitals": ("Test.csv train.csv", "", {}),
    "data_dir": ("eval/train.csv eval/test.csv other/test.csv", config("default, data_dir: eval"), {}),
    "data_dir-and-files": ("v2/a.csv v2/b.csv a.csv", config("default, data_dir: v2, data_files: a.csv"), {}),
    "star-keeps-to-its-folder": ("data/a.csv data/old/b.csv", paths("'data/*.csv'"), {}),
    "two-stars": ("data/a.csv data/old/b.csv c.csv", paths("'data/**/*.csv'"), {}),
    "prefix": ("data/test-0.csv data/test_hard-0.csv", paths("data/test-*"), {}),
    "in-the-cards-order": ("a.csv b.csv c.csv", paths("[c.csv, a.csv]"), {}),
    "files-with-no-split": ("test.csv train.csv", config("default, data_files: '*.csv'"), {}),
    "default-config": ("a.csv b.csv", config("a, data_files: a.csv", "b, data_files: b.csv, default: true"), {}),
    "named-config": ("a.csv b.csv", config("a, data_files: a.csv", "b, data_files: b.csv"), {"config": "b"}),
    "pattern": ("dev/a.csv dev/old/b.csv test.csv", "", {"files": "dev/*.csv"}),
    "card-separator": ("semicolons.csv", config("default, data_files: '*.csv', sep: ';'"), {}),
    "card-encoding": ("latin.csv", config("default, data_files: '*.csv', encoding: latin-1"), {}),
    "card-columns": ("bare.csv", config("default, data_files: '*.csv', column_names: [text, label]"), {}),
    "card-field": ("wrapped.json", config("default, data_files: '*.json', field: data"), {}),
    "classes-in-csv": ("numbered.csv", CLASSES, {}),
    "classes-in-json": ("numbered.jsonl", CLASSES, {}),
    "classes-in-parquet": ("numbered.parquet", CLASSES, {}),
    "classes-already-named": ("a.csv", CLASSES, {}),
}  # fmt: skip

READ_BOTH_WAYS = """
import json, sys
import datasets
from lidwh.ingest.datasets.registry import hub_dataset
from lidwh.ingest.readers.options import ReadOptions

def ours(name, asked):
    info = hub_dataset(f"hf:me/{name}" + "".join(f"+{k}={v}" for k, v in asked.items()), ReadOptions())
    return [[row["text"], row["gold_label"]] for batch in info.open(None)[0] for row in batch.to_pylist()]

def theirs(name, asked):
    splits = datasets.load_dataset(f"me/{name}", asked.get("config"), data_files=asked.get("files"), revision="a" * 40)
    rows = splits[asked.get("split") or ("test" if len(splits) > 1 else next(iter(splits)))]
    named = getattr(rows.features["label"], "int2str", str)
    return [[row["text"], named(row["label"])] for row in rows]

def tried(read, *arguments):
    try:
        return read(*arguments)
    except Exception as error:
        return f"{read.__name__}: {error!r}"

print(json.dumps({x: [tried(read, x, asked) for read in (ours, theirs)] for x, asked in json.load(sys.stdin).items()}))
"""


def content(name):
    """Two rows that say which file they are from."""
    labels = [1, 0] if "numbered" in name else ["de", "fr"]
    rows = [{"text": f"café {n} of {name}", "label": label} for n, label in enumerate(labels)]
    table, sink = pa.Table.from_pylist(rows), io.BytesIO()
    separator = "\t" if name.endswith(".tsv") else ";" if "semicolons" in name else ","
    lines = [["text", "label"]] * ("bare" not in name) + [list(row.values()) for row in rows]
    text = "".join(f"{first}{separator}{second}\n" for first, second in lines)
    if name == "config.json":
        return '{"version": 2}'
    if name.endswith(".json"):
        return json.dumps({"version": 2, "data": rows})
    if ".jsonl" in name:
        data = "\n".join(map(json.dumps, rows)).encode()
        return gzip.compress(data) if name.endswith(".gz") else data
    if name.endswith(".parquet"):
        pq.write_table(table, sink)
    elif name.endswith(".arrow"):
        with pa.ipc.new_stream(sink, table.schema) as writer:
            writer.write_table(table)
    elif name.endswith(".zip"):
        with zipfile.ZipFile(sink, "w") as archive:
            archive.writestr("rows.csv", text)
    return sink.getvalue() or text.encode("latin-1" if "latin" in name else "utf-8")


def add(hub, name, files, card):
    readme = {"README.md": f"---\n{card}\n---\n"} if card else {}
    hub.add(f"me/{name}", {file: content(file) for file in files.split()} | readme)


@pytest.fixture(scope="module")
def read_both_ways(tmp_path_factory):
    with MockHub() as hub:
        for name, (files, card, _) in LAYOUTS.items():
            add(hub, name, files, card)
        environment = {name: value for name, value in os.environ.items() if "HF_" not in name} | {
            "HF_ENDPOINT": hub.url,
            "HF_HOME": str(tmp_path_factory.mktemp("hf")),
            "HF_HUB_DISABLE_XET": "1",
            "HF_UPDATE_DOWNLOAD_COUNTS": "0",  # Or load_dataset would call another server.
        }
        result = subprocess.run(
            [sys.executable, "-c", READ_BOTH_WAYS],
            input=json.dumps({name: asked for name, (*_, asked) in LAYOUTS.items()}),
            env=environment,
            capture_output=True,
            text=True,
        )
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


@pytest.mark.xdist_group("layouts")
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_rows_are_those_of_load_dataset(read_both_ways, layout):
    ours, theirs = read_both_ways[layout]
    assert ours == theirs
    assert ours


@pytest.mark.parametrize(
    ("files", "card", "cause"),
    [
        ("train.csv valid.csv", "", "no split 'test'. Use +split= with 'train', 'validation'"),
        ("a.csv", config("default, data_files: a.csv, nrows: 1"), "leaves rows out with 'nrows'"),
    ],
)
def test_a_doubtful_repository_is_refused(hub, files, card, cause):
    add(hub, "d", files, card)
    assert cause in cli("ingest", "-m", "cld2", "-d", "hf:me/d", status=1).stderr
