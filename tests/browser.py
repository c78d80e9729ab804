"""Starts the dashboard and drives Chromium. The benchmark and the README's picture use this too."""

import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

PAGES = [
    "Leaderboard",
    "Languages",
    "Errors",
    "Length",
    "Cost",
    "Compare",
    "Robustness",
    "Thresholds",
    "Datasets",
    "Corpora",
    "SQL",
]
CHROMIUM = (
    shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
)

_IS_WHOLE = """title => document.querySelector(`#ready[data-page="${title}"]`)
    && document.querySelector('[data-test-script-state="notRunning"]')
    && !document.querySelector(`[data-testid="stSkeleton"],
        [data-testid="stVegaLiteChart"]:not(:has(svg, canvas)),
        [data-testid="stBidiComponentRegular"]:not(:has(table, a, i, .judge))`)"""

expect.set_options(timeout=60_000)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def dashboard(warehouse, context, *options, port=None):
    """Yield the pages' address, and the server's process. The browser's context signs in."""
    lidwh, port = Path(sys.executable).with_name("lidwh"), port or free_port()
    command = [lidwh, "dashboard", "--warehouse", warehouse, "--port", str(port), "--no-browser"]
    with subprocess.Popen([*command, *options], stdout=subprocess.PIPE, text=True) as server:
        try:
            server.link = server.stdout.readline().split()[-1]
            home = context.request.get(server.link)
            assert home.ok
            yield home.url.rstrip("/"), server
        finally:
            server.kill()


@contextmanager
def browser():
    # No name resolves, so neither Chromium nor a page can reach beyond this machine.
    flags = [
        "--disable-gpu",
        "--disable-quic",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ]
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=CHROMIUM, args=flags)
        yield chromium.new_context(viewport={"width": 1440, "height": 1000})
        chromium.close()


def wait_for(page, title):
    """Until the script has run to its end, and each chart is drawn."""
    page.wait_for_function(_IS_WHOLE, arg=title, polling=50, timeout=60_000)


def go_to(page, title):
    page.locator(".st-key-pages").get_by_role("link", name=title).click()
    wait_for(page, title)


def cell(page, table, row, column):
    """A cell, in the row at this place or else in the first that has a cell with this text."""
    rows = page.locator(f".st-key-{table} tbody tr")
    if isinstance(row, str):
        rows, row = rows.filter(has=page.get_by_text(row, exact=True)), 0
    return rows.nth(row).locator(f'[data-column="{column}"]')
