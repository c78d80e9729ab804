"""`lidwh build` from end to end. The sentences are model-written and model-labelled."""

import json
import os
import random
import subprocess
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from typer.testing import CliRunner

from lidwh import LidwhError, Warehouse
from lidwh.cli.app import app
from tests.helpers import SENTENCES, cli_rows, column, real_data, store_answers, write_csv

ENGLISH, _, GERMAN, _, FRENCH, _, CHINESE, _ = (text for text, _ in SENTENCES)


def rows(warehouse, query):
    return [tuple(row.values()) for row in warehouse.sql(query).to_pylist()]


def built(warehouse, columns):
    return rows(warehouse, f"select {columns} from samples where dataset = 'b' order by sample_id")


def dropped(warehouse, columns):
    return rows(warehouse, f"select {columns} from dropped_rows order by source, source_row")


def test_the_command_makes_a_dataset_like_any_other(warehouse):
    first = [(ENGLISH, "en", "2020"), ("1 22 333 4444", "en", ""), (GERMAN, "German", "2021")]
    write_csv("a.csv", first, ("text", "language", "year"))
    second = [(ENGLISH, "eng_Latn", "x"), (CHINESE, "zh-Hans", "web"), (FRENCH, "und", "y")]
    write_csv("c.csv", second, ("text", "language", "source"))

    funnel = cli_rows("build", "b", "--source", "a.csv", "--source", "c.csv")
    shown = ("step", "rows_in", "dropped", "rows_out", "reasons", "lost_most")
    assert [tuple(step[key] for key in shown) for step in funnel] == [
        ("merge", 6, 1, 5, "no_label 1", None),
        ("clean", 5, 1, 4, "digits 1", "eng 1/3"),
        ("deduplicate", 4, 1, 3, "duplicate 1", "eng 1/2"),
    ]
    assert built(warehouse, "gold, script, source, source_row, year, source_source") == [
        ("eng", "Latn", "a", "0", "2020", None),
        ("deu", "Latn", "a", "2", "2021", None),
        ("zho", "Hans", "c", "1", None, "web"),
    ]
    assert dropped(warehouse, "source, source_row, text, step, detail") == [
        ("a", 1, "1 22 333 4444", "clean", None),
        ("c", 0, ENGLISH, "deduplicate", "of a row 0"),
        ("c", 2, FRENCH, "merge", None),
    ]
    assert warehouse.ingest("cld2", "b", workers=1)[0].inferred == 3
    warehouse.export("out.parquet", "samples", dataset="b")
    assert pq.read_table("out.parquet")["text"].to_pylist() == [ENGLISH, GERMAN, CHINESE]
    summary = CliRunner().invoke(app, ["datasets", "b"]).stdout
    assert all(word in summary for word in ("German", "50-99", "distinct_texts", "no_label 1"))


def test_conflicts_are_dropped_or_flagged_and_a_macrolanguage_is_none(warehouse):
    same = [("Dobar dan svima", "hr"), ("Dobar  dan svima ", "bs"), ("Dobar dan svima", "hr")]
    accents = [("Très bien", "fr"), ("Tre\u0300s\u00a0bien", "fr")]
    write_csv("a.csv", [*same, (CHINESE, "zh"), (CHINESE, "cmn"), *accents])
    warehouse.build("b", "a.csv")
    assert dropped(warehouse, "source_row, reason, detail") == [
        *((row, "label_conflict", "bos, hrv") for row in range(3)),
        (3, "duplicate", "of a row 4"),
        (6, "duplicate", "of a row 5"),
    ]
    warehouse.build("b", "a.csv", deduplicate={"conflicts": "flag"})
    flagged = [("hrv", "label_conflict"), ("bos", "label_conflict")]
    assert built(warehouse, "gold, flags") == [*flagged, ("cmn", None), ("fra", None)]


def test_training_texts_are_split_and_stripped_like_the_sources(warehouse):
    write_csv("a.csv", [(f"{ENGLISH} Nobody saw them leave.", "en")])
    write_csv("train.csv", [(f"Look. <b>{ENGLISH}</b>", "sco")])
    options = {"split": {"sentences": True}, "deduplicate": {"training": ["train.csv"]}}
    funnel = warehouse.build("b", "a.csv", **options)
    assert funnel["rows_out"].to_pylist() == [1, 2, 2, 1]
    assert dropped(warehouse, "text, reason, detail") == [(ENGLISH, "in_training_set", "train")]


