"""Draws documents for people to read, and writes them as a sheet."""

import logging
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

import msgspec
import pyarrow as pa

from lidwh.corpus.classes import LanguageClass, classes_named
from lidwh.corpus.policy_files import policy_to_audit, rules_digest
from lidwh.corpus.scanning import Applied
from lidwh.corpus.scope import CorpusScope
from lidwh.corpus.verifying.plans import Plan, Planner, PlanOptions, check_precision
from lidwh.corpus.verifying.proof import load_survey
from lidwh.corpus.verifying.purity import kept_classes
from lidwh.corpus.verifying.sheets import (
    SHEET,
    excerpts,
    give_sheet_ids,
    shards_by_content,
    shown_checksum,
)
from lidwh.errors import LidwhError, listing
from lidwh.exchange.outputs import output_file
from lidwh.exchange.writers import write_file
from lidwh.warehouse import schemas
from lidwh.warehouse.catalog import Catalog
from lidwh.warehouse.corrections import corrected_labels
from lidwh.warehouse.database.connection import Database
from lidwh.warehouse.database.sql_files import read_sql, whole_view
from lidwh.warehouse.records import CorpusRun
from lidwh.warehouse.schemas import Row
from lidwh.warehouse.store import digest

log = logging.getLogger(__name__)

MOST_ROWS = 10_000
READ_AGAIN = ("noes", "disputed", "unread")

_DEEPER = (2, 10, 50)  # Times the rows, where so many of the next documents are copies.


class NothingToDraw(LidwhError):
    """Every document of the classes has been drawn."""


def sample(
    corpus: CorpusScope,
    run: CorpusRun,
    names: Sequence[str],
    options: PlanOptions,
    rows: int,
    out: Path | None,
) -> pa.Table:
    """Draw a sheet of these classes, or of all, under their plans."""
    _check(rows, out)
    check_precision(options.precision)
    with corpus.folder.lock("sheets"), corpus.database([run]) as database:
        planner = Planner(corpus, database, run)
        classes = classes_named(corpus, run, names) if names else planner.classes_in_use()
        plans = planner.plans(classes, options)
        return _sheet(planner, plans, None, classes if names else [], rows, out)


def audit(
    corpus: CorpusScope,
    file: Path,
    model: str | None,
    names: Sequence[str],
    seed: int,
    rows: int,
    out: Path | None,
) -> pa.Table:
    """Draw a sheet from what a policy keeps, with lots that had no part in making it."""
    _check(rows, out)
    applied = policy_to_audit(corpus, file, model)
    audited, kept = rules_digest(*applied), kept_classes(corpus, applied, names)
    plans = [
        Plan(
            plan_id=digest(audited, each.own.name),
            kind="audit",
            run_id=each.run.run_id,
            language=each.own.name,
            labels=each.own.labels,
            script=each.own.script,
            seed=seed,
            audited=audited,
        )
        for each in kept
    ]
    with corpus.folder.lock("sheets"), corpus.database(applied.runs) as database:
        planner = Planner(corpus, database, applied.runs[0])
        return _sheet(planner, plans, applied, [x.own for x in kept if names], rows, out)


def read_again(
    corpus: CorpusScope,
    run: CorpusRun,
    names: Sequence[str],
    only: str,
    rows: int,
    out: Path | None,
) -> pa.Table:
    """A sheet of documents that were drawn before, for the same reader or another."""
    _check(rows, out)
    if only not in READ_AGAIN:
        raise LidwhError(f"--only takes one of {listing(READ_AGAIN)}.")
    with corpus.database([run]) as database:
        among = Planner(corpus, database, run).classes_in_use()
        wanted = {each.name for each in classes_named(corpus, run, names, among)}
        by_class: dict[str, list[Row]] = {}
        for draw in drawn_documents(corpus, database, run, only):
            if not names or draw["language"] in wanted:
                by_class.setdefault(draw["language"], []).append(draw)
    if not by_class:
        raise LidwhError(f"None of the documents that were drawn for {run.model} are {only}.")
    if more := [name for name, draws in by_class.items() if len(draws) > rows]:
        log.info(
            f"{listing(more)} have more than {rows:,} such documents. Raise --rows to get the rest."
        )
    draws = [draw for own in by_class.values() for draw in own[:rows]]
    return _written(corpus, draws, out, lambda: None)


def drawn_documents(
    corpus: CorpusScope, database: Database, run: CorpusRun, only: str
) -> list[Row]:
    """The draws of a run that are `only` one of READ_AGAIN, and whose shards are still there."""
    draws = database.rows(read_sql("questions/corpus_wanted_draws"), run_id=run.run_id, only=only)
    present = shards_by_content(corpus)
    return [draw for draw in draws if draw["content"] in present]


def _check(rows: int, out: Path | None) -> None:
    if not 0 < rows <= MOST_ROWS:
        raise LidwhError(f"A sample takes from 1 to {MOST_ROWS:,} rows of each language.")
    if out and out.suffix.lower() not in (".csv", ".xlsx"):
        raise LidwhError("The sheet's name must end in .csv or .xlsx.")
    if out and out.exists():
        raise LidwhError(f"{out} exists, and may hold someone's verdicts. Choose another name.")


