"""Turns charts into images, in which nothing can run or load anything."""

from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from lidwh.ingest.pool import process_pool
from lidwh.predictors.base import without_controls
from lidwh.report.rendering import render
from lidwh.report.style import specification
from lidwh.warehouse.store import slug

# Labels are measured in one font, and shown in the reader's, which can be a sixth wider.
_PADDING = {"left": 50, "right": 25, "top": 5, "bottom": 5}


class Picture(NamedTuple):
    """An image for the page, which may still be being drawn."""

    title: str
    data: Future[str]


class Draw(Protocol):
    """Starts drawing a chart that is about a subject, such as a dataset."""

    def __call__(self, chart: Any, subject: str) -> Picture: ...


@contextmanager
def drawing(folder: Path | None) -> Iterator[Draw]:
    """Draw charts while the caller goes on. With a folder, each is also written there."""
    with process_pool(1, 1, uses_arrow=False) as pool:
        pool.submit(render, {"mark": "bar"})  # The renderer takes half a second to start.

        def draw(chart: Any, subject: str) -> Picture:
            spec = _without_controls(specification(chart, 560)) | {"padding": _PADDING}
            title = spec.get("title") or spec["layer"][0]["title"]
            stem = folder and folder.absolute() / f"{slug(subject)}--{slug(title)}"
            return Picture(title, pool.submit(render, spec, stem))

        yield draw


def _without_controls(node: Any) -> Any:
    """XML cannot hold them, and the renderer aborts the whole process on one."""
    if isinstance(node, dict):
        return {key: _without_controls(value) for key, value in node.items()}
    if isinstance(node, list | tuple):
        return list(map(_without_controls, node))
    return without_controls(node) if isinstance(node, str) else node
