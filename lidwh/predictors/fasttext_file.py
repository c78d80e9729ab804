"""The layout of a fastText model file: where its labels, words and matrices are."""

import mmap
import struct
from pathlib import Path
from typing import NamedTuple

from lidwh.errors import LidwhError

LABEL_PREFIX = "__label__"

_MAGIC = 793712314
_SUPERVISED = 3
_SOFTMAX = 3
_VERSION = 12
_CENTROIDS = 256


class Matrix(NamedTuple):
    offset: int
    rows: int
    columns: int


class FastTextFile(NamedTuple):
    labels: list[str]
    words: list[bytes]
    buckets: int
    shortest_ngram: int
    longest_ngram: int
    # The input and output matrices, if this is a plain softmax over character n-grams.
    softmax_matrices: tuple[Matrix, Matrix] | None


def read_layout(path: Path) -> FastTextFile:
    """Walk the whole file. The library hangs or crashes on one that was cut short."""
    try:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            return _walk(path, data)
    except (struct.error, ValueError) as error:
        raise LidwhError(
            f"{path} is not a complete fastText model. Copy or download it again."
        ) from error


def _walk(path: Path, data: mmap.mmap) -> FastTextFile:
    def read(layout: str) -> tuple[int, ...]:
        return struct.unpack(layout, data.read(struct.calcsize(layout)))

    def skip(size: int) -> None:
        data.seek(size, 1)  # Raises ValueError beyond the end.

    def skip_quantizer() -> None:
        dimension, *_ = read("<4i")
        skip(4 * dimension * _CENTROIDS)

    def skip_matrix(quantised: bool) -> Matrix | None:
        if not quantised:
            rows, columns = read("<2q")
            matrix = Matrix(data.tell(), rows, columns)
            skip(4 * rows * columns)
            return matrix
        has_norms, rows, _, code_bytes = read("<?2qi")
        skip(code_bytes)
        skip_quantizer()
        if has_norms:
            skip(rows)
            skip_quantizer()
        return None

    if data[:4] != struct.pack("<i", _MAGIC):
        raise LidwhError(f"{path} is not a fastText model. Give a .bin or .ftz file.")
    _, version, *_, word_ngrams, loss, kind, buckets, shortest, longest, _ = read("<14i8x")
    if kind != _SUPERVISED:
        raise LidwhError(f"{path} holds fastText word vectors, not a classifier.")
    entry_count, word_count, _, _, pruned_count = read("<3i2q")
    entries, position = [], data.tell()
    for _ in range(entry_count):
        end = data.find(b"\0", position)
        if end < 0:
            raise ValueError("the dictionary is cut short")
        entries.append(data[position:end])
        position = end + 10  # The terminator, a count and a type.
    data.seek(position + 8 * max(pruned_count, 0))
    quantised = read("<?") == (True,)
    vectors = skip_matrix(quantised)
    output = skip_matrix(read("<?") == (True,) and quantised)
    is_plain = (version, word_ngrams, loss, pruned_count) == (_VERSION, 1, _SOFTMAX, -1)
    has_ngrams = buckets > 0 and longest >= max(shortest, 1)
    return FastTextFile(
        labels=[entry.decode().removeprefix(LABEL_PREFIX) for entry in entries[word_count:]],
        words=entries[:word_count],
        buckets=buckets,
        shortest_ngram=shortest,
        longest_ngram=longest,
        softmax_matrices=(vectors, output)
        if vectors and output and is_plain and has_ngrams
        else None,
    )
