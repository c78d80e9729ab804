"""Turns charts into images, in which nothing can run or load anything."""

import base64
from pathlib import Path
from typing import Any

import vl_convert

from lidwh.predictors.base import without_controls
from lidwh.report.style import specification
from lidwh.warehouse.store import slug

# Labels are measured in one font, and shown in the reader's, which can be a sixth wider.
_PADDING = {"left": 50, "right": 25, "top": 5, "bottom": 5}


class Pictures:
    """Draws a report's charts. With a folder, each is also written there as SVG and PDF."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder

    def draw(self, chart: Any, subject: str) -> dict[str, str]:
        """Turn a chart into an image for the page."""
        spec = _without_controls(specification(chart, 560)) | {"padding": _PADDING}
        svg = vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])
        title = spec.get("title") or spec["layer"][0]["title"]
        if self._folder:
            stem = f"{slug(subject)}--{slug(title)}"
            while (self._folder / f"{stem}.svg").exists():
                stem += "-again"
            (self._folder / f"{stem}.svg").write_text(svg, encoding="utf-8")
            (self._folder / f"{stem}.pdf").write_bytes(vl_convert.svg_to_pdf(svg))
        return {"title": title, "data": base64.b64encode(svg.encode()).decode()}


def _without_controls(node: Any) -> Any:
    """XML cannot hold them, and the renderer aborts the whole process on one."""
    if isinstance(node, dict):
        return {key: _without_controls(value) for key, value in node.items()}
    if isinstance(node, list):
        return list(map(_without_controls, node))
    return without_controls(node) if isinstance(node, str) else node
