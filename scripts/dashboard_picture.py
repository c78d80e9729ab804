"""Regenerates the README's picture, from three models on the built-in dataset.

python -m scripts.dashboard_picture
"""

import tempfile
from pathlib import Path

from lidwh import Warehouse
from tests.browser import browser, dashboard, wait_for

PICTURE = Path(__file__).parent.parent / "docs" / "dashboard.png"

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        Warehouse(folder).ingest(["cld2", "cld2+best_effort", "pyfranc"])
        with browser() as context, dashboard(folder, context) as (url, _):
            page = context.new_page()
            page.set_viewport_size({"width": 1440, "height": 745})
            page.goto(f"{url}/errors?model=cld2&language=bos&predicted=hrv")
            wait_for(page, "Errors")
            page.screenshot(path=PICTURE, clip={"x": 0, "y": 0, "width": 1440, "height": 700})
