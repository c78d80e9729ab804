"""How long each page takes, from the click until its charts are drawn, on its first visit.

python -m benchmarks.dashboard WAREHOUSE
"""

import sys
import time
from urllib.parse import quote

from lidwh import Warehouse
from tests.browser import PAGES, browser, dashboard, go_to, wait_for

if __name__ == "__main__":
    folder = sys.argv[1]
    with browser() as context, dashboard(folder, context) as (url, _):
        page = context.new_page()
        for dataset in sorted(set(Warehouse(folder).runs()["dataset"].to_pylist())):
            started = time.perf_counter()
            page.goto(f"{url}/sql?dataset={quote(dataset)}")
            wait_for(page, "SQL")
            print(f"{dataset}: opening the app {time.perf_counter() - started:.1f} s")
            for title in PAGES:
                started = time.perf_counter()
                go_to(page, title)
                print(f"  {title}: {time.perf_counter() - started:.2f} s")
