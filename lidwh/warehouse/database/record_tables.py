"""The catalog's records as the tables that SQL reads."""

from collections.abc import Callable
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from lidwh.warehouse import schemas
from lidwh.warehouse.catalog import Catalog
from lidwh.warehouse.corpora import corpus_run_table, corpus_table, stored_corpora
from lidwh.warehouse.derived.schemas import DERIVED, RUN_COLUMNS
from lidwh.warehouse.records import to_row

LANGUAGES_FILE = Path(__file__).parents[2] / "languages" / "language_info.parquet"
_FROM_FILE_NAMES = dict.fromkeys(["run_id", "shard_id", "content"], pa.string())
_WITHOUT_CORPORA = {
    "stored_documents": pa.schema([*_FROM_FILE_NAMES.items(), *schemas.DOCUMENTS]),
    "stored_sheets": schemas.SHEET,
    "stored_verdicts": schemas.VERDICTS,
}


def record_tables(catalog: Catalog, runs: pa.Table) -> dict[str, Callable[[], pa.Table]]:
    """How to make each of these tables, by its name. `runs` are some of the catalog's."""
    tables = {
        "stored_runs": lambda: _runs(catalog, runs),
        "stored_datasets": lambda: _datasets(catalog),
        "stored_profiles": lambda: catalog.profiles.select(schemas.PROFILE.names),
        "stored_corpora": lambda: corpus_table(stored_corpora(catalog.store)),
        "stored_corpus_runs": lambda: corpus_run_table(catalog.store),
        "stored_languages": lambda: pq.ParquetFile(LANGUAGES_FILE).read(use_threads=False),
    }
    if not (catalog.store.root / "corpora").exists():
        tables |= {name: kind.empty_table for name, kind in _WITHOUT_CORPORA.items()}
    tables |= {name: table.combine_chunks for name, table in catalog.in_memory.items()}
    return {f"internal.{name}": make for name, make in tables.items()}


def _runs(catalog: Catalog, runs: pa.Table) -> pa.Table:
    gold_keys = map(catalog.gold_keys.get, runs["dataset_id"].to_pylist())
    label_keys = map(catalog.label_keys.get, runs["run_id"].to_pylist())
    table = runs.select([*(column.name for column in RUN_COLUMNS), "is_damaged"])
    table = table.append_column("gold_key", pa.array(gold_keys, pa.string()))
    return table.append_column("label_key", pa.array(label_keys, pa.string()))


def _datasets(catalog: Catalog) -> pa.Table:
    rows = [to_row(x) | {"gold_key": catalog.gold_keys[x.dataset_id]} for x in catalog.datasets]
    return pa.Table.from_pylist(rows, DERIVED["stored_datasets"])
