"""The layout of a fastText model file: enough to check it and to list its labels."""

import mmap
import struct
from dataclasses import dataclass
from pathlib import Path

from lidwh.errors import LidwhError

LABEL_PREFIX = "__label__"

_MAGIC = 793712314
_SUPERVISED = 3
_CENTROIDS = 256


@dataclass(frozen=True)
class FastTextFile:
    labels: list[str]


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

    def skip_matrix(quantised: bool) -> None:
        if not quantised:
            rows, columns = read("<2q")
            skip(4 * rows * columns)
            return
        has_norms, rows, _, code_bytes = read("<?2qi")
        skip(code_bytes)
        skip_quantizer()
        if has_norms:
            skip(rows)
            skip_quantizer()

    if data[:4] != struct.pack("<i", _MAGIC):
        raise LidwhError(f"{path} is not a fastText model. Give a .bin or .ftz file.")
    *_, kind, _buckets, _minn, _maxn, _ = read("<14i8x")
    if kind != _SUPERVISED:
        raise LidwhError(f"{path} holds fastText word vectors, not a classifier.")
    entry_count, word_count, _, _, pruned_count = read("<3i2q")
    entries = []
    for _ in range(entry_count):
        entries.append(data.read(data.find(b"\0") - data.tell()))
        skip(10)  # The terminator, a count and a type.
    skip(8 * max(pruned_count, 0))
    quantised = read("<?") == (True,)
    skip_matrix(quantised)
    skip_matrix(read("<?") == (True,) and quantised)
    return FastTextFile(
        labels=[entry.decode().removeprefix(LABEL_PREFIX) for entry in entries[word_count:]]
    )
