"""How Streamlit is started. Its defaults listen everywhere and send usage statistics."""

import html
import importlib
import logging
import socket
import tempfile
import threading
import time
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, urlsplit

import psutil
import streamlit as st
from starlette.middleware import Middleware

from lidwh.dashboard import downloads
from lidwh.dashboard.access import Access, Guard
from lidwh.errors import LidwhError

_HOST = "127.0.0.1"
_USUAL_PORTS = range(8501, 8601)
_SETTINGS: dict[str, Any] = {
    "server.address": _HOST,
    "browser.serverAddress": _HOST,
    "browser.gatherUsageStats": False,
    # It guards uploads, of which there are none, with a cookie that every port would share.
    "server.enableXsrfProtection": False,
    "server.headless": True,
    "logger.hideWelcomeMessage": True,
    "server.fileWatcherType": "none",
    "runner.magicEnabled": False,
    "client.toolbarMode": "minimal",
    "client.showErrorLinks": False,
    # Its own CSV export of a chart does not keep a text that begins with = from being a formula.
    "client.disableDataExport": True,
    "theme.base": "light",
    "theme.primaryColor": "#0072b2",
}


def serve(port: int | None, proxy_url: str | None = None, *, open_browser: bool) -> None:
    """Run the dashboard on this machine alone, and print the link that opens it."""
    if proxy_url and not port and "{port}" not in proxy_url:
        # Otherwise the link, with its token, could lead to someone else's server.
        raise LidwhError("Write {port} in --proxy-url where the port goes, or give --port too.")
    port = _free_port([port] if port else _USUAL_PORTS)
    access = Access(_proxy(proxy_url.replace("{port}", str(port))) if proxy_url else None)
    logging.getLogger("lidwh").setLevel(logging.WARNING)  # The pages say the rest.
    # Altair uses pandas as soon as any thread has begun to import it, as a first chart does.
    importlib.import_module("pandas")
    app = st.App(
        Path(__file__).with_name("app.py"),
        routes=[downloads.route(access.folder)],
        middleware=[Middleware(Guard, access=access)],
    )
    settings: dict[str, Any] = _SETTINGS | {
        "server.port": port,
        "server.baseUrlPath": access.folder,
        # Otherwise any web page could reach it by pointing its own name at this machine.
        "server.allowedHosts": [_HOST, "localhost"],
    }
    if access.proxy:
        settings["server.allowedHosts"].append(access.proxy.hostname)
        settings["server.corsAllowedOrigins"] = [access.origin]
    link = f"{access.origin or f'http://{_HOST}:{port}'}{access.prefix}/?token={access.token}"
    with tempfile.TemporaryDirectory() as private, suppress(KeyboardInterrupt):
        opener = Path(private, "open.html") if open_browser and not access.proxy else None
        threading.Thread(target=_announce, args=(port, link, opener), daemon=True).start()
        app.run(config=settings)


def _proxy(url: str) -> SplitResult:
    """The address as a browser would write it in its Origin header."""
    with suppress(ValueError):
        parts = urlsplit(url)
        usual_port = {"http": 80, "https": 443}.get(parts.scheme)
        if usual_port and parts.hostname and not (parts.query or parts.fragment or parts.username):
            host = parts.netloc.lower().removesuffix(f":{usual_port}")
            return parts._replace(netloc=host)
    raise LidwhError(
        "--proxy-url is the whole address at which your browser reaches the port, such as "
        "https://hub.example.org/user/NAME/proxy/{port}/."
    )


def _free_port(ports: list[int] | range) -> int:
    for port in ports:
        with suppress(OSError), socket.create_server((_HOST, port)):
            return port
    raise LidwhError(f"Port {ports[0]} is in use. Choose another with --port.")


def _announce(port: int, link: str, opener: Path | None) -> None:
    """Only once the port is ours, or the token could go to someone else's server."""
    while not any(
        each.laddr and each.laddr[1] == port for each in psutil.Process().net_connections()
    ):
        time.sleep(0.05)
    print(f"The dashboard is at {link}\nCtrl-C stops it.", flush=True)
    if opener:  # Other users can read a browser's arguments, but not this file.
        opener.write_text(f'<meta http-equiv="refresh" content="0;url={html.escape(link)}">')
        webbrowser.open(opener.as_uri())
