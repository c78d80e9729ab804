"""A user's file, pair of files, folder, glob or frame to samples."""

import itertools
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import pyarrow as pa

from lidwh.ingest.readers.annotations import with_settled_labels
from lidwh.ingest.readers.columns import LABEL_NAMES, PEEK_ROWS, language_share, positions
from lidwh.ingest.readers.folders import files_of_texts, languages_in_paths
from lidwh.ingest.readers.formats import Input, has_labels_in_lines, is_table, read_table, reading
from lidwh.ingest.readers.options import DatasetOptions
from lidwh.ingest.readers.plain_lines import count_lines, read_language_file, read_parallel
from lidwh.ingest.readers.reshape import with_label
from lidwh.ingest.readers.samples import select_samples, within_limits
from lidwh.ingest.readers.table import Batches, Table
from lidwh.support.folders import name_passed_over
from lidwh.support.paths import as_typed, fixed_part


class Source:
    """The samples of a user's input.

    Iterate for the samples. `layouts` then says where texts and labels were found.
    """

    def __init__(self, path: Input, options: DatasetOptions) -> None:
        self._path = path
        self._options = options
        self.layouts: dict[str, None] = {}

    def __iter__(self) -> Batches:
        with reading(self._path):
            yield from within_limits(self._read(), ["gold_label"])

    def _read(self) -> Batches:
        path, options = self._path, self._options
        if isinstance(path, Path) and not path.is_file():
            return self._from_files(path)
        if isinstance(path, Path) and options.labels:
            return self._samples(read_parallel(path, Path(as_typed(options.labels)), options))
        return self._samples(read_table(path, options))

    def _from_files(self, pattern: Path) -> Batches:
        root, options = fixed_part(pattern), self._options
        files, passed_over = files_of_texts(pattern)
        unlabelled = [file for file in files if not _has_labels(root / file, options)]
        if labels := languages_in_paths(unlabelled):
            passed_over += map(str, set(unlabelled).difference(labels))
            files = sorted(set(files).difference(unlabelled).union(labels))
        name_passed_over(root, passed_over)
        plain = [file for file in labels if not is_table(root / file)]
        lengths = {file: count_lines(root / file, options.encoding) for file in plain}
        alike = Counter(lengths.values())

        def read(file: Path) -> Batches:
            with reading(path := root / file):
                if file in lengths:
                    # Files of one length are taken for translations of one text.
                    group = f"of {lengths[file]}" if alike[lengths[file]] > 1 else None
                    table = read_language_file(path, options, labels[file], group)
                else:
                    table = read_table(path, options)
                    table = with_label(table, labels[file]) if file in labels else table
                yield from self._samples(table)

        return join_files([partial(read, file) for file in files])

    def _samples(self, table: Table) -> Batches:
        layout, batches = select_samples(table, self._options)
        self.layouts[layout] = None
        return batches


def _has_labels(path: Path, options: DatasetOptions) -> bool:
    with reading(path):
        if options.label_column or not is_table(path):
            return bool(options.label_column) or has_labels_in_lines(path, options)
        header, batches, _ = with_settled_labels(read_table(path, options), options)
        if header is None or (first := next(batches, None)) is None:
            return True
        # A column that is called label may well hold a sentiment.
        columns = (first[place][:PEEK_ROWS].to_pylist() for place in positions(header, LABEL_NAMES))
        return any(language_share(column) > 0.5 or not any(column) for column in columns)


def join_files(readers: Sequence[Callable[[], Batches]]) -> Batches:
    """Give every file's samples the columns that any of them has."""
    if len(readers) == 1:
        yield from readers[0]()
        return
    firsts = (batch for read in readers for batch in itertools.islice(read(), 1))
    names = list(dict.fromkeys(name for batch in firsts for name in batch.schema.names))
    for read in readers:
        for batch in read():
            nothing = pa.nulls(len(batch), pa.string())
            columns = [batch[name] if name in batch.schema.names else nothing for name in names]
            yield pa.record_batch(columns, names, metadata=batch.schema.metadata)
