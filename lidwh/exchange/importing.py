"""Tells which kind of results an import is given."""

from pathlib import Path

from lidwh.errors import LidwhError
from lidwh.exchange.commonlid_import import import_commonlid
from lidwh.exchange.table_import import import_table
from lidwh.ingest.job import writing
from lidwh.ingest.readers.options import PredictionOptions
from lidwh.ingest.storing import Outcome
from lidwh.warehouse.store import Store


def import_results(
    store: Store, source: str, model: str | None, dataset: str | None, options: PredictionOptions
) -> list[Outcome]:
    path = Path(source).expanduser()
    if not (path.exists() or source.startswith("hf:")):
        raise LidwhError(f"There is no file or folder {source}.")
    with writing(store):
        has_summary = (path.parent / "summary.json").exists()
        if path.name in ("summary.json", "predictions.jsonl") and has_summary:
            return import_commonlid(store, str(path.parent), model, dataset)
        if not path.is_file():
            return import_commonlid(store, source, model, dataset)
        return [import_table(store, path, model, dataset, options)]
