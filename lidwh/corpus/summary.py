"""What is in a corpus, by the models that labelled it?"""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from lidwh.corpus.fetching import FIELD_VALUES, fetch_field
from lidwh.corpus.scope import CorpusScope
from lidwh.corpus.tasks import from_every_shard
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
    languages = corpus.languages_named(runs, names) or None
    if by is None:
        with corpus.database(runs) as database:
            table = database.table(whole_view("corpus_languages"))
        table = (
            table.filter(pc.is_in(table["language"], pa.array(languages))) if languages else table
        )
        return table.slice(0, limit)
    with tempfile.TemporaryDirectory() as scratch, corpus.database(runs) as database:
        pq.write_table(FIELD_VALUES.empty_table(), Path(scratch, "none.parquet"))
        if by not in ("shard", "host"):
            _fetch_values(corpus, runs, by, Path(scratch))
        given = {"by": by, "fields": f"{scratch}/*.parquet", "languages": languages, "limit": limit}
        table = database.table(read_sql("questions/corpus_by"), **given)
    return table.rename_columns({"slice": f"source_{by}" if by in table.column_names else by})


def _fetch_values(corpus: CorpusScope, runs: list[CorpusRun], field: str, folder: Path) -> None:
    """Only ids, sizes and hosts are stored, so the shards are read."""
    files = {shard: x for run in runs for shard, x in corpus.answers(run).items()}
    asked = {shard: (field, answers, folder) for shard, answers in files.items()}
    if not any(from_every_shard(fetch_field, asked).values()):
        raise LidwhError(f"No document of {corpus.name} has the field {field!r}.")


def score_spread(corpus: CorpusScope, run: CorpusRun, language: str) -> list[Row]:
    """Count a language's documents in each step of the score."""
    with corpus.database([run]) as database:
        return database.rows(read_sql("questions/corpus_scores"), language=language)


def disagreements(
    corpus: CorpusScope, model: str | None, other: str, names: Sequence[str], limit: int | None
) -> pa.Table:
    """Count the documents to which two runs give different languages."""
    a, b = corpus.run(model), corpus.run(other)
    if a.run_id == b.run_id:
        raise LidwhError("Name two different models, with --model and --against.")
    given = {"a": a.run_id, "b": b.run_id, "languages": corpus.languages_named([a], names) or None}
    with corpus.database([a, b]) as database:
        return database.table(read_sql("questions/corpus_disagreements"), limit=limit, **given)


def labels(corpus: CorpusScope, model: str | None) -> pa.Table:
    """How each raw label of one model, or of every model, was read."""
    runs = [corpus.run(model)] if model else corpus.current_runs
    with corpus.database(runs) as database:
        database.override("internal.label_map", corpus_label_map(corpus.record, runs))
        return database.table(read_sql("questions/corpus_raw_labels"))
