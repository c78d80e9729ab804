"""`+lines`: any model, on each line of a document."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lidwh.predictors.answers import ArrowPredictor, answer, listed
from lidwh.predictors.base import Predictor


class LineByLine(ArrowPredictor):
    """The label with the most bytes wins. Lines with no answer count among the bytes.

    Its score is the mean, over all bytes, of the score that each line gave it.
    """

    def __init__(self, inner: Predictor, steps: Sequence[str]) -> None:
        self._inner, self._steps = inner, steps

    def labels(self) -> frozenset[str]:
        return self._inner.labels()

    def predict_arrow(self, texts: pa.Array, k: int) -> pa.RecordBatch:
        split = pc.split_pattern(texts, "\n")
        lines = pc.utf8_trim_whitespace(split.flatten())
        sizes = pc.binary_length(lines).to_numpy()
        documents = np.repeat(np.arange(len(texts)), pc.list_value_length(split))[sizes > 0]
        said, sizes = answer(self._inner, lines.filter(sizes > 0), self._steps, 1), sizes[sizes > 0]
        whole = np.bincount(documents, sizes, len(texts))

        # A cell is the lines of one document that have one label.
        coded = said["raw_label"].dictionary_encode()
        is_answered, width = np.array(coded.is_valid(), bool), max(len(coded.dictionary), 1)
        keys = documents[is_answered] * width + coded.indices.drop_null().to_numpy()
        cells, firsts, members = np.unique(keys, return_index=True, return_inverse=True)
        weights, scores = sizes[is_answered], said["score"].fill_null(1).to_numpy()[is_answered]
        owners = cells // width
        shares = np.bincount(members, weights) / whole[owners]
        confidence = np.bincount(members, weights * scores) / whole[owners]

        order = np.lexsort((firsts, -shares, owners))  # A tie goes to the earlier line.
        labels, counts = (
            coded.dictionary.take(cells[order] % width),
            np.bincount(owners, None, len(texts)),
        )
        ranked = listed(labels, confidence[order], counts, "score")
        best = ranked.values.take(pa.array(ranked.offsets.to_numpy()[:-1], mask=counts == 0))
        columns = dict(zip(["raw_label", "score"], best.flatten(), strict=True))
        columns |= {"top_k": pc.list_slice(ranked, 0, k)} if k > 1 else {}
        return pa.record_batch(columns | {"shares": listed(labels, shares[order], counts, "share")})
