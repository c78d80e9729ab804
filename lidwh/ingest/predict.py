"""Labels texts without storing anything."""

import itertools
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa

from lidwh.errors import LidwhError
from lidwh.ingest.readers.bytes import decode_lines, read_lines
from lidwh.ingest.readers.columns import chosen_column, text_by_name
from lidwh.ingest.readers.formats import is_text, read_table, reading
from lidwh.ingest.readers.options import ReadOptions
from lidwh.ingest.readers.reshape import with_nested
from lidwh.languages.labels import NON_LANGUAGE, parse_labels
from lidwh.predictors.base import Guess, repair
from lidwh.predictors.model import Model
from lidwh.predictors.preprocess import preprocess

SCHEMA = pa.schema(
    {
        "line": pa.int64(),
        "rank": pa.int64(),
        "language": pa.string(),
        "name": pa.string(),
        "script": pa.string(),
        "raw_label": pa.string(),
        "score": pa.float32(),
        "text": pa.string(),
    }
)
_BATCH_TEXTS = 512


def predict(model: Model, texts: Iterable[str], top_k: int) -> pa.RecordBatchReader:
    """Stream one row for each text and guess. An abstention has one row, with no language."""
    if top_k < 1:
        raise LidwhError("top_k must be 1 or more.")
    predictor = model.load()
    source = model.info.source_of(predictor.labels())

    def batches() -> Iterator[pa.RecordBatch]:
        numbered = enumerate(map(repair, texts), 1)
        while batch := dict(itertools.islice(numbered, _BATCH_TEXTS)):
            cleaned = preprocess(list(batch.values()), model.steps)
            rankings = predictor.predict(cleaned, top_k)
            rows = [
                {"line": line, "rank": rank, "text": text, **_describe(guess, source)}
                for (line, text), guesses in zip(batch.items(), rankings, strict=True)
                for rank, guess in enumerate(guesses[:top_k] or [None], 1)
            ]
            yield pa.RecordBatch.from_pylist(rows, SCHEMA)

    return pa.RecordBatchReader.from_batches(SCHEMA, batches())


def read_texts(path: Path | None, encoding: str, text_column: str | None) -> Iterator[str]:
    """Yield each line of a text file or of stdin, or each text of a table."""
    with reading(path or "stdin"):
        if path is None:
            yield from decode_lines(sys.stdin.buffer, encoding)
        elif is_text(path) and text_column is None:
            yield from read_lines(path, encoding)
        else:
            options = ReadOptions(text_column=text_column, encoding=encoding)
            header, batches, _ = with_nested(read_table(path, options), text_column)
            for batch in batches:
                place = chosen_column(header, batch.num_columns, text_column)
                place = text_by_name(header or [], None) if place is None else place
                yield from batch[place].to_pylist()


def _describe(guess: Guess | None, source: str) -> dict[str, object]:
    if guess is None:
        return {}
    raw_label, score = guess
    labels = parse_labels(raw_label, source)
    named = [label for label in labels if label.language not in (None, NON_LANGUAGE)]
    return {
        "language": _joined(label.language for label in named),
        "name": _joined(label.name for label in named),
        "script": _joined(label.script for label in labels),
        "raw_label": raw_label,
        "score": score,
    }


def _joined(values: Iterable[str | None]) -> str | None:
    return ",".join(dict.fromkeys(filter(None, values))) or None
