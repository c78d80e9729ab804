"""ConLID: fastText's architecture with a bias, trained contrastively."""

import json
import math
import mmap
import struct
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lidwh.errors import LidwhError
from lidwh.predictors.ngram.engine import NgramEngine
from lidwh.predictors.ngram.weights import Array, NgramWeights, Vectors, frozen, weights_in

# Its words lose any other white space at their ends, as under Python's `strip`.
_SPACES = r"[\x00\t-\r\x1c-\x1f\x{85}\pZ]*"
_AT_AN_EDGE = rf"{_SPACES}(^|[\x00\t-\r ]|$){_SPACES}"


class ConLid(NgramEngine):
    """ConLID, on lidwh's n-gram engine."""

    def __init__(self, folder: Path, *, shares_weights: bool = False, **options: Any) -> None:
        try:
            weights = _read(folder, shares_weights)
        except (ValueError, KeyError, TypeError, struct.error) as error:
            raise LidwhError(f"{folder} is not a complete ConLID model: {error}.") from error
        super().__init__(weights, **options)

    def predict_arrow(self, texts: pa.Array, k: int) -> pa.RecordBatch:
        return super().predict_arrow(pc.replace_substring_regex(texts, _AT_AN_EDGE, " "), k)


def _read(folder: Path, is_shared: bool) -> NgramWeights:
    config, vocabulary, labels = (
        json.loads((folder / f"{name}.json").read_bytes()) for name in ("config", "vocab", "labels")
    )
    if config["aggr"] != "mean":
        raise LidwhError(f"ConLID's aggregation must be mean, not {config['aggr']!r}.")
    unused = {config.get("pad_id", 0), config.get("unk_id", 1)}
    rows = {word: row for word, row in vocabulary.items() if row not in unused}
    tensors = weights_in(folder / "model.safetensors", is_shared=is_shared)
    return NgramWeights(
        labels=sorted(labels, key=labels.get),
        words=[word.encode(errors="surrogatepass") for word in rows],
        word_rows=list(rows.values()),
        vectors=Vectors(_tensor(tensors, "embedding.weight", 2)),
        first_bucket=len(vocabulary),  # Not vocab_size, which includes the buckets.
        buckets=int(config["bucket"]),
        shortest=int(config["minn"]),
        longest=int(config["maxn"]),
        output=Vectors(_tensor(tensors, "fc.weight", 2)),
        bias=_tensor(tensors, "fc.bias", 1),
    )


def _tensor(data: mmap.mmap, name: str, dimensions: int) -> Array:
    """The safetensors library would give each worker its own copy."""
    (header_size,) = struct.unpack("<Q", data[:8])
    tensor = json.loads(data[8 : 8 + header_size])[name]
    if (tensor["dtype"], len(shape := tensor["shape"])) != ("F32", dimensions):
        raise ValueError(f"{name} must be float32, with {dimensions} dimensions")
    start = 8 + header_size + tensor["data_offsets"][0]
    return frozen(
        np.frombuffer(data, np.float32, math.prod(shape), start).reshape(shape), np.float32
    )
