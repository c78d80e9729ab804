"""Data and predictions in the shapes that people publish them in."""

import json
import logging
import os
import pty
import subprocess
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from lidwh import LidwhError
from lidwh.ingest.readers.options import DatasetOptions
from lidwh.ingest.readers.printed import split_answer
from lidwh.ingest.readers.sources import Source
from tests.helpers import SENTENCES, cli, column, real_data, write_csv

ROWS = SENTENCES[:6]
TEXTS = {code: [text for text, label in ROWS if label == code] for code in ("de", "en", "fr")}
THREE = {"de": "deu", "en": "eng", "fr": "fra"}


def write(name, *lines):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return name


def read(name, **options):
    return pa.Table.from_batches(Source(Path(name), DatasetOptions(**options))).to_pydict()


def pairs(name, **options):
    table = read(name, **options)
    return sorted(zip(table["text"], table["gold_label"], strict=True))


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("{two}.txt", "{two}"),
        ("dev/{three}_Latn.dev", "{three}_Latn"),
        ("newstest2019-ref.{three}.txt", "{three}"),
        ("test.{two}", "{two}"),
        ("{two}/sentences.txt", "{two}"),
    ],
)
def test_a_file_for_each_language(name, label):
    expected = []
    for two, texts in TEXTS.items():
        write("data/" + name.format(two=two, three=THREE[two]), *texts, "")
        expected += [(text, label.format(two=two, three=THREE[two])) for text in texts]
    write("data/README.md", "About these files")
    write("data/.ipynb_checkpoints/en.txt", "A stale copy")
    write("data/metadata.tsv", "url\ttopic", "a\tb")
    assert pairs("data") == sorted(expected)
    assert read("data")["group"] == ["line 1 of 2", "line 2 of 2"] * 3


def test_leipzig_corpora_lose_their_line_numbers_and_their_indexes():
    for count, (two, texts) in enumerate(TEXTS.items(), 1):
        name = f"{THREE[two]}_news_2020_10K"
        write(f"c/{name}/{name}-sentences.txt", *(f"{n}\t{x}" for n, x in enumerate(texts * count)))
        write(f"c/{name}/{name}-words.txt", "1\tword\t7")
    assert set(pairs("c")) == {(text, THREE[label]) for text, label in ROWS}
    assert "group" not in read("c")


def test_tables_take_a_label_from_their_path_only_if_they_have_none():
    write_csv("t/de.csv", [(text,) for text in TEXTS["de"]], ["text"])
    write("t/en.csv", "id,text", *(f'1,"{text}"' for text in TEXTS["en"]))
    write_csv("t/it.csv", [(text, "fr") for text in TEXTS["fr"]])
    assert pairs("t") == sorted(ROWS)


def test_shards_whose_names_are_codes_by_accident_are_all_read():
    write_csv("s/web.csv", ROWS[:2])
    write_csv("s/law.csv", ROWS[2:4])
    write("s/news.jsonl", *(json.dumps({"text": text, "lang": x}) for text, x in ROWS[4:]))
    assert pairs("s") == sorted(ROWS)


def test_an_empty_name_is_not_the_working_folder(warehouse):
    write_csv("d.csv", ROWS)
    with pytest.raises(LidwhError, match="No dataset or file"):
        warehouse.ingest("cld2", [""])


def test_shards_keep_a_column_that_only_a_later_one_has():
    write_csv("s/part-0.csv", ROWS[:4])
    write_csv("s/part-1.csv", [(*row, "web") for row in ROWS[4:]], ["sentence", "lang", "site"])
    assert pairs("s") == pairs("s/part-*.csv") == sorted(ROWS)
    assert read("s")["site"] == [None] * 4 + ["web"] * 2


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["train.csv", "test.csv"], "training data, such as train.csv"),
        (["en.txt", "de.txt", "notes.txt"], "notes.txt is not"),
        (["a1.txt"], "a1.txt: it has no column of labels"),
        (["README.md"], "no file of texts"),
    ],
)
def test_a_doubtful_folder_is_refused_with_the_cause(names, cause):
    for name in names:
        write(f"f/{name}", *(text for text, _ in ROWS))
    with pytest.raises(LidwhError, match=cause):
        read("f")


@pytest.mark.parametrize("target", ["data", "data/*.*"])
def test_a_folder_is_read_again_and_never_overwritten(warehouse, target):
    for code, texts in TEXTS.items():
        write(f"data/{code}.txt", *texts)
    said = cli("ingest", "-m", "cld2", "-d", target).stderr
    assert f"Read 6 rows of {target}: a text from each line" in said and "'group'" in said
    write("data/cmn.csv", "text", SENTENCES[6][0])
    warehouse.ingest("cld2", "data")
    assert column(warehouse, "select (dataset, samples, accuracy)::text from leaderboard") == [
        "(data, 7, 1.0)"
    ]
    arguments = ("export", "--overwrite", "--out", "data/cmn.csv")
    assert "is an input" in cli(*arguments, status=1).stderr


