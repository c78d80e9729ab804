"""Times a model. This runs in a process of its own, which imports as little as it can."""

import resource
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from lidwh.predictors.base import without_controls
from lidwh.predictors.model import Model
from lidwh.predictors.preprocess import preprocess

_BATCH_TEXTS = 128
_SHORTEST_SECONDS = 1.0


def measure(model: Model, texts: Sequence[str], seconds: float) -> dict[str, Any]:
    """Time a model's loading, latency and throughput, and note its memory.

    Warming, latency and throughput each stop after `seconds`, or after the last text.
    """
    cleaned = list(map(without_controls, preprocess(texts, model.steps)))
    started = time.perf_counter()
    predictor = model.load(through_library=True)
    # For a model that takes microseconds, our own adapter would be much of the time.
    bare: Callable[[str], object] | None = getattr(predictor, "library_call", None)
    one = bare or (lambda text: predictor.predict([text]))
    one(cleaned[0].replace("\n", " "))  # Some libraries load on first use.
    load_seconds = time.perf_counter() - started

    if bare:
        cleaned = [text.replace("\n", " ") for text in cleaned]
    # A first pass pages in weights, and loads any that a library keeps for some scripts only.
    cleaned = cleaned[: len(_time_each(one, cleaned, seconds))]
    milliseconds = _time_each(one, cleaned, seconds)

    done, elapsed, started = 0, 0.0, time.perf_counter()
    while elapsed < seconds and (done < len(cleaned) or elapsed < _SHORTEST_SECONDS):
        first = done % len(cleaned)
        batch = cleaned[first : first + _BATCH_TEXTS]
        _ = list(map(bare, batch)) if bare else predictor.predict(batch)
        done, elapsed = done + len(batch), time.perf_counter() - started
    return {
        "load_seconds": load_seconds,
        "milliseconds": milliseconds,
        "batch_texts": done,
        "batch_seconds": elapsed,
        "peak_memory_mb": _peak_bytes() / 1e6,
        **_gpu_use(),
    }


def _gpu_use() -> dict[str, Any]:
    """What PyTorch took at most, if the model ran on a GPU that keeps count."""
    torch = sys.modules.get("torch")
    if torch is None or not (torch.cuda.is_initialized() and torch.cuda.max_memory_reserved()):
        return {}
    return {
        "gpu": torch.cuda.get_device_name(),
        "peak_gpu_memory_mb": torch.cuda.max_memory_reserved() / 1e6,
    }


def _time_each(one: Callable[[str], object], texts: Sequence[str], seconds: float) -> list[float]:
    milliseconds = []
    deadline = time.perf_counter() + seconds
    for text in texts:
        started = time.perf_counter()
        one(text)
        finished = time.perf_counter()
        milliseconds.append(1000 * (finished - started))
        if finished > deadline:
            break
    return milliseconds


def _peak_bytes() -> int:
    if sys.platform == "linux":  # There getrusage would report the parent's peak as well.
        return 1024 * int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
