"""What a user does on a page, and the texts of the served warehouse."""

import csv

import pytest
from playwright.sync_api import expect

from tests.browser import wait_for
from tests.helpers import SENTENCES

ON_ONE_WORKER = pytest.mark.xdist_group("browser")

MARKUP = "<img src=x onerror=alert(1)> **bold** [link](http://example.invalid)"
HEBREW = "OK שלום לכולם"
NUMBERED = [(f"{text} {n}", label) for n in range(60) for text, label in SENTENCES]


def visit(page, address, title):
    page.goto(address)
    wait_for(page, title)


def assert_sound(page):
    expect(page.get_by_test_id("stException")).to_have_count(0)
    assert page.locator(".problem").all_inner_texts() == [], page.url


def enter(page, role, name, value):
    page.get_by_role(role, name=name, exact=True).fill(value)
    page.get_by_role(role, name=name, exact=True).press("Enter")


def downloaded(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value.path().read_text(encoding="utf-8-sig")


def downloaded_rows(page, name):
    return list(
        csv.DictReader(
            downloaded(page, page.locator(f".st-key-download-{name} button").first).splitlines()
        )
    )


def pick(page, name, option):
    page.get_by_role("combobox", name=name, exact=True).click()
    page.get_by_role("option", name=option, exact=True).click()


def sort_by(page, table, title):
    page.locator(f".st-key-{table} th").get_by_role("button", name=title).first.click()
