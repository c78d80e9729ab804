import bz2
import csv
import gzip
import io
import json
import lzma
import zipfile
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from lidwh import LidwhError
from lidwh.ingest.readers.options import DatasetOptions
from lidwh.ingest.readers.sources import Source
from lidwh.ingest.readers.table import MAX_TEXT_CHARACTERS

ROWS = [
    ("Góa beh khì chia̍h-pn̄g", "nan"),
    ("NA", "eng"),
    ("null", "deu"),
    ("Jeg vet ikke, dessverre; nei", "no"),
    ('She said "wait" twice', "en"),
    ("one\u2028line\x85still", "en"),
    ("007", "zxx"),
]


def read(name, content=None, **options):
    if content is not None:
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return pa.Table.from_batches(Source(Path(name), DatasetOptions(**options)))


def pairs(*arguments, **options):
    table = read(*arguments, **options)
    return list(zip(table["text"].to_pylist(), table["gold_label"].to_pylist(), strict=True))


def delimited(rows=ROWS, header=("text", "lang"), **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows([header, *rows])
    return text.getvalue()


def zipped(name, text):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr(name, text)
    return data.getvalue()


def workbook(**sheets):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(data)
    return data.getvalue()


def parquet(table):
    data = io.BytesIO()
    pq.write_table(table, data)
    return data.getvalue()


OBJECTS = [{"text": text, "language": label} for text, label in ROWS]
RAW_TSV = "".join(f"{text}\t{label}\n" for text, label in ROWS)
SAVED = {
    "plain.csv": delimited(),
    "semicolons.csv": delimited(delimiter=";"),
    "bars.txt": delimited(delimiter="|"),
    "crlf.csv": delimited(lineterminator="\r\n"),
    "mac.csv": delimited(lineterminator="\r"),
    "all-quoted.csv": delimited(quoting=csv.QUOTE_ALL),
    "bom.csv": delimited().encode("utf-8-sig"),
    "unicode.txt": delimited(delimiter="\t", lineterminator="\r\n").encode("utf-16"),
    "SHOUTED.CSV": delimited(header=(" SENTENCE ", "Language Code")),
    "title.csv": 'sep=,\n"My export, 2024\n\n' + delimited(),
    "empty-rows.csv": delimited().replace("\n", "\n,\n\n"),
    "padded.csv": delimited().replace("\n", ",,\n"),
    "joined.csv": delimited(ROWS[:3]) + delimited(ROWS[3:]),
    "no-final-newline.csv": delimited().rstrip("\n"),
    "raw.tsv": "text\tlang\n" + RAW_TSV,
    "no-header.tsv": RAW_TSV,
    "pandas.tsv": delimited(delimiter="\t"),
    "tabs.csv": delimited(delimiter="\t"),
    "lines.jsonl": "\n\n".join(json.dumps(item, ensure_ascii=False) for item in OBJECTS),
    "array.json": json.dumps(OBJECTS, indent=2),
    "train.txt": "".join(f"__label__{label} {text}\n" for text, label in ROWS),
    "last.txt": "".join(f"{text}\t__label__{label}\n" for text, label in ROWS),
    "table.parquet": parquet(pa.Table.from_pylist(OBJECTS)),
    "table.parquet.gz": gzip.compress(parquet(pa.Table.from_pylist(OBJECTS)), mtime=0),
    "book.xlsx": workbook(notes=[["Read me"]], data=[["Title"], [], ["Text", "Label"], *ROWS]),
    "a.csv.gz": gzip.compress(delimited().encode(), mtime=0),
    "a.csv.bz2": bz2.compress(delimited().encode()),
    "a.csv.xz": lzma.compress(delimited().encode()),
    "a.csv.zst": pa.compress(delimited().encode(), "zstd", asbytes=True),
    "a.zip": zipped("inner.csv", delimited()),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_rows(name):
    assert pairs(name, SAVED[name]) == ROWS
    assert read(name).column_names == ["text", "gold_label", "script"]


def test_an_unbalanced_quote_in_a_tsv_file_merges_nothing():
    rows = pairs(
        "sentences.csv",
        '1\teng\t"Wait here, she said.\n2\tdeu\tDas Fenster ist offen.\n'
        '3\tfra\tIl a dit non."\n4\tspa\tHace frío.\n',
    )
    assert (len(rows), rows[0]) == (4, ('"Wait here, she said.', "eng"))


def test_quotes_that_wrap_nothing_stay_in_a_tsv_file():
    assert pairs("a.tsv", 'text\tlang\n"Hello."\ten\n') == [('"Hello."', "en")]
    assert pairs("a.tsv", quotes=True) == [("Hello.", "en")]


@pytest.mark.parametrize("delimiter", [",", "\t"])
def test_a_quoted_text_may_span_lines(delimiter):
    rows = [("first\n\nsecond\tthird", "en"), ("", "zxx"), ("no label", None)]
    assert pairs("a.txt", delimited(rows, delimiter=delimiter)) == rows


def test_the_first_row_may_span_lines():
    rows = [("Hello there,\nhow are you?", "eng"), ("Bonjour mon ami", "fra")]
    assert pairs("a.csv", delimited(rows[1:], header=rows[0])) == rows
    noted = [("x", *row) for row in rows]
    assert pairs("b.csv", delimited(noted, header=("Read by\n(initials)", "text", "lang"))) == rows


def test_a_lone_surrogate_is_repaired():
    assert pairs("a.jsonl", '{"text": "Stadt \\ud83d", "lang": "de"}') == [("Stadt \ufffd", "de")]


def test_other_columns_are_kept_as_text():
    lines = '{"text": "a", "lang": "en", "Year": 2024}\n{"text": "b", "lang": "de", "dataset": "x"}'
    rows = read("a.jsonl", lines).select(["year", "source_dataset"]).to_pylist()
    assert rows == [{"year": "2024", "source_dataset": None}, {"year": None, "source_dataset": "x"}]


def test_the_language_column_wins_over_a_sentiment():
    assert pairs("a.csv", "text,label,lang\nGood,positive,en\nMal,negative,es\n")[1] == (
        "Mal",
        "es",
    )


def test_class_numbers_become_their_names():
    features = {"info": {"features": {"label": {"_type": "ClassLabel", "names": ["de", "en"]}}}}
    table = pa.table(
        {"text": ["a", "b"], "label": [1, -1]}, metadata={"huggingface": json.dumps(features)}
    )
    assert pairs("a.parquet", parquet(table)) == [("a", "en"), ("b", None)]


def test_columns_encoding_and_sheet_can_be_named():
    text = "id,frase,idioma\n1,añejo,es\n".encode("cp1252")
    named = {"text_column": "FRASE", "label_column": "3", "encoding": "cp1252"}
    assert pairs("a.csv", text, **named) == [("añejo", "es")]
    sheets = workbook(a=[["text", "lang"], ["x", "en"]], b=[["text", "lang"], [7, "de"]])
    assert pairs("a.xlsx", sheets, sheet="B") == [("7", "de")]


BAD = {
    "empty.csv": ("\n\n", "is empty"),
    "header.csv": ("text,lang\n", "no rows"),
    "comma.csv": ("text,lang\nfine,en\none, two,en\n", "line 3 has 3 fields where 2"),
    "tab.tsv": ('text\tlang\n"fine\ten\none\ttwo\ten\n', "line 3 has 3 fields where 2"),
    "short.csv": ("text,lang\nfine,en\nno label\n", "line 3 has 1 fields"),
    "quote.csv": ('text,lang\nfine,en\n"open,en\nmore,en\n', "line 3 has a double quote"),
    "legacy.csv": ("text,lang\nok,en\nañejo,es\n".encode("cp1252"), "line 3 .* --encoding"),
    "names.csv": ("id,frase,idioma\n1,hola amigos,es\n", "'frase', 'idioma'.*--text-column"),
    "unlabelled.csv": ("text\nhello\n", "no label column"),
    "blank.csv": ("text,lang\n,en\n,de\n", "text column is empty"),
    "two.csv": ("text,label,lang\na,en,de\nb,fr,es\n", "disagree.*--label-column"),
    "swapped.csv": ("text,lang\nen,Good morning\nde,Guten Morgen\n", "swapped"),
    "many.csv": (
        "text,lang\n" + "".join(f"t,label {n}\n" for n in range(20_001)),
        "20,000 distinct",
    ),
    "broken.jsonl": ('{"text": "a", "lang": "en"}\n{"text": \n', "line 2 is not valid JSON"),
    "list.jsonl": ('{"text": "a", "lang": "en"}\n["a"]\n', "line 2 is not an object"),
    "cut.csv.gz": (SAVED["a.csv.gz"][:-12], "EOFError"),
    "not.parquet": ("text,lang\n", "Parquet"),
    "not.xlsx": ("text,lang\n", "not.xlsx"),
    "sheets.xlsx": (workbook(a=[["text", "lang"]], b=[["text", "lang"]]), "'a', 'b'.*--sheet"),
}


@pytest.mark.parametrize("name", BAD)
def test_bad_files_name_the_place_and_the_cause(name):
    content, message = BAD[name]
    with pytest.raises(LidwhError, match=message):
        read(name, content)


def test_the_limit_on_a_text():
    longest = "x" * MAX_TEXT_CHARACTERS
    assert pairs("a.csv", f"text,lang\n{longest},en\n") == [(longest, "en")]
    with pytest.raises(LidwhError, match="row 2 is longer than the limit"):
        read("a.tsv", f"text\tlang\nshort\ten\n{longest}x\ten\n")
