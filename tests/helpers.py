"""Small inputs, and ways to run lidwh. The sentences are model-written and model-labelled."""

import base64
import csv
import json
import os
import re
import resource
import shutil
import struct
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from lidwh.ingest.storing import store_run
from lidwh.ingest.versions import commit_version
from lidwh.warehouse.datasets import StagedDataset
from lidwh.warehouse.records import DatasetSource, Provenance, RunKind
from lidwh.warehouse.store import Store

ROOT = Path(__file__).parent.parent

SENTENCES = [
    ("The kettle is still warm, so somebody must have been here this morning.", "en"),
    ("We are going to take the early train and walk from the station.", "en"),
    ("Der Bus fährt heute wegen der Baustelle eine andere Strecke durch die Stadt.", "de"),
    ("Wir haben gestern Abend noch lange im Garten gesessen und geredet.", "de"),
    ("Le boulanger du quartier ouvre sa boutique très tôt chaque matin.", "fr"),
    ("Nous partons demain matin avec les enfants pour voir la mer.", "fr"),
    ("我们明天早上一起去市场买一些新鲜的水果。", "cmn"),
    ("ya casi llego", "es"),
]


def blocks(page, language):
    """The code blocks of a page of the docs."""
    text = (ROOT / page).read_text(encoding="utf-8")
    found = re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    assert found
    return found


def real_data(name):
    """A corpus that is too large for the repository; docs/development.md says where it goes."""
    path = Path(os.environ.get("LIDWH_TEST_DATA", ROOT.parent / "shared" / "data")) / name
    if not path.exists():
        pytest.skip(f"{name} is not in {path.parent}")
    return path


def news_documents(path):
    """Each article of news.parquet in each language, with a sentence on each line."""
    lines = {}
    for row in pq.read_table(path).to_pylist():
        lines.setdefault((row["language"], row["document"]), []).append(row["text"])
    return [{"text": "\n".join(text), "language": key[0]} for key, text in lines.items()]


def write_csv(path, rows, header=("text", "language")):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return Path(path)


def write_module(name, source):
    """Python takes a cached module of the same size and second for unchanged, so drop the cache."""
    path = Path(f"{name}.py")
    path.write_text(source, encoding="utf-8")
    shutil.rmtree(path.parent / "__pycache__", ignore_errors=True)
    sys.modules.pop(name, None)


def readable(html):
    """With the text of its pictures."""
    pictures = re.findall(r"base64,([^\"]+)", html)
    return html + "".join(base64.b64decode(picture).decode() for picture in pictures)


def cli(*arguments, status=0, **options):
    """Run the installed command."""
    result = subprocess.run(
        ["lidwh", *map(str, arguments)], capture_output=True, encoding="utf-8", **options
    )
    assert "Traceback" not in result.stderr, result.stderr
    assert result.returncode == status, result.stderr
    return result


def full_disk(size):
    """Options for a process whose files cannot grow past a size, which fails as a full disk does."""
    return {
        "preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
        # Python 3.11 would keep bytecode that is cut short, and fail on it in every later test.
        "env": os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
    }


def cli_rows(*arguments, **options):
    return json.loads(cli(*arguments, "--format", "json", **options).stdout)


def column(warehouse, query):
    return warehouse.sql(query).column(0).to_pylist()


def by(table, key, value):
    return dict(zip(table[key].to_pylist(), table[value].to_pylist(), strict=True))


def store_answers(
    warehouse, gold, answers, *, dataset="d", texts=None, scores=None, can_emit=None, **more
):
    """Store given answers, {model: raw labels}, as runs on a dataset with these gold labels."""
    store = Store(warehouse.path)
    store.create()
    batch = pa.record_batch(
        {
            "text": pa.array(texts or [f"text {n}" for n in range(len(gold))], pa.string()),
            "gold_label": pa.array(gold, pa.string()),
            "script": pa.nulls(len(gold), pa.string()),
        }
    )
    with store.scratch_folder() as scratch:
        stored = commit_version(
            store,
            StagedDataset(store, scratch, [batch], "iso"),
            dataset,
            DatasetSource(origin="a test"),
        )
    for model, labels in answers.items():
        confidence = (scores or {}).get(model, [1.0] * len(labels))
        batch = pa.record_batch(
            {
                "raw_label": pa.array(labels, pa.string()),
                "score": pa.array(confidence, pa.float32()),
            }
        )
        provenance = Provenance(
            model=model,
            kind=RunKind.FUNCTION,
            origin="a test",
            weights=model,
            model_labels=tuple(sorted(set(filter(None, can_emit or labels)))),
        )
        store_run(store, stored, [batch], replace(provenance, **more))


def write_fasttext(
    path, labels, *, words=(), seed=0, dimension=8, buckets=500, kind=3, ngrams=(2, 5)
):
    """Write a softmax classifier with random weights, in fastText's own format."""
    generator = np.random.default_rng(seed)
    entries = [(word, 0) for word in ["</s>", *words]] + [(f"__label__{x}", 1) for x in labels]
    word_count = len(words) + 1
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with Path(path).open("wb") as file:
        settings = (dimension, 5, 5, 1, 5, 1, 3, kind, buckets, *ngrams, 100)
        file.write(struct.pack("<14id", 793712314, 12, *settings, 1e-4))
        file.write(struct.pack("<3i2q", len(entries), word_count, len(labels), 1000, -1))
        for entry, entry_type in entries:
            file.write(entry.encode() + struct.pack("<xqb", 10, entry_type))
        for rows in (word_count + buckets, len(labels)):
            file.write(struct.pack("<?2q", False, rows, dimension))
            generator.standard_normal((rows, dimension), np.float32).tofile(file)
    return Path(path)
