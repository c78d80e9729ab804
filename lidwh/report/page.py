"""Renders the report: one HTML file with no script, and no link to anything outside it."""

import shlex
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import pyarrow as pa

from lidwh.corpus.scope import CorpusScope
from lidwh.corpus.summary import summary as corpus_summary
from lidwh.corpus.verifying.purity import purity
from lidwh.errors import LidwhError
from lidwh.exchange.outputs import output_file, output_folder
from lidwh.exchange.privacy import for_sharing
from lidwh.exchange.writers import write_file
from lidwh.report import charts, wording
from lidwh.report.findings import advice, findings
from lidwh.report.pictures import Draw, Picture, drawing
from lidwh.report.style import Palette, Rows
from lidwh.results.checkpoints import checkpoint_series, progress
from lidwh.results.comparing import compare
from lidwh.results.comparison import moved_most
from lidwh.results.figures import figure
from lidwh.results.inventory import SUMMARY_VIEWS, dataset_summary, models_in_order
from lidwh.results.languages import confused_texts
from lidwh.results.leaderboard import leaderboard
from lidwh.results.pivot import LEGEND, pivot
from lidwh.results.recommendations import recommend
from lidwh.results.robustness import robustness
from lidwh.results.scope import Scope
from lidwh.results.thresholds import thresholds
from lidwh.support.progress import tracked
from lidwh.version import VERSION
from lidwh.warehouse.corpora import stored_corpora
from lidwh.warehouse.glossary.columns import COLUMNS
from lidwh.warehouse.records import Run, to_row
from lidwh.warehouse.repair_commands import repeat_command
from lidwh.warehouse.schemas import Row
from lidwh.warehouse.store import Store

_TARGET_PRECISION = 0.95
_CORPUS_LANGUAGES = 20

Shorten = Callable[[str], str]


class Extras(NamedTuple):
    """What a report may have beside its page of scores."""

    texts: bool
    csv: bool  # Its tables, beside it as NAME-TABLE.csv.
    figures: Path | None
    corpora: bool


