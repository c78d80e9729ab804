"""A user's file, pair of files, folder or glob to samples."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import pyarrow as pa

from lidwh.ingest.readers.folders import find_files, languages_in_paths
from lidwh.ingest.readers.formats import has_labels_in_lines, is_table, read_table, reading
from lidwh.ingest.readers.options import DatasetOptions
from lidwh.ingest.readers.plain_lines import count_lines, read_language_file, read_parallel
from lidwh.ingest.readers.reshape import with_label
from lidwh.ingest.readers.samples import select_samples, within_limits
from lidwh.ingest.readers.table import Table
from lidwh.paths import as_typed, fixed_part

Batches = Iterator[pa.RecordBatch]


class Source:
    """Iterate for the samples. `layouts` then says where texts and labels were found."""

    def __init__(self, path: Path, options: DatasetOptions) -> None:
        self._path = path
        self._options = options
        self.layouts: dict[str, None] = {}

    def __iter__(self) -> Batches:
        with reading(self._path):
            samples = self._from_file() if self._path.is_file() else self._from_files()
            yield from within_limits(samples, ["gold_label"])

    def _from_file(self) -> Batches:
        path, options = self._path, self._options
        if options.labels:
            return self._samples(read_parallel(path, Path(as_typed(options.labels)), options))
        return self._samples(read_table(path, options))

    def _from_files(self) -> Batches:
        root, files = fixed_part(self._path), find_files(self._path)
        named = {root / file: each for file, each in languages_in_paths(files).items()}
        lengths = {}
        for file in named:
            with reading(file):
                if not (is_table(file) or has_labels_in_lines(file, self._options)):
                    lengths[file] = count_lines(file, self._options.encoding)
        alike = Counter(lengths.values())

        def read(file: Path) -> Batches:
            with reading(file):
                if file in lengths:
                    # Files of one length are taken for translations of one text.
                    group = f"of {lengths[file]}" if alike[lengths[file]] > 1 else None
                    table = read_language_file(file, self._options, named[file], group)
                else:
                    table = read_table(file, self._options)
                    if file in named:
                        table = with_label(table, named[file], self._options)
                yield from self._samples(table)

        return join_files([partial(read, file) for file in named or (root / x for x in files)])

    def _samples(self, table: Table) -> Batches:
        layout, batches = select_samples(table, self._options)
        self.layouts[layout] = None
        return batches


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
