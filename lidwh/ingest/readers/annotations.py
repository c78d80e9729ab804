"""The exports of annotation tools, in which only some of the labels are gold."""

import itertools
import json
import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from lidwh.errors import LidwhError, listing
from lidwh.ingest.readers.columns import LABEL_NAMES, PEEK_ROWS, language_share, positions
from lidwh.ingest.readers.jsonl import cell_text
from lidwh.ingest.readers.options import ReadOptions
from lidwh.ingest.readers.table import Table, batch_rows

log = logging.getLogger(__name__)

Cells = dict[str, str]

_PRODIGY_ANSWERS = {"accept", "reject", "ignore"}
_RESPONSES = ".responses"


def with_settled_labels(table: Table, options: ReadOptions) -> Table:
    """Read an export of Prodigy, Label Studio or Argilla. Any other table stays as it is."""
    header = table.columns or []
    is_label_studio = {"data", "annotations"} <= set(header)
    questions = [x.removesuffix(_RESPONSES) for x in header if x.endswith(_RESPONSES)]
    if not (is_label_studio or questions or "answer" in header):
        return table
    if (first := next(table.batches, None)) is None:
        return table
    table = table._replace(batches=itertools.chain([first], table.batches))
    rows = (
        dict(zip(header, line, strict=True))
        for batch in table.batches
        for line in zip(*(column.to_pylist() for column in batch), strict=True)
    )
    if is_label_studio:
        return _as_table(map(_label_studio_task, rows), options)
    if questions:
        return _as_table((_argilla_record(row, questions) for row in rows), options)
    if set(first.column(header.index("answer")).to_pylist()) <= _PRODIGY_ANSWERS:
        return _prodigy_table(header, rows, options)
    return table


def _prodigy_table(header: list[str], rows: Iterable[Cells], options: ReadOptions) -> Table:
    """A task with choices has them in `accept`. One that asks yes or no has a `label`."""
    names = [*filter(None, [options.label_column]), "accept", *LABEL_NAMES]
    labels = {header[place] for place in positions(header, names)}

    def accepted() -> Iterator[list[str]]:
        others = 0
        for row in rows:
            others += (is_other := row["answer"] != "accept")
            yield ["" if is_other and name in labels else row[name] for name in header]
        if others:
            log.warning(f"Rows that were rejected or ignored, and are not scored: {others:,}.")

    has_choices = labels == {"accept"} and not options.label_column
    titles = ["label" if has_choices and name == "accept" else name for name in header]
    return Table(titles, batch_rows(accepted()))


# A row's own cells, and for each question the labels that each annotator gave.
Annotated = tuple[Cells, dict[str, list[list[str]]]]


def _label_studio_task(row: Cells) -> Annotated:
    answers: dict[str, list[list[str]]] = {}
    for annotation in _listed(row["annotations"]):
        for result in [] if annotation.get("was_cancelled") else annotation.get("result", []):
            if choices := result.get("value", {}).get("choices"):
                answers.setdefault(result["from_name"], []).append(choices)
    data = {name.lower(): cell_text(value) for name, value in json.loads(row["data"]).items()}
    return row | data, answers


def _argilla_record(row: Cells, questions: Sequence[str]) -> Annotated:
    answers = {}
    for question in questions:
        given = _listed(row[question + _RESPONSES])
        statuses = _listed(row.get(f"{question}{_RESPONSES}.status", "")) or ["submitted"]
        if len(statuses) == 1 and f"{question}{_RESPONSES}.status" in row:
            given = [given]  # One response, which may have several labels.
        answers[question] = [
            response if isinstance(response, list) else [response]
            for response, status in zip(given, itertools.cycle(statuses))
            if response and status == "submitted"
        ]
    return row, answers


def _listed(cell: str) -> list[Any]:
    """Undo `cell_text`, which writes a list of one as its item."""
    value = json.loads(cell) if cell.startswith(("[", "{")) else cell
    return value if isinstance(value, list) else [value] if value else []


def _as_table(annotated: Iterator[Annotated], options: ReadOptions) -> Table:
    head = list(itertools.islice(annotated, PEEK_ROWS))
    question = _question_about_language(head, options.label_column)
    # The user may name a column or a path of their own, which is then read as it is.
    title = "gold" if options.label_column is None else question or ""
    names = list(dict.fromkeys(x for cells, _ in head for x in cells if x != title))

    def rows() -> Iterator[list[str]]:
        undecided = 0
        for cells, answers in itertools.chain(head, annotated):
            votes = Counter(",".join(sorted(x)) for x in answers.get(question or "", []))
            label = next((x for x, count in votes.items() if count > votes.total() / 2), "")
            undecided += bool(votes and not label)
            yield [*(cells.get(name, "") for name in names), label]
        if undecided:
            log.warning(f"Rows that have no majority, and are not scored: {undecided:,}.")

    layout = f"the annotators' answers to {question!r} as labels" if question else ""
    return Table([*names, title], batch_rows(rows()), layout)


def _question_about_language(head: list[Annotated], named: str | None) -> str | None:
    labels: dict[str, list[str]] = {}
    for _, answers in head:
        for question, given in answers.items():
            labels.setdefault(question, []).extend(itertools.chain(*given))
    if named:
        return named if named in labels else None
    found = [name for name, own in labels.items() if language_share(own) > 0.5] or list(labels)
    if not found:
        raise LidwhError("its first rows have no submitted choice of a label.")
    if len(found) > 1:
        raise LidwhError(f"it has the questions {listing(found)}. Name one with --label-column.")
    return found[0]
