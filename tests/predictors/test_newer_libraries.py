"""eldc and py3langid against their own libraries."""

import json
import os
import subprocess
import sys

import pytest

from tests.helpers import SENTENCES, cli, cli_rows

TEXTS = [text for text, _ in SENTENCES]


def test_eldc(warehouse):
    eldc = pytest.importorskip("eldc")
    eldc.init()
    assert warehouse.predict("eldc", TEXTS)["raw_label"].to_pylist() == list(
        map(eldc.detect, TEXTS)
    )
    assert warehouse.predict("eldc", "12 34")["language"].to_pylist() == [None]
    assert set(warehouse.predict("eldc+languages=de,nl", TEXTS[:6])["language"].to_pylist()) == {
        "deu",
        "nld",
    }


def test_py3langid_is_never_run_in_place_of_langid():
    folder = os.environ.get("LIDWH_PY3LANGID") or pytest.skip("LIDWH_PY3LANGID is not set")
    newer = os.environ | {"PYTHONPATH": os.pathsep.join([folder, os.environ.get("PYTHONPATH", "")])}
    script = "import sys, json, py3langid; print(json.dumps([py3langid.classify(x)[0] for x in sys.argv[1:]]))"
    expected = json.loads(
        subprocess.check_output([sys.executable, "-c", script, *TEXTS], env=newer)
    )
    for top_k in (1, 3):
        rows = cli_rows("predict", "-m", "py3langid", "--top-k", top_k, *TEXTS, env=newer)
        assert [row["raw_label"] for row in rows[::top_k]] == expected
    assert ".[langid]" in cli("predict", "-m", "langid", "a", env=newer, status=1).stderr
    assert ".[py3langid]" in cli("predict", "-m", "py3langid", "a", status=1).stderr
