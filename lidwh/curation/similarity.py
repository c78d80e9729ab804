"""Near-duplicates, outliers and representatives among one language's rows, with SemHash."""

from typing import Any

import numpy as np
import pyarrow as pa
from semhash import SemHash

from lidwh.curation.encoders import Encoder
from lidwh.curation.recipe import Semhash
from lidwh.curation.workspace import verdict_table

# The approximate index is built by several threads, so its answers can differ between builds.
_BACKENDS = {"exact": "basic", "approximate": "usearch"}
_CANDIDATES_A_PLACE = 5


def judge_similarity(rows: pa.Table, encoder: Encoder, options: Semhash) -> pa.Table:
    """Find the near-duplicates, outliers and surplus rows of one language."""
    records = rows.select(["row_id", "text"]).to_pylist()
    vectors = np.asarray(encoder.encode([record["text"] for record in records]))
    verdicts: dict[int, tuple[str, str | None]] = {}

    def remaining() -> list[int]:
        # A text that the encoder has no token for has no direction, so it resembles nothing.
        places = np.flatnonzero(vectors.any(axis=1)).tolist()
        return [place for place in places if records[place]["row_id"] not in verdicts]

    def index() -> "SemHash[Any]":
        places, backend = remaining(), _BACKENDS[options.search]
        chosen = [records[place] for place in places]
        return SemHash.from_embeddings(vectors[places], chosen, encoder, ["text"], backend)

    if len(remaining()) > 1:
        for found in index().self_deduplicate(options.threshold).filtered:
            verdicts[found.record["row_id"]] = "near_duplicate", found.duplicate_of["text"]
    # SemHash rounds up, which would take a row from the smallest language too.
    if outliers := int(len(remaining()) * options.outliers):
        for record in index().self_filter_outliers(options.outliers).filtered[-outliers:]:
            verdicts[record["row_id"]] = "outlier", None
    if (size := options.representatives) and len(remaining()) > size:
        best = index().self_find_representative(size, candidate_limit=_CANDIDATES_A_PLACE * size)
        selected = {record["row_id"] for record in best.selected}
        for record in records:
            if record["row_id"] not in selected:
                verdicts.setdefault(record["row_id"], ("not_representative", None))
    return verdict_table(verdicts)
