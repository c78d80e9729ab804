import socket
from pathlib import Path

import pytest

from tests.helpers import cli, cli_rows, write_fasttext

REVISION = "6908db2a27c296158da7e69782d15df911652184"
UDHR = (
    "id,sentence,iso639-3,iso15924,language\n"
    'eng_Latn,"Everyone has the right to life, liberty and the security of person.",eng,Latn,English\n'
    "nan_Hani,人人生而自由，在尊严合权利上一律平等。,nan,Hani,Min Nan Chinese\n"
    "cof_Latn,a tab\tinside,cof,Latn,Colorado\n"
)
INGEST = ("ingest", "--model", "cld2", "--dataset", "udhr")


def test_udhr_comes_from_the_hub_at_its_revision_and_then_needs_no_network(hub, monkeypatch):
    hub.add("cis-lmu/udhr-lid", {"udhr-lid.csv": UDHR}, REVISION)
    assert "should have 27,757 rows" in cli(*INGEST).stderr
    rows = cli_rows("sql", "select gold, script, language from samples order by sample_id")
    assert rows[1] == {"gold": "nan", "script": "Hani", "language": "Min Nan Chinese"}
    hub.requests.clear()
    monkeypatch.setenv("HF_HOME", "an-empty-cache")
    assert len(cli_rows("ingest", "--model", "pyfranc", "--dataset", "udhr")) == 2
    assert hub.requests == []


def assert_fails_with(cause):
    message = cli(*INGEST, status=1, timeout=60).stderr
    assert cause in message
    assert "--dataset udhr_excerpts" in message and "--dataset udhr=PATH" in message
    assert cli_rows("sql", "from datasets") == []


@pytest.mark.parametrize(
    ("status", "code", "cause"),
    [(403, None, "HTTP 403"), (401, "GatedRepo", "it is gated")],
)
def test_a_refusal_gives_its_true_cause(hub, status, code, cause):
    hub.refusals["cis-lmu/udhr-lid"] = (status, code)
    assert_fails_with(cause)
    assert len([path for _, path in hub.requests if "udhr-lid" in path]) == 1


@pytest.mark.parametrize(("listens", "cause"), [(False, "refused"), (True, "Timeout")])
def test_a_hub_that_does_not_answer(hub, monkeypatch, listens, cause):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        if listens:
            silent.listen()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{silent.getsockname()[1]}")
        monkeypatch.setenv("HF_HUB_ETAG_TIMEOUT", "1")
        assert_fails_with(cause)


def test_the_hubs_own_explanation_is_kept(hub):
    hub.add("cis-lmu/udhr-lid", {"udhr-lid.csv": UDHR}, REVISION)
    said = "Enable access to gated repositories in the settings of this token."
    hub.refusals["udhr-lid/resolve"] = (403, None, said)  # Only its files are refused.
    assert_fails_with(said)


def test_a_busy_hub_is_asked_again(hub):
    hub.add("cis-lmu/udhr-lid", {"udhr-lid.csv": UDHR}, REVISION)
    hub.hiccups = {
        ("GET", REVISION): [503, 429],
        ("HEAD", ".csv"): [503, 429],
        ("GET", ".csv"): [503, 429],
    }
    assert cli_rows(*INGEST)[0]["samples"] == 3
    assert not any(hub.hiccups.values())


def test_a_short_revision_is_resolved_and_then_found_in_the_cache(hub):
    hub.add("me/d", {"test.csv": "text,lang\nGuten Tag,de\n"}, REVISION)
    cli("ingest", "-m", "cld2", "-d", f"d=hf:me/d+revision={REVISION[:7]}")
    hub.add("me/m", {"m.bin": write_fasttext("m.bin", ["de"]).read_bytes()}, REVISION)
    predict = ("predict", "-m", f"hf:me/m+file=m.bin+revision={REVISION[:7]}", "Tag")
    cli(*predict)
    hub.refusals["me/m"] = (403, None)
    assert cli_rows(*predict)[0]["language"] == "deu"


def test_a_local_copy(hub):
    Path("copy").mkdir()
    Path("copy/udhr-lid.csv").write_text(UDHR, encoding="utf-8")
    [row] = cli_rows("ingest", "--model", "cld2", "--dataset", "udhr=copy")
    assert (row["dataset"], row["samples"]) == ("udhr", 3)
    assert "already stored" in cli(*INGEST).stderr
    assert hub.requests == []
