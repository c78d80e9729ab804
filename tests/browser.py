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
        [data-testid="stVegaLiteChart"]:not(:has(svg, canvas))`)"""

expect.set_options(timeout=60_000)


@contextmanager
def dashboard(warehouse, context):
    """Yield the address, and the server's process. The browser's context gets the token."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    lidwh = Path(sys.executable).with_name("lidwh")
    command = [lidwh, "dashboard", "--warehouse", warehouse, "--port", str(port), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            server.link = server.stdout.readline().split()[-1]
            assert context.request.get(server.link).ok
            yield f"http://127.0.0.1:{port}", server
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


def click_row(page, key, row, x=90):
    """Tables are drawn on a canvas, in rows of 35 pixels below the heading."""
    grid, place = page.locator(f".st-key-{key} .dvn-scroller"), {"x": x, "y": 35 * row + 52}
    grid.hover(position=place)  # The grid takes a click only once it has drawn the pointer's move.
    page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done, 200)))")
    grid.click(position=place)
