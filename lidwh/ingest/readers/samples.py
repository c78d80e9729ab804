"""A table to samples: text, gold_label and script, then the other columns."""

import itertools
import logging
from collections.abc import Iterable, Iterator

import pyarrow as pa
import pyarrow.compute as pc

from lidwh.errors import LidwhError, listing
from lidwh.ingest.readers.annotations import with_settled_labels
from lidwh.ingest.readers.columns import (
    PEEK_ROWS,
    Columns,
    chosen_group,
    find_columns,
    language_share,
)
from lidwh.ingest.readers.options import ReadOptions
from lidwh.ingest.readers.reshape import one_text_a_row, with_nested
from lidwh.ingest.readers.table import MAX_TEXT_CHARACTERS, Table
from lidwh.warehouse.datasets import RESERVED_COLUMNS
from lidwh.warehouse.schemas import MAX_LABELS
from lidwh.warehouse.summary import CHOSEN_GROUP

log = logging.getLogger(__name__)

MAX_LABEL_CHARACTERS = 200


def to_samples(table: Table, options: ReadOptions) -> Iterator[pa.RecordBatch]:
    """Turn a table into samples that are within the limits."""
    return within_limits(select_samples(table, options)[1], ["gold_label"])


def select_samples(table: Table, options: ReadOptions) -> tuple[str, Iterator[pa.RecordBatch]]:
    """Return, in words, where the texts and labels are, and the samples."""
    table = with_settled_labels(table, options)
    table = with_nested(table, options.text_column, options.label_column, options.group_column)
    table = one_text_a_row(table, options)
    first = next(table.batches, None)
    if first is None:
        raise LidwhError("it has no rows.")
    values = [column.to_pylist() for column in first.slice(0, PEEK_ROWS).columns]
    columns = find_columns(table.columns, values, options)
    if language_share(values[columns.label]) < 0.5 and language_share(values[columns.text]) > 0.9:
        raise LidwhError(
            f"the text and label columns look swapped: the texts are "
            f"{listing(values[columns.text][:3])}. Name them with --text-column and --label-column."
        )
    text, label = (
        repr(table.columns[place]) if table.columns else f"column {place + 1}"
        for place in (columns.text, columns.label)
    )
    others = _other_columns(table.columns or [""] * len(values), values, columns)
    group = chosen_group(table.columns, len(values), options, columns)
    group_name = next((name for name, position in others.items() if position == group), "")
    selected = (
        _select(batch, columns, others) for batch in itertools.chain([first], table.batches)
    )
    marked = (with_group(without_totals(batch), group_name, options) for batch in selected)
    return table.layout or f"texts from {text}, and labels from {label}", marked


def with_group(samples: pa.RecordBatch, name: str, options: ReadOptions) -> pa.RecordBatch:
    """Tell the warehouse of the user's choice. Without one it goes by the usual names."""
    is_chosen = options.group_column is not None
    return samples.replace_schema_metadata({CHOSEN_GROUP: name} if is_chosen else None)


def _other_columns(header: list[str], values: list[list[str]], columns: Columns) -> dict[str, int]:
    others: dict[str, int] = {}
    for position, title in enumerate(header):
        if position in columns or not (title.strip() or any(values[position])):
            continue
        name = title.strip().lower() or f"column_{position + 1}"
        while name in RESERVED_COLUMNS or name in others:
            name = f"source_{name}"
        others[name] = position
    return others


def _select(batch: pa.RecordBatch, columns: Columns, others: dict[str, int]) -> pa.RecordBatch:
    script = pa.nulls(len(batch), pa.string()) if columns.script is None else batch[columns.script]
    selected = pa.record_batch(
        {
            "text": batch.column(columns.text),
            "gold_label": tidy_labels(batch.column(columns.label)),
            "script": tidy_scripts(script),
            **{name: _empty_to_null(batch.column(place)) for name, place in others.items()},
        }
    )
    # A row with neither text nor label is an empty row, even if it is numbered.
    return selected.filter(
        pc.or_(pc.not_equal(selected["text"], ""), selected["gold_label"].is_valid())
    )


def without_totals(samples: pa.RecordBatch) -> pa.RecordBatch:
    """A spreadsheet's closing row would otherwise be scored as a language called Total."""
    is_total = pc.match_substring_regex(samples["gold_label"], r"(?i)^(grand )?total:?$")
    has_no_text = pc.equal(samples["text"], "").fill_null(True)
    return samples.filter(pc.invert(pc.and_(is_total.fill_null(False), has_no_text)))


def tidy_labels(column: pa.Array) -> pa.Array:
    """Trim labels, and make an empty one null."""
    return _empty_to_null(pc.utf8_trim_whitespace(column))


def tidy_scripts(column: pa.Array) -> pa.Array:
    """Trim scripts' codes, and spell them as ISO 15924 does."""
    return pc.ascii_capitalize(tidy_labels(column))


def _empty_to_null(column: pa.Array) -> pa.Array:
    return pc.if_else(pc.equal(column, ""), None, column)


def within_limits(
    batches: Iterable[pa.RecordBatch], label_columns: list[str]
) -> Iterator[pa.RecordBatch]:
    """Pass samples on, and fail at a text that is too long or at too many labels."""
    labels: set[str] = set()
    rows = empty = 0
    for batch in batches:
        too_long = pc.index(pc.greater(pc.utf8_length(batch["text"]), MAX_TEXT_CHARACTERS), True)
        if too_long.as_py() >= 0:
            raise LidwhError(
                f"the text in row {rows + too_long.as_py() + 1:,} is longer than the limit of "
                f"{MAX_TEXT_CHARACTERS:,} characters. Split or drop it."
            )
        found = [
            x for name in label_columns for x in pc.unique(batch[name]).drop_null().to_pylist()
        ]
        labels.update(found)
        longest = max(found, key=len, default="")
        if len(labels) > MAX_LABELS or len(longest) > MAX_LABEL_CHARACTERS:
            raise LidwhError(
                f"it exceeds the limit of {MAX_LABELS:,} distinct labels of up to "
                f"{MAX_LABEL_CHARACTERS} characters, with labels such as {listing([longest])}. "
                "If the text and label columns are swapped, use --text-column and --label-column."
            )
        rows += len(batch)
        empty += pc.equal(batch["text"], "").true_count
        if len(batch):
            yield batch
    if rows and empty == rows:
        raise LidwhError("its text column is empty. Name another with --text-column.")
    if empty:
        log.warning(f"Rows with a label and no text, which are scored like any other: {empty:,}.")
