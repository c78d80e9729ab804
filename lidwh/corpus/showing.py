"""The texts behind a row of `corpus summary` or `corpus triage`. Nothing is drawn or stored."""

import logging
from collections.abc import Sequence

import pyarrow as pa

from lidwh.corpus.classes import class_table, classes_by_run, classes_named, classes_of, relations
from lidwh.corpus.conditions import field_values, split_condition
from lidwh.corpus.scope import CorpusScope
from lidwh.corpus.summary import two_runs
from lidwh.corpus.triage import triage
from lidwh.corpus.verifying.sampling import MOST_ROWS
from lidwh.corpus.verifying.sheets import excerpts
from lidwh.errors import LidwhError
from lidwh.languages.labels import parse_label
from lidwh.warehouse.database.sql_files import read_sql
from lidwh.warehouse.records import CorpusRun

log = logging.getLogger(__name__)

_SUSPECTS = pa.schema({"shard": pa.string(), "position": pa.int64(), "intruder": pa.string()})
_SHOWN = ["language", "other_language", "score", "host", "id"]


def show(
    corpus: CorpusScope,
    model: str | None,
    names: Sequence[str],
    *,
    where: str | None,
    against: str | None,
    only_suspects: bool,
    taken_for: str | None,
    rows: int,
) -> pa.Table:
    """Some `rows` of each class. `taken_for` is the other model's answer, or the intruder."""
    if not 0 < rows <= MOST_ROWS:
        raise LidwhError(f"--rows takes from 1 to {MOST_ROWS:,}.")
    if against and only_suspects:
        raise LidwhError("Give either --against or --suspects.")
    run, other = two_runs(corpus, model, against) if against else (corpus.run(model), None)
    only_suspects = only_suspects or bool(taken_for and not against)
    field, value = split_condition(where) if where else (None, None)
    unanswered = ["und" for name in names if _is_no_answer(name)]
    classes = classes_named(corpus, run, [name for name in names if not _is_no_answer(name)])
    suspects = triage(corpus, run)[1] if only_suspects else _SUSPECTS.empty_table()
    every = {each.name for each in [*classes, *classes_of(corpus, run)]} if other else set()
    runs = [run, other or run]
    with corpus.database(runs) as database, field_values(corpus, database, field):
        database.load("classes", class_table({run.run_id: classes}))
        database.load("suspects", suspects.select(_SUSPECTS.names))
        database.load("relations", relations(corpus, run, runs[1], every))
        table = database.table(
            read_sql("questions/corpus_show"),
            a=run.run_id,
            b=other and other.run_id,
            languages=[*(each.name for each in classes), *unanswered] or None,
            others=_others(corpus, [runs[1], *corpus.current_runs], taken_for)
            if taken_for
            else None,
            by=field,
            value=value,
            only_suspects=only_suspects,
            rows=rows,
        )
    if not len(table):
        raise LidwhError(f"No document of {corpus.name} matches these options.")
    total = sum(
        dict(zip(*table.select(["language", "total"]).to_pydict().values(), strict=True)).values()
    )
    if total > len(table):
        log.info(f"These are {len(table):,} of {total:,} documents. --rows shows more.")
    texts = pa.array(excerpts(corpus, table.to_pylist()), pa.string())
    shown = [name for name in _SHOWN if name != "other_language" or other or only_suspects]
    return table.select(shown).append_column("text", texts)


def _is_no_answer(name: str) -> bool:
    return parse_label(name).language is None


def _others(corpus: CorpusScope, runs: Sequence[CorpusRun], name: str) -> list[str]:
    if _is_no_answer(name):
        return ["und"]
    return [each.name for own in classes_by_run(corpus, runs, [name]).values() for each in own]
