"""What runs in a worker process. It sees texts and a model, and no storage."""

import gc
import os
import signal
import threading
import time
from collections.abc import Sequence
from typing import Any

from lidwh.predictors.base import Guess, Predictor, Reply
from lidwh.predictors.model import Model
from lidwh.predictors.preprocess import preprocess

Columns = dict[str, list[Any]]

_loaded: dict[str, Predictor] = {}
_loading = threading.Lock()


def start(parent: int) -> None:
    """Leave Ctrl-C to the parent, and never outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)  # What a model prints must not end up among the results.
    gc.set_threshold(100_000)  # A part makes that many small objects, and no cycles.

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _predictor(model: Model) -> Predictor:
    if not model.can_travel:  # Its name may have meant another function a moment ago.
        return model.load()
    key = repr(model)
    with _loading:
        if key not in _loaded:
            _loaded.clear()  # One model at a time: some take gigabytes.
            _loaded[key] = model.load()
        return _loaded[key]


def labels(model: Model) -> list[str]:
    return sorted(_predictor(model).labels())


def predict_part(model: Model, texts: Sequence[str], top_k: int) -> Columns:
    rankings = _predictor(model).predict(preprocess(texts, model.preprocessing), top_k)
    return to_columns(rankings, len(texts), top_k)


def to_columns(rankings: Sequence[Sequence[Guess]], texts: int, top_k: int) -> Columns:
    if len(rankings) != texts:
        raise ValueError(f"the model gave {len(rankings)} answers for {texts} texts")
    columns: Columns = {
        "raw_label": [guesses[0][0] if guesses else None for guesses in rankings],
        "score": [guesses[0][1] if guesses else None for guesses in rankings],
    }
    if top_k > 1:
        columns["top_k"] = [list(map(tuple, guesses[:top_k])) for guesses in rankings]
    if rankings and isinstance(rankings[0], Reply):
        for name in ("answer", "input_tokens", "output_tokens"):
            columns[name] = [getattr(reply, name) for reply in rankings]
    return columns
