import csv

import pytest

from lidwh.languages import iso
from lidwh.languages.labels import Label, parse_label, parse_labels
from lidwh.languages.names import nearest_name
from tests.helpers import ROOT


def library_labels():
    """The labels of six libraries that a plain ISO look-up gets wrong. Model-labelled."""
    with (ROOT / "tests/data/labels.tsv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def test_the_labels_of_each_library():
    rows = library_labels()
    assert len(rows) > 200
    for row in rows:
        language, script, _, is_iso = parse_label(row["raw_label"], row["source"])
        found = (language if is_iso else None, script)
        assert found == (row["iso639_3"] or None, row["script"] or None), row


@pytest.mark.parametrize(
    "raw",
    ["en", "EN", " en ", "eng", "English", "ENGLISH", "__label__en", "simple", "English (en)"],
)
def test_spellings_of_one_language(raw):
    assert parse_label(raw) == Label("eng")


READINGS = {
    "eng_Latn": "eng_Latn",
    "ENG_LATN": "eng_Latn",
    "ger": "deu",
    "nan": "nan",
    "no": "nor",
    "na": "nau",
    "ajp_Arab": "apc_Arab",
    "zxx_Zxxx": "zxx_Zxxx",
    "und_Cyrl": "und_Cyrl",
    # Varieties
    "en_us": "eng-US",
    "en-UK": "eng-GB",
    "es-419": "spa-419",
    "zh_cn": "zho-CN",
    "zh-Hant-TW": "zho_Hant-TW",
    "be-tarask": "bel-tarask",
    "apc_Arab_nort3139": "apc_Arab-nort3139",
    # Wikipedia's editions
    "zh-yue": "yue",
    "zh-min-nan": "nan",
    "zh-classical": "lzh",
    "bat-smg": "sgs",
    # Names
    "Swahili": "swa",
    "Bangla": "ben",
    "Luganda": "lug",
    "isiZulu": "zul",
    "Deutsch": "deu",
    "Français": "fra",
    "Franc\u0327ais": "fra",
    "русский": "rus",
    "Simplified Chinese": "zho_Hans",
    "Brazilian Portuguese": "por-BR",
    "Kurdish (Sorani)": "ckb",
    "Kurdish (Kurmanji)": "kmr",
    "Norwegian (Nynorsk)": "nno",
    "Norwegian (Bokmål)": "nob",
    "German (Swiss)": "gsw",
    "Sotho (Northern)": "nso",
    "Arabic, Egyptian": "arz",
    "Portuguese (Brazil)": "por-BR",
    "Chinese (Traditional, Taiwan)": "zho_Hant-TW",
    "Hindi (Romanized)": "hin_Latn",
    "sr@latin": "srp_Latn",
    "pt (BR)": "por-BR",
    "English (formal)": "eng-x-formal",
    "Others": "other",
    # Sets
    "nn,nb": "nno nob",
    "PT-PT,PT-BR": "por-BR por-PT",
    '["nb", "nn"]': "nno nob",
    "['nn', 'nb']": "nno nob",
    "[]": "und",
    "hrv_Latn_srp_Latn": "hrv_Latn srp_Latn",
    "eng_spa": "eng spa",
    "__label__en __label__de": "deu eng",
    "es/gl": "glg spa",
    "en+es/gl": "eng glg spa",
    "und+pt": "por",
    "en+en": "eng",
    "Kurdish (Sorani), English": "ckb eng",
    "en,klingonese": "eng klingonese",
}


@pytest.mark.parametrize("raw", READINGS)
def test_no_label_is_cut_short(raw):
    labels = parse_labels(raw)
    assert " ".join(label.tag for label in labels) == READINGS[raw]
    assert [parse_label(label.tag) for label in labels] == list(labels)


@pytest.mark.parametrize("raw", [None, "", "und", "un", "UNKNOWN", "NaN", "NA", "\\N", "?", "null"])
def test_labels_that_give_no_language(raw):
    assert parse_label(raw).language is None


@pytest.mark.parametrize(
    "raw",
    [
        "eml",
        "nah",
        "bh",
        "bih",
        "tai",
        "not-sure",
        "no_label",
        "c++",
        "spam",
        "portugeese",
        "male voice",
        "allemand",
    ],
)
def test_a_label_with_no_code_is_a_class_of_its_own(raw):
    assert parse_labels(raw.upper()) == (Label(raw, is_iso=False),)


def test_labels_that_differ_only_in_how_letters_are_stored_are_one():
    assert parse_label("\uff45\uff4e") == Label("eng")  # Full-width letters.
    assert parse_label("Franc\u0327ais") == Label("fra")
    assert parse_label("Tabumue\u0301") == parse_label("Tabumu\u00e9")


def test_a_misspelling_gets_a_suggestion():
    names = ["portugeese", "sweedish", "allemand", "francais", "spam", "positive"]
    assert list(map(nearest_name, names)) == ["por", "swe", "deu", "fra", None, None]


def test_a_label_means_what_its_source_means():
    assert parse_label("als", "lid176").language == "gsw"
    assert parse_label("als", "pyfranc").language == "als"
    assert parse_label("dan", "pyfranc").language == "dan"


def test_dominant_members():
    assert iso.dominant_members_of("zho") == ["cmn"]
    assert iso.dominant_members_of("nor") == ["nob"]
    assert iso.dominant_members_of("hbs") == []
