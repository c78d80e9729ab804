"""A table of another tool's results to samples with their raw label and score."""

import itertools
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from lidwh.errors import LidwhError, listing
from lidwh.ingest.readers.answers import Answers
from lidwh.ingest.readers.columns import (
    LABEL_NAMES,
    PEEK_ROWS,
    PREDICTION_NAMES,
    SCORE_NAMES,
    SCRIPT_NAMES,
    TEXT_NAMES,
    chosen_column,
    chosen_group,
    gold_columns,
    positions,
)
from lidwh.ingest.readers.exported import is_export, is_whole_export
from lidwh.ingest.readers.formats import Input, read_table, reading
from lidwh.ingest.readers.options import PredictionOptions
from lidwh.ingest.readers.printed import MAY_HOLD_A_SCORE, split_answer
from lidwh.ingest.readers.reshape import with_nested
from lidwh.ingest.readers.samples import tidy_labels, tidy_scripts, within_limits, without_totals
from lidwh.languages.labels import parse_labels
from lidwh.warehouse.summary import GROUP_NAMES


def read_predictions(
    path: Input,
    options: PredictionOptions,
    *,
    kept: Sequence[str] = (),
) -> Iterator[pa.RecordBatch]:
    """Yield text, gold_label, script, the `kept` columns, raw_label and score."""
    prediction_column, score_column = options.prediction_column, options.score_column
    is_named = prediction_column and not prediction_column.isdecimal()
    names = (prediction_column,) if prediction_column and is_named else PREDICTION_NAMES
    with reading(path):
        # The header is the row that names a label and a prediction; the text is optional.
        table = read_table(path, replace(options, text_column=None, text_names=names))
        titles, batches, _ = with_nested(
            table, options.label_column, prediction_column, score_column, options.text_column
        )
        first = next(batches, None)
        if first is None or not (titles or (options.label_column and prediction_column)):
            raise LidwhError(
                "it needs a header such as gold,prediction, and rows below it. Without a header, "
                "number the columns with --label-column and --prediction-column. For predictions "
                "alone, name their stored dataset with --dataset."
            )
        header = titles or [""] * first.num_columns

        def find(given: str | None, usual: Sequence[str]) -> int | None:
            found = (
                [chosen_column(titles, len(header), given)] if given else positions(header, usual)
            )
            return found[0] if found else None

        gold, predicted = find(options.label_column, ()), find(prediction_column, names)
        if is_whole_export(titles) and not (options.label_column or prediction_column):
            gold, predicted = header.index("gold_label"), header.index("raw_label")
        named = [place for place in positions(header, LABEL_NAMES) if place != predicted]
        if gold is None and predicted is not None and named:
            roles = ["prediction" if x == predicted else title for x, title in enumerate(header)]
            values = [column.to_pylist() for column in first.slice(0, PEEK_ROWS).columns]
            gold = gold_columns(roles, values, named)[0]
        if gold is None or predicted is None or gold == predicted:
            raise LidwhError(
                f"its gold and prediction columns were not found among {listing(header)}. "
                "Name them with --label-column and --prediction-column. For predictions alone, "
                "name their stored dataset with --dataset."
            )
        text, score = find(options.text_column, TEXT_NAMES), find(score_column, SCORE_NAMES)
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
        of_one_run = ["model", "dataset"] if is_export(titles) else ["model"]
        names_seen = {place: set[str]() for place in positions(header, of_one_run)}
        advice = "Export one run, or use --bundle." if is_export(titles) else "Split it."

        def select(batch: pa.RecordBatch) -> pa.RecordBatch:
            for place, seen in names_seen.items():
                seen.update(pc.unique(batch.column(place)).to_pylist())
                if len(seen) > 1:
                    kind = header[place].strip().lower()
                    raise LidwhError(f"it mixes the {kind}s {listing(sorted(seen))}. {advice}")
            nothing = pa.nulls(len(batch), pa.string())
            scores = None if score is None else batch.column(score).to_pylist()
            return pa.record_batch(
                {
                    "text": nothing if text is None else batch.column(text),
                    "gold_label": tidy_labels(batch.column(gold)),
                    "script": nothing if script is None else tidy_scripts(batch.column(script)),
                    **{name: tidy_labels(batch.column(place)) for name, place in others.items()},
                    **_answer_columns(batch.column(predicted), scores, rows),
                }
            )

        selected = map(without_totals, map(select, itertools.chain([first], batches)))
        yield from _naming_languages(within_limits(selected, ["gold_label", "raw_label"]))


def join_answers(
    answers: Answers, order: Sequence[int], samples: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    """Add raw_label and score to stored samples. `order` is the answer's position for each."""
    positions_left, rows = iter(order), itertools.count(1)

    def join(batch: pa.RecordBatch) -> pa.RecordBatch:
        taken = list(itertools.islice(positions_left, len(batch)))
        cells = pa.array([answers.labels[place] for place in taken], pa.string())
        scores = answers.scores and [answers.scores[place] for place in taken]
        given = {"text": pa.nulls(len(batch), pa.string()), "gold_label": batch["gold_label"]}
        return pa.record_batch(given | _answer_columns(cells, scores, rows))

    return _naming_languages(within_limits(map(join, samples), ["raw_label"]))


def _answer_columns(
    cells: pa.Array, scores: Sequence[str] | None, rows: Iterator[int]
) -> dict[str, pa.Array]:
    """A column of `scores` outranks those in the cells. `rows` numbers them for a message."""
    printed: Sequence[str] = [""] * len(cells)
    if pc.match_substring_regex(cells, MAY_HOLD_A_SCORE).true_count:
        labels, printed = zip(*map(split_answer, cells.to_pylist()), strict=True)
        cells = pa.array(labels, pa.string())
    numbers = pa.array(map(_number, scores or printed, rows), pa.float32())
    return {"raw_label": tidy_labels(cells), "score": numbers}


def _naming_languages(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Predictions that mean nothing would score zero, and look like a bad model."""
    answers: Counter[str] = Counter()
    gold: set[str] = set()
    for batch in batches:
        answers.update(
            {
                x["values"]: x["counts"]
                for x in batch["raw_label"].drop_null().value_counts().to_pylist()
            }
        )
        gold.update(pc.unique(batch["gold_label"]).drop_null().to_pylist())
        yield batch
    classes = {label.language for raw in gold for label in parse_labels(raw)}
    unknown = [
        raw
        for raw, _ in answers.most_common()
        if not any(x.is_known or x.language in classes for x in parse_labels(raw))
    ]
    if sum(answers[raw] for raw in unknown) > answers.total() / 2:
        raise LidwhError(
            f"most of its predictions name no language, such as {listing(unknown[:3])}. "
            "Write them as the gold labels are written, or as codes or names. If they are in "
            "another column, name it with --prediction-column."
        )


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
