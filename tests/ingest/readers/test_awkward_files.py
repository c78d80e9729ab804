"""Small files in the shapes of public ones and of annotation tools, each with its right result."""

import json
import logging
from pathlib import Path

import pytest

from lidwh import LidwhError
from tests.helpers import SENTENCES, by, column, write_csv
from tests.ingest.readers.test_layouts import write

ROWS = SENTENCES[:6]
NAMES = {"en": "English", "de": "German", "fr": "French"}
TWO_LANGUAGES = f"{ROWS[0][0]} {ROWS[2][0]}"


@pytest.fixture(autouse=True)
def notes(caplog):
    caplog.set_level(logging.INFO, "lidwh")


def write_jsonl(rows, name="d.jsonl"):
    return write(name, *map(json.dumps, rows))


def board(warehouse, *names):
    [row] = warehouse.leaderboard().to_pylist()
    return tuple(row[name] for name in names)


def golds(warehouse):
    return column(warehouse, "select gold from samples order by sample_id")


@pytest.mark.parametrize("key", ["label", "accept"])
def test_prodigy_gives_only_accepted_labels(warehouse, caplog, key):
    tasks = [{"text": text, key: [label.upper()], "answer": "accept"} for text, label in ROWS]
    tasks += [
        {"text": ROWS[0][0], key: ["DE"], "answer": x} for x in ("reject", "reject", "ignore")
    ]
    warehouse.ingest("cld2", write_jsonl(tasks))
    assert board(warehouse, "samples", "unlabelled", "accuracy") == (6, 3, 1)
    assert "rejected or ignored, and are not scored: 3" in caplog.text


def test_another_column_that_is_called_answer_hides_no_label(warehouse):
    warehouse.ingest("cld2", write_jsonl({"text": t, "label": x, "answer": "no"} for t, x in ROWS))
    assert board(warehouse, "samples") == (6,)


def task(text, *choices, cancelled=False):
    def result(name, chosen):
        return {"from_name": name, "type": "choices", "value": {"choices": chosen}}

    annotations = [
        {"was_cancelled": cancelled, "result": [result("mood", ["Calm"]), result("lang", each)]}
        for each in choices
    ]
    return {"id": 1, "data": {"text": text}, "annotations": annotations, "predictions": []}


@pytest.mark.parametrize("options", [{}, {"label_column": "lang"}])
def test_label_studio_gives_what_most_annotators_chose(warehouse, caplog, options):
    tasks = [task(text, [NAMES[label]]) for text, label in ROWS]
    tasks += [
        task("a", ["English", "German"], ["German", "English"], ["French"]),
        task("b", ["English"], ["German"]),
        task("c", ["English"], cancelled=True),
        task("d"),
    ]
    warehouse.ingest("cld2", write("d.json", json.dumps(tasks, indent=1)), **options)
    assert golds(warehouse) == [*["eng"] * 2, *["deu"] * 2, *["fra"] * 2, "deu,eng", *[None] * 3]
    assert "no majority, and are not scored: 1" in caplog.text


def test_a_path_reaches_into_lists_and_must_find_something(warehouse):
    path = write("d.json", json.dumps([task(text, [NAMES[label]]) for text, label in ROWS]))
    with pytest.raises(
        LidwhError, match=r"no row has anything at 'annotations\.result\.1\.nothing'"
    ):
        warehouse.ingest("cld2", path, label_column="annotations.result.1.nothing")
    chosen = "annotations.0.result.1.value.choices"
    warehouse.ingest("cld2", path, text_column="data.text", label_column=chosen)
    assert board(warehouse, "languages", "macro_f1") == (3, 1)


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("min.json", {"choices": ["English", "German"]}),
        ("studio.csv", '{"choices": ["English", "German"]}'),
        ("doccano.csv", "de#en"),
    ],
)
def test_several_choices_are_a_set(warehouse, name, label):
    rows = [*((text, NAMES[code]) for text, code in ROWS), (TWO_LANGUAGES, label)]
    if name.endswith(".csv"):
        write_csv(name, rows)
    else:
        write(name, json.dumps([{"text": text, "language": each} for text, each in rows]))
    warehouse.ingest("cld2", name)
    assert golds(warehouse)[-1] == "deu,eng"
    assert board(warehouse, "languages", "macro_f1") == (3, 1)
    for sets, says_so in [("loose", True), ("strict", False)]:
        description = warehouse.leaderboard(sets=sets).schema.metadata[b"description"]
        assert (b"any of them counts as right" in description) == says_so


def test_argilla_gives_submitted_responses_and_no_suggestion(warehouse):
    def record(text, responses, *statuses):
        return {
            "text": text,
            "language.responses": responses,
            "language.responses.status": statuses,
            "language.suggestion": "en",
            "language.suggestion.score": 0.7,
        }

    records = [record(text, [label], "submitted") for text, label in ROWS]
    warehouse.ingest("cld2", write_jsonl(records))
    assert board(warehouse, "samples", "accuracy") == (6, 1)
    assert b"any of them" not in warehouse.leaderboard().schema.metadata[b"description"]
    more = [
        record("a", ["de"], "discarded"),
        record("b", ["de", "fr"], "draft", "submitted"),
        record("c", [["de", "fr"]], "submitted"),
    ]
    warehouse.ingest("cld2", write_jsonl(records + more))
    assert golds(warehouse)[6:] == [None, "fra", "deu,fra"]


def test_lists_of_gold_and_predicted_languages(warehouse):
    rows = [
        {
            "text": t,
            "languages": [x],
            "gold_languages": [x],
            "predicted_languages": [x if n else "de"],
        }
        for n, (t, x) in enumerate(ROWS)
    ]
    warehouse.import_results(write_jsonl(rows))
    assert board(warehouse, "samples", "accuracy") == (6, 5 / 6)


