import contextlib
import errno
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pyarrow.parquet as pq
import pytest

from lidwh import Warehouse
from tests import faulty
from tests.helpers import (
    ROOT,
    SENTENCES,
    cli,
    cli_rows,
    column,
    full_disk,
    store_answers,
    write_csv,
)

TEXTS = [f"text {number}" for number in range(4096)]
INGEST = ("ingest", "--model", "faulty:Model", "--dataset", "texts.csv")


@pytest.fixture
def job():
    shutil.copy(faulty.__file__, "faulty.py")
    write_csv("texts.csv", [(text, "en") for text in TEXTS])


@pytest.fixture(scope="module")
def expected():
    answers = faulty.Model().predict(TEXTS)
    return [(n, label, pytest.approx(score)) for n, [(label, score)] in enumerate(answers)]


def stored(warehouse):
    rows = warehouse.sql(
        "select sample_id, raw_label, score from internal.stored_predictions order by 1"
    )
    return [tuple(row.values()) for row in rows.to_pylist()]


def start(*arguments):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(["lidwh", *map(str, arguments)], start_new_session=True, **quiet)


def survivors(session):
    found = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            if os.getsid(process.pid) == session and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def parts(warehouse):
    with contextlib.suppress(OSError):
        return len(list(warehouse.path.glob("staging/run-*/part-*")))
    return 0


def kill_at_random(warehouse, generator):
    """Stop one ingest as it starts, infers or commits. Return whether it was still running."""
    process = start(*INGEST, "--workers", generator.randint(1, 3), "--warehouse", warehouse.path)
    wanted = generator.choice([0, generator.randint(1, 63), 64])
    wait_until(
        lambda: (
            process.poll() is not None or (warehouse.path.exists() and parts(warehouse) >= wanted)
        )
    )
    time.sleep(generator.uniform(0, 0.8 if wanted == 0 else 0.12))
    was_running = process.poll() is None
    if was_running:
        how = generator.choice(["the parent alone", "everything", "Ctrl-C"])
        kill = os.kill if how == "the parent alone" else os.killpg
        kill(process.pid, signal.SIGINT if how == "Ctrl-C" else signal.SIGKILL)
    process.communicate(timeout=60)
    wait_until(lambda: not survivors(process.pid))
    return was_running


@pytest.mark.parametrize("kills", [4, pytest.param(50, marks=pytest.mark.heavy)])
def test_kills_at_random_points_lose_and_double_nothing(job, expected, kills):
    generator, done = random.Random(kills), 0
    while done < kills:
        warehouse = Warehouse(f"w{done}")
        for _ in range(2):
            done += kill_at_random(warehouse, generator)
            if (warehouse.path / "format.json").exists() and stored(warehouse):
                assert stored(warehouse) == expected
                break
        staged = parts(warehouse)
        message = cli(*INGEST, "--warehouse", warehouse.path).stderr
        assert "already stored" in message or not staged or f"after {64 * staged:,} from" in message
        assert stored(warehouse) == expected
        assert column(warehouse, "select samples from leaderboard") == [len(TEXTS)]
        assert len(warehouse.check()) == 0 and not list((warehouse.path / "staging").iterdir())


@pytest.mark.parametrize("how", ["segfault", "killed for its memory"])
def test_a_dead_worker(job, warehouse, expected, how):
    Path("crash").write_text(how)
    assert "a worker crashed" in cli(*INGEST, status=1).stderr
    assert stored(warehouse) == []
    assert "from an unfinished run" in cli(*INGEST).stderr
    assert stored(warehouse) == expected
    assert column(warehouse, "select seconds from runs") == [None]  # Resumed work is no speed.


def test_a_write_that_fails(job, warehouse, expected):
    """Here it is the write of the commit."""
    warehouse.ingest("cld2", "texts.csv")
    warehouse.remove_run(column(warehouse, "select run_id from runs")[0])
    Path("texts.csv").unlink()
    command = (*INGEST[:-1], "texts")
    limited = cli(*command, status=1, **full_disk(9000))
    assert "too large" in limited.stderr and stored(warehouse) == []
    assert "after 4,096 from" in cli(*command).stderr
    assert stored(warehouse) == expected


def test_several_ingests_at_once_while_others_read(job, warehouse, expected):
    store_answers(warehouse, ["en"], {"m": ["en"]}, dataset="before")  # Readers must always see it.
    processes = [start(*INGEST) for _ in range(3)]
    processes.append(start("ingest", "--model", "cld2", "--dataset", "other=texts.csv"))
    while any(process.poll() is None for process in processes):
        assert warehouse.leaderboard(intervals=False)["samples"].to_pylist() in (
            [1],
            [1, len(TEXTS)],
            [1, len(TEXTS), len(TEXTS)],
        )
        time.sleep(0.3)
    messages = [process.communicate()[1] for process in processes]
    assert [process.returncode for process in processes] == [0] * 4, messages
    assert sum("already stored" in message for message in messages) == 2
    assert warehouse.leaderboard()["samples"].to_pylist() == [1, len(TEXTS), len(TEXTS)]
    assert column(warehouse, "select count(*) from predictions") == [1 + 2 * len(TEXTS)]


def flip(path):
    data = bytearray(path.read_bytes())
    data[40] ^= 1
    path.write_bytes(data)


DAMAGE = {
    "counts.parquet": flip,
    "predictions.parquet": Path.unlink,
    "run-*": lambda path: path.write_bytes(path.read_bytes()[:100]),
}


