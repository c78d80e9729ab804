"""The columns of the derived tables. sql/storage has a view of each, which says what it holds."""

import pyarrow as pa

from lidwh.warehouse import schemas

_TEXT, _FLAG, _COUNT, _RATIO = pa.string(), pa.bool_(), pa.int64(), pa.float64()


def _of_type(kind: pa.DataType, *names: str) -> dict[str, pa.DataType]:
    return dict.fromkeys(names, kind)


# Each has a file for every gold_key, label_key or both.
OF_LABELS = {
    "label_map": pa.schema(
        _of_type(_TEXT, "source", "raw_label")
        | _of_type(_FLAG, "is_listed", "is_corrected")
        | _of_type(_TEXT, "language", "script", "variety")
        | {"is_iso": _FLAG}
        | _of_type(_TEXT, "tag", "name", "macrolanguage", "macrolanguage_name")
    ),
    "finer_classes": pa.schema(
        _of_type(_TEXT, "source", "default_classes")
        | _of_type(_FLAG, "has_scripts", "has_varieties")
    ),
    "gold_classes": pa.schema(
        _of_type(_TEXT, "gold_key", "scoring")
        | {"cell": pa.int32()}
        | _of_type(_TEXT, "gold_label", "gold", "stated_script", "usual_script")
    ),
    "gold_parts": pa.schema(
        _of_type(_TEXT, "gold_key", "scoring", "class", "language", "script", "variety")
        | {"is_iso": _FLAG, "macrolanguage": _TEXT, "spellings": pa.list_(_TEXT)}
        # The gold tells scripts or varieties of the language apart, and this scoring does not.
        | {"is_merged": _FLAG}
    ),
    "answer_classes": pa.schema(
        _of_type(_TEXT, "label_key", "scoring", "raw_label")
        | {"is_listed": _FLAG, "text_script": _TEXT, "takes_script": _FLAG}
        | _of_type(_TEXT, "predicted", "languages", "predicted_script")
    ),
}

# Each has a file for every version of a dataset.
OF_SAMPLES = {
    "sample_facts": pa.schema(
        {"dataset_id": _TEXT, "sample_id": _COUNT}
        | _of_type(pa.int32(), "cell", "n_chars")
        | {"written_script": _TEXT}
    ),
    "sample_groups": pa.schema(
        {"dataset_id": _TEXT}
        | _of_type(_COUNT, "sample_id", "group_id")
        | {"chooses": _FLAG, "lot": _COUNT}
    ),
}

_KIND_OF_ROW = {"run_id": _TEXT, "cell": pa.int32(), "written_script": _TEXT, "raw_label": _TEXT}

# Each has a file for every run.
OF_PREDICTIONS = {
    "run_counts": pa.schema(_KIND_OF_ROW | {"bucket": _TEXT, "samples": _COUNT}),
    "lot_counts": pa.schema(_KIND_OF_ROW | _of_type(pa.list_(_COUNT), "lots", "samples")),
}

_LEFT_IN_THE_RECORD = ("identity", "model_labels", "emitted_labels", "kind", "cascade_threshold")
RUN_COLUMNS = [x for x in schemas.RUN if x.name not in (*_LEFT_IN_THE_RECORD, "files")]
_RUN_NAMES = _of_type(_TEXT, "run_id", "model", "dataset", "status")
_RUN_FACTS = {"trained_on_dataset": _FLAG} | _of_type(
    _RATIO, "samples_per_second", "peak_memory_mb"
)

# Each is one file, which only the stock shell reads. lidwh works them out as it needs them.
OF_EVERYTHING = {
    "stored_datasets": pa.schema([*schemas.DATASET, ("is_damaged", _FLAG), ("gold_key", _TEXT)]),
    "dataset_runs": pa.schema(
        _RUN_NAMES
        | {field.name: field.type for field in RUN_COLUMNS}
        | _of_type(_TEXT, "gold_key", "label_key")
    ),
    "run_facts": pa.schema({"run_id": _TEXT} | _RUN_FACTS),
    "stored_leaderboard": pa.schema(
        {"dataset": _TEXT, "rank": _COUNT, "model": _TEXT, "samples": _COUNT, "languages": _COUNT}
        | _of_type(_RATIO, "accuracy", "macro_f1", "macro_f1_low", "macro_f1_high")
        | {"tied_with_best": _FLAG}
        | _of_type(_RATIO, "macro_f1_exact", "macro_f1_observed", "macro_f1_supported")
        | {"languages_supported": _COUNT}
        | _of_type(_RATIO, "macro_precision", "macro_recall", "micro_precision", "micro_recall")
        | _of_type(_RATIO, "micro_f1", "micro_f1_gold_only", "mean_fpr", "abstention_rate")
        | {"unlabelled": _COUNT, "non_language": _COUNT, "false_alarm_rate": _RATIO}
        | {"classes": _TEXT, "macro_f1_script": _RATIO, "macro_f1_variety": _RATIO}
        | _RUN_FACTS
        | _of_type(_TEXT, "run_id", "dataset_id")
    ),
    "stored_robustness": pa.schema(
        _of_type(_TEXT, "dataset", "model", "change")
        | _of_type(_COUNT, "samples", "altered")
        | _of_type(_RATIO, "macro_f1_original", "macro_f1", "difference", "low", "high")
        | _of_type(_COUNT, "broken", "fixed")
        | _of_type(_TEXT, "worst_languages", "edition", "run_id")
    ),
    "stored_languages": pa.schema(
        _of_type(_TEXT, "language", "name", "iso639_1", "macrolanguage", "family", "region")
        | {"script": _TEXT, "speakers": _COUNT}
    ),
}

DERIVED = OF_LABELS | OF_SAMPLES | OF_PREDICTIONS | OF_EVERYTHING
