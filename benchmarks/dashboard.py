"""How long each page takes on its first visit: until it shows a table, and until it is whole.

python -m benchmarks.dashboard WAREHOUSE [DATASET …]
"""

import sys
import time
from urllib.parse import quote

from lidwh import Warehouse
from tests.browser import PAGES, browser, dashboard, wait_for

# The last page's tables stay in place until they are replaced.
MARK_TABLES = "document.querySelectorAll('.table table').forEach(x => x.dataset.old = 1)"
HAS_NEW_TABLE = """title => document.querySelector(
    `.st-key-page-${title} .table table:not([data-old]), #ready[data-page=${title}]`)"""


def visit(page, title):
    page.evaluate(MARK_TABLES)
    started = time.perf_counter()
    page.locator(".st-key-pages").get_by_role("link", name=title).click()
    page.wait_for_function(HAS_NEW_TABLE, arg=title, polling=50)
    first = time.perf_counter() - started
    wait_for(page, title)
    return f"{title} {first:.1f} to {time.perf_counter() - started:.1f}"


if __name__ == "__main__":
    _, folder, *datasets = sys.argv
    with browser() as context, dashboard(folder, context) as (url, _):
        page = context.new_page()
        for dataset in datasets or sorted(set(Warehouse(folder).runs()["dataset"].to_pylist())):
            started = time.perf_counter()
            page.goto(f"{url}/sql?dataset={quote(dataset)}")
            wait_for(page, "SQL")
            print(f"{dataset}: opening the app takes {time.perf_counter() - started:.1f} s")
            print(*(visit(page, title) for title in PAGES), sep=" | ")
