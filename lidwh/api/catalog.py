"""What exists and what is stored: models, datasets and runs."""

import pyarrow as pa

from lidwh.api.reader import Reader
from lidwh.predictors.registry import FASTTEXT_FILE, MODELS


def models() -> pa.Table:
    return pa.Table.from_pylist(
        [
            {
                "model": info.name,
                "source": info.source,
                "licence": info.licence,
                "score": info.score,
                "options": ", ".join(info.options),
                "trained_on": ", ".join(info.trained_on),
            }
            for info in (*MODELS, FASTTEXT_FILE)
        ]
    )


_STORED_DATASETS = """
    select dataset, samples, origin, revision,
        (
            select count(distinct gold) from gold_labels() as labels
            where labels.dataset_id = datasets.dataset_id and gold <> 'zxx'
        ) as languages
    from datasets
    order by dataset
"""


def datasets(reader: Reader | None) -> pa.Table:
    from lidwh.ingest.datasets.registry import DATASETS

    rows = {
        info.name: {
            "dataset": info.name,
            "stored": False,
            "samples": info.rows,
            "languages": None,
            "licence": info.licence,
            "description": info.description,
            "origin": info.source,
            "revision": info.revision,
        }
        for info in DATASETS
    }
    for stored in reader.rows(_STORED_DATASETS) if reader else []:
        rows[stored["dataset"]] = rows.get(stored["dataset"], {}) | stored | {"stored": True}
    return pa.Table.from_pylist(list(rows.values()))
