"""What runs in a worker process. It sees texts and a model, and no storage."""

import gc
import os
import signal
import threading
import time
from typing import TYPE_CHECKING

from lidwh.predictors.base import Predictor
from lidwh.predictors.model import Model
from lidwh.support.arrow_start import keep_arrow_from_loading_pandas

if TYPE_CHECKING:
    import pyarrow as pa

_loaded: dict[str, Predictor] = {}
_loading = threading.Lock()


def start(parent: int, uses_arrow: bool) -> None:
    """Leave Ctrl-C to the parent, and never outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)  # What a model prints must not end up among the results.
    gc.set_threshold(100_000)  # A part makes that many small objects, and no cycles.

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
    if uses_arrow:
        keep_arrow_from_loading_pandas()


def _predictor(model: Model) -> Predictor:
    if not model.can_travel:  # Its name may have meant another function a moment ago.
        return model.load()
    key = repr(model)
    with _loading:
        if key not in _loaded:
            _loaded.clear()  # One model at a time: some take gigabytes.
            _loaded[key] = model.load(shares_weights=True)
        return _loaded[key]


def labels(model: Model) -> list[str]:
    """Load a model, and list the labels that it can give."""
    return sorted(_predictor(model).labels())


def predict_part(model: Model, texts: "pa.Array", top_k: int) -> "pa.RecordBatch":
    """Label some texts, with a model that stays loaded for the next ones."""
    from lidwh.predictors.answers import answer  # Arrow must not count in a profile's memory.

    answers = answer(_predictor(model), texts, model.steps, top_k)
    model.require_unchanged()
    return answers
