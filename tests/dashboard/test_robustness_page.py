"""The Robustness page, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.browser import CHROMIUM, browser, click_row, dashboard, wait_for
from tests.helpers import SENTENCES, write_csv

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")


def test_each_count_opens_its_changed_texts(warehouse):
    def fragile(text):
        return (
            "fr" if "KETTLE" in text else next(x for t, x in SENTENCES if t.upper() == text.upper())
        )

    warehouse.robustness({"mine": fragile}, write_csv("d.csv", SENTENCES), change="upper,lower")
    with browser() as context, dashboard(warehouse.path, context) as (url, _):
        page = context.new_page()
        page.goto(f"{url}/robustness?change=lower&rows=altered")
        wait_for(page, "Robustness")
        expect(page.locator(".total")).to_have_text("What lower has altered for mine: 6 texts.")
        click_row(page, "robustness", 0)
        expect(page.locator(".total")).to_have_text("What upper has broken for mine: 1 text.")
        expect(page.locator(".sample")).to_have_text([SENTENCES[0][0].upper()])
        expect(page.locator(".answers")).to_contain_text("mine: French")
        expect(page.get_by_test_id("stException")).to_have_count(0)
