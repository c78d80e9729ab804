"""CommonLID's two sampling rules, draw for draw."""

import random
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator

import numpy as np
import pyarrow as pa

from lidwh.errors import LidwhError
from lidwh.languages.labels import parse_label

_SEED = 42
_NANO_MINIMUM = 5


def _group(keys: Iterable[Hashable]) -> dict[Hashable, list[int]]:
    groups = defaultdict(list)
    for row, key in enumerate(keys):
        groups[key].append(row)
    return groups


def nano_rows(labels: Iterable[str | None], size: int = 1000) -> list[int]:
    """Choose five rows of each label that has five, and about `size` more in proportion."""
    groups = [rows for rows in _group(labels).values() if len(rows) >= _NANO_MINIMUM]
    generator = random.Random()
    minimums = []
    for rows in groups:
        generator.seed(_SEED)
        for position in sorted(generator.sample(range(len(rows)), _NANO_MINIMUM), reverse=True):
            minimums.append(rows.pop(position))
    left = max(sum(map(len, groups)), size)  # A small dataset keeps all that it has left.
    chosen = [
        row for rows in groups for row in generator.sample(rows, round(size * len(rows) / left))
    ]
    chosen += minimums
    generator.shuffle(chosen)
    return chosen


def _language(raw: str | None) -> str | None:
    label = parse_label(raw)
    return label.language if label.is_iso else None


def sample_300(batches: Iterator[pa.RecordBatch], *, fewest: int) -> Iterator[pa.RecordBatch]:
    """Choose 300 rows of each language that has at least `fewest`."""
    table = pa.Table.from_batches(batches)
    labels = table["gold_label"].to_pylist()
    groups = _group(_language(label) for label in labels)
    kept = sorted(str(code) for code, rows in groups.items() if code and len(rows) >= fewest)
    if not kept:
        raise LidwhError(f"No language in the source has {fewest:,} rows.")
    draws = [np.random.RandomState(_SEED).permutation(groups[code])[:300] for code in kept]
    yield from table.take(np.concatenate(draws)).to_batches(8192)
