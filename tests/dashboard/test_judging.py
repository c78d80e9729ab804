"""Two readers judge one class at once, in a real browser."""

import json
from pathlib import Path

from playwright.sync_api import expect

from tests.browser import dashboard, wait_for
from tests.corpus.helpers import MODEL, pages, write_lines, write_model
from tests.dashboard.helpers import ON_ONE_WORKER
from tests.helpers import column, store_answers

pytestmark = ON_ONE_WORKER


def press(page, *keys):
    """Read for a moment, press, and return the text that was on the screen."""
    expect(page.locator(".sample")).not_to_be_empty()
    page.wait_for_timeout(400)
    shown = page.locator(".sample").inner_text()
    for key in keys:
        page.keyboard.press(key)
    return shown


def test_two_readers_until_the_class_is_verified(warehouse, context, page):
    write_model()
    rows = [*pages("<b>", 14), *pages("s", 1, "so"), *pages("z", 2, "zh"), *pages("e", 30, "en")]
    write_lines("c/a.jsonl", [x | {"id": x["text"].split()[-1], "lang": "cmn"} for x in rows])
    warehouse.ingest(MODEL, corpus="c")
    with dashboard(warehouse.path, context) as (url, _):
        first, second = page, context.new_page()
        first.goto(f"{url}/corpora?asked=cym&task=judge&reader=first")
        first.get_by_role("button", name="Draw 50 documents").click()
        expect(first.get_by_text("Judged: 0. Waiting: 14.")).to_be_visible()
        second.goto(f"{url}/corpora?asked=cym&task=judge")
        second.get_by_label("Reader").fill("second")
        second.keyboard.press("Enter")
        second.wait_for_url("**reader=second**")
        wait_for(second, "Corpora")

        hasty = press(first, "n", "0")  # The second key comes before the next text is seen.
        assert press(second, "?") != hasty and "<b>" in hasty
        expect(second.get_by_text("Judged: 2.")).to_be_visible()
        found = warehouse.sql(
            "select reader, verdict, id from verdicts order by reader"
        ).to_pylist()
        assert [(x["reader"], x["verdict"]) for x in found] == [("first", "NL"), ("second", "?")]
        assert hasty.endswith(found[0]["id"])
        store_answers(warehouse, ["en"], {"m": ["en"]})  # Both pages are drawn again, whole.
        first.wait_for_timeout(4500)
        for tab in (first, second):
            tab.keyboard.press("u")
        expect(first.locator(".sample")).to_have_text(hasty)

        seen = [press(tab, "1") for _ in range(6) for tab in (first, second)]
        assert len(set(seen)) == 12
        press(first, "1")
        expect(first.get_by_text("Verified: 100% of it")).to_be_visible()
        expect(first.locator(".sample")).to_be_empty()
        assert column(
            warehouse,
            "select count(*) from verdicts where is_right group by reader order by reader",
        ) == [7, 6]
        with first.expect_download() as download:
            first.get_by_role("button", name="Download the policy").click()
        assert json.loads(Path(download.value.path()).read_text())["thresholds"] == {"cy": "any"}

        second.close()
        first.goto(f"{url}/corpora?asked=som&task=judge")
        first.get_by_role("button", name="Draw 50 documents").click()
        press(first, "0")
        first.get_by_role("button", name="Read on anyway").click()
        expect(first.get_by_text("Every document of this language has been read.")).to_be_visible()

        first.goto(f"{url}/corpora?asked=zho&task=judge&labeller=own-labels")
        expect(first.get_by_role("combobox", name="Language")).to_have_value("Mandarin Chinese")
        Path("c/a.jsonl").rename("c/b.jsonl")
        first.get_by_role("button", name="Draw 50 documents").click()
        expect(first.locator(".problem")).to_contain_text("ingest the corpus again")
        expect(first.get_by_test_id("stException")).to_have_count(0)