def _sheet(
    planner: Planner,
    plans: list[Plan],
    applied: Applied | None,
    named: Sequence[LanguageClass],
    rows: int,
    out: Path | None,
) -> pa.Table:
    corpus, database = planner.corpus, planner.database
    chosen, shards = _next_draws(planner, plans, applied, rows)
    lacking = sorted({each.name for each in named} - {draw["language"] for draw in chosen})
    used_up = f"{planner.run.model} has no document left to draw"
    if not chosen:
        raise NothingToDraw(f"{used_up} in {listing(lacking)}." if lacking else f"{used_up}.")
    give_sheet_ids(chosen, database.rows(whole_view("internal.stored_draws")))
    new = [draw for draw in chosen if not draw["is_drawn"]]
    shown = [draw for draw in chosen if not draw["was_judged"]]
    sheet = _written(corpus, shown, out, lambda: record_draws(corpus, database, plans, new, shards))
    if reused := len(chosen) - len(shown):
        log.info(
            f"{reused:,} more documents were drawn and count too. They need no reading, since "
            "their texts are already judged or on a sheet."
        )
    if again := len(chosen) - len(new):
        log.info(f"{again:,} were left blank on an earlier sheet, and come first.")
    if lacking:
        log.warning(f"{used_up} in {listing(lacking)}.")
    return sheet


def _next_draws(
    planner: Planner, plans: list[Plan], applied: Applied | None, rows: int
) -> tuple[list[Row], dict[str, list[Row]]]:
    """Return the documents, and each class's sizes in each shard."""
    chosen, shards = dict[str, list[Row]](), dict[str, list[Row]]()
    for times in _DEEPER:
        if not plans:
            break
        found = planner.survey(plans, times * rows, applied=applied)
        load_survey(planner.database, found)
        wanted = planner.database.table(read_sql("questions/corpus_next_draws"), rows=rows)
        chosen |= _first_unread(wanted, rows)
        shards |= found.shards
        plans = [
            plan
            for plan in plans
            if sum(not draw["was_judged"] for draw in chosen.get(plan.language, [])) < rows
            and not found.is_whole(plan.language)
        ]
    return [draw for name in sorted(chosen) for draw in chosen[name]], shards


def _first_unread(wanted: pa.Table, rows: int) -> dict[str, list[Row]]:
    """A text that has a verdict, or is on a sheet, is drawn but not shown again."""
    names = ("language", "checksum", "bytes", "is_drawn", "is_left_over", "is_read")
    taken, repeats = list[int](), list[bool]()
    texts, shown = set[tuple[str, int, int]](), dict[str, int]()
    columns = zip(*wanted.select(names).to_pydict().values(), strict=True)
    for place, (language, checksum, size, is_drawn, is_left_over, is_read) in enumerate(columns):
        if shown.get(language, 0) < rows:
            is_repeat = is_read or (language, checksum, size) in texts
            if not is_drawn or (is_left_over and not is_repeat):
                taken.append(place)
                repeats.append(is_repeat)
                shown[language] = shown.get(language, 0) + (not is_repeat)
            texts.add((language, checksum, size))
    chosen: dict[str, list[Row]] = {}
    rows_taken = wanted.take(pa.array(taken, pa.int64())).to_pylist()
    for draw, is_repeat in zip(rows_taken, repeats, strict=True):
        chosen.setdefault(draw["language"], []).append(draw | {"was_judged": is_repeat})
    return chosen


def _written(
    corpus: CorpusScope, draws: list[Row], out: Path | None, record: Callable[[], None]
) -> pa.Table:
    """The draws are recorded only if their sheet can be written."""
    texts = excerpts(corpus, draws)
    for draw, text in zip(draws, texts, strict=True):
        draw["shown"] = shown_checksum(text)
    columns = [[draw[name] for draw in draws] for name in ("sheet_id", "language")]
    sheet = pa.table([*columns, texts, pa.nulls(len(texts), pa.string())], schema=SHEET)
    with ExitStack() as stack:
        if out:
            scratch = stack.enter_context(
                output_file(Catalog.open(corpus.folder.store), out, False)
            )
            write_file(sheet.to_reader(), scratch, out.suffix)
        record()
    return sheet


def record_draws(
    corpus: CorpusScope,
    database: Database,
    plans: Sequence[Plan],
    draws: list[Row],
    shards: dict[str, list[Row]],
) -> None:
    """Store some plans with their new draws. Hold the lock "sheets"."""
    rows = database.rows(read_sql("questions/corpus_plan_shards"))
    known = {(row["plan_id"], content) for row in rows for content in row["contents"]}
    sheets = []
    for run_id in dict.fromkeys(each["run_id"] for each in [*draws, *msgspec.to_builtins(plans)]):
        [run] = (each for each in corpus.runs if each.run_id == run_id)
        own = [
            msgspec.to_builtins(plan)
            | {
                "written": plan.own.written,
                "shards": [
                    each
                    for each in shards[plan.language]
                    if each["documents"] and (plan.plan_id, each["content"]) not in known
                ],
            }
            for plan in plans
            if plan.run_id == run_id
        ]
        sheets.append(
            {
                "run_id": run_id,
                "languages": [plan["language"] for plan in own],
                "corrected": corrected_labels(corpus.record, run),
                "draws": [draw for draw in draws if draw["run_id"] == run_id],
                "plans": own,
            }
        )
    corpus.folder.append("sheets", sheets, schemas.SHEET, "drawn_at")
