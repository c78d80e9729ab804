"""Answers as Arrow columns: raw_label and score, then any top_k, shares or LLM's reply."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from lidwh.predictors.base import Guess, Predictor, Reply, repair
from lidwh.predictors.preprocess import preprocess

_GUESS = pa.struct({"label": pa.string(), "score": pa.float32()})
_LEAST_RUNNER_UP = 0.05  # Lower ones say little, and would double what a corpus stores.
_REPLY = {"answer": pa.string(), "input_tokens": pa.int32(), "output_tokens": pa.int32()}


class ArrowPredictor:
    """A predictor that works on whole columns."""

    def predict_arrow(self, texts: pa.Array, k: int) -> pa.RecordBatch:
        """Label a column of texts, and return the answers as columns."""
        raise NotImplementedError

    def predict(self, texts: Sequence[str], k: int = 1) -> list[list[Guess]]:
        """Return up to `k` guesses for each text, best first."""
        answers = self.predict_arrow(pa.array(map(repair, texts), pa.large_string()), k)
        if "top_k" in answers.schema.names:
            return [[Guess(**each) for each in row] for row in answers["top_k"].to_pylist()]
        pairs = zip(answers["raw_label"].to_pylist(), answers["score"].to_pylist(), strict=True)
        return [[] if label is None else [Guess(label, score)] for label, score in pairs]


def answer(predictor: Predictor, texts: pa.Array, steps: Sequence[str], k: int) -> pa.RecordBatch:
    """Prepare the texts and label them, with no Python object for each where that can be done."""
    if not isinstance(predictor, ArrowPredictor):
        rankings = predictor.predict(preprocess(texts.to_pylist(), steps), k)
        if len(rankings) != len(texts):
            raise ValueError(f"the model gave {len(rankings)} answers for {len(texts)} texts")
        return to_columns(rankings, k)
    if steps:
        texts = pa.array(preprocess(texts.to_pylist(), steps), pa.large_string())
    return predictor.predict_arrow(texts, k)


def text_buffers(texts: pa.Array) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """A view of a column's bytes, and the offsets at which its texts start and the last ends."""
    texts = texts.cast(pa.large_string())
    _, offsets, data = texts.buffers()
    bounds = np.frombuffer(offsets, np.int64)[texts.offset :][: len(texts) + 1]
    return np.frombuffer(data or b"", np.uint8), bounds


def with_runner_up(answers: pa.RecordBatch) -> pa.RecordBatch:
    """Turn any column top_k into second_label and second_score, which a corpus stores."""
    if "top_k" not in answers.schema.names:
        return answers
    ranked = answers["top_k"]
    starts = ranked.offsets.to_numpy()
    second = ranked.values.take(pa.array(starts[:-1] + 1, mask=np.diff(starts) < 2))
    second = pc.if_else(pc.greater_equal(second.field("score"), _LEAST_RUNNER_UP), second, None)
    answers = answers.drop_columns("top_k")
    for name, column in zip(["second_label", "second_score"], second.flatten(), strict=True):
        answers = answers.append_column(name, column)
    return answers


def to_columns(rankings: Sequence[Sequence[Guess]], k: int) -> pa.RecordBatch:
    """Turn each text's guesses into the columns that are stored."""
    columns = {
        "raw_label": pa.array([each[0][0] if each else None for each in rankings], pa.string()),
        "score": pa.array([each[0][1] if each else None for each in rankings], pa.float32()),
    }
    if k > 1:
        columns["top_k"] = pa.array([each[:k] for each in rankings], pa.list_(_GUESS))
    if rankings and isinstance(rankings[0], Reply):
        for name, kind in _REPLY.items():
            columns[name] = pa.array([getattr(reply, name) for reply in rankings], kind)
    return pa.record_batch(columns)


def ranked_columns(
    labels: pa.Array, best: NDArray[Any], scores: NDArray[Any], is_given: NDArray[Any], k: int
) -> pa.RecordBatch:
    """The matrices have a row for each text. `best` holds positions among the labels."""
    is_missing = ~is_given[:, 0]
    columns = {
        "raw_label": labels.take(pa.array(best[:, 0], mask=is_missing)),
        "score": pa.array(scores[:, 0], mask=is_missing),
    }
    if k > 1:
        given = labels.take(best[is_given]), scores[is_given]
        columns["top_k"] = listed(*given, is_given.sum(1), "score")
    return pa.record_batch(columns)


def listed(labels: pa.Array, values: NDArray[Any], counts: NDArray[Any], name: str) -> pa.Array:
    """For each text, a list of so many labels, each with a value of this name."""
    pairs = pa.StructArray.from_arrays([labels, values.astype(np.float32)], ["label", name])
    return pa.ListArray.from_arrays(np.concatenate([[0], counts.cumsum()]).astype(np.int32), pairs)
