"""Nothing is left over from an earlier click, however quickly the next one comes."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from lidwh import Warehouse
from tests.browser import cell, dashboard, go_to, wait_for
from tests.crawl import write_shards
from tests.dashboard.helpers import ON_ONE_WORKER, assert_sound, enter, pick, sort_by, visit
from tests.helpers import store_answers

pytestmark = ON_ONE_WORKER

# As through a tunnel: the click is sent before the answer to the edit has come.
SLOW_LINE = """{
    const send = WebSocket.prototype.send;
    WebSocket.prototype.send = function (message) {
        const copy = message.slice();
        setTimeout(() => send.call(this, copy), 500);
    };
}"""
LONG = "long " * 1000 + "end"


def saved_at_once(page, label):
    with page.expect_download() as download:
        page.get_by_role("button", name=label).first.click(delay=80)
    return download.value.path().read_text(encoding="utf-8-sig")


@pytest.mark.parametrize("is_slow", [False, True])
def test_a_download_straight_after_an_edit_has_that_edit(served, page, is_slow):
    if is_slow:
        page.add_init_script(SLOW_LINE)
    url = served[1]
    visit(page, f"{url}/thresholds?model=lid.176", "Thresholds")
    page.get_by_role("spinbutton", name="Target precision").fill("0.8")
    page.get_by_role("textbox", name="Shares").click()
    page.keyboard.type("en=0.5,de=0.2", delay=70)  # The page is drawn again meanwhile.
    evidence = json.loads(saved_at_once(page, "Download the policy"))["evidence"]
    assert (evidence["precision"], evidence["shares"]) == (0.8, {"en": 0.5, "de": 0.2})
    expect(page.locator(".status")).to_contain_text("en 0.5, de 0.2")
    expect(page).to_have_url(re.compile("precision=0.8"))

    visit(page, f"{url}/sql", "SQL")
    for number in ("1", "2"):
        page.get_by_label("Query").fill(f"select {number} as n")
        assert saved_at_once(page, "Download as CSV").split() == ["n", number]
        expect(page.locator(".st-key-result td")).to_have_text(number)


def test_an_edit_follows_a_click_on_another_page_and_a_new_tab(served, context, page):
    page.add_init_script(SLOW_LINE)
    visit(page, f"{served[1]}/errors", "Errors")
    page.get_by_role("textbox", name="Languages").fill("de,fr")
    go_to(page, "Leaderboard")
    expect(page.locator(".faint").first).to_contain_text("among deu, fra")
    page.reload()
    with context.expect_page() as opened:
        page.get_by_role("link", name="Cost").click(modifiers=["Control"])
    with opened.value as tab:
        expect(tab.locator(".faint").first).to_contain_text("among deu, fra")


@pytest.fixture(scope="module")
def url(tmp_path_factory, context):
    """a is the better model on English and Hebrew, and b on German and French."""
    rows = [
        *[("en", "en", "de")] * 30,
        *[("he", "he", "he")] * 20,
        *[("he", "ar", "ar")] * 45,
        *[("de", "en", "de")] * 8,
        *[("fr", "en", "fr")] * 7,
        *[("fr", "ar", "ar")] * 2,
        *[("it", "it", "it")] * 9,
    ]
    gold, a, b = map(list, zip(*rows, strict=True))
    texts = [f"text {n}" for n in range(len(rows) - 1)]
    warehouse = Warehouse(tmp_path_factory.mktemp("hurried") / "w")
    store_answers(warehouse, gold, {"a": a, "b": b}, texts=[*texts[:103], LONG, *texts[103:]])
    with dashboard(warehouse.path, context) as (address, _):
        yield address


def test_a_click_in_a_sorted_table_counts_once_and_the_models_stay(url, page):
    visit(page, f"{url}/compare", "Compare")
    baseline = page.get_by_role("combobox", name="A, the baseline")
    before = baseline.input_value()
    assert before == "b"
    sort_by(page, "changes", "Language")
    expect(cell(page, "changes", 0, "name")).to_have_text("English")
    cell(page, "changes", "French", "broken").click()
    expect(page.locator(".total")).to_have_text("Rows that B broke in French: 7 texts.")
    cell(page, "changes", "English", "gained").click()
    expect(page.locator(".total")).to_have_text("False positives gained in English: 15 texts.")
    wait_for(page, "Compare")
    expect(cell(page, "changes", 0, "name")).to_have_text("English")  # It is still sorted.
    expect(cell(page, "changes", "French", "regressed")).to_have_text("yes")
    enter(page, "textbox", "Languages", "en,he")  # Here a is the better one.
    expect(page.locator(".st-key-changes tbody tr")).to_have_count(2)
    wait_for(page, "Compare")
    assert_sound(page)
    assert baseline.input_value() == before
    expect(page.locator(".total")).to_have_text("False positives gained in English: 15 texts.")
    page.reload()
    expect(baseline).to_have_value(before)


def test_a_side_and_a_confusion_do_not_outlive_their_language(url, page):
    visit(page, f"{url}/errors?model=a", "Errors")
    cell(page, "languages", "English", "false_positives").click()
    expect(page.locator(".total")).to_have_text("The false positives of English: 15 texts.")
    go_to(page, "Languages")
    cell(page, "scores", "Hebrew", "model a").click()
    expect(page.locator(".total")).to_have_text("The misses of Hebrew: 45 texts.")

    page.locator(".texts").evaluate("box => box.scrollTo(0, 500)")
    cell(page, "confusions", 0, "samples").click()
    expect(page.locator(".total")).to_contain_text("Hebrew, taken for")
    page.get_by_role("button", name="Next page").click()
    expect(page.locator(".sample").first).to_have_text("text 70")
    assert page.locator(".texts").evaluate("box => box.scrollTop") == 0
    enter(page, "textbox", "Languages", "fr")  # French is taken for Arabic too.
    expect(page.locator(".total")).to_have_text("The misses of French: 9 texts.")

    page.get_by_text("All 5,003 characters").click()
    expect(page.locator(".sample:visible").first).to_have_text(LONG)
    pick(page, "Show its", "false positives")
    expect(page.locator(".total")).to_have_text("The false positives of French: 0 texts.")


def test_two_tabs_that_are_open_during_the_first_ingest(context, page, lid176):
    Path("w").mkdir()
    with dashboard("w", context) as (url, _), context.new_page() as other:
        visit(page, f"{url}/errors", "Errors")
        visit(other, f"{url}/compare", "Compare")
        models = ["cld2", "cld2+best_effort", "pyfranc", lid176]
        options = [word for model in models for word in ("-m", model)]
        with subprocess.Popen(["lidwh", "ingest", "-w", "w", *options]) as ingest:
            while ingest.poll() is None:
                for tab in (page, other):
                    assert tab.locator('[data-testid="stException"], .problem').count() == 0
                    tab.wait_for_timeout(100)
        assert ingest.returncode == 0
        expect(page.locator(".answers").first.locator("i")).to_have_count(len(models))
        expect(other.locator(".summary")).to_be_visible()

        go_to(other, "Corpora")
        write_shards("crawl", [{"id": "a", "text": "Das ist ein ganz kurzer deutscher Text."}], 1)
        Warehouse("w").ingest("cld2", corpus="crawl")
        expect(cell(other, "corpus", 0, "name")).to_have_text("German")

        Path("w/format.json").write_text('{"lidwh_format": 99}')
        Warehouse("w").path.joinpath("profiles/new.parquet").touch()
        for tab in (page, other):
            expect(tab.locator(".problem")).to_contain_text("Upgrade lidwh")
            expect(tab.get_by_test_id("stException")).to_have_count(0)
