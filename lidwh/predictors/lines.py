"""`+lines`: any model, on each line of a document."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from lidwh.predictors.answers import ArrowPredictor, answer, listed, text_buffers
from lidwh.predictors.base import Predictor

# Lines are labelled in batches of at most these sizes, however long a document is.
BATCH_BYTES, BATCH_LINES = 8_000_000, 32_768

# Some lines of one document that have one label: their bytes, and those times their scores.
_CELLS = pa.schema(
    {"document": pa.int64(), "label": pa.string(), "size": pa.float64(), "support": pa.float64()}
)


class LineByLine(ArrowPredictor):
    """The label with the most bytes wins. Lines with no answer count among the bytes.

    Its score is the mean, over all bytes, of the score that each line gave it.
    """

    def __init__(self, inner: Predictor, steps: Sequence[str]) -> None:
        self._inner, self._steps = inner, steps

    def labels(self) -> frozenset[str]:
        return self._inner.labels()

    def predict_arrow(self, texts: pa.Array, k: int) -> pa.RecordBatch:
        cells = self._cells(texts)
        owners, sizes, support = (cells[x].to_numpy() for x in ("document", "size", "support"))
        whole = np.bincount(owners, sizes, len(texts))[owners]
        answered = np.flatnonzero(cells["label"].is_valid())
        # The sort is stable, so a tie goes to the earlier line.
        order = answered[np.lexsort((-sizes[answered], owners[answered]))]
        labels, counts = cells["label"].take(order), np.bincount(owners[order], None, len(texts))

        ranked = listed(labels, (support / whole)[order], counts, "score")
        best = ranked.values.take(pa.array(ranked.offsets.to_numpy()[:-1], mask=counts == 0))
        columns = dict(zip(["raw_label", "score"], best.flatten(), strict=True))
        columns |= {"top_k": pc.list_slice(ranked, 0, k)} if k > 1 else {}
        shares = listed(labels, (sizes / whole)[order], counts, "share")
        return pa.record_batch(columns | {"shares": shares})

    def _cells(self, texts: pa.Array) -> pa.RecordBatch:
        """One for each label of each document, in the order of their first lines."""
        finished, unfinished = [], pa.RecordBatch.from_pylist([], _CELLS)
        for documents, lines, sizes in _line_batches(texts):
            said = answer(self._inner, lines, self._steps, 1)
            support = sizes * said["score"].fill_null(1).to_numpy()
            new = pa.record_batch([documents, said["raw_label"], sizes, support], _CELLS)
            # A document's sums go on from the last batch, so the cut does not change a rounding.
            cells = _merged(pa.concat_batches([unfinished, new]))
            last_document = np.searchsorted(cells["document"], documents[-1])
            finished.append(cells[:last_document])
            unfinished = cells[last_document:]
        return pa.concat_batches([*finished, unfinished])


def _line_batches(texts: pa.Array) -> Iterator[tuple[NDArray[Any], pa.Array, NDArray[Any]]]:
    """Yield the lines that are not blank: their documents, their trimmed texts and their sizes."""
    data, offsets = text_buffers(texts)
    start = offsets[0]
    for first in range(offsets[0], offsets[-1], BATCH_BYTES):
        last = min(first + BATCH_BYTES, offsets[-1])
        breaks = np.flatnonzero(data[first:last] == ord("\n")) + (first + 1)
        ends = np.concatenate([breaks, offsets[(offsets > first) & (offsets <= last)]])
        ends.sort(kind="stable")
        for line in range(0, len(ends), BATCH_LINES):
            bounds = np.append(start, ends[line : line + BATCH_LINES])
            start, buffers = bounds[-1], map(pa.py_buffer, (bounds, data))
            lines = pa.LargeStringArray.from_buffers(len(bounds) - 1, *buffers)
            lines = pc.utf8_trim_whitespace(lines)
            sizes = pc.binary_length(lines).to_numpy()
            if (is_filled := sizes > 0).any():
                documents = np.searchsorted(offsets, bounds[:-1][is_filled], "right") - 1
                filled = lines if is_filled.all() else lines.filter(is_filled)
                yield documents, filled, sizes[is_filled].astype(np.float64)


def _merged(cells: pa.RecordBatch) -> pa.RecordBatch:
    """Add up the cells that have the same document and label."""
    coded = cells["label"].dictionary_encode("encode")
    keys = cells["document"].to_numpy() * len(coded.dictionary) + coded.indices.to_numpy()
    _, firsts, members = np.unique(keys, return_index=True, return_inverse=True)
    order = np.argsort(firsts)
    names = cells.select(["document", "label"]).take(firsts[order])
    sums = [np.bincount(members, cells[name].to_numpy())[order] for name in ("size", "support")]
    return pa.record_batch([*names.columns, *sums], _CELLS)
