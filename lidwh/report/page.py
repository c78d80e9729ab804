"""Renders the report: one HTML file with no script, and no link to anything outside it."""

import base64
import shlex
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import PurePath
from typing import Any

import jinja2
import pyarrow as pa
import vl_convert

from lidwh.errors import LidwhError
from lidwh.predictors.base import without_controls
from lidwh.queries import figures, ranking
from lidwh.queries.comparison import compare
from lidwh.queries.reader import Reader
from lidwh.queries.scope import Scope
from lidwh.queries.summary import dataset_summary
from lidwh.queries.thresholds import thresholds
from lidwh.report import charts, glossary
from lidwh.report.findings import findings
from lidwh.report.style import Palette, Rows, specification
from lidwh.version import VERSION
from lidwh.warehouse.store import Store

_TARGET_PRECISION = 0.95


@dataclass(frozen=True)
class Report:
    html: str
    tables: dict[str, pa.Table]


def render_report(
    store: Store, reader: Reader, runs: list[dict[str, Any]], matching: str, *, texts: bool
) -> Report:
    if not runs:
        raise LidwhError("There is no run to report. Make one with `lidwh ingest --model cld2`.")
    scope = Scope(matching=matching).resolve(reader, runs)
    board = ranking.leaderboard(store, reader, runs, scope, seed=0)
    scored = [row for row in board.to_pylist() if row["macro_f1"] is not None]
    palette = Palette(figures.models_in_order(reader))
    by_id = {run["run_id"]: run for run in runs}
    sections = [
        _section(
            reader, [row for row in scored if row["dataset"] == name], by_id, scope, palette, texts
        )
        for name in dict.fromkeys(row["dataset"] for row in scored)
    ]
    datasets = {row["dataset_id"]: row for row in reader.rows("from stored_datasets")}
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("lidwh.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters["picture"] = _picture
    html = environment.get_template("report.html").render(
        sections=sections,
        overview=charts.overview(scored) if len(sections) > 1 else None,
        provenance=[_provenance(run, datasets[run["dataset_id"]]) for run in runs],
        description=scope.describe(),
        signature=ranking.signature(runs, scope, 0),
        glossary=glossary,
        version=VERSION,
        today=datetime.now(UTC).date(),
    )
    tables = {"leaderboard": board}
    for name, figure in {"language_scores": "languages", "length_scores": "buckets"}.items():
        tables[name] = pa.Table.from_pylist(
            figures.figure_rows(reader, figure, list(by_id), scope.matching)
        )
    return Report(html, tables)


def _section(
    reader: Reader, board: Rows, runs: dict[str, Any], scope: Scope, palette: Palette, texts: bool
) -> dict[str, Any]:
    ids, models = [row["run_id"] for row in board], [row["model"] for row in board]
    name, best = board[0]["dataset"], runs[ids[0]]
    rows = {
        figure: figures.figure_rows(reader, figure, ids, scope.matching)
        for figure in ("languages", "buckets", "lengths", "pareto", "latency")
    }
    confusions = figures.figure_rows(reader, "confusions", ids[:1], scope.matching)
    parts = ("languages", "scripts", "lengths", "duplicates", "sources", "funnel")
    summary = {part: dataset_summary(reader, name, part).to_pylist() for part in parts}
    scores: dict[tuple[str, str, int], dict[str, float]] = {}
    for row in rows["languages"]:
        scores.setdefault((row["language"], row["name"], row["support"]), {})[row["model"]] = row[
            "f1"
        ]

    section = {
        "name": name,
        "models": models,
        "board": board,
        "findings": list(
            findings(board, rows["languages"], confusions, rows["buckets"], rows["pareto"])
        ),
        "ranking_charts": [
            charts.intervals(board, palette),
            charts.spread(rows["languages"], palette, models),
        ],
        "confusions": confusions
        and charts.confusions(confusions, palette.colour_of(best["model"])),
        "length_charts": rows["lengths"]
        and [
            charts.accuracy_by_bucket(rows["buckets"], palette),
            charts.accuracy_by_length(rows["lengths"], palette, cumulative=True),
        ],
        "costs": rows["pareto"],
        "cost_charts": [
            charts.pareto(rows["pareto"], palette, memory=each) for each in (False, True)
        ]
        + ([charts.latency(rows["latency"], palette)] if rows["latency"] else []),
        "summary": summary,
        "summary_charts": [
            charts.language_sizes(summary["languages"]),
            *(
                charts.row_counts(summary[part], field)
                for part, field in [("scripts", "script"), ("lengths", "bucket")]
                if len(summary[part]) > 1
            ),
        ],
        "scores": scores,
        "examples": [],
        "comparison": None,
        "thresholds": None,
    }
    if len(ids) > 1:
        comparison = compare(reader, runs[ids[1]], best, scope, seed=0, tolerance=0)
        moved = comparison.moved_most(8, regressed=False).to_pylist()
        section["comparison"] = (comparison.summary(), moved and charts.changes(moved))
    for run in (runs[run_id] for run_id in ids):
        with suppress(LidwhError):  # Its score carries no confidence.
            found = thresholds(reader, run, _TARGET_PRECISION, scope.matching, {}).to_pylist()
            reached = sum(row["status"] == "reached" for row in found)
            picture = reached and charts.thresholds(found, palette.colour_of(run["model"]))
            section["thresholds"] = (run["model"], _TARGET_PRECISION, reached, len(found), picture)
            break
    if texts:
        section["examples"] = [
            (
                row,
                figures.confused_texts(
                    reader, ids[0], ids, (row["gold"], row["predicted"] or "und"), scope.matching, 3
                ),
            )
            for row in confusions[:5]
        ]
    return section


def _picture(chart: Any) -> dict[str, str]:
    """As an image, nothing inside a chart can run or load anything."""
    spec = _without_controls(specification(chart, 560))
    svg = vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])
    title = spec.get("title") or spec["layer"][0]["title"]
    return {"title": title, "data": base64.b64encode(svg.encode()).decode()}


def _without_controls(node: Any) -> Any:
    """XML cannot hold them, and the renderer aborts the whole process on one."""
    if isinstance(node, dict):
        return {key: _without_controls(value) for key, value in node.items()}
    if isinstance(node, list):
        return list(map(_without_controls, node))
    return without_controls(node) if isinstance(node, str) else node


def _provenance(run: dict[str, Any], dataset: dict[str, Any]) -> dict[str, Any]:
    """Reports travel, so a local file is named without its folder."""

    def without_folders(text: str, path: str | None) -> str:
        is_file = path and PurePath(path).is_absolute()
        return text.replace(path, PurePath(path).name) if path and is_file else text

    source = without_folders(dataset["origin"], dataset["origin"])
    command = None
    if run["spec"]:
        spec = without_folders(run["spec"], run["origin"])
        named = f"{run['dataset']}={source}" if dataset["read_options"] else run["dataset"]
        words = ["lidwh", "ingest", "--model", spec, "--dataset", named]
        command = shlex.join(words + (["--top-k", str(run["top_k"])] if run["top_k"] > 1 else []))
    return {**run, "source": source, "revision": dataset["revision"], "command": command}
