"""Remembers which files gave which version of a dataset, so that they are not read again."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path

import pyarrow as pa

from lidwh.errors import LidwhError
from lidwh.ingest.readers.folders import files_of_texts
from lidwh.ingest.readers.options import DatasetOptions
from lidwh.predictors.weights import content_hash
from lidwh.support.paths import as_typed, fixed_part
from lidwh.warehouse import cache
from lidwh.warehouse.record_files import is_intact
from lidwh.warehouse.records import Dataset
from lidwh.warehouse.store import Store, digest

_READERS = ("ingest/readers/*.py", "languages/*.py", "warehouse/*.py")


def is_unchanged(store: Store, dataset: Dataset, path: Path, options: DatasetOptions) -> bool:
    """Whether these files have the very bytes that this version was read from."""
    known = _known(store).get(dataset.dataset_id)
    with suppress(OSError):
        is_same = known is not None and known == _fingerprint(_files(path, options), options)
        return is_same and is_intact(store, Dataset, dataset.folder)
    return False


@contextmanager
def remembering(store: Store, path: Path, options: DatasetOptions) -> Iterator[list[Dataset]]:
    """Hash the files while the block reads them. It adds the version that they gave to the list."""
    read: list[Dataset] = []
    files = _files(path, options)
    stamps = _stamps(files)
    with ThreadPoolExecutor(1) as background:
        fingerprint = background.submit(_fingerprint, files, options)
        yield read
    if fingerprint.exception() or stamps != _stamps(files):  # Something wrote to them meanwhile.
        return
    known = _known(store)
    if (more := known | {dataset.dataset_id: fingerprint.result() for dataset in read}) != known:
        table = pa.table({"dataset_id": list(more), "fingerprint": list(more.values())})
        cache.save(store, "sources", cache.code_hash(*_READERS), table)


def _known(store: Store) -> dict[str, str]:
    table = cache.load(store, "sources", cache.code_hash(*_READERS))
    return dict(zip(*table.to_pydict().values(), strict=True)) if table else {}


def _files(path: Path, options: DatasetOptions) -> list[Path]:
    files = [Path(as_typed(options.labels))] if options.labels else []
    with suppress(OSError, LidwhError):  # Reading them will say what is wrong.
        own = [path] if path.is_file() else [fixed_part(path) / x for x in files_of_texts(path)[0]]
        return [*own, *filter(Path.is_file, files)]
    return []


def _stamps(files: list[Path]) -> list[tuple[int, int]]:
    return [(x.st_size, x.st_ctime_ns) for x in map(Path.stat, filter(Path.exists, files))]


def _fingerprint(files: list[Path], options: DatasetOptions) -> str:
    return digest(asdict(options), [(str(file.resolve()), content_hash(file)) for file in files])
