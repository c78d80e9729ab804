"""Only the printed link gets in. Every server here is the test's own, on loopback."""

import http.server
import os
import subprocess
import sys
import threading
import time
import urllib.error
import urllib.request
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import Error, expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.browser import dashboard, free_port, go_to, wait_for
from tests.dashboard.helpers import ON_ONE_WORKER, downloaded_rows, visit
from tests.helpers import cli

pytestmark = ON_ONE_WORKER

OPENS_SOCKET = """address => new Promise(done => {
    const socket = new WebSocket(address);
    socket.onopen = () => done(true), socket.onerror = () => done(false);
})"""


def socket_of(url):
    return f"ws{url[4:]}/_stcore/stream"


def test_no_one_gets_in_without_the_token(served, page):
    _, url, server = served
    origin, folder = url.rsplit("/", 1)
    visit(page, f"{server.link}&dataset=texts", "Leaderboard")
    assert page.url == f"{url}/?dataset=texts"
    with page.expect_download() as download:
        page.get_by_role("button", name="Download as CSV").click()
    assert download.value.suggested_filename == "leaderboard.csv"
    inside = (f"{url}/", f"{url}/_stcore/health", download.value.url)
    for address in (origin, f"{origin}/?token=wrong", *inside):
        with pytest.raises(urllib.error.HTTPError, match=r"403|410") as refused:
            urllib.request.urlopen(address)
        assert folder not in f"{refused.value.headers} {refused.value.read()}"
    with pytest.raises(InvalidStatus, match="403"):
        connect(socket_of(url), origin=origin, proxy=None)


def test_a_server_on_another_port_gets_no_cookie_and_its_page_no_socket(served, page):
    cookies = []

    class Neighbour(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            cookies.append(self.headers["Cookie"])
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()

    url = served[1]
    visit(page, f"{url}/", "Leaderboard")
    assert page.evaluate(OPENS_SOCKET, socket_of(url))
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Neighbour) as neighbour:
        threading.Thread(target=neighbour.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{neighbour.server_port}/")
        assert not page.evaluate(OPENS_SOCKET, socket_of(url))  # Even if it knew the path.
        neighbour.shutdown()
    assert set(cookies) == {None}


def test_a_restart_on_the_same_port_has_its_own_cookie_and_explains_old_links(
    served, context, page
):
    """To a browser, two tunnels to one port number are two such starts."""
    port = free_port()
    with dashboard(served[0].path, context, port=port) as (old_url, old):
        visit(page, f"{old_url}/", "Leaderboard")
    with dashboard(served[0].path, context, port=port) as (url, _):
        expect(page.get_by_role("dialog")).to_contain_text("link changes at each start")
        for address in (old.link, f"{old_url}/errors"):
            page.goto(address)
            expect(page.locator("body")).to_contain_text("link changes at each start")
        visit(page, f"{url}/errors", "Errors")
    first, second = (context.cookies(f"{each}/") for each in (old_url, url))
    assert len(first) == len(second) == 1 and first[0]["value"] != second[0]["value"]


@contextmanager
def jupyter(context, folder):
    """A user's server, under the prefix that JupyterHub would give it."""
    home = f"http://127.0.0.1:{(port := free_port())}/user/me"
    options = [f"--port={port}", "--ip=127.0.0.1", "--ServerApp.base_url=/user/me/", "--allow-root"]
    options += ["--no-browser", "--IdentityProvider.token=for-the-test"]
    places = dict.fromkeys(["JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR"], str(folder))
    command = [sys.executable, "-m", "jupyter_server", *options]
    with subprocess.Popen(command, env=os.environ | places, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with suppress(Error):
                    if context.request.get(f"{home}/api/status?token=for-the-test").ok:
                        break
                time.sleep(0.2)
            yield home
        finally:
            server.kill()
            context.clear_cookies(path="/user/me/")


@pytest.mark.parametrize("route", ["proxy", "proxy/absolute"])
def test_behind_jupyters_proxy(served, context, page, tmp_path, route):
    with jupyter(context, tmp_path) as home:
        option = ("--proxy-url", f"{home}/{route}/{{port}}/")
        with dashboard(served[0].path, context, *option) as (url, server):
            assert server.link.startswith(f"{home}/{route}/") and url.startswith(home)
            visit(page, server.link, "Leaderboard")
            assert len(downloaded_rows(page, "leaderboard")) == 3
            go_to(page, "Errors")
            page.reload()
            wait_for(page, "Errors")
            expect(page.locator(".sample").first).to_be_visible()
            context.clear_cookies(path=urlsplit(url).path)
            assert context.request.get(page.url).status == 403


def test_a_proxys_address_must_be_whole_and_name_our_port():
    assert "{port}" in cli("dashboard", "--proxy-url", "http://127.0.0.1/proxy/1/", status=1).stderr
    assert "whole address" in cli("dashboard", "--proxy-url", "/proxy/{port}/", status=1).stderr
