"""The columns of every stored file. `records` says what those of a record mean.

A column may be added: files that lack it read as null, or as its entry in DEFAULTS. Removing one or
changing its meaning needs a new format version and a migration.
"""

from typing import Any

import pyarrow as pa

_TEXT = pa.string()
_TEXTS = pa.list_(_TEXT)
_FILES = pa.list_(pa.struct({"name": _TEXT, "bytes": pa.int64(), "sha256": _TEXT}))
_SHARES = pa.list_(pa.struct({"label": _TEXT, "share": pa.float32()}))  # Of bytes, under +lines.
_UTC_TIME = pa.timestamp("us")
_CORRECTIONS = pa.list_(pa.struct(dict.fromkeys(["label", "meaning", "model"], _TEXT)))
# The raw labels of a corpus run that the user corrected, with what they mean now and meant before.
_CORRECTED = pa.list_(pa.struct(dict.fromkeys(["raw_label", "language", "was"], _TEXT)))

Row = dict[str, Any]  # A row of a table or of a query's result, by the names of its columns.

MAX_LABELS = 20_000  # Past this, a column holds something other than languages.

DEFAULTS = {"code_revision": 1, "is_pinned": True, "is_finished": True}


DATASET = pa.schema(
    {
        "dataset_id": _TEXT,
        "dataset": _TEXT,
        "origin": _TEXT,
        "revision": _TEXT,
        "target": _TEXT,
        "read_options": _TEXT,
        "recipe": _TEXT,
        "lineage": _TEXTS,
        "parent": _TEXT,
        "drawn_by": _TEXT,
        "change": _TEXT,
        "label_source": _TEXT,
        "samples": pa.int64(),
        "gold_labels": _TEXTS,
        "gold_counts": pa.list_(
            pa.struct({"gold_label": _TEXT, "script": _TEXT, "samples": pa.int64()})
        ),
        "group_column": _TEXT,
        "corrections": _CORRECTIONS,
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

# What scoring needs of each sample's text, where a bundle brought none.
TEXT_FACTS = pa.schema(
    {"written_script": _TEXT, "group_id": pa.int64(), "chooses": pa.bool_(), "lot": pa.int64()}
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
        "inputs": _TEXTS,
        "code_revision": pa.int32(),
        "is_pinned": pa.bool_(),
        "kind": _TEXT,
        "cascade_threshold": pa.float64(),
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
        "shares": _SHARES,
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
        "peak_gpu_memory_mb": pa.float64(),
        "batch_texts": pa.int64(),
        "batch_seconds": pa.float64(),
        "timings": pa.list_(
            pa.struct({"n_chars": pa.int32(), "language": _TEXT, "ms": pa.float64()})
        ),
        "measured_at": _UTC_TIME,
        "dataset_id": _TEXT,
    }
)

CORPUS = pa.schema(
    {
        **dict.fromkeys(["corpus", "location", "root", "text_field"], _TEXT),
        **dict.fromkeys(["id_field", "url_field", "label_field", "score_field", "base"], _TEXT),
        **dict.fromkeys(["sampled_shards", "sample_seed"], pa.int64()),
        "shards": pa.list_(pa.struct({"shard": _TEXT, "shard_id": _TEXT, "bytes": pa.int64()})),
        "corrections": _CORRECTIONS,
    }
)

_ONLY_ON_DATASETS = (
    *("identity", "dataset", "dataset_id", "seconds"),
    *("input_tokens", "output_tokens", "files"),
)
CORPUS_RUN = pa.schema(
    {
        **{field.name: field.type for field in RUN if field.name not in _ONLY_ON_DATASETS},
        "corpus": _TEXT,
        "is_finished": pa.bool_(),
        # These two, and `samples`, are a copy for the stock shell. lidwh works them out anew.
        "labels": pa.list_(
            pa.struct(
                dict.fromkeys(["raw_label", "language", "name"], _TEXT)
                | {"same_as": _TEXTS, "class_name": _TEXT}
            )
        ),
        "corrected": _CORRECTED,
    }
)

# One run's answers for one shard. A broken line has no row.
DOCUMENTS = pa.schema(
    {
        "position": pa.int64(),
        "id": _TEXT,
        "checksum": pa.int32(),  # Of the text.
        "bytes": pa.int32(),
        "host": _TEXT,
        "raw_label": _TEXT,
        "score": pa.float32(),
        "shares": _SHARES,
        "script": _TEXT,  # The one that its text is written in.
        "second_label": _TEXT,
        "second_score": pa.float32(),
    }
)

_PLAN = pa.struct(
    {
        **dict.fromkeys(["plan_id", "kind", "language", "script", "prior", "audited"], _TEXT),
        **dict.fromkeys(["labels", "written", "drop"], _TEXTS),
        "ranking": pa.list_(pa.struct({"run_id": _TEXT, "labels": _TEXTS, "by_score": pa.bool_()})),
        "precision": pa.float64(),
        "seed": pa.int64(),
        "cuts": pa.list_(pa.float32()),
        # The shards that it had not drawn from before: their documents, and those in each band.
        "shards": pa.list_(
            pa.struct({"content": _TEXT, "documents": pa.int64(), "bands": pa.list_(pa.int64())})
        ),
    }
)

SHEET = pa.schema(
    {
        "corpus": _TEXT,
        "run_id": _TEXT,
        "drawn_at": _UTC_TIME,
        "languages": _TEXTS,
        "contents": _TEXTS,  # The hashes of the shards that it was drawn from.
        "corrected": _CORRECTED,
        "draws": pa.list_(
            pa.struct(
                {
                    **dict.fromkeys(["language", "shard", "content", "id", "sheet_id"], _TEXT),
                    "position": pa.int64(),
                    "checksum": pa.int32(),
                    "score": pa.float32(),
                    "was_judged": pa.bool_(),  # Then it was left off the sheet.
                    "bytes": pa.int32(),
                    "plan_id": _TEXT,
                    "band": pa.int32(),
                    "lot": pa.float64(),
                    "shown": pa.int64(),  # A checksum of the letters that the sheet showed.
                }
            )
        ),
        "plans": pa.list_(_PLAN),  # Null in a sheet of 0.2.0, which drew by bands of the score.
    }
)

VERDICTS = pa.schema(
    {
        "corpus": _TEXT,
        "id": _TEXT,
        "checksum": pa.int32(),
        "language": _TEXT,  # The one that the reader was asked about.
        "verdict": _TEXT,  # As it was written. An empty one takes the reader's last one back.
        "is_right": pa.bool_(),  # Null if the reader cannot tell.
        "true_language": _TEXT,  # If the verdict tells.
        "judged_at": _UTC_TIME,
        "bytes": pa.int32(),  # With the checksum, it finds the text under another id.
        "reader": _TEXT,
    }
)

# A warehouse from before there were corpora lacks these until its next ingest.
CORPUS_SEEDS = {
    "corpora/_empty/corpus.parquet": CORPUS,
    "corpora/_empty/runs/_empty/run.parquet": CORPUS_RUN,
    "corpora/_empty/runs/_empty/shards/_empty.parquet": DOCUMENTS,
    "corpora/_empty/sheets/_empty.parquet": SHEET,
    "corpora/_empty/verdicts/_empty.parquet": VERDICTS,
}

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
}

