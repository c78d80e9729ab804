"""No mistake, move or failure costs a corpus its answers, its verdicts or its current run."""

import logging
import os
import shutil
from pathlib import Path

import duckdb
import pytest

from lidwh import LidwhError
from tests.corpus.helpers import (
    MODEL,
    files_in,
    pages,
    read_and_judge,
    repack,
    write_lines,
    write_model,
)
from tests.helpers import by, cli_rows, column, store_answers, write_fasttext

pytestmark = pytest.mark.usefixtures("in_process")


@pytest.fixture
def labelled(warehouse):
    write_model()
    write_lines("c/a.jsonl", pages("a"))
    write_lines("c/b.jsonl", pages("b"))
    warehouse.ingest([MODEL, "other=stated:M"], corpus="c")
    return warehouse


def inferred(warehouse, corpus="c", **options):
    return [
        x.inferred for x in warehouse.ingest([MODEL, "other=stated:M"], corpus=corpus, **options)
    ]


def statuses(warehouse):
    rows = warehouse.runs().to_pylist()
    return {row["run_id"]: row["status"] for row in rows if row["model"] == "m"}


def test_a_command_that_fails_changes_nothing(labelled):
    before = files_in(labelled.path / "corpora")
    write_lines("elsewhere/z.jsonl", [{"body": "cy 1 right"}])
    for mistake in ({"text_column": "txet"}, {"corpus": "c=elsewhere"}):
        with pytest.raises(LidwhError, match="--text-column") as error:
            inferred(labelled, **mistake)
        assert "Everything else is stored" not in str(error.value)
        assert files_in(labelled.path / "corpora") == before
    assert inferred(labelled) == [0, 0]
    with pytest.raises(LidwhError, match="Nothing was stored"):
        labelled.ingest(MODEL, corpus="new=c", text_column="txet")
    assert set(labelled.corpora()["corpus"].to_pylist()) == {"c"}


def test_a_field_or_a_copy_that_only_some_shards_have_is_not_taken(labelled):
    write_lines("c/new.jsonl", [{"body": "cy 1 right"}])
    with pytest.raises(LidwhError, match="c stays as it was"):
        inferred(labelled, text_column="body")
    Path("c/new.jsonl").unlink()
    shutil.copytree("c", "copy")
    Path("copy/b.jsonl").write_bytes(b"\x1f\x8b cut short")
    with pytest.raises(LidwhError, match=r"(?s)stays as it was.*b\.jsonl"):
        inferred(labelled, "c=copy")
    assert labelled.corpora()["location"].to_pylist() == [str(Path("c").absolute())] * 2


MOVES = {
    "touched": lambda: os.utime("c/a.jsonl", (1, 1)),
    "renamed": lambda: os.renames("c/a.jsonl", "c/2024/z.jsonl"),
    "packed": lambda: repack("c/a.jsonl", "c/a.jsonl.gz"),
    "swapped": lambda: [Path(f"c/{x}.jsonl").rename(f"c/{y}.jsonl") for x, y in ("at", "ba", "tb")],
    "given ids": lambda: write_lines(
        "c/a.jsonl", [x | {"id": n} for n, x in enumerate(pages("a"))]
    ),
    "copied": lambda: shutil.copytree("c", "copy", copy_function=shutil.copy),
}


@pytest.mark.parametrize("move", MOVES)
def test_answers_verdicts_and_samples_follow_the_texts(labelled, move):
    read_and_judge(labelled, "m", rows=30)
    before = labelled.sql("from purity")
    waiting = labelled.corpus_sample("c", "m", rows=5).to_pydict()
    MOVES[move]()
    # The model that is not named keeps its answers too.
    assert labelled.ingest(MODEL, corpus="c=copy" if move == "copied" else "c")[0].inferred == 0
    assert labelled.sql("from purity") == before
    assert len(list(labelled.path.glob("corpora/c-*/runs/*/shards/*"))) == 4
    assert labelled.corpus_judge("c", waiting | {"verdict": [1] * 5}) == 5
    assert len(read_and_judge(labelled, "other", rows=40)) == 5
    if move == "given ids":
        assert "19" in column(labelled, "select id from corpus_predictions")


