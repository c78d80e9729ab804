"""Reads a fastText model file, without copying its matrices."""

import mmap
import struct
from pathlib import Path
from typing import Any

import numpy as np

from lidwh.errors import LidwhError
from lidwh.predictors.ngram.weights import Array, NgramWeights, Output, Vectors, frozen, map_file

LABEL_PREFIX = "__label__"
# Beside whole rows, so many bytes follow the input matrix: the header of the output matrix.
BYTES_AFTER_ROWS = 17

_MAGIC = struct.pack("<i", 793712314)
_SUPERVISED = 3
_VERSIONS = (11, 12)
_OUTPUTS = {1: Output.TREE, 2: Output.SIGMOIDS, 3: Output.SOFTMAX, 4: Output.SIGMOIDS}
_CENTROIDS = 256
_CUT_SHORT = "it is cut short"


def read_fasttext(path: Path, data: mmap.mmap | None = None) -> NgramWeights:
    """Read and check a file, or its `data`. The library hangs or crashes on a damaged one."""
    try:
        return _read(path, data or map_file(path, in_full=False))
    except ValueError as error:
        raise LidwhError(
            f"{path} is not a complete fastText model: {error}. Copy or download it again."
        ) from error


def _read(path: Path, data: mmap.mmap) -> NgramWeights:
    if data.read(4) != _MAGIC:
        raise LidwhError(f"{path} is not a fastText model. Give a .bin or .ftz file.")
    version, width, *_, word_ngrams, loss, kind, buckets, shortest, longest, _ = _numbers(
        data, "<13i8x"
    )
    if kind != _SUPERVISED:
        raise LidwhError(f"{path} holds fastText word vectors, not a classifier.")
    entry_count, word_count, label_count, _, kept_count = _numbers(data, "<3i2q")
    if version not in _VERSIONS or loss not in _OUTPUTS:
        raise ValueError("its version or its loss is unknown")
    entries, label_counts = _dictionary(data, entry_count, word_count)
    kept = _array(data, np.int32, kept_count, 2) if kept_count >= 0 else None
    [is_quantised] = _numbers(data, "<?")
    vectors = _quantised(data) if is_quantised else _dense(data)
    output = _quantised(data) if _numbers(data, "<?")[0] and is_quantised else _dense(data)
    if len(label_counts) != label_count or vectors.shape[1] != width:
        raise ValueError("its header does not fit its content")
    return NgramWeights(
        labels=[entry.decode().removeprefix(LABEL_PREFIX) for entry in entries[word_count:]],
        words=entries,
        word_rows=[*range(word_count), *[-1] * label_count],
        vectors=vectors,
        first_bucket=word_count,
        buckets=buckets,
        shortest=shortest,
        longest=0 if version == 11 else longest,  # Its classifiers had no character n-grams.
        word_ngrams=word_ngrams,
        kept_buckets=kept,
        reads_lines=True,
        output=output,
        kind=_OUTPUTS[loss],
        label_counts=label_counts,
    )


def _dictionary(
    data: mmap.mmap, entry_count: int, word_count: int
) -> tuple[list[bytes], list[int]]:
    """Return the words followed by the labels, and how often each label was seen."""
    if not 0 <= word_count < entry_count:
        raise ValueError("it has no labels")
    entries, counts, position = [], [], data.tell()
    for entry in range(entry_count):
        if (end := data.find(b"\0", position)) < 0:
            raise ValueError(_CUT_SHORT)
        entries.append(data[position:end])
        if entry >= word_count:
            counts.append(int.from_bytes(data[end + 1 : end + 9], "little"))
        position = end + 10  # The terminator, a count and a type.
    data.seek(min(position, len(data)))
    return entries, counts


def _numbers(data: mmap.mmap, layout: str) -> tuple[int, ...]:
    return struct.unpack(layout, _array(data, np.uint8, struct.calcsize(layout)).tobytes())


def _array(data: mmap.mmap, kind: Any, *shape: int) -> Array:
    start, count = data.tell(), int(np.prod(shape, dtype=object))
    if min(shape) < 0 or start + (size := count * np.dtype(kind).itemsize) > len(data):
        raise ValueError(_CUT_SHORT)
    data.seek(start + size)
    return frozen(np.frombuffer(data, kind, count, start).reshape(shape), kind)


def _dense(data: mmap.mmap) -> Vectors:
    return Vectors(dense=_array(data, np.float32, *_numbers(data, "<2q")))


def _quantised(data: mmap.mmap) -> Vectors:
    has_norms, rows, width, code_count = _numbers(data, "<?2qi")
    codes = _array(data, np.uint8, code_count)
    code_of, centroids = _quantiser(data, width)
    if rows < 1 or code_count != rows * (parts := int(code_of[-1]) + 1):
        raise ValueError("its codes do not fit its matrix")
    matrix = Vectors(codes=codes.reshape(rows, parts), code_of=code_of, centroids=centroids)
    if not has_norms:
        return matrix
    norm_codes = _array(data, np.uint8, rows)
    return matrix._replace(norm_codes=norm_codes, norms=_quantiser(data, 1)[1][0])


def _quantiser(data: mmap.mmap, width: int) -> tuple[Array, Array]:
    """Return the part that each column is in, and each column's value for each code."""
    columns, parts, part_width, last_width = _numbers(data, "<4i")
    fits = columns == width == (parts - 1) * part_width + last_width
    if not (fits and parts > 0 and 0 < last_width <= part_width):
        raise ValueError("its codes do not fit its matrix")
    values = _array(data, np.float32, columns * _CENTROIDS)
    tables = np.split(values, _CENTROIDS * part_width * np.arange(1, parts))
    centroids = np.concatenate([table.reshape(_CENTROIDS, -1).T for table in tables])
    return frozen(np.arange(columns) // part_width, np.int32), frozen(centroids, np.float32)
