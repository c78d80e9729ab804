"""A table of another tool's results to samples with their raw label and score."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from lidwh.errors import LidwhError, listing
from lidwh.ingest.readers.columns import (
    LABEL_NAMES,
    SCRIPT_NAMES,
    TEXT_NAMES,
    chosen_column,
    chosen_group,
    positions,
)
from lidwh.ingest.readers.formats import read_table, reading
from lidwh.ingest.readers.options import PredictionOptions
from lidwh.ingest.readers.samples import tidy_labels, tidy_scripts, within_limits, without_totals
from lidwh.warehouse.summary import GROUP_NAMES

_PREDICTION_NAMES = (
    *("prediction", "predicted", "pred", "ypred", "predictedlabel", "predictedlanguage"),
    *("predlabel", "predlang", "detected", "detectedlanguage", "guess", "rawlabel"),
)
_SCORE_NAMES = ("score", "confidence", "probability", "prob", "conf")


def read_predictions(
    path: Path,
    options: PredictionOptions,
    *,
    kept: Sequence[str] = (),
) -> Iterator[pa.RecordBatch]:
    """Yield text, gold_label, script, the `kept` columns, raw_label and score."""
    prediction_column, score_column = options.prediction_column, options.score_column
    names = (prediction_column,) if prediction_column else _PREDICTION_NAMES
    with reading(path):
        # The header is the row that names a label and a prediction; the text is optional.
        header, batches = read_table(path, replace(options, text_column=None, text_names=names))
        first = next(batches, None)
        if header is None or first is None:
            raise LidwhError("it needs a header such as gold,prediction, and rows below it.")

        def find(given: str | None, usual: Sequence[str]) -> int | None:
            found = (
                [chosen_column(header, len(header), given)] if given else positions(header, usual)
            )
            return found[0] if found else None

        gold, predicted = find(options.label_column, LABEL_NAMES), find(prediction_column, names)
        if gold is None or predicted is None or gold == predicted:
            raise LidwhError(
                f"its gold and prediction columns were not found among {listing(header)}. "
                "Name them with --label-column and --prediction-column."
            )
        text, score = find(options.text_column, TEXT_NAMES), find(score_column, _SCORE_NAMES)
        if text is not None and not _holds_texts(header[text], first.column(text), options):
            text = None
        rows = itertools.count(1)
        others = {name: place for name in kept if (place := find(None, [name])) is not None}
        script = find(None, SCRIPT_NAMES)
        taken = [gold, predicted, text]
        if options.group_column is None:
            group = next((x for x in positions(header, GROUP_NAMES) if x not in taken), None)
        else:
            group = chosen_group(header, len(header), options, taken)
        others |= {} if group is None else {"group": group}
        models = {place: set[str]() for place in positions(header, ["model"])}

        def select(batch: pa.RecordBatch) -> pa.RecordBatch:
            for place, seen in models.items():
                seen.update(pc.unique(batch.column(place)).to_pylist())
                if len(seen) > 1:
                    raise LidwhError(f"it mixes the models {listing(sorted(seen))}. Split it.")
            nothing = pa.nulls(len(batch), pa.string())
            scores = [""] * len(batch) if score is None else batch.column(score).to_pylist()
            return pa.record_batch(
                {
                    "text": nothing if text is None else batch.column(text),
                    "gold_label": tidy_labels(batch.column(gold)),
                    "script": nothing if script is None else tidy_scripts(batch.column(script)),
                    **{name: tidy_labels(batch.column(place)) for name, place in others.items()},
                    "raw_label": tidy_labels(batch.column(predicted)),
                    "score": pa.array(map(_number, scores, rows), pa.float32()),
                }
            )

        selected = map(without_totals, map(select, itertools.chain([first], batches)))
        yield from within_limits(selected, ["gold_label", "raw_label"])


def _holds_texts(title: str, first_rows: pa.Array, options: PredictionOptions) -> bool:
    """An export of rows that had none is empty there, and `document` may only name a source."""
    cells = first_rows.to_pylist()
    if title.strip().lower() != "document" or options.text_column:
        return any(cells)
    return not options.group_column and any(" " in cell or not cell.isascii() for cell in cells)


def _number(cell: str, row: int) -> float | None:
    written = cell.strip().replace(",", ".")
    if written.lower() in ("", "-", "na", "nan", "n/a", "null", "none"):
        return None
    try:
        value = float(written[:-1]) / 100 if written.endswith("%") else float(written)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise LidwhError(f"in row {row:,}, the score {listing([cell])} is not a number.")
    return value