def test_a_shard_that_changes_back_has_its_answers_and_a_shifted_text_its_verdict(labelled):
    read_and_judge(labelled, "m")
    write_lines("c/a.jsonl", [*pages("new", 1), *pages("a")])
    assert inferred(labelled) == [21, 21]
    assert read_and_judge(labelled, "m") == ["cy 0.9 wrong new0"]
    write_lines("c/a.jsonl", pages("a"))
    assert inferred(labelled) == [0, 0]


def test_a_change_that_hides_from_size_and_time_is_seen(labelled):
    stat = Path("c/a.jsonl").stat()
    write_lines("c/a.jsonl", pages("a", label="so"))
    os.utime("c/a.jsonl", ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert inferred(labelled) == [20, 20]


def test_a_damaged_file_is_not_copied(labelled):
    for path in labelled.path.glob("corpora/c-*/runs/*/shards/*"):
        path.write_bytes(path.read_bytes()[:-20])
    repack("c/a.jsonl", "c/a.jsonl.gz")
    assert inferred(labelled) == [20, 20]


def test_new_labels_of_its_own_need_a_new_sample(warehouse):
    write_model()
    write_lines(
        "c/a.jsonl", [x | {"lang": "cy" if "right" in x["text"] else "en"} for x in pages("a")]
    )
    warehouse.ingest(MODEL, corpus="c")
    read_and_judge(warehouse, "own-labels", languages="cy")
    for rows, purity in [(None, 1), ([x | {"lang": "cy"} for x in pages("a")], None)]:
        write_lines("c/a.jsonl", rows) if rows else Path("c/a.jsonl").touch()
        assert warehouse.ingest(MODEL, corpus="c")[0].inferred == 0
        assert warehouse.corpus_purity("c", "own-labels", languages="cy")["purity"].to_pylist() == [
            purity
        ]


def test_a_run_that_fails_never_takes_a_complete_ones_place(labelled):
    [first] = statuses(labelled)
    write_model("all_fail", "1 / 0")
    with pytest.raises(LidwhError, match="m failed on 2 of the 2 shards"):
        labelled.ingest("m=all_fail:M", corpus="c")
    assert statuses(labelled) == {first: "current"}

    write_model("flaky", "1 / 0 if ' b' in text and __import__('os').getenv('FLAKY') else 'so'")
    with pytest.MonkeyPatch.context() as patch, pytest.raises(LidwhError, match="stays current"):
        patch.setenv("FLAKY", "1")
        labelled.ingest("m=flaky:M", corpus="c")
    [second] = statuses(labelled).keys() - {first}
    assert statuses(labelled) == {first: "current", second: "unfinished"}
    assert by(labelled.corpus_summary("c", second), "language", "documents") == {"som": 20}

    assert labelled.ingest("m=flaky:M", corpus="c")[0].inferred == 20
    assert statuses(labelled) == {first: "superseded", second: "current"}
    for name, language in {"M": "som", "m~1": "cym", first: "cym"}.items():
        assert by(labelled.corpus_summary("c", name), "language", "documents") == {language: 40}
    assert labelled.corpus_summary("c", "m", against="m~1")["documents"].to_pylist() == [40]
    query = "select run_id, corpus, dataset, status, samples from runs order by all"
    with duckdb.connect(labelled.path / "lidwh.duckdb") as shell:
        assert shell.sql(query).to_arrow_table() == labelled.sql(query)

    assert labelled.ingest(MODEL, corpus="c")[0].inferred == 0
    assert statuses(labelled) == {first: "current", second: "superseded"}
    labelled.remove_run(first)
    assert statuses(labelled) == {second: "current"}


def test_runs_on_datasets_and_corpora_share_a_listing_and_their_names(labelled):
    store_answers(labelled, ["en"], {"m": ["en"]})
    listed = [(x["model"], x["dataset"], x["corpus"], x["samples"]) for x in cli_rows("runs")]
    assert listed == [("m", None, "c", 40), ("other", None, "c", 40), ("m", "d", None, 1)]
    one, other = (write_fasttext(f"{n}/model.bin", ["en"], seed=n) for n in (1, 2))
    assert labelled.ingest(one, corpus="c")[0].model == "model"
    assert [x.model for x in labelled.ingest([other, one], "d")] == ["2/model.bin", "model"]


def test_a_repeated_run_is_known_by_its_answers(labelled):
    [first] = statuses(labelled)
    [again] = labelled.ingest(MODEL, corpus="c", rerun=True)
    assert (again.run_id, again.inferred, statuses(labelled)) == (first, 40, {first: "current"})

    [welsh] = labelled.ingest({"f": lambda _: "cy"}, corpus="c")
    read_and_judge(labelled, "f")
    write_lines("c/new.jsonl", pages("new", 1))
    assert labelled.ingest({"f": lambda _: "so"}, corpus="c")[0].run_id != welsh.run_id
    assert labelled.ingest({"f": lambda _: "cy"}, corpus="c")[0].run_id == welsh.run_id
    [row] = labelled.corpus_purity("c", "f").to_pylist()
    assert (row["documents"], row["sampled"]) == (41, 40)


def test_a_damaged_record_is_named_and_mended_with_no_inference(labelled, caplog):
    [run_id] = statuses(labelled)
    next(labelled.path.glob(f"corpora/c-*/runs/{run_id}/run.parquet")).write_bytes(b"")
    assert by(labelled.runs(), "run_id", "status")[run_id] == "damaged"
    assert labelled.corpora()["model"].to_pylist() == ["other"] and "lidwh check" in caplog.text
    assert inferred(labelled) == [0, 0] and len(labelled.check()) == 0
    assert by(labelled.corpus_summary("c", "m"), "language", "documents") == {"cym": 40}


def test_a_misspelt_corpus_is_suggested_for_its_labels(labelled):
    with pytest.raises(LidwhError, match="Did you mean 'c'"):
        labelled.labels("cc")


def test_a_corpus_has_label_corrections(warehouse, caplog):
    caplog.set_level(logging.INFO)
    write_model()
    right = [{"text": f"sv 0.9 right {n}"} for n in range(40)]
    write_lines(
        "c/a.jsonl", [*right, *({"text": f"se 0.9 wrong {n}"} for n in range(40)), *pages("a")]
    )
    warehouse.ingest([MODEL, "other=stated:M"], corpus="c")
    read_and_judge(warehouse, "m", languages=["sv", "cy"])
    warehouse.corpus_policy("c", "m", threshold=0.5, out="before.json")

    rows = cli_rows("labels", "c", "--model", "m", "--set", "se=Swedish")
    assert {x["raw_label"]: (x["read_as"], x["samples"], x["status"]) for x in rows} == {
        "cy": ("cym", 20, None),
        "sv": ("swe", 40, None),
        "se": ("swe", 40, "corrected"),
    }
    query = "select model, documents from corpus_languages where language = 'swe' order by model"
    with duckdb.connect(warehouse.path / "lidwh.duckdb") as shell:
        assert shell.sql(query).fetchall() == [("m", 80), ("other", 40)]
    # The sample of Swedish never saw the documents that have joined it. That of Welsh stands.
    assert by(warehouse.corpus_purity("c", "m"), "language", "purity") == {"swe": None, "cym": 0.8}
    assert len(read_and_judge(warehouse, "m", languages="sv")) == 40
    assert by(warehouse.corpus_purity("c", "m"), "language", "purity")["swe"] == 0.5

    with pytest.raises(LidwhError, match="Make the policy again"):
        warehouse.corpus_filter("c", "before.json", "kept")
    warehouse.corpus_policy("c", "m", threshold=0.5, out="after.json")
    repack("c/a.jsonl", "c/a.jsonl.gz")
    warehouse.ingest(MODEL, corpus="c")
    assert by(warehouse.labels(model="m"), "raw_label", "read_as")["se"] == "swe"
    assert by(warehouse.labels(model="m", unset="se"), "raw_label", "read_as")["se"] == "sme"
    counts = warehouse.corpus_filter("c", "after.json", "kept")
    assert by(counts, "language", "kept") == {"swe": 80, "cym": 20}