def test_editions_are_cut_from_clean_rows_only(warehouse):
    texts = [("Кошка спит, iPhone звонит громко", "ru"), ("return items[0].value;", "en")]
    write_csv("a.csv", [*texts, ("ฉันชอบแมว", "th"), ("😀😀 Guten Morgen", "de")])
    warehouse.build("b", "a.csv", split={"editions": ["words", "word-pairs", "first-5"]})
    editions = "select edition, list(text order by sample_id) from samples where dataset = 'b'"
    assert dict(rows(warehouse, f"{editions} group by edition")) == {
        "words": ["Кошка", "спит", "звонит", "громко", "ฉัน", "ชอบ", "แมว", "Guten", "Morgen"],
        "word-pairs": ["Кошка спит", "iPhone звонит", "ฉันชอบ", "Guten Morgen"],
        "first-5": ["Кошка", "ฉันชอ"],
    }
    assert ("iPhone", "script_mismatch") in dropped(warehouse, "text, reason")


def test_a_long_stripped_text_is_not_copied_for_each_of_its_words(warehouse):
    # 20,000 copies of this text would pass the 2 GB that an Arrow column holds.
    write_csv("a.csv", [("<p>" + "words again " * 10_000, "en")])
    warehouse.build("b", "a.csv", split={"editions": ["words"]})
    assert built(warehouse, "text, flags") == [("words", "stripped"), ("again", "stripped")]


def test_a_sample_depends_on_the_recipe_alone(tmp_path):
    texts = [(f"sentence number {'abcdefghij'[n // 10]}{n}", "en") for n in range(100)]
    write_csv("a.csv", [*texts, (GERMAN, "de")])
    sample = {"min_per_language": 2, "max_per_language": 10}
    results = []
    for folder, seed, memory_mb in [("one", 0, 1000), ("two", 0, 200), ("two", 1, 1000)]:
        warehouse = Warehouse(tmp_path / folder)
        funnel = warehouse.build("b", "a.csv", seed=seed, sample=sample, memory_mb=memory_mb)
        assert funnel["reasons"][-1].as_py() == "over_cap 90, too_few_rows 1"
        content = column(warehouse, "select dataset_id from datasets where dataset = 'b'")
        results.append((content, built(warehouse, "text")))
    assert results[0] == results[1]
    assert results[0][1] != results[2][1]


def test_every_row_is_kept_or_dropped_exactly_once(warehouse):
    draw = random.Random(0)
    parts = ["word", "слово", "12", "<b>", "{", " ", "\n", "Ã©", "'", "\0", "😀", "=", "字", "&lt;"]
    labels = ["en", "ru", "zxx", "und", "not a language'; --"]
    texts = [("".join(draw.choices(parts, k=draw.randrange(6))), draw.choice(labels)) for _ in range(600)]  # fmt: skip
    Path("a.jsonl").write_text("\n".join(json.dumps({"text": t, "lang": g}) for t, g in texts))
    funnel = warehouse.build("b", "a.jsonl", sample={"max_per_language": 20}).to_pylist()
    kept, lost = built(warehouse, "source_row::integer"), dropped(warehouse, "source_row")
    assert sorted(kept + lost) == [(row,) for row in range(600)]
    assert all(step["rows_in"] - step["dropped"] == step["rows_out"] for step in funnel)
    assert funnel[-1]["rows_out"] == len(kept)
    assert ("not a language'; --",) in built(warehouse, "gold")


def test_models_that_agree_flag_a_row_and_drop_it_only_on_request(warehouse):
    answers = {"one": ["de", "de", "en", "en"], "two": ["de", "fr", "en", "en"]}
    texts = [GERMAN, FRENCH, ENGLISH, "Mō te katoa"]
    store_answers(warehouse, ["en", "en", "en", "mi"], answers, texts=texts)
    warehouse.build("b", "d", agreement={"models": ["one", "two"]})
    # Neither model knows Maori, so they have no say on the last row.
    assert built(warehouse, "flags") == [("models_dispute",), (None,), (None,), (None,)]
    warehouse.build("b", "d", agreement={"models": ["one", "two"], "suspects": "drop"})
    assert dropped(warehouse, "text, detail") == [(GERMAN, "looks like deu")]
    with pytest.raises(LidwhError, match="lidwh ingest --model cld2 --dataset d"):
        warehouse.build("b", "d", agreement={"models": ["one", "cld2"]})


def test_a_build_replaces_nothing_by_accident(warehouse, sentences):
    write_csv("other.csv", [(GERMAN, "de")])
    warehouse.build("b", sentences)
    before = rows(warehouse, "select dataset, dataset_id from datasets order by 1")
    for name, source, options, message in [
        ("other", "other.csv", {}, "is an input"),
        ("b", "b", {"overwrite": True}, "is an input"),
        ("b", sentences, {"deduplicate": {"training": ["b"]}}, "is an input"),
        ("sentences", "b", {}, "--overwrite"),
        ("UDHR", sentences, {"overwrite": True}, "named dataset"),
        ("b+limit=5", sentences, {}, "cannot name"),
        (
            "b",
            sentences,
            {"sample": {"min_per_language": 9}},
            "Every row was dropped: 8 as too_few",
        ),
    ]:
        with pytest.raises(LidwhError, match=message):
            warehouse.build(name, source, **options)
    assert rows(warehouse, "select dataset, dataset_id from datasets order by 1") == before
    assert not list((warehouse.path / "staging").iterdir())
    with pytest.raises(LidwhError, match="built from sentences"):
        warehouse.build("b", "other.csv")
    warehouse.build("b", "other.csv", overwrite=True)
    assert built(warehouse, "text") == [(GERMAN,)]


