"""Draws documents for people to read, and writes them as a sheet."""

import logging
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from lidwh.corpus.fetching import fetch_excerpts
from lidwh.corpus.runs import Corpus, languages_named, languages_of
from lidwh.corpus.tasks import from_every_shard
from lidwh.errors import LidwhError, listing
from lidwh.exchange.outputs import output_file
from lidwh.exchange.writers import write_file
from lidwh.warehouse import schemas
from lidwh.warehouse.catalog import Catalog
from lidwh.warehouse.database.sql_files import read_sql, whole_view
from lidwh.warehouse.schemas import Record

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
    corpus: Corpus, run: Record, names: Sequence[str], rows: int, seed: int, out: Path | None
) -> pa.Table:
    """Without names, of every language. The draws are kept only if the sheet was written."""
    if not 0 < rows <= MOST_ROWS:
        raise LidwhError(f"A sample takes from 1 to {MOST_ROWS:,} rows of each language.")
    if out and out.suffix.lower() not in (".csv", ".xlsx"):
        raise LidwhError("The sheet's name must end in .csv or .xlsx.")
    if out and out.exists():
        raise LidwhError(f"{out} exists, and may hold someone's verdicts. Choose another name.")
    languages = languages_named([run], names) or languages_of(run)
    with corpus.stored.lock("sheets"):
        with corpus.database([run]) as database:
            given = {"languages": languages, "rows": rows, "seed": str(seed)}
            draws = database.rows(read_sql("questions/corpus_sample"), **given)
            _give_sheet_ids(draws, database.rows(whole_view("corpus_draws")))
        if not draws:
            raise LidwhError(
                f"{run['model']} has no document in {listing(languages)} left to draw."
            )
        sheet = as_sheet(corpus, [draw for draw in draws if not draw["was_judged"]])
        contents = sorted({each.content for each in corpus.answers(run).values()})
        drawn = sorted({draw["language"] for draw in draws})
        record = {"run_id": run["run_id"], "languages": drawn, "contents": contents, "draws": draws}
        if out:
            with output_file(Catalog.open(corpus.stored.store), out, False) as scratch:
                write_file(sheet.to_reader(), scratch, out.suffix)
                corpus.stored.append("sheets", [record], schemas.SHEET, "drawn_at")
        else:
            corpus.stored.append("sheets", [record], schemas.SHEET, "drawn_at")
    if reused := len(draws) - len(sheet):
        log.info(f"{reused:,} more were drawn that have a verdict already, which counts.")
    if names and (lacking := sorted(set(languages) - set(drawn))):
        log.warning(f"{run['model']} has no document in {listing(lacking)} left to draw.")
    return sheet


def as_sheet(corpus: Corpus, draws: Sequence[Record]) -> pa.Table:
    """Reads the texts from their shards."""
    wanted = defaultdict[str, dict[int, int]](dict)
    for draw in draws:
        wanted[draw["shard"]][draw["position"]] = draw["checksum"]
    asked = {shard: (wanted[shard.name],) for shard in corpus.shards if shard.name in wanted}
    texts = from_every_shard(fetch_excerpts, asked)
    rows = [
        {"id": x["sheet_id"], "language": x["language"], "text": texts[x["shard"]][x["position"]]}
        for x in draws
    ]
    return pa.Table.from_pylist(rows, _SHEET)


def _give_sheet_ids(draws: list[Record], earlier: list[Record]) -> None:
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
