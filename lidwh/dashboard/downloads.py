"""Downloads that always match their page.

The click on a button also ends an edit. Streamlit's own button would save what the page held
before that edit. Here the click runs the page again, and that run makes the file.
"""

import io
import uuid
from collections.abc import Callable
from pathlib import Path

import pyarrow as pa
import streamlit as st
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from lidwh.dashboard import url, widgets
from lidwh.exchange.writers import write_csv
from lidwh.predictors.policy.file import Policy, policy_text

_MOST_WAITING = 8  # A tab that is closed at once never fetches its file.
_waiting: dict[str, bytes] = {}


def route(folder: str) -> Route:
    """The address from which a browser fetches a file that its page has made, once."""

    def send(request: Request) -> Response:
        content = _waiting.pop(request.path_params["id"], None)
        headers = {"Content-Disposition": "attachment"}
        return Response(
            content, 404 if content is None else 200, headers, "application/octet-stream"
        )

    return Route(f"/{folder}/download/{{id}}", send)


def table(result: Callable[[], pa.Table], name: str) -> None:
    """Show a button that saves a table as CSV."""

    def content() -> bytes:
        file = io.StringIO()
        write_csv(result().to_reader(), file)
        return file.getvalue().encode("utf-8-sig")

    _button("Download as CSV", f"{name}.csv", content)


def policy(made: Callable[[], Policy]) -> None:
    """Show a button that saves a policy, which is to lie beside any model's file."""
    _button("Download the policy", "policy.json", lambda: policy_text(made(), None).encode())


def _button(label: str, file_name: str, content: Callable[[], bytes]) -> None:
    key, file = f"download-{Path(file_name).stem}", None
    if st.button(label, key=key, on_click=url.keep):
        file = {"id": uuid.uuid4().hex, "name": file_name}
        _waiting[file["id"]] = content()
        for oldest in list(_waiting)[:-_MOST_WAITING]:
            _waiting.pop(oldest, None)
    widgets.component(Path(__file__).with_suffix(".js"), "<i></i>")(key=f"saving-{key}", data=file)
