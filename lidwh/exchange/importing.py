"""Tells which kind of results an import is given."""

from pathlib import Path

from lidwh.errors import LidwhError
from lidwh.exchange.bundle_import import import_bundle
from lidwh.exchange.bundle_reading import is_bundle
from lidwh.exchange.commonlid_import import import_commonlid
from lidwh.exchange.table_import import import_table
from lidwh.ingest.job import make_ready
from lidwh.ingest.prepare import prepare_dataset
from lidwh.ingest.readers.formats import reading
from lidwh.ingest.readers.frames import as_arrow
from lidwh.ingest.readers.options import DatasetOptions, PredictionOptions
from lidwh.ingest.storing import Outcome
from lidwh.support.in_memory import InMemory, Named
from lidwh.warehouse.store import Store, is_warehouse


def import_results(
    store: Store,
    source: Named,
    model: str | None,
    dataset: Named | None,
    options: PredictionOptions,
) -> list[Outcome]:
    """Store a table of predictions, a bundle or commonlid's results, whichever the source is."""
    if isinstance(dataset, InMemory):
        make_ready(store)
        dataset = prepare_dataset(store, dataset, DatasetOptions()).dataset
    if isinstance(source, InMemory):
        with reading(source):
            table = InMemory(source.name, as_arrow(source.value))  # It is read several times.
        make_ready(store)
        return [import_table(store, table, model, dataset, options)]
    path = Path(source).expanduser()
    if not (path.exists() or source.startswith("hf:")):
        raise LidwhError(f"There is no file or folder {source}.")
    if is_bundle(path) or is_warehouse(path):
        if options.given():
            raise LidwhError(
                "Options for reading a table, such as --label-column, do not apply to a bundle "
                "or a warehouse."
            )
        return import_bundle(store, path, model, dataset)
    make_ready(store)
    has_summary = (path.parent / "summary.json").exists()
    if path.name in ("summary.json", "predictions.jsonl") and has_summary:
        return import_commonlid(store, str(path.parent), model, dataset)
    if not path.is_file():
        return import_commonlid(store, source, model, dataset)
    return [import_table(store, path, model, dataset, options)]
