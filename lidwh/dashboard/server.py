"""How Streamlit is started. Its defaults listen everywhere and send usage statistics."""

import sys
from pathlib import Path

_SETTINGS = [
    ("server.address", "127.0.0.1"),
    ("browser.serverAddress", "127.0.0.1"),
    ("browser.gatherUsageStats", "false"),
    # Otherwise any web page could reach it by pointing its own name at this machine.
    ("server.allowedHosts", "127.0.0.1"),
    ("server.allowedHosts", "localhost"),
    ("server.showEmailPrompt", "false"),
    ("server.fileWatcherType", "none"),
    ("runner.magicEnabled", "false"),
    ("client.toolbarMode", "minimal"),
    ("client.showErrorLinks", "false"),
    # Its own CSV export does not keep a text that begins with = from being a formula.
    ("client.disableDataExport", "true"),
    ("theme.base", "light"),
    ("theme.primaryColor", "#0072b2"),
]


def server_command(port: int | None, *, open_browser: bool) -> list[str]:
    settings = [*_SETTINGS, *([("server.port", str(port))] if port else [])]
    settings += [] if open_browser else [("server.headless", "true")]
    app = Path(__file__).with_name("app.py")
    return [
        sys.executable,
        "-m",
        "streamlit",
        "run",
        str(app),
        *(f"--{k}={v}" for k, v in settings),
    ]
