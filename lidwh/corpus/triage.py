"""Which classes are probably part another language? It needs no reader and no download."""

import pyarrow as pa

from lidwh.corpus.classes import classes_of, relations
from lidwh.corpus.policy_files import Choice, build_policy
from lidwh.corpus.scope import CorpusScope
from lidwh.corpus.verifying.plans import Plan
from lidwh.corpus.verifying.sheets import excerpts
from lidwh.corpus.verifying.survey import survey
from lidwh.warehouse import cache
from lidwh.warehouse.database.connection import Database
from lidwh.warehouse.database.sql_files import read_sql
from lidwh.warehouse.records import CorpusRun
from lidwh.warehouse.store import Store, digest

_TEXTS_OF_A_CLASS, _FEWEST_OF_A_CLASS, _TEXTS_IN_ALL = 200, 30, 60_000
_SMOOTHING = 2000.0  # So many of the whole corpus's words are added to each class.
_PARTS = ("triage", "suspects")
_CODE = ("corpus/*.py", "corpus/verifying/survey.py", "sql/questions/corpus_*.sql")


def triage(corpus: CorpusScope, run: CorpusRun) -> tuple[pa.Table, pa.Table]:
    """Return a row for each class, worst first, and the suspect documents of their samples."""
    table, suspects = (_stored(corpus, run, part) for part in _PARTS)
    if table is None or suspects is None:
        others = [each for each in corpus.current_runs if each.model != run.model]
        with corpus.database([run, *others]) as database:
            table, suspects = _triage(corpus, database, run, others)
        for part, made in zip(_PARTS, (table, suspects), strict=True):
            cache.save(corpus.folder.store, *_place(corpus, run, part), made)
    return table, suspects


def stored_triage(corpus: CorpusScope, run: CorpusRun) -> pa.Table | None:
    """The first of those, if it has been made of the corpus as it is now."""
    return _stored(corpus, run, "triage")


def forget_triage(store: Store, run: CorpusRun) -> None:
    """Delete what the catalog holds of a run's triage, which names hosts."""
    for part in _PARTS:
        cache.discard(store, f"{part}-{run.run_id}")


def _stored(corpus: CorpusScope, run: CorpusRun, part: str) -> pa.Table | None:
    return cache.load(corpus.folder.store, *_place(corpus, run, part))


def _place(corpus: CorpusScope, run: CorpusRun, part: str) -> tuple[str, str]:
    """Its name in the catalog, and a hash of all that it is made from."""
    runs = [run, *corpus.current_runs]
    files = [[x.run_id, *(y.path.name for y in corpus.answers(x).values())] for x in runs]
    state = digest(files, repr(corpus.record.corrections), cache.code_hash(*_CODE))
    return f"{part}-{run.run_id}", state


def _triage(
    corpus: CorpusScope, database: Database, run: CorpusRun, others: list[CorpusRun]
) -> tuple[pa.Table, pa.Table]:
    classes = classes_of(corpus, run)
    names = [each.name for each in classes]
    plans = [
        Plan(plan_id=f"triage {x}", kind="audit", run_id=run.run_id, language=x) for x in names
    ]
    applied = build_policy(corpus, run, [Choice(run, each, "any") for each in classes])
    depth = _TEXTS_OF_A_CLASS
    found = survey(corpus, applied, plans, [depth - 1] * len(plans))
    if len(found.heads) > _TEXTS_IN_ALL:
        depth = max(depth * _TEXTS_IN_ALL // len(found.heads), _FEWEST_OF_A_CLASS)
        found = survey(corpus, applied, plans, [depth - 1] * len(plans))
    # A copy that stayed in would vouch for the text that is left out.
    heads = found.heads.select(["language", "checksum", "content", "position"]).to_pylist()
    distinct = list({(each["language"], each["checksum"]): each for each in heads}.values())
    places = {name: place for place, name in enumerate(names)}
    texts = {
        "number": pa.array(range(len(distinct)), pa.int32()),
        "class": pa.array([places[each["language"]] for each in distinct], pa.int32()),
        "text": pa.array(excerpts(corpus, distinct), pa.string()),
    }
    database.load("texts", pa.table(texts))
    nearest = database.table(read_sql("questions/corpus_neighbours"), smoothing=_SMOOTHING)
    keys = pa.Table.from_pylist(distinct, found.heads.select(["language", "checksum"]).schema)
    nearest_names = pa.array(names, pa.string()).take(nearest["class"])
    tables = {
        "heads": found.heads,
        "bands": found.bands,
        "neighbours": keys.take(nearest["number"]).append_column("nearest", nearest_names),
        "relations": pa.concat_tables(relations(corpus, run, x, names) for x in [run, *others]),
    }
    for name, table in tables.items():
        database.load(name, table)
    suspects = database.table(read_sql("questions/corpus_suspects"), run_id=run.run_id)
    database.load("suspects", suspects)
    return database.table(read_sql("questions/corpus_triage")), suspects
