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

from lidwh.dashboard import url, widgets
from lidwh.exchange.writers import write_csv
from lidwh.predictors.policy.file import Policy, policy_text


def table(result: Callable[[], pa.Table], name: str) -> None:
    """Show a button that saves a table as CSV."""

    def content() -> str:
        file = io.StringIO()
        write_csv(result().to_reader(), file)
        return "\ufeff" + file.getvalue()  # Without the mark, Excel misreads UTF-8.

    _button("Download as CSV", f"{name}.csv", content)


def policy(made: Callable[[], Policy]) -> None:
    """Show a button that saves a policy, which is to lie beside any model's file."""
    _button("Download the policy", "policy.json", lambda: policy_text(made(), None))


def _button(label: str, file_name: str, content: Callable[[], str]) -> None:
    key, file = f"download-{Path(file_name).stem}", None
    if st.button(label, key=key, on_click=url.keep):
        file = {"id": uuid.uuid4().hex, "name": file_name, "text": content()}
    widgets.component(Path(__file__).with_suffix(".js"), "<i></i>")(key=f"saving-{key}", data=file)