def test_labels_in_a_parallel_file(warehouse):
    write("x.txt", *(text for text, _ in ROWS))
    write("private/y.txt", *(label for _, label in ROWS), "")
    assert "--labels" in cli("ingest", "-m", "cld2", "-d", "x.txt", status=1).stderr
    cli("ingest", "-m", "cld2", "-d", "x.txt", "--labels", "private/y.txt")
    assert column(warehouse, "select accuracy from leaderboard") == [1]
    write("private/y.txt", "fr", *(label for _, label in ROWS[1:]))
    warehouse.ingest("cld2", "x")
    assert column(warehouse, "select accuracy from leaderboard") == [pytest.approx(5 / 6)]
    cli("report", "--out", "r.html")
    assert "private/y" not in Path("r.html").read_text(encoding="utf-8")
    write("private/y.txt", "en")
    with pytest.raises(LidwhError, match=r"it has 6 lines, and .*y.txt has 1"):
        warehouse.ingest("cld2", "x")


@pytest.mark.parametrize("titles", [("de", "en", "fr"), ("German", "English", "French")])
@pytest.mark.parametrize("prefix", ["", "sentence_"])
def test_a_column_for_each_language(titles, prefix):
    lines = [(n, "a.org/x", *texts) for n, texts in enumerate(zip(*TEXTS.values(), strict=True))]
    write_csv("w.csv", lines, ["id", "url", *(prefix + title for title in titles)])
    named = dict(zip(TEXTS, titles, strict=True))
    assert pairs("w.csv") == sorted((text, named[label]) for text, label in ROWS)
    assert read("w.csv")["group"] == list("111222") and read("w.csv")["id"] == list("000111")


ITEMS = [{"text": text, "language": label} for text, label in ROWS]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "document",
    [
        TEXTS,
        {code: [{"text": text} for text in texts] for code, texts in TEXTS.items()},
        {"version": 1, "tags": ["a"], "data": ITEMS},
        {f"row{number}": item for number, item in enumerate(ITEMS)},
        {key: [item[key] for item in ITEMS] for key in ITEMS[0]},
        {key: dict(enumerate(item[key] for item in ITEMS)) for key in ITEMS[0]},
    ],
)
def test_json_documents(document, indent):
    assert pairs(write("d.json", json.dumps(document, indent=indent))) == sorted(ROWS)


def test_several_lists_in_json_are_not_guessed_between():
    with pytest.raises(LidwhError, match="several lists of rows: 'train', 'test'"):
        read(write("d.json", json.dumps({"train": ITEMS, "test": ITEMS})))


def test_nested_fields():
    items = [{"text": text, "metadata": {"Lang": label, "n": 1}} for text, label in ROWS]
    pq.write_table(pa.Table.from_pylist(items), "d.parquet")
    for name in ("d.parquet", write("d.jsonl", *map(json.dumps, items))):
        assert pairs(name, label_column="metadata.lang") == sorted(ROWS)


@pytest.mark.parametrize(
    "first", [("Ahoj", "cz"), ("message", "en"), ("Dit is een zin over het weer.", "Hollands")]
)
def test_the_first_row_is_not_lost(first):
    rows = [first, *ROWS]
    assert pairs(write("d.tsv", *map("\t".join, rows))) == sorted(rows)


def test_a_markdown_fence_is_skipped():
    assert pairs(write("d.tsv", "```tsv", *map("\t".join, ROWS), "```")) == sorted(ROWS)


def test_a_header_is_told_from_labels_that_are_no_languages():
    rows = [("salam", "Gulf1"), ("ahlan", "Gulf1"), ("labas", "West1"), ("wakha", "West1")]
    for header in ([], [("Satz", "Mundart")]):
        name = write("d.tsv", *map("\t".join, header + rows))
        assert pairs(name, text_column="1", label_column="2") == sorted(rows)


def test_the_text_is_told_from_names_of_users():
    lines = [f"{n}\tuser_{n}\t{label}\t{text}" for n, (text, label) in enumerate(ROWS)]
    assert pairs(write("d.tsv", *lines)) == sorted(ROWS)


@pytest.mark.parametrize("score", ["language_score", "prob", "lang_conf"])
def test_a_models_answer_is_never_gold(score):
    rows = [(text, "it", 0.4, label) for text, label in ROWS]
    write_csv("both.csv", rows, ["text", "language", score, "true_language"])
    assert pairs("both.csv") == sorted(ROWS)
    write_csv("crawl.csv", [row[:3] for row in rows], ["text", "language", score])
    with pytest.raises(LidwhError, match="a model's answers and not gold"):
        read("crawl.csv")
    assert set(read("crawl.csv", label_column="language")["gold_label"]) == {"it"}


