"""The Robustness page, in Chromium."""

from playwright.sync_api import expect

from tests.browser import cell, dashboard, wait_for
from tests.dashboard.helpers import ON_ONE_WORKER
from tests.helpers import SENTENCES, write_csv

pytestmark = ON_ONE_WORKER


def test_each_count_opens_its_changed_texts(warehouse, context, page):
    def fragile(text):
        return (
            "fr" if "KETTLE" in text else next(x for t, x in SENTENCES if t.upper() == text.upper())
        )

    warehouse.robustness({"mine": fragile}, write_csv("d.csv", SENTENCES), change="upper,lower")
    with dashboard(warehouse.path, context) as (url, _):
        page.goto(f"{url}/robustness?change=lower&rows=altered")
        wait_for(page, "Robustness")
        expect(page.locator(".total")).to_have_text("What lower has altered for mine: 6 texts.")
        cell(page, "robustness", "upper", "rows_broken").click()
        expect(page.locator(".total")).to_have_text("What upper has broken for mine: 1 text.")
        expect(page.locator(".sample")).to_have_text([SENTENCES[0][0].upper()])
        expect(page.locator(".answers")).to_contain_text("mine: French")
        expect(page.get_by_test_id("stException")).to_have_count(0)
