"""What a classifier over hashed n-grams consists of: fastText's shape, and ConLID's."""

import mmap
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

LONGEST_NGRAM = 100


def frozen(values: Any, kind: Any) -> Array:
    """A read-only view of an array, since Numba would compile again for a writable one."""
    array = np.ascontiguousarray(values, kind).view()
    array.flags.writeable = False
    return array


def map_file(path: Path, *, in_full: bool) -> mmap.mmap:
    """View a file, in pages that every process shares. `in_full` spares a fault on each.

    They change with the file, and reading them kills the process once it is cut short.
    """
    flags = mmap.MAP_SHARED | (getattr(mmap, "MAP_POPULATE", 0) if in_full else 0)
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, flags, mmap.PROT_READ)


def weights_in(path: Path, *, is_shared: bool, tail: int | None = None) -> mmap.mmap:
    """A file's bytes: shared with it, or else a copy that no later write to it can change.

    With `tail`, a copy is placed so that a cache line begins so many bytes before its end. It then
    starts at the result's `tell()`.
    """
    if is_shared:
        return map_file(path, in_full=True)
    with path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        start = 0 if tail is None else (tail - size) % 64
        copy = mmap.mmap(-1, max(start + size, 1), mmap.MAP_PRIVATE)
        with suppress(AttributeError, OSError):  # Where there are huge pages, they fill faster.
            copy.madvise(mmap.MADV_HUGEPAGE)
        file.readinto(memoryview(copy)[start:])
    copy.seek(start)
    return copy


class Vectors(NamedTuple):
    """A matrix that is either `dense`, or has a code for each part of each row."""

    dense: Array = frozen(np.empty((0, 0)), np.float32)
    codes: Array = frozen(np.empty((0, 0)), np.uint8)
    code_of: Array = frozen([], np.int32)  # The part that each column belongs to.
    centroids: Array = frozen(np.empty((0, 0)), np.float32)  # Each column's value, by the code.
    norm_codes: Array = frozen([], np.uint8)
    norms: Array = frozen([1], np.float32)

    @property
    def shape(self) -> tuple[int, int]:
        """The matrix's rows and columns, however it is stored."""
        return len(self.dense) + len(self.codes), self.dense.shape[1] + len(self.code_of)


class Output(Enum):
    """How a classifier turns its output layer into probabilities."""

    SOFTMAX = auto()
    TREE = auto()  # Hierarchical softmax.
    SIGMOIDS = auto()  # One-vs-all, and negative sampling.


@dataclass(frozen=True, kw_only=True)
class NgramWeights:
    """Everything that the engine needs of a model."""

    labels: Sequence[str]
    words: Sequence[bytes]
    word_rows: Sequence[int]  # Below zero for a word that is skipped.
    vectors: Vectors
    first_bucket: int  # The rows before it belong to whole words.
    buckets: int
    shortest: int
    longest: int
    word_ngrams: int = 1
    kept_buckets: Array | None = None  # After pruning: each one's number, and its place.
    reads_lines: bool = False  # As fastText does: with </s> at the end, and labels skipped.
    output: Vectors  # A row for each label.
    bias: Array | None = None
    kind: Output = Output.SOFTMAX
    label_counts: Sequence[int] = ()  # They give a tree its shape.

    @property
    def has_ngrams(self) -> bool:
        """Whether it uses its buckets, for n-grams of characters or of words."""
        return self.longest > 0 or self.word_ngrams > 1

    def __post_init__(self) -> None:
        """Whatever passes cannot lead the kernel out of an array."""
        rows, width = self.vectors.shape
        kept = self.kept_buckets
        last_bucket = self.buckets - 1 if kept is None else int(kept[:, 1].max(initial=-1))
        checks = {
            "its matrices do not fit its labels": self.output.shape == (len(self.labels), width)
            and min(len(self.labels), width, rows) > 0
            and (self.bias is None or self.bias.shape == (len(self.labels),)),
            "its words do not fit its matrix": rows < 2**31
            and max(self.word_rows, default=-1)
            < (rows if kept is None else min(rows, self.first_bucket)),
            "its n-grams do not fit its matrix": not self.has_ngrams
            or (
                0 < self.buckets < 2**31
                and self.first_bucket >= 0
                and self.first_bucket + last_bucket < rows
                and (kept is None or kept.min(initial=0) >= 0)
            ),
            f"its n-grams are longer than {LONGEST_NGRAM}": max(self.longest, self.word_ngrams)
            <= LONGEST_NGRAM,
            "its labels have impossible counts": all(0 <= n < 10**15 for n in self.label_counts),
        }
        for problem, holds in checks.items():
            if not holds:
                raise ValueError(problem)
