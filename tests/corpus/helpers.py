"""Tiny corpora whose texts state their own label, score and truth."""

import json
from pathlib import Path

from xopen import xopen

from tests.helpers import write_module

MODEL = "m=stated:M"


def write_model(name="stated", label="text.split()[0]", revision="1"):
    write_module(
        name,
        f"class M:\n    revision = {revision!r}\n"
        "    def predict(self, texts):\n"
        f"        return [({label}, float(text.split()[1])) for text in texts]\n",
    )


def pages(name, count=20, label="cy", score=0.9):
    """They have no ids. Every fifth is not in its label's language."""
    return [
        {"text": f"{label} {score} {'right' if n % 5 else 'wrong'} {name}{n}"} for n in range(count)
    ]


def write_lines(name, rows):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    with xopen(name, "wb", threads=0) as file:
        file.writelines(x if isinstance(x, bytes) else json.dumps(x).encode() + b"\n" for x in rows)


def read_lines(name):
    with xopen(name, "rb", threads=0) as file:
        return list(map(json.loads, file))


def repack(old, new):
    write_lines(new, read_lines(old))
    Path(old).unlink()


def read_and_judge(warehouse, model=None, **options):
    sheet = warehouse.corpus_sample("c", model, **options).to_pydict()
    if sheet["id"]:
        warehouse.corpus_judge("c", sheet | {"verdict": [int("right" in x) for x in sheet["text"]]})
    return sheet["text"]


def files_in(folder):
    """The bytes of each file that is not hidden, and None for each such folder."""
    paths = (path for path in Path(folder).rglob("*") if "/." not in f"/{path.relative_to(folder)}")
    return {str(x.relative_to(folder)): x.read_bytes() if x.is_file() else None for x in paths}
