"""What a dataset's record says about its samples, so that no ranking has to read them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from lidwh.warehouse.records import GoldCount

GROUP_NAMES = ("document", "document_id", "doc_id", "docid", "article", "article_id", "group")
# In the metadata of a batch, the group column that the user named. Empty for none.
CHOSEN_GROUP = b"group_column"

_BATCH_ROWS = 65_536
_KEYS = ["gold_label", "script"]

Pair = tuple[str | None, str | None]


@dataclass(frozen=True)
class Summary:
    """The fields of `Dataset` that are read off its samples."""

    gold_counts: tuple[GoldCount, ...] = ()
    group_column: str | None = None


def summarise(samples_file: Path | IO[bytes], group_names: Sequence[str] = GROUP_NAMES) -> Summary:
    """Count the gold labels, and take the first of these columns that varies for the groups."""
    with pq.ParquetFile(samples_file, pre_buffer=False) as file:
        columns = {_key(name): name for name in file.schema_arrow.names}
        present = (columns[_key(name)] for name in group_names if _key(name) in columns)
        group_column = next((name for name in present if _varies(file, name)), None)
        return Summary(_gold_counts(file), group_column)


def _key(name: str) -> str:
    return name.replace(" ", "_").replace("-", "_")


def _varies(file: pq.ParquetFile, column: str) -> bool:
    seen = set()
    for batch in file.iter_batches(512, columns=[column], use_threads=False):
        seen.update(pc.unique(batch[column]).to_pylist())
        if len(seen) > 1:
            return True
    return False


def label_and_script_pairs(samples: pa.RecordBatch) -> tuple[list[Pair], NDArray[np.int32]]:
    """The pairs of gold label and stated script that occur, and each sample's place among them."""
    from lidwh.languages.scripts import parse_script

    labels, scripts = (samples[key].dictionary_encode("encode") for key in _KEYS)
    width, names = len(scripts.dictionary), labels.dictionary.tolist()
    known = [each if each and parse_script(each) else None for each in scripts.dictionary.tolist()]
    numbers = pc.add(pc.multiply(labels.indices.cast(pa.int64()), width), scripts.indices)
    coded = numbers.dictionary_encode()
    pairs = [(names[each // width], known[each % width]) for each in coded.dictionary.tolist()]
    return pairs, coded.indices.to_numpy()


def _gold_counts(file: pq.ParquetFile) -> tuple[GoldCount, ...]:
    counts = Counter[Pair]()
    for batch in file.iter_batches(_BATCH_ROWS, columns=_KEYS, use_threads=False):
        pairs, places = label_and_script_pairs(batch)
        for pair, count in zip(pairs, np.bincount(places).tolist(), strict=True):
            counts[pair] += count
    rows = sorted(counts.items(), key=repr)
    return tuple(GoldCount(label, script, count) for (label, script), count in rows)
