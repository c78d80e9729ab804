"""Small files in the shapes of public ones, each with its right result. They lie beside the corpora."""

import pytest

from tests.helpers import by, column, real_data

THREE = ["deu", "eng", "fra"]


def case(name):
    return real_data(f"../cases/files/{name}")


@pytest.mark.parametrize(
    ("name", "options", "rows", "golds"),
    [
        ("first_row_lost.tsv", {"text_column": "1", "label_column": "2"}, 19, None),
        ("first_row_lost.tsv", {}, 19, None),
        ("folder", {}, 9, THREE),
        ("wide.csv", {}, 9, THREE),
        ("by_language.json", {}, 4, None),
        ("data_wrapper.json", {"text_column": "native sentence"}, 2, None),
        ("tweets_four_columns.tsv", {}, 3, THREE),
        ("multilabel.tsv", {}, 3, None),
        ("multilabel.jsonl", {}, 5, None),
        ("bracketed_names.csv", {}, 6, ["ckb", "gsw", "kmr", "nno", "nob", "nso"]),
    ],
)
def test_rows_and_gold(warehouse, name, options, rows, golds):
    warehouse.ingest("cld2", case(name), **options)
    found = column(warehouse, "select gold from samples")
    assert len(found) == rows
    assert golds is None or sorted(set(found)) == golds


def test_parallel_files(warehouse):
    warehouse.ingest("cld2", case("parallel/x_test.txt"), labels=str(case("parallel/y_test.txt")))
    assert warehouse.leaderboard()["samples"].to_pylist() == [3]


def test_a_wide_table_is_grouped_by_its_lines(warehouse):
    warehouse.ingest("cld2", case("wide.csv"))
    assert column(warehouse, "select count(*) from internal.sample_groups group by group_id") == [
        3,
        3,
        3,
    ]


def test_gold_is_the_true_language(warehouse):
    warehouse.ingest("cld2", path := case("prediction_taken_as_gold.csv"))
    expected = column(warehouse, f"select true_language from '{path}'")
    assert column(warehouse, "select gold_label from samples order by sample_id") == expected


def test_filipino(warehouse):
    pytest.importorskip("gcld3")
    warehouse.ingest(["cld2", "cld3"], case("filipino.csv"))
    assert warehouse.leaderboard()["accuracy"].to_pylist() == [1, 1]


def test_one_set_in_any_order_and_other(warehouse):
    warehouse.ingest({"english": lambda _: "en"}, case("multilabel.jsonl"))
    assert column(warehouse, "select gold from samples").count("nno,nob") == 2
    assert warehouse.leaderboard()["accuracy"].to_pylist() == [0.2]


@pytest.mark.parametrize(
    ("name", "golds", "doubted"),
    [
        ("common_names.csv", {"ben", "lug", "zul", "zho", "deu", "fra", "eng"}, ["=por", "=swe"]),
        ("my_is_malay.tsv", set(), ["my="]),
        ("arabic_dialects.tsv", set(), ["NOR", "LAV"]),
        ("wikipedia_codes.csv", {"eng", "lzh"}, ["als"]),
    ],
)
def test_labels_are_read_or_doubted(warehouse, caplog, name, golds, doubted):
    warehouse.ingest("cld2", case(name))
    assert golds <= set(column(warehouse, "select gold from samples"))
    assert all(label in caplog.text for label in [*doubted, "lidwh labels"]), caplog.text


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("predict_prob.tsv", {}, {"accuracy": 1}),
        ("python_reprs.csv", {}, {"accuracy": 1}),
        ("true_predict.tsv", {}, {"accuracy": 1 / 2}),
        (
            "paste_no_header.txt",
            {"label_column": "1", "prediction_column": "2"},
            {"accuracy": 2 / 3},
        ),
        ("varieties_predictions.csv", {}, {"macro_f1": 1, "macro_f1_variety": 0}),
        ("scripts_predictions.csv", {}, {"macro_f1": 1, "macro_f1_script": 0.25}),
        ("sets_predictions.csv", {}, {"accuracy": 3 / 4}),
    ],
)
def test_imported_scores(warehouse, name, options, expected):
    warehouse.import_results(case(name), **options)
    [row] = warehouse.leaderboard().select(list(expected)).to_pylist()
    assert row == pytest.approx(expected)
    if name == "predict_prob.tsv":
        assert all(0 < score <= 1 for score in column(warehouse, "select score from predictions"))


def test_junk_counts_against_somali(warehouse):
    warehouse.import_results(case("junk_predictions.csv"))
    assert by(warehouse.languages(), "language", "precision")["som"] == 0.25