_SQL_TYPES = {
    _TEXT: "varchar",
    _UTC_TIME: "timestamp",
    pa.bool_(): "boolean",
    pa.int32(): "integer",
    pa.int64(): "bigint",
    pa.float32(): "float",
    pa.float64(): "double",
}


# The files that a view of sql/storage reads, by the name that their schema has there.
STORED = {
    "samples": SAMPLES,
    "dropped": DROPPED,
    "funnel": FUNNEL,
    "counts": COUNTS,
    "predictions": PREDICTIONS,
    "profile": PROFILE,
    "corpus": CORPUS,
    "corpus_run": CORPUS_RUN,
    "documents": DOCUMENTS,
    "sheet": SHEET,
    "verdicts": VERDICTS,
}


def schema_macros(kinds: dict[str, pa.Schema]) -> dict[str, str]:
    """For each kind of file, a macro such as `sheet_schema()`, for `read_parquet`'s `schema`."""
    return {
        f"{kind}_schema": f"create or replace macro {kind}_schema() as map {{\n"
        + ",\n".join(map(_sql_column, schema))
        + "\n};\n"
        for kind, schema in kinds.items()
    }


def _sql_column(field: pa.Field) -> str:
    default = f"'{DEFAULTS[field.name]}'" if field.name in DEFAULTS else "null::varchar"
    facts = f"name: '{field.name}', type: '{_sql_type(field.type)}', default_value: {default}"
    return f"    '{field.name}': {{{facts}}}"


def _sql_member(field: pa.Field) -> str:
    return f'"{field.name}" {_sql_type(field.type)}'


def _sql_type(kind: pa.DataType) -> str:
    if pa.types.is_list(kind):
        return f"{_sql_type(kind.value_type)}[]"
    if pa.types.is_struct(kind):
        return f"struct({', '.join(map(_sql_member, kind))})"
    return _SQL_TYPES[kind]
