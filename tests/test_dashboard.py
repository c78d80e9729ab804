"""In a real browser. One server is shared, so these tests stay on one worker."""

import csv
import re

import psutil
import pytest
from playwright.sync_api import expect

from lidwh import Warehouse
from tests.browser import CHROMIUM, PAGES, browser, click_row, dashboard, go_to, wait_for
from tests.helpers import SENTENCES, cli, store_answers, write_csv

pytestmark = [
    pytest.mark.skipif(not CHROMIUM, reason="needs Chromium"),
    pytest.mark.xdist_group("browser"),
]

MARKUP = "<img src=x onerror=alert(1)> **bold** [link](http://example.invalid)"
HEBREW = "שלום"


@pytest.fixture(scope="module")
def context():
    with browser() as context:
        yield context


@pytest.fixture(scope="module")
def served(tmp_path_factory, lid176):
    folder = tmp_path_factory.mktemp("served")
    rows = [*SENTENCES * 12, (MARKUP, "he"), (f"{HEBREW}!", "ar"), ("=1+1", MARKUP)]
    warehouse = Warehouse(folder / "w[1]")
    warehouse.ingest(["cld2", lid176], write_csv(folder / "texts.csv", rows))
    warehouse.profile("cld2", seconds=0.05)
    with dashboard(warehouse.path) as (url, server):
        yield warehouse, url, server


@pytest.fixture
def page(context):
    opened = context.new_page()
    opened.requested = []
    opened.on("request", lambda request: opened.requested.append(request.url))
    yield opened
    opened.close()


def assert_sound(page):
    expect(page.get_by_test_id("stException")).to_have_count(0)
    assert page.locator(".problem").all_inner_texts() == []


def test_every_page_opens_and_nothing_leaves_this_machine(served, page):
    _, url, server = served
    page.goto(f"{url}/?model=lid.176")
    for title in PAGES:
        go_to(page, title)
        assert_sound(page)
        expect(page.get_by_test_id("stDataFrame").first).to_be_visible()
    assert all(request.startswith((url, "data:", "blob:")) for request in page.requested)
    assert {each.laddr.ip for each in psutil.Process(server.pid).net_connections()} == {"127.0.0.1"}


def test_from_the_leaderboard_to_the_texts(served, page):
    warehouse, url, _ = served
    page.goto(url)
    wait_for(page, "Leaderboard")
    place = warehouse.leaderboard()["model"].to_pylist().index("cld2")
    click_row(page, "board", place)
    wait_for(page, "Errors")
    expect(page).to_have_url(re.compile("model=cld2"))
    click_row(page, "languages", 1)  # Arabic, Hebrew and Spanish all score 0.
    expect(page).to_have_url(re.compile("language=heb"))
    wait_for(page, "Errors")
    click_row(page, "confusions", 0)
    for _ in range(2):  # The URL holds the selection.
        expect(page.locator(".sample")).to_have_text(MARKUP)
        expect(page.locator(".answers")).to_contain_text(re.compile("cld2: .*lid.176: "))
        page.reload()
    expect(page.locator('img[src="x"], a[href*="example.invalid"]')).to_have_count(0)

    page.goto(f"{url}/errors?model=cld2&language=ara")
    expect(page.locator(".sample")).to_have_text(f"{HEBREW}!")
    assert page.locator(".sample").evaluate("text => getComputedStyle(text).direction") == "rtl"


def test_a_control_changes_the_url_and_the_scores(served, page):
    page.goto(f"{served[1]}/?scenario=shared&matching=nonsense")
    wait_for(page, "Leaderboard")
    field = page.get_by_role("spinbutton", name="Longest text")
    field.fill("20")
    field.press("Enter")
    expect(page).to_have_url(re.compile("max_length=20"))
    expect(page.locator(".faint").first).to_contain_text(
        "all these models support, on texts of up to 20"
    )
    assert_sound(page)


def test_the_selection_follows_from_page_to_page(served, page):
    warehouse, url, _ = served
    page.goto(f"{url}/?other_rows=no&a=cld2&b=lid.176")
    wait_for(page, "Leaderboard")
    field = page.get_by_role("textbox", name="Languages")
    field.fill("es,German")
    field.press("Enter")
    expect(page.locator(".faint").first).to_contain_text("among deu, spa")
    go_to(page, "Compare")
    result = warehouse.compare("cld2", "lid.176", languages=["es", "de"], other_rows=False)
    expect(page.locator(".plain")).to_have_text(result.summary())


def test_the_sql_page(served, page):
    page.goto(f"{served[1]}/sql")
    page.get_by_label("Query").fill("select text from samples where text like '=%'")
    page.get_by_role("button", name="Run").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download as CSV").click()
    with download.value.path().open(encoding="utf-8-sig") as file:
        assert list(csv.reader(file)) == [["text"], ["'=1+1"]]
    page.get_by_label("Query").fill("drop view runs")
    page.get_by_role("button", name="Run").click()
    expect(page.locator(".problem")).to_contain_text("Only one SELECT")


def test_an_empty_warehouse_shows_the_command_and_then_the_new_run(warehouse, page):
    with dashboard(warehouse.path) as (url, _):
        page.goto(url)
        expect(page.get_by_test_id("stCode")).to_contain_text("lidwh ingest")
        store_answers(warehouse, ["en", "de"], {MARKUP: ["en", "en"]})
        expect(page.locator(".st-key-board")).to_be_visible()
        go_to(page, "Cost")
        expect(page.get_by_test_id("stCode")).to_contain_text("lidwh profile --dataset d")
        for title in ("Languages", "Errors", "Compare", "Datasets"):
            go_to(page, title)
            assert_sound(page)
        store_answers(warehouse, ["en", "de"], {f"m{n}": ["en", "de"] for n in range(7)})
        page.goto(f"{url}/length?models=m3&models=m5")
        expect(page.get_by_test_id("stMultiSelect")).to_contain_text(re.compile("m3.*m5"))
        wait_for(page, "Length")
        assert_sound(page)
    assert not any("example.invalid" in request.split("?")[0] for request in page.requested)


def test_the_report_opens_with_the_network_off(served, context, page, tmp_path):
    cli("report", "--warehouse", served[0].path, "--out", "report.html", "--texts")
    context.set_offline(True)
    try:
        page.goto((tmp_path / "report.html").as_uri())
    finally:
        context.set_offline(False)
    expect(page.locator("h2").first).to_have_text("Findings")
    expect(page.locator("blockquote").filter(has_text="onerror")).to_have_text(MARKUP)
    widths = page.locator("img").evaluate_all("all => all.map(each => each.naturalWidth)")
    assert len(widths) >= 10 and min(widths) > 300
    assert all(request.startswith(("file:", "data:")) for request in page.requested)
