"""A seeded walk over every page's controls, on a warehouse with every kind of label."""

import os
import random
import re

import pytest
from playwright.sync_api import expect

from lidwh import Warehouse
from tests import mixed_labels
from tests.browser import PAGES, dashboard, go_to, wait_for
from tests.crawl import write_shards
from tests.dashboard.helpers import NUMBERED, ON_ONE_WORKER, visit
from tests.helpers import ROOT

pytestmark = ON_ONE_WORKER

SEEDS = os.environ.get("LIDWH_WALK_SEEDS", "0").split(",")
STEPS_A_PAGE = 7
COUNTS = ", ".join(
    f'.st-key-{table} td[data-column="{column}"]'
    for table, columns in {
        "languages": ["misses", "false_positives"],
        "confusions": ["samples"],
        "changes": ["fixed", "broken", "gained", "shed"],
        "robustness": ["altered", "rows_broken", "rows_fixed"],
        "funnel": ["dropped"],
    }.items()
    for column in columns
)
TYPED = {
    "Languages": ["", "", "", "sr", "en,es", "nb,nn,zh", "pt", "<b>nonsense"],
    "Longest text": ["", "", "1", "25", "40"],
    "Fewest rows": ["", "15"],
    "Shares": ["", "en=0.5", "sr=2", "en"],
    "Find a language": ["", "serb", "*"],
    "Query": ["from leaderboard", "select 'nan'::double, [1], null", "from nowhere", ""],
}
NUMBERS = ["", "0", "0.5", "0.99"]


@pytest.fixture(scope="module")
def url(tmp_path_factory, context):
    folder = tmp_path_factory.mktemp("walk")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(ROOT)  # Its models are named from there.
        mixed_labels.fill(warehouse := Warehouse(folder / "w"), rows=300)
        warehouse.robustness(["coarse", "sets"], "scripts", change="upper")
        warehouse.profile("coarse", "scripts", seconds=0.02)
    warehouse.build("built", "scripts")
    write_shards(folder / "crawl", [{"id": x, "text": x} for x, _ in NUMBERED[:40]], 1)
    warehouse.ingest("cld2", corpus=folder / "crawl")
    with dashboard(warehouse.path, context) as (address, _):
        yield address


def any_of(locator, draw):
    """One of the elements that are in view, if there is any."""
    shown = locator.locator("visible=true")
    return shown.nth(draw.randrange(count)) if (count := shown.count()) else None


def choose(page, draw, within=None):
    if opener := any_of((within or page).get_by_role("button", name="Open", exact=True), draw):
        opener.hover()
        page.wait_for_timeout(100)  # Scrolling to a list would close it again.
        opener.click()
        expect(page.get_by_role("option").first).to_be_visible()
        any_of(page.get_by_role("option"), draw).click()
        page.mouse.click(1435, 5)  # Closes whatever is still open.


def score_otherwise(page, draw):
    if button := any_of(page.locator(".st-key-scoring button"), draw):
        button.click()
        panel = page.get_by_test_id("stPopoverBody")
        expect(panel.get_by_role("combobox", name="Other rows")).to_be_visible()
        choose(page, draw, panel)


def type_in(page, draw):
    if field := any_of(page.get_by_role("textbox").or_(page.get_by_role("spinbutton")), draw):
        field.fill(draw.choice(TYPED.get(field.get_attribute("aria-label"), NUMBERS)))
        field.blur()


def press(page, draw):
    buttons = '.table th, [data-testid="stButton"] button, [data-testid="stPagination"] button'
    if button := any_of(page.locator(buttons).and_(page.locator(":not(:disabled)")), draw):
        button.click()


def settle(page, title):
    page.wait_for_timeout(250)  # For the run to begin.
    wait_for(page, title)
    assert page.get_by_test_id("stException").all_inner_texts() == [], page.url


def open_a_count(page, draw):
    """Return whether the page has a count."""
    if count := any_of(page.locator(COUNTS), draw):
        shown = count.inner_text()
        count.click()
        expect(page.locator(".total"), page.url).to_have_text(re.compile(f": {shown} texts?\\.$"))
    return bool(count)


@pytest.mark.parametrize("seed", SEEDS)
def test_no_traceback_and_each_count_opens_that_many_texts(url, page, seed):
    draw, opened = random.Random(seed), set()
    for title in draw.sample(PAGES, len(PAGES)):
        dataset = "built" if title == "Datasets" else "scripts"
        visit(page, f"{url}/?dataset={dataset}&sets={draw.choice(['loose', 'strict'])}", PAGES[0])
        go_to(page, title)
        for _ in range(STEPS_A_PAGE):
            if open_a_count(page, draw):
                opened.add(title)
                settle(page, title)
            draw.choice([choose, choose, score_otherwise, type_in, press])(page, draw)
            settle(page, title)
    assert opened == {"Errors", "Compare", "Robustness", "Datasets"}