@pytest.mark.parametrize("name", DAMAGE)
def test_a_bad_run_is_named_hides_no_other_and_is_repeated(warehouse, sentences, name, caplog):
    bad, _ = warehouse.ingest(["cld2", "cld2+best_effort"], sentences, workers=1)
    DAMAGE[name](next(warehouse.path.glob(f"runs/*/*/{bad.run_id}/{name}")))
    assert [row["run_id"] for row in cli_rows("check", status=1)] == [bad.run_id]
    assert warehouse.leaderboard()["model"].to_pylist() == ["cld2+best_effort"]
    assert (
        column(warehouse, "select count(*) from predictions") == [8]
        and "lidwh check" in caplog.text
    )
    assert warehouse.ingest("cld2", sentences, workers=1)[0].inferred == 8
    assert len(warehouse.check()) == 0 and len(warehouse.leaderboard()) == 2


def test_a_damaged_dataset_is_stored_again(warehouse, sentences):
    store_answers(warehouse, ["en"], {"m": ["en"]})
    warehouse.ingest("cld2", sentences)
    next(warehouse.path.glob("datasets/sentences/*/samples.parquet")).write_bytes(b"")
    assert warehouse.check()["fix"].to_pylist() == [
        f"lidwh ingest --model cld2 --dataset sentences={sentences}"
    ]
    assert column(warehouse, "select distinct dataset from predictions") == ["d"]
    assert warehouse.ingest("cld2", sentences)[0].inferred == 0
    assert column(warehouse, "select count(*) from predictions") == [9]


def test_the_commands_that_check_prints_mend_the_warehouse(warehouse):
    rows = [(label, text, "noise", "de") for text, label in SENTENCES]
    write_csv("my data.csv", rows, ["code", "body", "text", "said"])
    columns = {"text_column": "body", "label_column": "code"}
    warehouse.ingest("cld2", "d=my data.csv", top_k=2, **columns)
    warehouse.ingest("cld2", "d", limit=5, seed=3)
    warehouse.import_results("my data.csv", model="mine", prediction_column="said", **columns)
    warehouse.ensemble(["cld2", "mine"], "d", cascade=0.5)
    expected = warehouse.leaderboard()
    for pattern in ("runs/[!_]*/*/*/counts.parquet", "datasets/[!_]*/*/samples.parquet"):
        for file in warehouse.path.glob(pattern):
            file.write_bytes(b"")
        assert len(warehouse.leaderboard()) == 0
        for fix in warehouse.check()["fix"].to_pylist():
            subprocess.run(fix, shell=True, check=True, capture_output=True)
        assert len(warehouse.check()) == 0 and warehouse.leaderboard() == expected


def test_removing_a_dataset_during_its_ingest(job, warehouse):
    process = start(*INGEST, "--workers", 1)
    wait_until(lambda: parts(warehouse) > 0)
    process.send_signal(signal.SIGSTOP)
    try:
        warehouse.remove_dataset("texts")
    finally:
        process.send_signal(signal.SIGCONT)
    message = process.communicate(timeout=60)[1]
    assert process.returncode == 1 and "Traceback" not in message and "was removed" in message
    assert len(warehouse.runs()) == len(warehouse.check()) == 0
    assert not list((warehouse.path / "staging").iterdir())


def test_a_warehouse_of_format_1_opens_whole():
    """Never regenerate this folder: it stands for what users have stored."""
    warehouse = Warehouse(shutil.copytree(ROOT / "tests/data/format-1", "old"))
    assert len(warehouse.check()) == 0
    board = {
        row["model"]: row["accuracy"] for row in warehouse.leaderboard("sentences").to_pylist()
    }
    assert board == {"cld2": 7 / 8, "cld2+best_effort": 1, "vote": 1}
    counts = {"predictions": 32, "samples": 16, "runs": 5, "profiles": 1, "dropped_rows": 1}
    assert {view: len(warehouse.sql(f"from {view}")) for view in counts} == counts
    assert column(warehouse, "select count(top_k) from predictions") == [8]
    released = json.loads((ROOT / "tests/data/format-1-leaderboard.json").read_text())
    # The intervals are drawn in another way now. Every other figure is as it was released.
    kept = [name for name in released[0] if name not in ("macro_f1_low", "macro_f1_high")]
    assert warehouse.leaderboard().select(kept).to_pylist() == [
        pytest.approx({name: row[name] for name in kept}) for row in released
    ]
    assert warehouse.ingest("pyfranc", "sentences")[0].inferred == 8
    corrected = write_csv("sentences.csv", [(text, "en") for text, _ in SENTENCES])
    assert warehouse.ingest("pyfranc", corrected)[0].inferred == 0
    assert warehouse.leaderboard("sentences")["accuracy"].to_pylist()[:3] == [1 / 4] * 3


def test_dask_stores_the_same_rows_although_a_worker_is_killed(job, warehouse, expected):
    pytest.importorskip("distributed")
    # Dask probes a public address to learn its own, so it gets a network with only loopback.
    isolate = ["unshare", "--net", "--map-root-user"]
    if not shutil.which("unshare") or subprocess.run([*isolate, "true"]).returncode:
        pytest.skip("needs a network namespace")
    script = ROOT / "tests/dask_cluster.py"
    result = subprocess.run(
        [*isolate, sys.executable, script, *INGEST], capture_output=True, text=True, timeout=300
    )
    assert result.returncode == 0, result.stderr
    assert "killed a worker mid-run" in result.stdout
    assert stored(warehouse) == expected


def test_a_question_needs_no_room_in_the_warehouse(warehouse, monkeypatch, caplog):
    store_answers(warehouse, ["en", "de"], {"m": ["en", "en"]})
    write = pq.write_table

    def write_unless_full(table, where, **options):
        if str(warehouse.path) in str(where):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        write(table, where, **options)

    monkeypatch.setattr(pq, "write_table", write_unless_full)
    assert warehouse.leaderboard()["accuracy"].to_pylist() == [0.5]
    assert "temporary" in caplog.text
