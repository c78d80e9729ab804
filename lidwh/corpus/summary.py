"""What is in a corpus, by the models that labelled it?"""

from collections.abc import Sequence

import pyarrow as pa

from lidwh.corpus.classes import class_table, classes_by_run, classes_named, classes_of, relations
from lidwh.corpus.conditions import field_values
from lidwh.corpus.scope import CorpusScope
from lidwh.errors import LidwhError
from lidwh.warehouse.corpora import stored_corpora
from lidwh.warehouse.database.sql_files import read_sql, whole_view
from lidwh.warehouse.derived.labels import corpus_label_map
from lidwh.warehouse.records import CorpusRun
from lidwh.warehouse.schemas import Row
from lidwh.warehouse.store import Store

_LISTING = pa.schema(
    dict.fromkeys(["corpus", "model", "run_id"], pa.string())
    | dict.fromkeys(["documents", "broken_lines", "labelled_shards", "shards"], pa.int64())
    | {"location": pa.string()}
)


def list_corpora(store: Store) -> pa.Table:
    """A row for each current run, and for each corpus that has none."""
    rows = []
    store.require()
    for record in stored_corpora(store):
        corpus = CorpusScope(store, record.corpus)
        shared = {"corpus": corpus.name, "location": record.location, "shards": len(corpus.shards)}
        rows += [shared | _counts(corpus, run) for run in corpus.current_runs] or [shared]
    return pa.Table.from_pylist(rows, _LISTING)


def _counts(corpus: CorpusScope, run: CorpusRun) -> Row:
    answers = corpus.answers(run).values()
    return {
        "model": run.model,
        "run_id": run.run_id,
        "documents": sum(each.documents for each in answers),
        "broken_lines": sum(each.broken_lines for each in answers),
        "labelled_shards": len(answers),
    }


def summary(
    corpus: CorpusScope,
    models: Sequence[str],
    by: str | None,
    names: Sequence[str],
    limit: int | None,
) -> pa.Table:
    """Count each language's documents, for some models or all, and perhaps `by` a field."""
    runs = (
        list({run.run_id: run for run in map(corpus.run, models)}.values()) or corpus.current_runs
    )
    given = {"by": by, "is_named": bool(names), "limit": limit}
    with corpus.database(runs) as database, field_values(corpus, database, by):
        database.load("classes", class_table(classes_by_run(corpus, runs, names)))
        table = database.table(read_sql(f"questions/corpus_{'by' if by else 'summary'}"), **given)
    if by is None:
        return table
    return table.rename_columns({"slice": f"source_{by}" if by in table.column_names else by})


def score_spread(corpus: CorpusScope, run: CorpusRun, language: str) -> list[Row]:
    """Count a language's documents in each step of the score."""
    with corpus.database([run]) as database:
        return database.rows(read_sql("questions/corpus_scores"), language=language)


def disagreements(
    corpus: CorpusScope, model: str | None, other: str, names: Sequence[str], limit: int | None
) -> pa.Table:
    """Count the documents to which two runs give different languages."""
    a, b = two_runs(corpus, model, other)
    named = classes_named(corpus, a, names)
    with corpus.database([a, b]) as database:
        database.load("classes", class_table({a.run_id: named}))
        every = {each.name for each in [*named, *classes_of(corpus, a)]}
        database.load("relations", relations(corpus, a, b, every))
        given = {"a": a.run_id, "b": b.run_id, "is_named": bool(names), "limit": limit}
        return database.table(read_sql("questions/corpus_disagreements"), **given)


def two_runs(corpus: CorpusScope, model: str | None, other: str) -> tuple[CorpusRun, CorpusRun]:
    """The runs of --model and --against."""
    a, b = corpus.run(model), corpus.run(other)
    if a.run_id == b.run_id:
        raise LidwhError("Name two different models, with --model and --against.")
    return a, b


def disputes(corpus: CorpusScope) -> pa.Table:
    """The documents that one reader calls right and another wrong."""
    with corpus.database([]) as database:
        return database.table(whole_view("disputes"))


def labels(corpus: CorpusScope, model: str | None) -> pa.Table:
    """How each raw label of one model, or of every model, was read."""
    runs = [corpus.run(model)] if model else corpus.current_runs
    with corpus.database(runs) as database:
        database.override("internal.label_map", corpus_label_map(corpus.record, runs))
        return database.table(read_sql("questions/corpus_raw_labels"))
