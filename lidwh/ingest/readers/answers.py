"""A file of predictions with no gold labels, put in the order of a dataset's rows."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from lidwh.errors import LidwhError, listing
from lidwh.ingest.readers.bytes import read_lines
from lidwh.ingest.readers.columns import (
    GOLD_NAMES,
    LABEL_NAMES,
    PEEK_ROWS,
    PREDICTION_NAMES,
    SCORE_NAMES,
    chosen_column,
    language_share,
    positions,
)
from lidwh.ingest.readers.formats import Input, is_text, read_head, read_table
from lidwh.ingest.readers.options import PredictionOptions
from lidwh.ingest.readers.printed import split_answer

_ID_TITLE = re.compile(r"(.*[\W_])?(id|uid|key|identifier)")
_KEYED_LINE = re.compile(r"([^\s,;]*\d[^\s,;]*)(?:[\t,; ]+(.*))?")


class Answers(NamedTuple):
    """The predictions of a file, with their scores and ids if it has any."""

    labels: list[str]
    scores: list[str] | None = None
    ids: list[str] | None = None
    id_title: str | None = None


def read_answers(path: Input, options: PredictionOptions) -> Answers | None:
    """Read a file of predictions alone. Return None for a table that has gold labels too."""
    if options.label_column:
        return None
    names = (*filter(None, [options.prediction_column]), *PREDICTION_NAMES)
    if isinstance(path, Path) and is_text(path):
        head = [re.split(r"[\t,;|]", line) for line in read_head(path, options)]
        titled = [cells for cells in head if positions(cells, (*names, *LABEL_NAMES))]
        if not titled or (len(titled[0]) == 1 and titled[0] is head[0]):
            return _from_lines(list(read_lines(path, options.encoding))[bool(titled) :])
    header, batches, _ = read_table(path, replace(options, text_column=None, text_names=names))
    first = next(batches, None)
    if header is None or first is None:
        return None
    predicted = _prediction_column(header, first, options)
    if predicted is None:
        return None
    table = pa.Table.from_batches([first, *batches])
    chosen = chosen_column(header, len(header), options.score_column)
    scores = positions(header, SCORE_NAMES) if chosen is None else [chosen]
    titles = [title.strip().lower() for title in header]
    keys = [
        place
        for place, title in enumerate(titles)
        if _ID_TITLE.fullmatch(title) and place != predicted
    ]
    key = next(iter(keys or positions(header, ["text"])), None)
    return Answers(
        table.column(predicted).to_pylist(),
        table.column(scores[0]).to_pylist() if scores else None,
        None if key is None else table.column(key).to_pylist(),
        None if key is None else titles[key],
    )


def _prediction_column(
    header: list[str], first: pa.RecordBatch, options: PredictionOptions
) -> int | None:
    chosen = chosen_column(header, len(header), options.prediction_column)
    predicted = positions(header, PREDICTION_NAMES) if chosen is None else [chosen]
    labels = [place for place in positions(header, LABEL_NAMES) if place not in predicted]
    if predicted:
        return None if labels else predicted[0]
    # A submission calls its answers "label". Beside other languages, that is more likely the gold.
    languages = [
        place
        for place, column in enumerate(first.columns)
        if place in labels or language_share(column[:PEEK_ROWS].to_pylist()) > 0.5
    ]
    is_alone = len(languages) == len(labels) == 1 and not positions(header, GOLD_NAMES)
    return labels[0] if is_alone else None


def _from_lines(lines: list[str]) -> Answers:
    filled = [line.strip() for line in lines if line.strip()]
    keyed = [match for line in filled if (match := _KEYED_LINE.fullmatch(line))]
    if len(keyed) == len(filled) and any(match[2] for match in keyed):
        return Answers([match[2] or "" for match in keyed], ids=[match[1] for match in keyed])
    # Some lines of sets have a comma. If all have one, the first column may be the gold.
    labels = [split_answer(line)[0] for line in filled if line[0] not in "[({"]
    if any("\t" in x for x in labels) or (labels and all(re.search("[,;|]", x) for x in labels)):
        raise LidwhError(
            "it has several columns and no header. Add one, or number them with --label-column "
            "and --prediction-column."
        )
    return Answers(lines)


def in_row_order(
    answers: Answers, rows: int, columns: Sequence[str], values: Callable[[str], list[str]]
) -> Sequence[int]:
    """The answer's position for each row of a dataset, whose `values` are read by column."""
    if answers.ids is None:
        if len(answers.labels) < rows or any(map(str.strip, answers.labels[rows:])):
            raise LidwhError(
                f"it has {len(answers.labels):,} predictions, and the dataset has {rows:,} rows."
            )
        return range(rows)
    titled = [name for name in columns if name == answers.id_title]
    # Row numbers may start at 0 or 1, so they are an id only where the file says sample_id.
    likely = [
        x for x in columns if x != "sample_id" and (_ID_TITLE.fullmatch(x) or x == "column_1")
    ]
    if not (titled or likely):
        raise LidwhError(
            "its predictions have ids, and the dataset has no column of ids. "
            "Put them in the order of its rows, one a line."
        )
    position = {key.strip(): place for place, key in enumerate(answers.ids)}
    for place, key in enumerate(answers.ids):
        if answers.labels[place] != answers.labels[position[key.strip()]]:
            raise LidwhError(f"it has different predictions for {listing([key])}.")
    wanted = max(
        ([key.strip() for key in values(name)] for name in titled or likely),
        key=lambda keys: len(position.keys() & keys),
    )
    if missing := [key for key in wanted if key not in position]:
        raise LidwhError(
            f"it has no prediction for {len(missing):,} of the dataset's rows, "
            f"such as {listing(missing[:3])}. An empty prediction is an abstention."
        )
    return [position[key] for key in wanted]
