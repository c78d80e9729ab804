"""What lidwh's own export of predictions says of its run and its dataset, on every row."""

import json
import logging
from dataclasses import asdict, dataclass, fields, replace
from typing import Self

import msgspec

from lidwh.ingest.readers.formats import Input, read_table, reading
from lidwh.ingest.readers.options import PredictionOptions
from lidwh.warehouse.records import Correction

log = logging.getLogger(__name__)

_OF_ANY_EXPORT = {"run_id", "model", "dataset", "sample_id", "raw_label", "predicted", "gold_label"}


@dataclass(frozen=True, kw_only=True)
class ExportedRun:
    """What the scores of exported rows depend on, beside the rows themselves."""

    model: str
    dataset: str
    label_source: str
    gold_label_source: str
    trained_on: tuple[str, ...]
    lineage: tuple[str, ...]
    corrections: tuple[Correction, ...]

    def cells(self) -> dict[str, str | None]:
        """Its columns. A list is JSON, and an empty one is left out."""
        return {
            name: value if isinstance(value, str) else json.dumps(value) if value else None
            for name, value in asdict(self).items()
        }

    @classmethod
    def from_cells(cls, cells: dict[str, str]) -> Self:
        """Undo `cells`."""
        values = {
            x.name: cells[x.name] if x.type is str else json.loads(cells[x.name] or "[]")
            for x in fields(cls)
        }
        return msgspec.convert(values, cls)


def is_export(header: list[str] | None) -> bool:
    """Whether these are the columns of lidwh's export of predictions, from any version."""
    return _OF_ANY_EXPORT.issubset(header or [])


def is_whole_export(header: list[str] | None) -> bool:
    """Whether it also says how to read its raw labels, which 0.2.0 did not."""
    return is_export(header) and {x.name for x in fields(ExportedRun)}.issubset(header or [])


def read_exported_run(path: Input, options: PredictionOptions) -> ExportedRun | None:
    """None for any other table, and where the user chose other columns than the raw labels."""
    if options.label_column or options.prediction_column:
        return None
    with reading(path):
        header, batches, _ = read_table(path, replace(options, text_names=["raw_label"]))
        if is_export(header) and not is_whole_export(header):
            log.warning(
                f"{path} is from an earlier lidwh, and has no groups or scripts. Its intervals and "
                "its exact and script scores are not the original's. Export it again."
            )
        if not (header and is_whole_export(header) and (first := next(batches, None))):
            return None
        cells = (column[0].as_py() for column in first.columns)
        return ExportedRun.from_cells(dict(zip(header, cells, strict=True)))
