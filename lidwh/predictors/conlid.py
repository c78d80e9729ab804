"""ConLID: fastText's architecture with a bias, trained contrastively."""

import json
import re
import struct
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from lidwh.errors import LidwhError
from lidwh.predictors.base import Guess, repair
from lidwh.predictors.ngram_softmax import NgramSoftmax, map_matrix

_SEPARATOR = re.compile("[ \n\t\v\r\f\0]+")


class ConLid:
    def __init__(self, folder: Path) -> None:
        config, vocabulary, labels = (
            json.loads((folder / f"{name}.json").read_bytes())
            for name in ("config", "vocab", "labels")
        )
        if config["aggr"] != "mean":
            raise LidwhError(f"ConLID's aggregation must be mean, not {config['aggr']!r}.")
        unused = {config.get("pad_id", 0), config.get("unk_id", 1)}
        self._rows = {word: row for word, row in vocabulary.items() if row not in unused}
        tensors = folder / "model.safetensors"
        self.engine = NgramSoftmax(
            labels=sorted(labels, key=labels.get),
            vectors=_map_tensor(tensors, "embedding.weight"),
            output=_map_tensor(tensors, "fc.weight").copy().view("<f4"),
            bias=_map_tensor(tensors, "fc.bias").copy().view("<f4"),
            first_bucket=len(vocabulary),  # Not vocab_size, which includes the buckets.
            buckets=config["bucket"],
            shortest=config["minn"],
            longest=config["maxn"],
        )

    def labels(self) -> frozenset[str]:
        return frozenset(self.engine.labels)

    def predict(self, texts: Sequence[str], k: int = 1) -> list[list[Guess]]:
        split = [list(filter(None, map(str.strip, _SEPARATOR.split(repair(t))))) for t in texts]
        rows = [[self._rows[word] for word in words if word in self._rows] for words in split]
        return self.engine.rank([list(map(str.encode, words)) for words in split], rows, k)


def _map_tensor(path: Path, name: str) -> NDArray[np.uint8]:
    """The safetensors library would give each worker its own copy of the tensor."""
    with path.open("rb") as file:
        (header_size,) = struct.unpack("<Q", file.read(8))
        tensor = json.loads(file.read(header_size))[name]
    if tensor["dtype"] != "F32":
        raise LidwhError(f"{name} in {path} must be float32, not {tensor['dtype']}.")
    rows, columns = [1, *tensor["shape"]][-2:]
    return map_matrix(path, 8 + header_size + tensor["data_offsets"][0], rows, columns)
