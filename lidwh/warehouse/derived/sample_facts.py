"""What scoring needs of each sample: its cell, its length and the script that it is written in."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa

from lidwh.languages.written import written_scripts
from lidwh.warehouse.derived.schemas import DERIVED
from lidwh.warehouse.records import Dataset
from lidwh.warehouse.summary import label_and_script_pairs


def sample_facts(dataset: Dataset, samples: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Turn batches of a dataset's samples into those of the table sample_facts.

    Samples that have no texts may have their written_script instead.
    """
    cells = {(x.gold_label, x.script): number for number, x in enumerate(dataset.gold_counts)}
    for batch in samples:
        pairs, places = label_and_script_pairs(batch)
        columns = [
            pa.repeat(dataset.dataset_id, len(batch)),
            batch["sample_id"],
            np.array([cells[pair] for pair in pairs], np.int32)[places],
            batch["n_chars"],
            written_scripts(batch["text"]) if dataset.has_texts else batch["written_script"],
        ]
        yield pa.record_batch(columns, DERIVED["sample_facts"])