def write_report(scope: Scope, path: Path, extras: Extras, overwrite: bool) -> None:
    """Write the report's HTML file, and any tables and figures beside it."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise LidwhError("The report's name must end in .html.")
    store, chosen = scope.catalog.store, scope.selection
    has_corpora = extras.corpora and not (chosen.dataset or chosen.model) and stored_corpora(store)
    if not (scope.runs or has_corpora):
        raise LidwhError("There is no run to report. Make one with `lidwh ingest --model cld2`.")
    with ExitStack() as stack:
        page = stack.enter_context(output_file(scope.catalog, path, overwrite))
        folder = stack.enter_context(output_folder(extras.figures)) if extras.figures else None
        draw = stack.enter_context(drawing(folder))
        public, shorten = stack.enter_context(for_sharing(scope))
        commands = {run.run_id: repeat_command(scope.catalog, run) for run in scope.runs}
        provenance = [
            _provenance(public, run, commands[run.run_id], shorten) for run in public.runs
        ]
        board = leaderboard(public)
        series = checkpoint_series(scope.runs)  # It goes by the paths that `public` lacks.
        corpora = list(_corpus_sections(store, shorten)) if has_corpora else []
        given = {"provenance": provenance, "corpora": corpora}
        html = _render(public, board, shorten, extras.texts, draw, series, **given)
        page.write_text(html, encoding="utf-8")
        for name, table in _tables(public, board).items() if extras.csv else []:
            beside = path.with_name(f"{path.stem}-{name}.csv")
            scratch = stack.enter_context(output_file(scope.catalog, beside, overwrite))
            write_file(table.to_reader(), scratch, ".csv")


def _tables(scope: Scope, board: pa.Table) -> dict[str, pa.Table]:
    return {
        "leaderboard": board,
        "language_scores": pa.Table.from_pylist(figure(scope, "languages")),
        "length_scores": pa.Table.from_pylist(figure(scope, "buckets")),
    }


def _render(
    scope: Scope,
    board: pa.Table,
    shorten: Shorten,
    texts: bool,
    draw: Draw,
    series: list[list[Run]],
    **given: Any,
) -> str:
    scored = [row for row in board.to_pylist() if row["macro_f1"] is not None]
    palette = Palette(models_in_order(scope))
    versions = dict.fromkeys(row["dataset_id"] for row in scored)

    def section(version: str) -> Row:
        with scope.apart() as own:
            rows = [row for row in scored if row["dataset_id"] == version]
            made = [
                draw(charts.progress(each), rows[0]["dataset"], [row["model"] for row in each])
                for each in progress(series, rows)
            ]
            return _section(own, rows, palette, texts, draw) | {"progress_charts": made}

    # DuckDB plans a query on one core, so two datasets are worked on at once.
    largest_first = sorted(versions, key=lambda each: -scope.catalog.versions[each].samples)
    with ThreadPoolExecutor(2) as threads:
        made = {version: threads.submit(section, version) for version in largest_first}
        try:
            sections = [made[x].result() for x in tracked(versions, "Reporting on datasets")]
        finally:
            threads.shutdown(cancel_futures=True)
    for row in (row for section in sections for row in section["summary"]["sources"]):
        row["source"] = shorten(row["source"])
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("lidwh.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters.update(css_text=_css_text, direction=wording.direction)
    return environment.get_template("report.html").render(
        sections=sections,
        pivot=pivot(scored),
        pivot_legend=LEGEND,
        advice=list(advice({each["name"]: each["recommended"] for each in sections})),
        description=scope.describe(),
        signature=board.schema.metadata[b"signature"].decode(),
        wording=wording,
        columns=COLUMNS,
        version=VERSION,
        today=datetime.now(UTC).date(),
        **given,
    )


def _section(whole: Scope, board: Rows, palette: Palette, texts: bool, draw: Draw) -> Row:
    """`board` is one dataset's scored runs, best first."""
    by_id = {run.run_id: run for run in whole.runs}
    runs, models = [by_id[row["run_id"]] for row in board], [row["model"] for row in board]
    scope, name, best = whole.only(runs), board[0]["dataset"], runs[0]
    rows = {each: figure(scope, each) for each in ("languages", "buckets", "lengths")}
    for each in ("pareto", "latency"):
        rows[each] = figure(scope, each) if len(scope.catalog.profiles) else []
    confusions = figure(scope.only([best]), "confusions")
    summary = {part: dataset_summary(scope, part).to_pylist() for part in SUMMARY_VIEWS}
    summary["funnel"] = [wording.named(row, "lost_most") for row in summary["funnel"]]
    scores: dict[tuple[str, str, int], dict[str, float]] = {}
    for row in rows["languages"]:
        language = (row["language"], row["name"], row["support"])
        scores.setdefault(language, {})[row["model"]] = row["f1"]

    def drawn(*made: Any, of: Sequence[str] = models) -> list[Picture]:
        return [draw(chart, name, of) for chart in made if chart]

    section = {
        "name": name,
        "models": models,
        "board": board,
        "recommended": recommend(scope),
        "findings": list(
            findings(board, rows["languages"], confusions, rows["buckets"], rows["pareto"])
        ),
        "ranking_charts": drawn(
            charts.intervals(board, palette), charts.spread(rows["languages"], palette, models)
        ),
        "confusions": confusions
        and draw(charts.confusions(confusions, palette.colour_of(best.model)), name, [best.model]),
        "length_charts": rows["lengths"]
        and drawn(
            charts.has_a_point(rows["buckets"], "samples")
            and charts.accuracy_by_bucket(rows["buckets"], palette),
            charts.has_a_point(rows["lengths"], "cumulative_samples")
            and charts.accuracy_up_to_length(rows["lengths"], palette),
        ),
        "costs": rows["pareto"],
        "cost_charts": rows["pareto"]
        and drawn(
            *(charts.pareto(rows["pareto"], palette, memory=each) for each in (False, True)),
            rows["latency"] and charts.latency(rows["latency"], palette),
            of=[row["model"] for row in rows["pareto"]],
        ),
        "summary": summary,
        "summary_charts": drawn(
            charts.language_sizes(summary["languages"]),
            *(
                charts.row_counts(summary[part], field)
                for part, field in [("scripts", "script"), ("lengths", "bucket")]
                if len(summary[part]) > 1
            ),
            of=[],
        ),
        "scores": scores,
        "examples": [],
        "comparison": None,
        "thresholds": None,
    }
    changed = robustness(scope).to_pylist()
    section["robustness"] = list(map(wording.robustness_row, changed))
    tested = list(dict.fromkeys(row["model"] for row in changed))
    section["robustness_charts"] = drawn(changed and charts.robustness(changed, palette), of=tested)
    if len(runs) > 1 and scope.selection.scenario != "supported":
        comparison = compare(scope, runs[1], best)
        moved = moved_most(comparison.languages.drop_columns("regressed"), 8).to_pylist()
        section["comparison"] = (
            comparison.summary(wording.with_names),
            moved and draw(charts.changes(moved), name, [f"A: {models[1]}", f"B: {best.model}"]),
        )
    for run in runs:
        with suppress(LidwhError):  # Its score carries no confidence.
            found = thresholds(scope.only([run]), _TARGET_PRECISION, {}).to_pylist()
            reached = sum(row["status"] == "reached" for row in found)
            chart = reached and charts.thresholds(found, palette.colour_of(run.model))
            picture = chart and draw(chart, name, [run.model])
            section["thresholds"] = (run.model, _TARGET_PRECISION, reached, len(found), picture)
            break
    if texts:
        section["examples"] = [
            (row, confused_texts(scope, best, row["gold"], row["predicted"] or "und", 3))
            for row in confusions[:5]
        ]
    return section


def _corpus_sections(store: Store, shorten: Shorten) -> Iterator[Row]:
    """With no id, host or text."""
    for record in stored_corpora(store):
        corpus = CorpusScope(store, record.corpus)
        for run in corpus.current_runs:
            rows = wording.corpus_rows(
                corpus_summary(corpus, [run.run_id], None, [], None).to_pylist(),
                purity(corpus, run, []).to_pylist(),
            )
            shown = [x for place, x in enumerate(rows) if place < _CORPUS_LANGUAGES or x["sampled"]]
            if shown:
                yield {
                    "name": corpus.name,
                    "model": shorten(run.model),
                    "documents": sum(row["documents"] for row in rows),
                    "languages": sum(row["language"] is not None for row in rows),
                    "rows": shown,
                }


def _css_text(text: str) -> str:
    """Every character is escaped, so that a name cannot leave its string."""
    return "".join(f"\\{ord(character):06x}" for character in text)


def _provenance(scope: Scope, run: Run, command: list[str] | None, shorten: Shorten) -> Row:
    dataset = scope.catalog.versions[run.dataset_id]
    return to_row(run) | {
        "source": dataset.origin,
        "revision": dataset.revision,
        "command": command and shlex.join(map(shorten, command)),
    }
