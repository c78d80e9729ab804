"""Whole tasks in a real browser."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import psutil
from playwright.sync_api import expect

from lidwh import Warehouse
from tests.browser import PAGES, cell, dashboard, go_to, wait_for
from tests.dashboard.helpers import (
    MARKUP,
    NUMBERED,
    ON_ONE_WORKER,
    assert_sound,
    downloaded,
    downloaded_rows,
    enter,
    visit,
)
from tests.helpers import SENTENCES, cli, column, readable, store_answers, write_csv
from tests.mock_llm import KEY, chat_server

pytestmark = ON_ONE_WORKER

BROKEN_HEADINGS = """() => [...document.querySelectorAll("h1, h2, h3, th, figcaption")].flatMap(heading => {
    const text = heading.firstChild;
    return [...text.textContent.matchAll(/\\w+/g)].filter(word => {
        const range = new Range();
        range.setStart(text, word.index), range.setEnd(text, word.index + word[0].length);
        return range.getClientRects().length > 1;
    }).map(word => word[0]);
})"""


def test_every_page_opens_and_nothing_leaves_this_machine(served, page):
    _, url, server = served
    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto(f"{url}/leaderboard?model=lid.176")
    for title in PAGES:
        go_to(page, title)
        assert_sound(page)
        for table in (tables := page.locator(".table").all()):
            assert table.evaluate("x => x.scrollWidth <= x.clientWidth"), title
            is_cut = table.evaluate("x => x.scrollHeight > x.clientHeight")
            assert ("Scroll down" in table.locator("+ p").inner_text()) == is_cut
        assert tables, title
    assert all(request.startswith((f"{url}/", "data:", "blob:")) for request in page.requested)
    assert {each.laddr.ip for each in psutil.Process(server.pid).net_connections()} == {"127.0.0.1"}


def test_from_the_leaderboard_to_the_texts_and_back(served, page):
    warehouse, url, _ = served
    visit(page, url, "Leaderboard")
    cell(page, "board", "cld2", "model").click()
    wait_for(page, "Errors")
    expect(page).to_have_url(re.compile("model=cld2"))
    page.go_back()
    wait_for(page, "Leaderboard")

    visit(page, f"{url}/errors?model=cld2&language=spa&predicted=und", "Errors")
    wrong = warehouse.errors("cld2", language="es", texts=True)["text"].to_pylist()
    expect(page.locator(".total")).to_contain_text(f"{len(wrong)} texts")
    page.get_by_role("button", name="Next page").click()
    expect(page.locator(".sample").first).to_have_text(wrong[20])
    assert [row["text"] for row in downloaded_rows(page, "texts")] == wrong
    for _ in range(2):  # The second time, the cell has been clicked before.
        cell(page, "languages", "Hebrew", "f1").click()
        expect(page).to_have_url(re.compile(r"^(?!.*predicted).*language=heb"))
        expect(page.locator(".sample")).to_have_text([MARKUP])
        expect(page.locator(".answers")).to_contain_text(re.compile("cld2: .*lid.176: "))
        page.go_back()
        expect(page.locator(".total")).to_contain_text("Spanish")
        wait_for(page, "Errors")
    expect(page.locator('img[src="x"], a[href*="example.invalid"]')).to_have_count(0)

    visit(page, f"{url}/errors?model=cld2&language=ara", "Errors")
    assert page.locator(".sample").evaluate("text => getComputedStyle(text).direction") == "rtl"
    visit(page, f"{url}/errors?model=cld2&language=deu", "Errors")
    expect(page.locator(".total")).to_have_text("The misses of German: 0 texts.")
    visit(page, f"{url}/errors?model=lid.176&language=eng", "Errors")  # It has no miss.
    taken = warehouse.errors("lid.176", predicted="en", texts=True)
    expect(page.locator(".total")).to_contain_text(f"false positives of English: {len(taken)} text")


def test_the_selection_follows_from_page_to_page(served, page):
    warehouse, url, _ = served
    visit(
        page,
        f"{url}/?other_rows=no&models=cld2&models=pyfranc&a=cld2&b=pyfranc&matching=nonsense",
        "Leaderboard",
    )
    enter(page, "textbox", "Languages", "es,German,zh")
    expect(page.locator(".faint").first).to_contain_text("among cmn, deu, spa")
    enter(page, "spinbutton", "Longest text", "70")
    expect(page.locator(".faint").first).to_contain_text("up to 70")
    chosen = {"languages": ["es", "de", "zh"], "other_rows": False, "max_length": 70}
    expected = warehouse.leaderboard("texts", model=["cld2", "pyfranc"], **chosen)
    assert [float(x["macro_f1"]) for x in downloaded_rows(page, "leaderboard")] == expected[
        "macro_f1"
    ].to_pylist()
    go_to(page, "Compare")
    page.reload()
    result = warehouse.compare("cld2", "pyfranc", "texts", **chosen)
    expect(page.locator(".summary")).to_contain_text(result.summary().split("\n")[0])
    expect(page.locator(".summary")).to_contain_text("pyfranc was trained on this dataset")
    for kind in ("fixed", "broken"):
        visit(page, f"{url}/compare?a=cld2&b=lid.176&rows={kind}", "Compare")
        count = getattr(warehouse.compare("cld2", "lid.176", "texts"), kind)
        expect(page.locator(".total")).to_contain_text(f"in every language: {count} text")


def test_thresholds_with_shares_and_their_policy(served, page, lid176):
    warehouse, url, _ = served
    visit(page, f"{url}/thresholds?model=lid.176&precision=0.9&label=de", "Thresholds")
    enter(page, "textbox", "Shares", "en=0.5,de=0.2")
    expect(page.locator(".status")).to_contain_text("en 0.5, de 0.2")
    table = warehouse.thresholds(
        "lid.176", "texts", precision=0.9, shares={"en": 0.5, "de": 0.2}, policy="p.json"
    )
    [german] = [row for row in table.to_pylist() if row["raw_label"] == "de"]
    expect(page.locator(".total")).to_contain_text(f"{german['judged_rows']} texts")
    expect(page.locator(".policy")).to_contain_text(re.compile("drops .* needs lid.176.ftz in the"))
    text = downloaded(page, page.get_by_role("button", name="Download the policy"))
    assert json.loads(text)["thresholds"] == json.loads(Path("p.json").read_text())["thresholds"]
    Path("page.json").write_text(text)
    Path("lid.176.ftz").symlink_to(lid176)
    assert warehouse.predict("page.json", NUMBERED[2][0])["language"].to_pylist() == ["deu"]


def test_a_budget_a_length_and_a_build(served, page):
    warehouse, url, _ = served
    visit(page, f"{url}/cost?languages=en,de", "Cost")
    enter(page, "spinbutton", "Memory, MB", "5000")
    advice = cli(
        "recommend",
        "-w",
        warehouse.path,
        "-d",
        "texts",
        "--languages",
        "en,de",
        "--max-memory-mb",
        5000,
    )
    expect(page.locator(".notice")).to_have_text(advice.stdout.split("\n")[0])
    expect(page.get_by_text("Not yet timed")).to_contain_text(
        re.compile("lid.176.*pyfranc|pyfranc.*lid.176")
    )
    enter(page, "spinbutton", "p99 latency, ms", "0")
    expect(page.locator(".notice")).to_contain_text(
        re.compile("^(?!Use).*lid.176, which might fit")
    )
    for title in ("Leaderboard", "Errors", "Length", "Thresholds"):
        visit(page, f"{url}/{title.lower()}?max_length=1", title)
        expect(page.locator(".problem")).to_contain_text("No row is left")
    visit(page, f"{url}/length", "Length")  # cld2 gives no answer for the Spanish, of 15 or 16.
    expect(page.locator(".reached")).to_contain_text("cld2 reaches 0.9 from 22 characters on")
    visit(page, f"{url}/datasets?dataset=built", "Datasets")
    dropped = column(warehouse, "select text from dropped_rows")
    assert [row["text"].lstrip("'") for row in downloaded_rows(page, "texts")] == dropped != []


def test_the_sql_page(served, page):
    visit(page, f"{served[1]}/sql", "SQL")
    page.get_by_label("Query").fill("select hash(text) as h from samples; -- done")
    page.get_by_role("button", name="Run").click()
    shown = page.locator(".st-key-result td").first.inner_text()
    assert int(shown) in column(served[0], "select hash(text) from samples")  # It is not rounded.
    expect(page.locator(".st-key-result tbody tr")).to_have_count(200)
    page.locator(".st-key-result tbody tr").last.scroll_into_view_if_needed()
    expect(page.locator(".st-key-result tbody tr")).to_have_count(400)
    assert_sound(page)
    page.get_by_label("Query").fill("select text from samples where text like '=%' limit 1")
    assert downloaded_rows(page, "result") == [{"text": "'=1+1"}]
    page.get_by_label("Query").fill("drop view runs")
    page.get_by_role("button", name="Run").click()
    expect(page.locator(".problem")).to_contain_text("Only one SELECT")


def test_an_empty_warehouse_and_datasets_that_change(context, page):
    warehouse = Warehouse("elsewhere")
    with dashboard(warehouse.path, context) as (url, _):
        page.goto(url)
        cli(*shlex.split(page.get_by_test_id("stCode").inner_text())[1:])
        expect(page.locator(".st-key-board")).to_be_visible()
        store_answers(warehouse, ["en", "de"], {MARKUP: ["en", "en"]})
        store_answers(warehouse, [None], {"m": ["en"]}, dataset="bare")
        for title in PAGES[1:]:
            visit(page, f"{url}/{title.lower()}?dataset=d", title)
            expect(page.get_by_test_id("stException")).to_have_count(0)
        visit(page, f"{url}/errors?dataset=bare", "Errors")
        expect(page.locator(".problem")).to_contain_text("no gold labels")
        visit(page, f"{url}/?dataset=gone", "Leaderboard")
        expect(page.locator(".problem")).to_contain_text("no dataset called 'gone'")
        visit(page, f"{url}/?dataset=d", "Leaderboard")
        store_answers(warehouse, ["en"], {}, texts=["another"])
        expect(page.locator(".notice")).to_contain_text("No model has a current run on d")
    assert not any("example.invalid" in request.split("?")[0] for request in page.requested)


def test_a_hub_dataset_an_llm_an_import_and_their_published_report(
    hub, warehouse, context, page, monkeypatch, tmp_path
):
    hub.add(
        "me/d", {"test.csv": write_csv("d.csv", [*SENTENCES, ("Dank je wel", "nl")]).read_bytes()}
    )
    monkeypatch.setenv("LIDWH_API_KEY", KEY)
    monkeypatch.setenv("HF_TOKEN", "hf_for_the_mock")
    with chat_server() as server:
        cli("ingest", "-m", f"llm={server.model}", "-m", "cld2", "-d", "web=hf:me/d")
    warehouse.import_results(
        write_csv(tmp_path / "said.csv", [("en", "en"), ("de", "en")], ["gold", "pred"])
    )
    with dashboard(warehouse.path, context) as (url, _):
        visit(page, f"{url}/errors?dataset=web&model=llm", "Errors")
        expect(page.locator(".sample")).to_have_text("Dank je wel")
        visit(page, f"{url}/errors?dataset=said", "Errors")
        expect(page.locator(".sample")).to_have_text("(imported without its text)")
    cli("publish", "org/page", "--space")
    page.set_content(sent := hub.uploaded["index.html"].decode())
    expect(page.locator(".pivot")).to_contain_text("llm")
    assert not any(secret in readable(sent) for secret in (KEY, str(tmp_path), server.url))


def test_the_report_fits_a_phone_and_opens_with_the_network_off(served, context, page, tmp_path):
    cli("report", "--warehouse", served[0].path, "--out", "report.html", "--texts")
    context.set_offline(True)
    try:
        page.set_viewport_size({"width": 390, "height": 800})
        page.goto((tmp_path / "report.html").as_uri())
    finally:
        context.set_offline(False)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    best = served[0].leaderboard().to_pylist()[0]
    expect(page.locator("table").first.locator(".best")).to_have_text(f"{best['macro_f1']:.3f}")
    expect(page.locator("#corpus-1")).to_contain_text("480 documents")
    assert page.evaluate(BROKEN_HEADINGS) == []
    expect(page.locator("blockquote").filter(has_text="onerror")).to_have_text(MARKUP)
    widths = page.locator("img").evaluate_all("all => all.map(each => each.naturalWidth)")
    assert len(widths) >= 10 and min(widths) > 300
    shown = page.locator("img").first.bounding_box()["width"]
    assert 12 * shown / max(widths) > 10  # The labels' size in pixels.
    assert all(request.startswith(("file:", "data:")) for request in page.requested)


def test_pandas_is_whole_before_two_pages_could_import_it_at_once():
    script = """
import sys, streamlit
from lidwh.dashboard import server
streamlit.App.run = lambda *_, **__: print(hasattr(sys.modules.get("pandas"), "Timestamp"))
server.serve(None, open_browser=False)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split()[-1] == "True"
