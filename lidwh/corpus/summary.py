"""What is in a corpus, by the models that labelled it?"""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from lidwh.corpus.fetching import FIELD_VALUES, fetch_field
from lidwh.corpus.runs import Corpus, languages_named
from lidwh.corpus.tasks import from_every_shard
from lidwh.errors import LidwhError
from lidwh.warehouse.corpora import stored_corpora
from lidwh.warehouse.database.sql_files import read_sql, whole_view
from lidwh.warehouse.schemas import Record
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
        corpus = Corpus(store, record["corpus"])
        shared = record | {"shards": len(corpus.shards)}
        rows += [shared | run | _counts(corpus, run) for run in corpus.runs] or [shared]
    return pa.Table.from_pylist(rows, _LISTING)


def _counts(corpus: Corpus, run: Record) -> Record:
    answers = corpus.answers(run).values()
    return {
        "documents": sum(each.documents for each in answers),
        "broken_lines": sum(each.broken_lines for each in answers),
        "labelled_shards": len(answers),
    }


def summary(
    corpus: Corpus, models: Sequence[str], by: str | None, names: Sequence[str], limit: int | None
) -> pa.Table:
    runs = list({run["run_id"]: run for run in map(corpus.run, models)}.values()) or corpus.runs
    languages = languages_named(runs, names) or None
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


def _fetch_values(corpus: Corpus, runs: list[Record], field: str, folder: Path) -> None:
    """Only ids, sizes and hosts are stored, so the shards are read."""
    contents = {shard: x.content for run in runs for shard, x in corpus.answers(run).items()}
    asked = {shard: (field, content, folder) for shard, content in contents.items()}
    if not any(from_every_shard(fetch_field, asked).values()):
        raise LidwhError(f"No document of {corpus.name} has the field {field!r}.")


def score_spread(corpus: Corpus, run: Record, language: str) -> list[Record]:
    with corpus.database([run]) as database:
        return database.rows(read_sql("questions/corpus_scores"), language=language)


def disagreements(
    corpus: Corpus, model: str | None, other: str, names: Sequence[str], limit: int | None
) -> pa.Table:
    a, b = corpus.run(model), corpus.run(other)
    if a["run_id"] == b["run_id"]:
        raise LidwhError("Name two different models, with --model and --against.")
    given = {"a": a["run_id"], "b": b["run_id"], "languages": languages_named([a], names) or None}
    with corpus.database([a, b]) as database:
        return database.table(read_sql("questions/corpus_disagreements"), limit=limit, **given)
