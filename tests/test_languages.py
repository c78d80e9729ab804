import csv

import pytest

from lidwh.languages import iso
from lidwh.languages.labels import Label, parse_label
from tests.helpers import ROOT


def library_labels():
    """The labels of six libraries that a plain ISO look-up gets wrong. Model-labelled."""
    with (ROOT / "tests/data/labels.tsv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def test_the_labels_of_each_library():
    rows = library_labels()
    assert len(rows) > 200
    for row in rows:
        language, script, is_iso = parse_label(row["raw_label"], row["source"])
        found = (language if is_iso else None, script)
        assert found == (row["iso639_3"] or None, row["script"] or None), row


@pytest.mark.parametrize(
    "raw",
    ["en", "EN", " en ", "en-US", "en_us", "eng", "English", "ENGLISH", "__label__en", "en-001"],
)
def test_spellings_of_one_language(raw):
    assert parse_label(raw) == Label("eng")


@pytest.mark.parametrize(
    ("raw", "language", "script"),
    [
        ("eng_Latn", "eng", "Latn"),
        ("ENG_LATN", "eng", "Latn"),
        ("apc_Arab_nort3139", "apc", "Arab"),
        ("ger", "deu", None),
        ("nan", "nan", None),
        ("no", "nor", None),
        ("na", "nau", None),
        ("zh-yue", "yue", None),
        ("zh-min-nan", "nan", None),
        ("zh_cn", "zho", None),
        ("be-tarask", "bel", None),
        ("ajp_Arab", "apc", "Arab"),
        ("Swahili", "swa", None),
        ("Portuguese (Brazil)", "por", None),
        ("zxx_Zxxx", "zxx", "Zxxx"),
        ("und_Cyrl", None, "Cyrl"),
    ],
)
def test_tags_and_names(raw, language, script):
    assert parse_label(raw) == Label(language, script)


@pytest.mark.parametrize("raw", [None, "", "und", "un", "UNKNOWN", "NaN", "NA", "\\N", "?", "null"])
def test_labels_that_give_no_language(raw):
    assert parse_label(raw).language is None


@pytest.mark.parametrize("raw", ["eml", "nah", "bh", "not-sure", "no_label", "es/gl", "spam"])
def test_a_label_with_no_code_is_a_class_of_its_own(raw):
    assert parse_label(raw.upper()) == Label(raw, None, is_iso=False)


def test_a_label_means_what_its_source_means():
    assert parse_label("als", "lid176").language == "gsw"
    assert parse_label("als", "pyfranc").language == "als"
    assert parse_label("dan", "pyfranc").language == "dan"


def test_dominant_members():
    assert iso.dominant_members_of("zho") == ["cmn"]
    assert iso.dominant_members_of("nor") == ["nob"]
    assert iso.dominant_members_of("hbs") == []