def test_an_import_finds_its_gold_as_an_ingest_does(warehouse):
    write("flag.csv", "language,mine,true,score", "en,en,yes,0.5", "de,fr,nope,0.5")
    warehouse.import_results("flag.csv", prediction_column="mine")
    assert column(warehouse, "select accuracy from leaderboard") == [0.5]
    with pytest.raises(LidwhError, match="a model's answers and not gold"):
        warehouse.import_results(write("crawl.csv", "lang,lang_score,pred", "en,0.5,en"))


def test_a_reviews_stars_are_no_confidence():
    write_csv("d.csv", [(*row, n) for n, row in enumerate(ROWS)], ["text", "language", "score"])
    assert pairs("d.csv") == sorted(ROWS)


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("__label__en 0.97", ("__label__en", "0.97")),
        ("__label__en 1 __label__de 1e-05", ("__label__en", "1")),
        ("en\t0.5", ("en", "0.5")),
        ("[en:0.85, de:0.14]", ("en", "0.85")),
        ("(('__label__en',), array([0.97]))", ("__label__en", "0.97")),
        ("(('__label__en', '__label__de'), (0.9, 0.1))", ("__label__en", "0.9")),
        ("('en', np.float32(-54.4))", ("en", "-54.4")),
        ("class 1", ("class 1", "")),
        ("es-419", ("es-419", "")),
        ("['nb', 'nn']", ("['nb', 'nn']", "")),
    ],
)
def test_answers_as_libraries_print_them(cell, expected):
    assert split_answer(cell) == expected


def test_printed_answers_are_scored(warehouse):
    said = ["__label__en\u00a00.5", "('__label__de',)", "Language.FRENCH", "IsoCode639_1.ES"]
    write_csv("p.csv", zip(["en", "de", "fr", "es"], said, strict=True), ["True", "Predict"])
    warehouse.import_results("p.csv")
    assert column(warehouse, "select accuracy from leaderboard") == [1]
    assert column(warehouse, "select max(score) from predictions") == [0.5]


def test_predictions_that_name_no_language_are_refused(warehouse):
    write_csv("p.csv", [("en", "LABEL_0"), ("de", "LABEL_1"), ("fr", "fr")], ["gold", "pred"])
    with pytest.raises(LidwhError, match="name no language, such as 'LABEL_0'"):
        warehouse.import_results("p.csv")


def test_predictions_with_no_header(warehouse):
    write("p.txt", "__label__en\t__label__en", "__label__fr\t__label__en")
    warehouse.import_results("p.txt", label_column="1", prediction_column="2")
    assert column(warehouse, "select accuracy from leaderboard") == [0.5]


SAID = ["en", "", "de", "de", "fr", "it"]
KEYED = [(f"t{number}", label) for number, label in enumerate(SAID)][::-1]


@pytest.fixture
def task(warehouse):
    rows = [(f"t{number}", *row) for number, row in enumerate(ROWS)]
    warehouse.ingest("cld2", write_csv("task.csv", rows, ["id", "text", "language"]))
    return warehouse


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("mine.txt", SAID),
        ("mine.csv", ["prediction", *SAID, ""]),
        ("mine.txt", [label and f"__label__{label} 0.9" for label in SAID]),
        ("mine.tsv", list(map("\t".join, KEYED))),
        ("mine.csv", ["ID,label", *map(",".join, KEYED)]),
        ("mine.jsonl", [json.dumps({"id": key, "pred": x, "score": 1}) for key, x in KEYED]),
    ],
)
def test_predictions_alone_join_a_stored_dataset(task, name, lines):
    task.import_results(write(name, *lines), dataset="task")
    query = "select (accuracy * 6, abstention_rate * 6)::text from leaderboard where model = 'mine'"
    assert column(task, query) == ["(4.0, 1.0)"]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (SAID[:5], "5 predictions, and the dataset has 6 rows"),
        (["id,label", *map(",".join, KEYED[1:])], "no prediction for 1 of .* 't5'"),
        (["id,label", "t0,de", *map(",".join, KEYED)], "different predictions for 't0'"),
        (["language,mine", *(f"{x},en" for _, x in ROWS)], "were not found"),
        ([f"{x}\ten" for _, x in ROWS], "several columns and no header"),
        ([f"{x},en" for _, x in ROWS], "several columns and no header"),
        (["0.5"] * 6, "name no language"),
    ],
)
def test_predictions_that_do_not_fit_the_dataset_are_refused(task, lines, cause):
    with pytest.raises(LidwhError, match=cause):
        task.import_results(write("mine.csv", *lines), dataset="task")
    assert column(task, "select model from runs") == ["cld2"]


