"""Fields of a corpus's documents, for --by, --where and --drop. Only hosts are stored."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from lidwh.corpus.fetching import FIELD_VALUES, fetch_field, fetch_matches
from lidwh.corpus.scope import CorpusScope
from lidwh.corpus.tasks import from_every_shard
from lidwh.errors import LidwhError
from lidwh.predictors.policy.documents import HOST
from lidwh.warehouse import cache
from lidwh.warehouse.database.connection import Database
from lidwh.warehouse.database.sql_files import Sql, quoted, read_sql
from lidwh.warehouse.store import digest

_MATCHES = pa.schema({"shard_id": pa.string(), "positions": pa.list_(pa.int64())})
_READERS = ("support/crawl_fields.py", "predictors/policy/documents.py")


def split_condition(condition: str) -> tuple[str, str]:
    """The field and the value of FIELD=VALUE."""
    field, sign, value = (part.strip() for part in condition.partition("="))
    if not (field and sign):
        raise LidwhError(f"Write {condition!r} as FIELD=VALUE, such as host=spam.example.")
    return (HOST, value.lower()) if field.lower() == HOST else (field, value)


def checked_conditions(corpus: CorpusScope, given: Sequence[str]) -> tuple[str, ...]:
    """Conditions in their plain spelling. Each must hold of some document, or it is a mistake."""
    pairs = sorted(set(map(split_condition, given)))
    hosts = [value for field, value in pairs if field == HOST]
    if hosts:
        with corpus.database(corpus.current_runs) as database:
            hosts = database.table(read_sql("questions/corpus_hosts"), hosts=hosts)[
                HOST
            ].to_pylist()
    for field, value in pairs:
        if field == HOST:
            is_found = value in hosts
        else:
            is_found = any(map(len, matches(corpus, f"{field}={value}").values()))
        if not is_found:
            raise LidwhError(
                f"No document of {corpus.name} has {field}={value}. "
                f"`lidwh corpus summary {corpus.name} --by {field}` lists the values."
            )
    return tuple(f"{field}={value}" for field, value in pairs)


def matches(corpus: CorpusScope, condition: str) -> dict[str, NDArray[np.int64]]:
    """The positions that meet a condition, by shard id. Each shard is read for it only once."""
    store, name = corpus.folder.store, f"matches-{digest(corpus.name, condition)}"
    stored = cache.load(store, name, cache.code_hash(*_READERS)) or _MATCHES.empty_table()
    known = {x.as_py(): y.values.to_numpy() for x, y in zip(*stored.columns, strict=True)}
    files = corpus.files_of_any_run()
    if missing := {x: (condition, file) for x, file in files.items() if x.shard_id not in known}:
        fetched = from_every_shard(fetch_matches, missing)
        known = {x.shard_id: fetched[x] if x in fetched else known[x.shard_id] for x in files}
        table = pa.table([list(known), list(known.values())], schema=_MATCHES)
        cache.save(store, name, cache.code_hash(*_READERS), table)
    return {shard.shard_id: known[shard.shard_id] for shard in files}


@contextmanager
def field_values(corpus: CorpusScope, database: Database, field: str | None) -> Iterator[None]:
    """Give a database the relation `field_values`, for which a field is read from the shards."""
    if field in (None, "shard", HOST):
        database.load("field_values", FIELD_VALUES.empty_table())
        yield
        return
    with tempfile.TemporaryDirectory() as scratch:
        asked = {x: (field, file, Path(scratch)) for x, file in corpus.files_of_any_run().items()}
        if not any(from_every_shard(fetch_field, asked).values()):
            raise LidwhError(f"No document of {corpus.name} has the field {field!r}.")
        files = f"read_parquet({quoted(f'{scratch}/*.parquet')}, hive_partitioning = false)"
        database.execute(Sql(f"create view field_values as from {files}"))
        yield
        database.execute(Sql("drop view field_values"))
