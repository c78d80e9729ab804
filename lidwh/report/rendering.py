"""Turns a chart's specification into an image. It runs in a process of its own."""

import base64
from pathlib import Path
from typing import Any


def render(spec: dict[str, Any]) -> str:
    """Return an SVG image in base 64."""
    return base64.b64encode(image(spec, ".svg")).decode()


def write_figure(spec: dict[str, Any], stem: Path) -> None:
    """Write a chart as SVG and as PDF, under a name that is still free."""
    import vl_convert

    while stem.with_suffix(".svg").exists():
        stem = stem.with_name(f"{stem.name}-again")
    stem.with_suffix(".svg").write_bytes(svg := image(spec, ".svg"))
    stem.with_suffix(".pdf").write_bytes(vl_convert.svg_to_pdf(svg.decode()))


def image(spec: dict[str, Any], suffix: str) -> bytes:
    """The content of an .svg, a .pdf or a .png file."""
    import vl_convert

    svg = vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])
    if suffix == ".png":
        return vl_convert.svg_to_png(svg, scale=3)
    return vl_convert.svg_to_pdf(svg) if suffix == ".pdf" else svg.encode()
