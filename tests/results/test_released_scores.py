"""Every view and macro gives what 0.2.0 gave, and SQL that looks right is right."""

import json
import random
import re

import pytest

from lidwh import LidwhError, Warehouse
from lidwh.results import examples
from lidwh.results.comparing import compare
from lidwh.warehouse.database.sql_files import in_order, relations
from lidwh.warehouse.glossary.views import public_views
from tests import mixed_labels
from tests.helpers import ROOT, by, column, store_answers, write_csv

pytestmark = pytest.mark.xdist_group("mixed")  # So that the warehouse is filled once.

RELEASED = json.loads((ROOT / "tests/data/scores-0.2.0.json").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(ROOT)  # Its models are named from there.
        mixed_labels.fill(warehouse := Warehouse(tmp_path_factory.mktemp("mixed") / "w"))
    return warehouse


def test_seeded_selections_give_the_released_rows(mixed):
    found = mixed_labels.results(mixed, RELEASED)
    assert {query: mixed_labels.summary(lines) for query, lines in found} == RELEASED
    assert sum(not each.startswith("0 ") for each in RELEASED.values()) > 0.8 * len(RELEASED)


@pytest.mark.parametrize("seed", range(8))
def test_each_count_has_that_many_texts(mixed, seed):
    draw = random.Random(seed)
    selection = {
        "dataset": [*mixed_labels.GOLD][seed % 3],
        "sets": ("strict", "loose")[seed % 2],
        "classes": draw.choice(["auto", "script", "variety"]),
        "matching": draw.choice(["aligned", "exact", "macrolanguage"]),
        "scenario": draw.choice(["all", "all", "shared"]) if seed % 3 != 1 else "all",
        "min_support": draw.choice([0, 20]),
        "max_length": draw.choice([None, 30]),
        "other_rows": draw.random() < 0.5,
    }
    with mixed._scope(**selection) as scope:
        a, b = scope.run_named("sets"), scope.run_named(draw.choice(["coarse", "fine"]))
        scores = scope.only([a]).rows("gold_scores")
        for row in draw.sample(scores, min(len(scores), 5)):
            for side, total in {"misses": "support", "false positives": "predictions"}.items():
                texts = examples.mistakes(scope, a, side, row["language"], None)
                assert len(texts) == row[total] - row["correct"], (selection, row, side)
        compared = compare(scope, a, b)
        for kind in ("fixed", "broken"):
            assert len(examples.changes(scope, a, b, kind, None)) == getattr(compared, kind)
        for row in compared.languages.to_pylist()[:: max(len(compared.languages) // 3, 1)]:
            for kind in ("fixed", "broken", "gained", "shed"):
                texts = examples.changes(scope, a, b, kind, row["language"])
                assert len(texts) == row[kind], (selection, row, kind)


def test_the_listed_views_are_those_of_the_glossary_with_its_columns_and_comments(mixed):
    glossary = public_views()
    with mixed.connect() as connection:
        comments = connection.sql(
            "select view_name, comment from duckdb_views() where not internal"
        )
        of_views = dict(comments.fetchall())
        assert sorted(glossary) == [name for (name,) in connection.sql("show tables").fetchall()]
        assert len(glossary) <= 40
        for name, view in glossary.items():
            described = connection.sql(f"describe {name}").fetchall()
            columns = [(x[0], x[1].lower().replace('"', "")) for x in described]
            stated = [(each.name, each.type) for each in view.columns]
            assert (columns[: len(stated)] if name == "samples" else columns) == stated
            assert of_views[name] == view.summary
        query = "select table_name, column_name, comment from duckdb_columns() where schema_name = 'main'"
        found = {x for x in connection.sql(query).fetchall() if x[0] in glossary and x[2]}
    assert found == {(x, each.name, each.meaning) for x in glossary for each in glossary[x].columns}


def test_macros_take_a_models_name_and_refuse_an_unknown_one(mixed):
    [a, b] = column(
        mixed,
        "select run_id from runs where dataset = 'serbian' and model <> 'sets' order by model",
    )
    board = mixed.sql("from leaderboard(only_runs := ['COARSE'])")
    assert board["model"].to_pylist() == ["coarse"] * len(mixed_labels.GOLD)
    by_name = mixed.sql("from language_changes('coarse', 'fine', dataset := 'serbian')")
    assert len(by_name) and by_name == mixed.sql(f"from language_changes('{a}', '{b}')")
    with mixed.connect() as connection:
        for macro in [
            *(f"{x}(only_runs := ['fine', 'nobody'])" for x in mixed_labels.WITH_A_SELECTION),
            "predictions(only_runs := ['nobody'])",
            "slice_scores('genre', only_runs := ['nobody'])",
            "weighted_precision(map {'eng': 0.5}, only_runs := ['nobody'])",
            "recommendations(['nobody'])",
            "thresholds('nobody')",
            f"language_changes('{a}', 'nobody')",
        ]:
            with pytest.raises(Exception, match="nobody"):
                connection.sql(f"from {macro}").fetchall()
    with pytest.raises(LidwhError, match="dataset"):
        mixed.sql("from language_changes('coarse', 'fine')")


def test_a_sample_has_its_stated_or_else_its_written_script_and_its_words(warehouse):
    rows = {
        "Привет, это короткий iPhone текст": ("ru", "Cyrl", 5),
        "ovo je  srpski\u00a0tekst": ("sr", "Latn", 4),
        "stated otherwise": ("sr-Cyrl", "Cyrl", 2),
        "日本語の文です": ("ja", "Jpan", 1),
        "中文": ("zh", "Hani", 1),
        " 123 ": ("zxx", None, 1),
    }
    gold = [label for label, _, _ in rows.values()]
    store_answers(warehouse, gold, {"m": ["ru", "hr", "hr", "ja", "zh", None]}, texts=list(rows))
    found = warehouse.sql("select gold_label, script, n_words from samples order by sample_id")
    assert [tuple(row.values()) for row in found.to_pylist()] == list(rows.values())
    accuracy = by(warehouse.breakdown("script"), "slice", "accuracy")
    assert accuracy == {"Cyrl": 0.5, "Latn": 0, "Jpan": 1, "Hani": 1}


def test_a_stored_column_that_is_called_n_words_stays_in_view(warehouse, monkeypatch):
    monkeypatch.setattr("lidwh.ingest.readers.samples.RESERVED_COLUMNS", set())  # As in 0.2.0.
    warehouse.ingest("cld2", write_csv("d.csv", [("a b", "en", 9)], ["text", "label", "n_words"]))
    found = warehouse.sql("select n_words, source_n_words from samples").to_pylist()
    assert found == [{"n_words": 2, "source_n_words": "9"}]


def test_language_info(mixed):
    query = "select language, iso639_1, family, region, script from language_info"
    found = {row[0]: row[1:] for row in zip(*mixed.sql(query).to_pydict().values(), strict=True)}
    assert found["fin"] == ("fi", "Uralic", "Europe", "Latn")
    assert found["amh"] == ("am", "Afro-Asiatic", "Africa", "Ethi")
    assert found["yue"][:3] == (None, "Sino-Tibetan", "Asia") and len(found) > 7000
    [speakers] = column(mixed, "select speakers from language_info where language = 'fin'")
    assert 4e6 < speakers < 7e6


def test_the_leaderboards_table_macros_are_at_most_three_deep():
    depth = {}
    for name in in_order(["leaderboard()"]):
        text, uses = relations()[name]
        below = max((depth[each] for each in uses), default=0)
        depth[name] = below + bool(re.search(r"\) as table\b", text))
    assert depth["leaderboard()"] <= 3