def test_the_news_as_one_file_a_language_scores_the_same(warehouse):
    news = pq.read_table(real_data("news.parquet"), filters=[("line", "<=", 100)])
    pq.write_table(news, "news.parquet")
    for each in (
        news.group_by("language", use_threads=False).aggregate([("text", "list")]).to_pylist()
    ):
        write(f"files/newstest2019-ref.{each['language']}.txt", *each["text_list"])
    warehouse.ingest("cld2", ["news.parquet", "files"])
    one, other = column(warehouse, "select [samples, accuracy, macro_f1] from leaderboard")
    assert one == pytest.approx(other, abs=1e-12) and one[0] == 12_800


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("a.txt", "{token}\t{label}"),
        ("a.tsv", "{n}\t{token}\t{label}\tNOUN"),
        ("a.conll", "{token} {label}"),
        ("a.conllu", "{n}\t{token}\t_\tX\t_\t_\t0\troot\t_\tLang={label}|SpaceAfter=No"),
    ],
)
def test_one_token_a_line(name, line):
    sentences = [
        [("Heute", "de"), ("#mood", "en"), ("text", "en")],
        [("çok", "tr"), ("müde", "de")],
    ]
    lines = []
    for number, tokens in enumerate(sentences):
        rows = [line.format(n=n, token=token, label=x) for n, (token, x) in enumerate(tokens, 1)]
        lines += [f"# sent_id = {number}", "# text = a, b", *rows, ""]
    assert pairs(write(name, *lines)) == sorted(sentences[0] + sentences[1])
    assert read(name)["group"] == [f"{name} 1"] * 3 + [f"{name} 2"] * 2


def test_json_in_a_markdown_fence():
    rows = [{"text": text, "lang": label} for text, label in ROWS]
    assert pairs(write("a.json", "```json", json.dumps(rows), "```")) == sorted(ROWS)
    assert pairs(write("a.jsonl", "```", *map(json.dumps, rows), "```")) == sorted(ROWS)


def test_a_recipe_names_a_file_of_labels(warehouse):
    write("r/x.txt", *(text for text, _ in ROWS))
    write("r/y.txt", *(label for _, label in ROWS))
    write("r/recipe.toml", 'sources = [{ dataset = "x.txt", labels = "y.txt" }]')
    warehouse.build("b", recipe="r/recipe.toml")
    assert sorted(column(warehouse, "select gold from samples where dataset = 'b'")) == sorted(
        THREE[label] for _, label in ROWS
    )


def test_an_export_as_csv_reads_back_as_the_same_rows(warehouse):
    texts = [
        "@anna hello there",
        "'@anna quoted",
        "=1+1",
        " - a list",
        "'tis so",
        "\x1b[31m red\x9b",
    ]
    rows = [*ROWS, *((text, "en") for text in texts)]
    warehouse.ingest("cld2", write_csv("d.csv", rows))
    warehouse.export("said.csv")
    warehouse.export("rows.csv", "samples")
    assert "'@anna hello" in Path("said.csv").read_text()
    assert [text for text, _ in pairs("rows.csv")] == [text for text, _ in sorted(rows)]
    assert pairs("d.csv") == sorted(rows)
    assert warehouse.import_results("said.csv")[0].dataset == "d"
    assert len(set(warehouse.leaderboard()["macro_f1"].to_pylist())) == 1

    for output in ("csv", "json"):
        screen, terminal = pty.openpty()
        query = "select text from samples where text like '%red%'"
        subprocess.run(["lidwh", "sql", query, "--format", output], stdout=terminal, check=True)
        shown = os.read(screen, 9999).decode()
        assert "[31m" in shown and not {"\x1b", "\x9b"} & set(shown)


def test_a_users_own_sample_id_column_costs_no_apostrophe():
    write_csv(
        "d.csv",
        [(1, "'=' is a sign", "en"), (2, "'-ig' ist eine Endung", "de")],
        ["sample_id", "text", "gold"],
    )
    assert read("d.csv")["text"] == ["'=' is a sign", "'-ig' ist eine Endung"]


@pytest.mark.parametrize(
    ("names", "passed_over", "labels"),
    [
        ("wiki.de wiki.en wiki.sh", "get.sh split.py README.md", "de en sh"),
        ("gold.de gold.fr gold.it gold.me", "LICENSE-MIT gold.txt .DS_Store", "de fr it me"),
        (
            "de/a.txt de/license-plates.txt en/a.txt en/citation-needed.txt",
            "de/LICENSE.txt",
            "de de en en",
        ),
    ],
)
def test_a_folder_loses_no_texts_and_names_what_it_passes_over(caplog, names, passed_over, labels):
    caplog.set_level(logging.INFO)
    for name in f"{names} {passed_over}".split():
        write(f"d/{name}", f"A line of {name}")
    assert sorted(read("d")["gold_label"]) == labels.split()
    [message] = caplog.messages
    assert sorted(message.split("'")[1::2]) == sorted(passed_over.split())
