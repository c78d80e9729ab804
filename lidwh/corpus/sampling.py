"""Draws documents for people to read, and writes them as a sheet."""

import logging
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from lidwh.corpus.fetching import fetch_excerpts
from lidwh.corpus.scope import CorpusScope
from lidwh.corpus.shards import Shard
from lidwh.corpus.tasks import from_every_shard
from lidwh.errors import LidwhError, listing
from lidwh.exchange.outputs import output_file
from lidwh.exchange.writers import write_file
from lidwh.warehouse import schemas
from lidwh.warehouse.catalog import Catalog
from lidwh.warehouse.corrections import corrected_labels
from lidwh.warehouse.database.sql_files import read_sql, whole_view
from lidwh.warehouse.records import CorpusRun
from lidwh.warehouse.schemas import Row

log = logging.getLogger(__name__)

MOST_ROWS = 10_000

_SHEET = pa.schema(dict.fromkeys(["id", "language", "text", "verdict"], pa.string()))
# A spreadsheet rewrites what it takes for a number, a date or a truth value, and trims spaces.
_PLAIN_ID = re.compile(r"0|[1-9]\d{0,10}|(?=.*[^\W\de])[\w<][!-~]*", re.ASCII | re.I)
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_LIKE_A_VALUE = re.compile(
    rf"true|false|[\d\W]*{_MONTH}[\d\W]+|\d[\d\W]*({_MONTH}|[ap]m?|t[\d\W]+z?)", re.I
)


def sample(
    corpus: CorpusScope,
    run: CorpusRun,
    names: Sequence[str],
    rows: int,
    seed: int,
    out: Path | None,
) -> pa.Table:
    """Draw a sheet of these languages, or of all. The draws are kept only if it was written."""
    if not 0 < rows <= MOST_ROWS:
        raise LidwhError(f"A sample takes from 1 to {MOST_ROWS:,} rows of each language.")
    if out and out.suffix.lower() not in (".csv", ".xlsx"):
        raise LidwhError("The sheet's name must end in .csv or .xlsx.")
    if out and out.exists():
        raise LidwhError(f"{out} exists, and may hold someone's verdicts. Choose another name.")
    languages = corpus.languages_named([run], names) or corpus.languages_of(run)
    with corpus.folder.lock("sheets"):
        with corpus.database([run]) as database:
            given = {"languages": languages, "rows": rows, "seed": str(seed)}
            draws = database.rows(read_sql("questions/corpus_sample"), **given)
            _give_sheet_ids(draws, database.rows(whole_view("internal.stored_draws")))
        if not draws:
            raise LidwhError(f"{run.model} has no document in {listing(languages)} left to draw.")
        sheet = as_sheet(corpus, run, [draw for draw in draws if not draw["was_judged"]])
        contents = sorted({each.content for each in corpus.answers(run).values()})
        drawn = sorted({draw["language"] for draw in draws})
        record = {"run_id": run.run_id, "languages": drawn, "contents": contents, "draws": draws}
        record["corrected"] = corrected_labels(corpus.record, run)
        if out:
            with output_file(Catalog.open(corpus.folder.store), out, False) as scratch:
                write_file(sheet.to_reader(), scratch, out.suffix)
                corpus.folder.append("sheets", [record], schemas.SHEET, "drawn_at")
        else:
            corpus.folder.append("sheets", [record], schemas.SHEET, "drawn_at")
    if reused := len(draws) - len(sheet):
        log.info(f"{reused:,} more were drawn that have a verdict already, which counts.")
    if names and (lacking := sorted(set(languages) - set(drawn))):
        log.warning(f"{run.model} has no document in {listing(lacking)} left to draw.")
    return sheet


def as_sheet(corpus: CorpusScope, run: CorpusRun, draws: Sequence[Row]) -> pa.Table:
    """Read the texts of a run's draws, from whichever shards hold them now."""
    shards = {answers.content: shard for shard, answers in corpus.answers(run).items()}
    wanted = defaultdict[Shard, dict[int, int]](dict)
    for draw in draws:
        wanted[shards[draw["content"]]][draw["position"]] = draw["checksum"]
    texts = from_every_shard(fetch_excerpts, {shard: [each] for shard, each in wanted.items()})
    rows = [
        {
            "id": draw["sheet_id"],
            "language": draw["language"],
            "text": texts[shards[draw["content"]]][draw["position"]],
        }
        for draw in draws
    ]
    return pa.Table.from_pylist(rows, _SHEET)


def _give_sheet_ids(draws: list[Row], earlier: list[Row]) -> None:
    """The document's own id, unless a spreadsheet would change it or another document has it."""
    ids = {(draw["id"], draw["checksum"]): draw["sheet_id"] for draw in earlier}
    taken = set(ids.values())
    for draw in draws:
        if (key := (draw["id"], draw["checksum"])) not in ids:
            own = draw["id"]
            is_plain = _PLAIN_ID.fullmatch(own) and not _LIKE_A_VALUE.fullmatch(own)
            shown = own if is_plain else "id:" + re.sub(r"[\s\0-\x1f]", "_", own)
            while shown in taken:
                shown += f"#{draw['checksum'] % 2**32:x}"
            taken.add(ids.setdefault(key, shown))
        draw["sheet_id"] = ids[key]
