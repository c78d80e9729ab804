"""Turns charts into images, in which nothing can run or load anything."""

import textwrap
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from lidwh.ingest.pool import process_pool
from lidwh.predictors.base import without_controls
from lidwh.report.rendering import image, render, write_figure
from lidwh.report.style import narrow_specification, specification, take_title
from lidwh.warehouse.store import slug

# Labels are measured in one font, and shown in the reader's, which can be a sixth wider.
_PADDING = {"left": 50, "right": 25, "top": 5, "bottom": 5}
# On the page a chart is this wide with its labels, so that a phone hardly has to shrink it.
_PAGE_WIDTH = 400
_FIGURE_WIDTH = 560


class Picture(NamedTuple):
    """An image for the page, which may still be being drawn."""

    title: str
    subject: str
    data: Future[str]


class Draw(Protocol):
    """Starts drawing a chart that is about a dataset, and about some models on it."""

    def __call__(self, chart: Any, dataset: str, models: Sequence[str] = ()) -> Picture: ...


@contextmanager
def drawing(folder: Path | None) -> Iterator[Draw]:
    """Draw charts while the caller goes on. With a folder, each is also written there."""
    with process_pool(1, 1, uses_arrow=False) as pool:
        pool.submit(render, {"mark": "bar"})  # The renderer takes half a second to start.
        files: list[Future[None]] = []

        def draw(chart: Any, dataset: str, models: Sequence[str] = ()) -> Picture:
            spec = _without_controls(narrow_specification(chart, _PAGE_WIDTH))
            title = take_title(spec)  # The page shows it, and can wrap it.
            if folder:
                stem = folder.absolute() / f"{slug(dataset)}--{slug(title)}"
                figure = _with_subject(chart, dataset, models, _FIGURE_WIDTH)
                files.append(pool.submit(write_figure, figure, stem))
            return Picture(title, _subject(dataset, models), pool.submit(render, spec))

        yield draw
        for file in files:
            file.result()


def figure_file(chart: Any, dataset: str, models: Sequence[str], width: int, suffix: str) -> bytes:
    """The content of one image file."""
    return image(_with_subject(chart, dataset, models, width), suffix)


def _with_subject(chart: Any, dataset: str, models: Sequence[str], width: int) -> Any:
    """A figure travels alone, so it names its models and its dataset under its title."""
    spec = specification(chart, width)
    lines = textwrap.wrap(_subject(dataset, models), 90, break_on_hyphens=False)
    spec["title"] = {"text": take_title(spec), "subtitle": lines}
    return _without_controls(spec) | {"padding": _PADDING}


def _subject(dataset: str, models: Sequence[str]) -> str:
    return f"{', '.join(models)} on {dataset}" if models else dataset


def _without_controls(node: Any) -> Any:
    """XML cannot hold them, and the renderer aborts the whole process on one."""
    if isinstance(node, dict):
        return {key: _without_controls(value) for key, value in node.items()}
    if isinstance(node, list | tuple):
        return list(map(_without_controls, node))
    return without_controls(node) if isinstance(node, str) else node
