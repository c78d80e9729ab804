"""The columns of every stored file. Changing one needs a new format version and a migration."""

from typing import NotRequired, TypedDict

import pyarrow as pa

_TEXT = pa.string()
_TEXTS = pa.list_(_TEXT)
_FILES = pa.list_(pa.struct({"name": _TEXT, "bytes": pa.int64(), "sha256": _TEXT}))
_UTC_TIME = pa.timestamp("us")


class DatasetRecord(TypedDict):
    dataset_id: str
    dataset: str
    origin: str
    revision: str | None
    read_options: str | None  # JSON, for a user's file
    recipe: str | None  # JSON, for a dataset that `build` made
    label_source: str
    samples: int
    gold_labels: list[str]


DATASET = pa.schema(
    {
        "dataset_id": _TEXT,
        "dataset": _TEXT,
        "origin": _TEXT,
        "revision": _TEXT,
        "read_options": _TEXT,
        "recipe": _TEXT,
        "label_source": _TEXT,
        "samples": pa.int64(),
        "gold_labels": _TEXTS,
        "files": _FILES,
        "chosen_at": _UTC_TIME,
    }
)

# The source's other columns follow these, as text.
SAMPLES = pa.schema(
    {
        "sample_id": pa.int64(),
        "text": _TEXT,
        "gold_label": _TEXT,
        "script": _TEXT,
        "n_chars": pa.int32(),
    }
)

# The rows that a build left out.
DROPPED = pa.schema(
    {
        "source": _TEXT,
        "source_row": pa.int64(),
        "text": _TEXT,
        "gold": _TEXT,
        "script": _TEXT,
        "step": _TEXT,
        "reason": _TEXT,
        "detail": _TEXT,
    }
)

# How many rows each step of a build dropped, and with a null reason how many it passed on.
FUNNEL = pa.schema(
    {"position": pa.int32(), "step": _TEXT, "gold": _TEXT, "reason": _TEXT, "samples": pa.int64()}
)


class RunRecord(TypedDict):
    run_id: str
    identity: str  # run_id without top_k: runs that share it agree on every best guess.
    model: str
    dataset: str
    dataset_id: str
    origin: str
    weights: str
    library: str
    options: str
    preprocessing: str
    top_k: int
    spec: NotRequired[str | None]  # What to give --model to run it again.
    members: NotRequired[list[dict[str, object]] | None]
    licence: NotRequired[str]
    has_confidence: NotRequired[bool]
    trained_on: NotRequired[list[str]]
    label_source: NotRequired[str]
    model_labels: NotRequired[list[str]]
    seconds: NotRequired[float | None]


RUN = pa.schema(
    {
        "run_id": _TEXT,
        "identity": _TEXT,
        "model": _TEXT,
        "dataset": _TEXT,
        "dataset_id": _TEXT,
        "origin": _TEXT,
        "weights": _TEXT,
        "library": _TEXT,
        "options": _TEXT,
        "preprocessing": _TEXT,
        "top_k": pa.int32(),
        "spec": _TEXT,
        # An ensemble's runs, and the share of rows that asks each.
        "members": pa.list_(pa.struct({"run_id": _TEXT, "share": pa.float64()})),
        "licence": _TEXT,
        "has_confidence": pa.bool_(),
        "trained_on": _TEXTS,
        "label_source": _TEXT,
        "model_labels": _TEXTS,
        "emitted_labels": _TEXTS,
        "samples": pa.int64(),
        "seconds": pa.float64(),
        "input_tokens": pa.int64(),
        "output_tokens": pa.int64(),
        "lidwh_version": _TEXT,
        "finished_at": _UTC_TIME,
        "files": _FILES,
        "chosen_at": _UTC_TIME,
    }
)

PREDICTIONS = pa.schema(
    {
        "run_id": _TEXT,
        "sample_id": pa.int64(),
        "raw_label": _TEXT,
        "score": pa.float32(),
        "top_k": pa.list_(pa.struct({"label": _TEXT, "score": pa.float32()})),
        "answer": _TEXT,
        "input_tokens": pa.int32(),
        "output_tokens": pa.int32(),
    }
)

COUNTS = pa.schema(
    {
        "run_id": _TEXT,
        "gold_label": _TEXT,
        "raw_label": _TEXT,
        "bucket": _TEXT,
        "samples": pa.int64(),
    }
)

PROFILE = pa.schema(
    {
        "profile_id": _TEXT,
        "model": _TEXT,
        "dataset": _TEXT,
        "weights": _TEXT,
        "library": _TEXT,
        "threads": pa.int32(),
        "hardware": _TEXT,
        "load_seconds": pa.float64(),
        "peak_memory_mb": pa.float64(),
        "batch_texts": pa.int64(),
        "batch_seconds": pa.float64(),
        "timings": pa.list_(
            pa.struct({"n_chars": pa.int32(), "language": _TEXT, "ms": pa.float64()})
        ),
        "measured_at": _UTC_TIME,
    }
)

LABELS = pa.schema(
    {
        "source": _TEXT,
        "raw_label": _TEXT,
        "language": _TEXT,
        "script": _TEXT,
        "is_iso": pa.bool_(),
        "name": _TEXT,
        "macrolanguage": _TEXT,
        "macrolanguage_name": _TEXT,
        "dominant_members": _TEXTS,
        "mapped_at": _UTC_TIME,
    }
)

# DuckDB cannot create a view on a glob that matches nothing, so each glob has an empty file.
SEEDS = {
    "datasets/_empty/_empty/dataset-0.parquet": DATASET,
    "datasets/_empty/_empty/samples.parquet": SAMPLES,
    "datasets/_empty/_empty/dropped.parquet": DROPPED,
    "datasets/_empty/_empty/funnel.parquet": FUNNEL,
    "runs/_empty/_empty/_empty/run-0.parquet": RUN,
    "runs/_empty/_empty/_empty/counts.parquet": COUNTS,
    "runs/_empty/_empty/_empty/predictions.parquet": PREDICTIONS,
    "profiles/0.parquet": PROFILE,
    "labels/0.parquet": LABELS,
}
