"""What cleaning drops, strips and flags. The texts are model-written and model-labelled."""

import pytest

from lidwh import Warehouse
from tests.helpers import write_csv

JUNK = [
    ("for (int i = 0; i < n; i++) { total += values[i]; }", "code"),
    ("from collections import OrderedDict", "code"),
    ("SELECT name, age FROM people WHERE age > 30", "code"),
    ('{"name": "widget", "colour": "green"}', "code"),
    ("<script>window.location = 'elsewhere entirely'</script>", "code"),
    ('<div class="menu"><a href="/home">Home</a></div>', "markup"),
    ("https://example.org/news/2020/article?id=7", "link"),
    ("Total 12.5 13.1 14.8 15.0 17.2 19.9", "digits"),
    ("2021-03-04 12:30", "digits"),
    ("!?! :-) ... (a)", "symbols"),
    ("Привет, как твои дела".encode().decode("cp1251"), "mojibake"),
    ("Viele Grüße aus dem schönen Köln am Rhein".encode().decode("cp1252"), "mojibake"),
    ("今天天气很好".encode().decode("latin-1"), "mojibake"),
    ("ok", "too_few_letters"),
    ("", "too_few_letters"),
    ("zzzzzzzzzzzz", "repetition"),
]
LANGUAGE = [
    ("你好。", "zh"),
    ("猫", "zh"),
    ("ดีที่สุด", "th"),
    ("मैं हूँ।", "hi"),
    ("بِسْمِ", "ar"),
    ("می\u200cخواهم", "fa"),
    ("བཀྲ་ཤིས་བདེ་ལེགས།", "bo"),
    ("Ні, ні! Ці двері зачинені.", "uk"),
    ("Il a dit «\u00a0café\u00a0» et il est parti.", "fr"),
    ("Ndiya eKapa noSipho nooMama.", "xh"),
    ("if you like, we can meet on 3 May 2021 at 10:30 (or later); it costs $5.", "en"),
    ("Él dijo <hola> y se fue.", "es"),
    ("<b>12345</b>", "zxx"),
]
STRIPPED = [
    ("<p>The <b>kettle</b> is still warm this morning.</p>", "The kettle is still warm this morning."),
    ("Tickets are sold at https://example.org/a?b=1 from Monday.", "Tickets are sold at from Monday."),
    ("Un caf&eacute; s&#39;il vous pla&icirc;t, merci bien.", "Un café s'il vous plaît, merci bien."),
    ("===== Welcome to our little shop =====", "Welcome to our little shop"),
    ("The results were good 1 2 3 4 5 6 7 in every year.", "The results were good in every year."),
    ("We met at the cafÃ© near the old station.", "We met at the near the old station."),
]  # fmt: skip


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    """From each text to what became of it: a reason, or the text that was kept and its flags."""
    folder = tmp_path_factory.mktemp("cleaning")
    texts = [*LANGUAGE, *((text, "en") for text, _ in JUNK + STRIPPED)]
    warehouse = Warehouse(folder / "warehouse")
    warehouse.build("b", write_csv(folder / "a.csv", texts))
    kept = warehouse.sql("select source_row, text, flags from samples where dataset = 'b'")
    lost = warehouse.sql("select text, reason from dropped_rows")
    return {
        **{texts[int(r["source_row"])][0]: (r["text"], r["flags"]) for r in kept.to_pylist()},
        **{row["text"]: row["reason"] for row in lost.to_pylist()},
    }


@pytest.mark.parametrize(("text", "reason"), JUNK)
def test_junk_is_dropped_with_its_reason(outcomes, text, reason):
    assert outcomes[text] == reason


@pytest.mark.parametrize("text", [text for text, _ in LANGUAGE])
def test_language_and_labelled_non_language_stay_as_they_are(outcomes, text):
    assert outcomes[text] == (text, None)


@pytest.mark.parametrize(("text", "expected"), STRIPPED)
def test_fragments_are_stripped(outcomes, text, expected):
    assert outcomes[text] == (expected, "stripped")


def test_a_script_that_contradicts_the_label(warehouse):
    cases = [
        ("Dobro jutro", "sr-Cyrl", "Cyrl", "script_mismatch"),
        ("Read more", "ru", "Cyrl", "script_mismatch"),
        ("Dobar dan", "sr", "Latn", None),
        ("Добар дан", "sr", "Cyrl", None),
        ("東京大学", "ja", "Jpan", None),
        ("猫が好きです", "ja", "Jpan", None),
        ("コーヒー", "ja", "Jpan", None),
        ("我买了一个 iPhone", "zh-Hans", "Hans", None),
        ("안녕하세요", "kor_Kore", "Kore", None),
        *((f"Доброе утро {n}", "ru", "Cyrl", None) for n in range(10)),
    ]
    write_csv("a.csv", [case[:2] for case in cases])
    warehouse.build("b", "a.csv")
    found = warehouse.sql(
        "select script, flags from samples where dataset = 'b' order by sample_id"
    )
    assert [tuple(row.values()) for row in found.to_pylist()] == [case[2:] for case in cases]
    funnel = warehouse.build("b", "a.csv", clean={"script_mismatch": "drop"})
    assert funnel["reasons"][1].as_py() == "script_mismatch 2"


def test_every_step_can_be_left_out(warehouse):
    write_csv("a.csv", [("<b>1</b>", "en")] * 2)
    warehouse.build("b", "a.csv", clean={"enabled": False}, deduplicate={"enabled": False})
    texts = warehouse.sql("select text from samples where dataset = 'b'")["text"]
    assert texts.to_pylist() == ["<b>1</b>"] * 2
