"""How Streamlit is started. Its defaults listen everywhere and send usage statistics."""

import html
import importlib
import logging
import secrets
import socket
import tempfile
import threading
import time
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
import streamlit as st
from starlette.middleware import Middleware

from lidwh.dashboard.access import TokenGuard
from lidwh.errors import LidwhError

_HOST = "127.0.0.1"
_USUAL_PORTS = range(8501, 8601)
_SETTINGS: dict[str, Any] = {
    "server.address": _HOST,
    "browser.serverAddress": _HOST,
    "browser.gatherUsageStats": False,
    # Otherwise any web page could reach it by pointing its own name at this machine.
    "server.allowedHosts": [_HOST, "localhost"],
    "server.headless": True,
    "logger.hideWelcomeMessage": True,
    "server.fileWatcherType": "none",
    "runner.magicEnabled": False,
    "client.toolbarMode": "minimal",
    "client.showErrorLinks": False,
    # Its own CSV export does not keep a text that begins with = from being a formula.
    "client.disableDataExport": True,
    "theme.base": "light",
    "theme.primaryColor": "#0072b2",
}


def serve(port: int | None, *, open_browser: bool) -> None:
    """Run the dashboard on this machine alone, and print the link that opens it."""
    port, token = _free_port([port] if port else _USUAL_PORTS), secrets.token_urlsafe(32)
    logging.getLogger("lidwh").setLevel(logging.WARNING)  # The pages say the rest.
    # Altair uses pandas as soon as any thread has begun to import it, as a page's first table does.
    importlib.import_module("pandas")
    guard = Middleware(TokenGuard, token=token, port=port)
    app = st.App(Path(__file__).with_name("app.py"), middleware=[guard])
    with tempfile.TemporaryDirectory() as private, suppress(KeyboardInterrupt):
        opener = Path(private, "open.html") if open_browser else None
        threading.Thread(target=_announce, args=(port, token, opener), daemon=True).start()
        app.run(config=_SETTINGS | {"server.port": port})


def _free_port(ports: list[int] | range) -> int:
    for port in ports:
        with suppress(OSError), socket.create_server((_HOST, port)):
            return port
    raise LidwhError(f"Port {ports[0]} is in use. Choose another with --port.")


def _announce(port: int, token: str, opener: Path | None) -> None:
    """Only once the port is ours, or the token could go to someone else's server."""
    while not any(
        each.laddr and each.laddr[1] == port for each in psutil.Process().net_connections()
    ):
        time.sleep(0.05)
    link = f"http://{_HOST}:{port}/?token={token}"
    print(f"The dashboard is at {link}\nCtrl-C stops it.", flush=True)
    if opener:  # Other users can read a browser's arguments, but not this file.
        opener.write_text(f'<meta http-equiv="refresh" content="0;url={html.escape(link)}">')
        webbrowser.open(opener.as_uri())
