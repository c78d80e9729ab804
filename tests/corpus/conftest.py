from concurrent.futures import ThreadPoolExecutor

import pytest

from lidwh.ingest import worker


@pytest.fixture
def in_process(monkeypatch):
    """A thread stands in for the worker processes, whose start is most of a tiny command's time."""
    for module in ("lidwh.ingest.pool", "lidwh.corpus.tasks"):
        monkeypatch.setattr(f"{module}.process_pool", lambda *_: ThreadPoolExecutor(1))
    monkeypatch.setattr(worker, "_loaded", {})