def test_the_summary_of_a_dataset_that_was_not_built(warehouse):
    gold = ["sr-Latn"] * 15 + ["sr-Cyrl"] * 15 + ["en", "en", "de", "und"]
    texts = [f"t{n}" for n in range(30)] + ["the same text"] * 3 + ["t0"]
    store_answers(warehouse, gold, {}, texts=texts)

    def part(name, *columns):
        table = warehouse.dataset_summary("d", name).select(columns)
        return [tuple(row.values()) for row in table.to_pylist()]

    assert part("languages", "language", "script", "samples", "too_few") == [
        ("srp", "Cyrl", 15, False),
        ("srp", "Latn", 15, False),
        ("eng", "Latn", 2, True),
        ("deu", "Latn", 1, True),
        (None, "Latn", 1, False),
    ]
    assert part("sources", "source", "samples", "languages") == [("d", 34, 3)]
    assert part("lengths", "bucket", "samples") == [("0-9", 31), ("10-19", 3)]
    counts = ("distinct_texts", "duplicates", "conflicting_texts", "conflicting_samples")
    assert part("duplicates", *counts) == [(31, 3, 1, 3)]
    assert part("funnel", "step") == []


def test_the_stock_shells_give_the_same_summary(tmp_path):
    warehouse = Warehouse(tmp_path / "w[1]'s")
    warehouse.build("b", write_csv("a.csv", [*SENTENCES, SENTENCES[0], ("42", "en")]))
    views = [f"dataset_{part}" for part in ("languages", "sources", "lengths", "duplicates")]
    selects = [f"select to_json({v})::varchar from {v}" for v in [*views, "dropped_rows", "build_funnel"]]  # fmt: skip
    query = " union all ".join(selects) + " order by 1"
    expected = column(warehouse, query)
    assert any("distinct_texts" in line for line in expected)
    for shell in filter(None, ["duckdb", os.environ.get("LIDWH_OLDER_SHELL")]):
        command = [shell, "-list", "-noheader", warehouse.path / "lidwh.duckdb", query]
        result = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
        assert result.stdout.splitlines() == expected


def test_real_paragraphs_survive_and_their_conflicts_are_found(warehouse):
    warehouse.build("b", f"raw={real_data('udhr_paragraphs.parquet')}")
    losses = """
        select script, count(step) / count(*)
        from samples
        left join (select source_row as id, step from dropped_rows where step = 'clean') on id = sample_id
        where dataset = 'raw'
        group by rollup (script)
    """
    shares = dict(rows(warehouse, losses))
    assert shares[None] < 0.01
    assert max(shares.values()) <= 0.05
    conflicts = "select detail, count(distinct text) from dropped_rows group by detail"
    assert {("ckb, kmr", 58), ("kng, ktu", 33)} <= set(rows(warehouse, conflicts))


def test_a_build_keeps_sets_varieties_corrections_and_groups(warehouse):
    labelled = [
        (ENGLISH, "en-GB", "a"),
        (ENGLISH, "en-US", "b"),
        (GERMAN, "de-CH", "b"),
        ("Vi må kjøpe ost og melk.", '["nn", "nb"]', "c"),
        (FRENCH, "be", "c"),
        (CHINESE, "other", "d"),
    ]
    warehouse.ingest("cld2", write_csv("a.csv", labelled, ["text", "lang", "doc_id"]))
    warehouse.labels("a", set={"be": "fr-BE"})
    funnel = warehouse.build("b", "a")
    assert built(warehouse, "gold_label, group_id") == [
        ("eng-GB,eng-US", "a"),
        ("deu-CH", "b"),
        ("nno,nob", "c"),
        ("fra-BE", "c"),
        ("other", "d"),
    ]
    assert funnel["languages"].to_pylist()[-1] == 6
    assert column(warehouse, "select group_column from datasets order by dataset") == [
        "doc_id",
        "group_id",
    ]


def test_the_pieces_of_one_text_are_one_group(warehouse):
    warehouse.build("b", write_csv("a.csv", SENTENCES[:3]), split={"editions": ["words"]})
    assert len(set(built(warehouse, "group_id"))) == 3 < len(built(warehouse, "text"))