def test_unk_is_an_abstention_unless_it_has_a_script(warehouse):
    said = ["en", "unk", "de", "<UNK>", "fr", "unk_Latn"]
    rows = [(*row, answer) for row, answer in zip(ROWS, said, strict=True)]
    warehouse.import_results(write_csv("p.csv", rows, ["text", "gold", "prediction"]))
    predicted = column(warehouse, "select predicted from predictions order by sample_id")
    assert predicted == ["eng", None, "deu", None, "fra", "unk"]


def test_a_tag_is_not_taken_for_a_country_on_latin_letters_alone(warehouse, caplog):
    places = [f"{name}\tne" for name in ("Lisboa", "Rhine", "Ottawa", "Gobi", "Alps")]
    write("d.conll", "# sent_enum = 1", "hoy\tlang2", "party\tlang1", "", "qqx\tunk", *places)
    warehouse.ingest("cld2", "d.conll")
    assert "--set ne=LANGUAGE" in caplog.text and "hau" not in caplog.text


def test_paths_outrank_a_label_that_is_a_sentiment(warehouse):
    for code, rows in {"eng": ROWS[:2], "deu": ROWS[2:4]}.items():
        write(
            f"d/{code}/dev.tsv",
            "tweet\tlabel",
            f"{rows[0][0]}\tpositive",
            f"{rows[1][0]}\tnegative",
        )
    warehouse.ingest("cld2", "d")
    assert golds(warehouse) == ["deu", "deu", "eng", "eng"]
    assert set(column(warehouse, "select label from samples")) == {"positive", "negative"}


@pytest.mark.parametrize(
    "names",
    [
        ["wiki.de", "wiki.en", "wiki.sh"],
        ["de/a.txt", "de/citation needed.txt", "de/license-plates.txt", "en/a.txt"],
        ["goldstandard.de", "goldstandard.fr", "goldstandard.me"],
    ],
)
def test_no_file_of_texts_is_left_out(warehouse, caplog, names):
    for name in names:
        write(f"d/{name}", f"One line of {name}", f"Another line of {name}")
    warehouse.ingest("cld2", "d")
    assert board(warehouse, "samples") == (2 * len(names),)
    assert ("me=cnr" in caplog.text) == ("goldstandard.me" in names)


@pytest.mark.parametrize("header", [[], ["label\ttext"]])
def test_a_tab_in_the_last_column_is_part_of_its_text(warehouse, header):
    write(
        "d.txt", *header, *(f"{label}\t{text}" for text, label in ROWS), "de\tTeil drei\tDie Reise"
    )
    warehouse.ingest("cld2", "d.txt")
    texts = column(warehouse, "select text from samples order by sample_id")
    assert texts == [*(text for text, _ in ROWS), "Teil drei\tDie Reise"]


def test_gold_labels_that_merge_are_named_with_the_score_that_keeps_them_apart(warehouse, caplog):
    rows = [("NAP", "NAP"), ("ROA_TARA", "NAP"), ("VEC", "VEC")] * 2
    warehouse.import_results(write_csv("p.csv", rows, ["gold", "prediction"]))
    assert "'NAP', 'ROA_TARA' are scored as one class, Neapolitan" in caplog.text
    assert "p 0.5556" in caplog.text and board(warehouse, "macro_f1") == (1,)
    caplog.clear()
    rows = [("ajp", "apc"), ("apc", "apc"), ("en", "en"), ("EN", "en")]
    warehouse.import_results(write_csv("q.csv", rows, ["gold", "prediction"]))
    assert caplog.text.count("one class") == 1 and "'ajp', 'apc'" in caplog.text


def test_a_wide_table_is_resampled_by_its_lines(warehouse):
    warehouse.ingest(
        "cld2", write_csv("d.csv", [[t for t, _ in ROWS[n::2]] for n in (0, 1)], NAMES)
    )
    sizes = column(warehouse, "select count(*) from internal.sample_groups group by group_id")
    assert sizes == [3, 3]


def test_names_with_a_qualifier_and_everyday_names(warehouse):
    names = {
        "Kurdish (Sorani)": "ckb",
        "Kurdish (Kurmanji)": "kmr",
        "German (Swiss)": "gsw",
        "Norwegian (Nynorsk)": "nno",
        "Bangla": "ben",
        "Luganda": "lug",
        "isiZulu": "zul",
    }
    warehouse.ingest("cld2", write_csv("d.csv", [(f"Some {x} text", x) for x in names]))
    assert golds(warehouse) == list(names.values())


@pytest.mark.parametrize(
    ("header", "rows", "expected"),
    [
        ("true\tpredict", ["en\ten", "de\tnl"], {"accuracy": 1 / 2}),
        (
            "gold\tpred",
            ["pt-BR\tpt-PT", "pt-PT\tpt-BR", "en\ten"],
            {"macro_f1": 1, "macro_f1_variety": 1 / 3},
        ),
        (
            "gold\tpred",
            ["sr-Latn\tsr-Cyrl", "sr-Cyrl\tsr-Latn", "en\ten"],
            {"macro_f1": 1, "macro_f1_script": 1 / 3},
        ),
    ],
)
def test_imported_scores(warehouse, header, rows, expected):
    warehouse.import_results(write("p.tsv", header, *rows))
    assert board(warehouse, *expected) == pytest.approx(tuple(expected.values()))


def test_junk_counts_against_the_language_that_it_is_taken_for(warehouse):
    warehouse.import_results(Path(write("p.csv", "gold,pred", "so,so", *["zxx,so"] * 3, "en,en")))
    assert by(warehouse.languages(), "language", "precision")["som"] == 0.25
