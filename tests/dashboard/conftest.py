"""One browser and one served warehouse, which these tests share."""

import pytest

from lidwh import Warehouse
from tests.browser import CHROMIUM, browser, dashboard
from tests.crawl import write_shards
from tests.dashboard.helpers import HEBREW, MARKUP, NUMBERED
from tests.helpers import SENTENCES, write_csv


@pytest.fixture(scope="package")
def context():
    if not CHROMIUM:
        pytest.skip("needs Chromium")
    with browser() as context:
        yield context


@pytest.fixture(scope="package")
def served(tmp_path_factory, lid176, context):
    folder = tmp_path_factory.mktemp("served")
    rows = [*NUMBERED, (MARKUP, "he"), (HEBREW, "ar"), ("=1+1", MARKUP), SENTENCES[0], SENTENCES[0]]
    warehouse = Warehouse(folder / "w[1]")
    warehouse.ingest(
        ["cld2", lid176, "pyfranc"], write_csv(folder / "texts.csv", rows), drawn_from="udhr"
    )
    warehouse.profile("cld2", seconds=0.05)
    warehouse.robustness("cld2", "texts", change="words=3")
    warehouse.build("built", "texts")  # It sorts first, and has no run.
    write_shards(
        folder / "crawl", [{"id": f"d{n}", "text": x[0]} for n, x in enumerate(NUMBERED)], 2
    )
    warehouse.ingest("cld2", corpus=folder / "crawl")
    with dashboard(warehouse.path, context) as (url, server):
        yield warehouse, url, server


@pytest.fixture
def page(context):
    opened, failures = context.new_page(), []
    opened.requested = []
    opened.on("pageerror", lambda error: failures.append(error))
    opened.on("request", lambda request: opened.requested.append(request.url))
    yield opened
    opened.close()
    assert failures == []
