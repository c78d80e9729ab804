"""From what the user typed after --dataset to a stored dataset."""

import json
import logging
import re
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

from lidwh.errors import LidwhError, listing
from lidwh.ingest.datasets.info import DatasetInfo, HubDataset
from lidwh.ingest.datasets.registry import (
    DEFAULT_DATASET,
    find_dataset,
    hub_dataset,
    known_datasets,
)
from lidwh.ingest.fingerprints import is_unchanged, remembering
from lidwh.ingest.naming import dataset_name, origin_of_input
from lidwh.ingest.readers.formats import Input
from lidwh.ingest.readers.options import DatasetOptions
from lidwh.ingest.readers.sources import Source
from lidwh.ingest.versions import (
    commit_version,
    draw_again,
    edition_of,
    limit_dataset,
    lineage_of,
    nano_dataset,
    redraw_samples,
)
from lidwh.languages.sources import PLAIN
from lidwh.predictors.spec import split_alias
from lidwh.support.hub import AccessError, HubError
from lidwh.support.in_memory import InMemory, Named
from lidwh.support.paths import finds_files, local_path, origin_of, storable
from lidwh.support.plugins import is_reference, load_reference
from lidwh.warehouse.catalog import current_datasets
from lidwh.warehouse.datasets import LIMITED, StagedDataset, amend
from lidwh.warehouse.record_files import is_intact
from lidwh.warehouse.records import Dataset, DatasetSource
from lidwh.warehouse.store import Store
from lidwh.warehouse.summary import GROUP_NAMES, summarise

log = logging.getLogger(__name__)

_EDITION = re.compile(r"(.+)\+change=(.+)")
_NANO = re.compile(r"(.+)_nano(_rebuilt)?", re.IGNORECASE)


def prepare_dataset(
    store: Store, text: Named, options: DatasetOptions, drawn_from: Sequence[str] = ()
) -> Dataset:
    """Read `[NAME=]DATASET`: a registered or stored name, a file, or `hf:owner/name`."""
    if isinstance(text, InMemory):
        dataset = _store_frame(store, text, options)
    else:
        dataset = _prepare(store, *split_alias(text), options)
    return _with_sources(store, dataset, drawn_from) if drawn_from else dataset


def _with_sources(store: Store, dataset: Dataset, sources: Sequence[str]) -> Dataset:
    """Add to a dataset's lineage what its user says that its texts are drawn from."""
    stored, names = current_datasets(store), set(lineage_of(store, [dataset]))
    for source in sources:
        if info := find_dataset(source):
            names.update(info.lineage)
        else:
            names.update(lineage_of(store, [stored[source]]) if source in stored else [source])
    lineage = tuple(sorted({storable(name).lower() for name in names}))
    return amend(store, replace(dataset, lineage=lineage))


def _prepare(store: Store, alias: str | None, target: str, options: DatasetOptions) -> Dataset:
    path, stored = Path(target).expanduser(), current_datasets(store)
    if options.labels and not path.is_file():
        raise LidwhError(f"--labels needs a single file of texts, and {target} is not one.")
    if alias and (info := find_dataset(alias)):
        if not path.exists():
            raise LidwhError(f"There is no local copy of {info.name} at {target}.")
        return _store_named(store, info, path)
    # A sample is drawn again, since its parent may have changed.
    is_own = target in stored and stored[target].parent not in stored
    if (limited := LIMITED.fullmatch(target)) and not (is_own or alias or path.exists()):
        parent = _prepare(store, None, limited[1], options)
        return limit_dataset(store, parent, int(limited[2]), int(limited[3] or 0))
    if (edition := _EDITION.fullmatch(target)) and not (is_own or alias or path.exists()):
        return edition_of(store, _prepare(store, None, edition[1], options), edition[2])
    if info := _describe(target, options):
        named = replace(info, name=alias or info.name, drawn_from=tuple(info.lineage))
        return _reuse_or_store(store, named if alias else info, options, target)
    if path.is_file():
        return _store_file(store, path, alias, options)
    if (nano := _NANO.fullmatch(target)) and not is_own:
        parent = _prepare(store, None, nano[1], options)
        return nano_dataset(store, parent, alias or f"{parent.dataset}_nano{nano[2] or ''}")
    # A folder is stored under its own name, which then stands for the options it was read with.
    is_read_anew = target in stored and stored[target].origin == origin_of(path) and options.given()
    if alias is None and target in stored and not is_read_anew:
        return refresh_dataset(store, stored[target])
    if finds_files(target) and (path.is_dir() or not path.exists()):
        return _store_file(store, path, alias, options)
    if target and path.exists():
        raise LidwhError(f"{target} is not a regular file. Name a file that holds the samples.")
    names = listing(dict.fromkeys([*stored, *(info.name for info in known_datasets())]), most=40)
    raise LidwhError(f"No dataset or file is called {target!r}. The datasets are {names}.")


def _describe(target: str, options: DatasetOptions) -> DatasetInfo | None:
    if target.startswith("hf:"):
        return hub_dataset(target, options)
    if is_reference(target) and not Path(target).exists():
        if not isinstance(info := load_reference(target), DatasetInfo):
            raise LidwhError(f"{target} is not a dataset entry, such as a HubDataset.")
        return info
    return find_dataset(target)


def _reuse_or_store(
    store: Store, info: DatasetInfo, options: DatasetOptions, target: str
) -> Dataset:
    stored = current_datasets(store)
    known = stored.get(info.name)
    known = known if known and known.has_texts and is_intact(store, Dataset, known.folder) else None
    # A local copy has no revision. It stands until another is given, and may have changed.
    if known and known.revision is None and known.read_options is None:
        return refresh_dataset(store, known)
    # Our own entries never change within a revision. Others are read again from the hub's cache.
    is_pinned = known and info.revision and str(known.revision).startswith(info.revision)
    if known and is_pinned and find_dataset(info.name) == info:
        return _with_groups(store, known, info)
    try:
        given = json.dumps(options.given()) if target.startswith("hf:") else None
        return _store_named(store, info, None, target=target, read_options=given)
    except HubError as error:
        if known and known.origin == info.source and (is_pinned or info.revision == "main"):
            log.warning(f"{error} Using the stored {info.name}, at {known.revision}.")
            return known
        if info.fallback and (isinstance(error, AccessError) or info.fallback in stored):
            log.warning(
                f"{error} Using {info.fallback}, whose rows may differ from published ones."
            )
            return _prepare(store, None, info.fallback, options)
        files = info.files if isinstance(info, HubDataset) and info.files else "its files"
        own_copy = f"{info.name}=PATH" if find_dataset(info.name) else "PATH"
        raise LidwhError(
            f"{error}\nYou can use one of these instead:\n"
            f"  --dataset {DEFAULT_DATASET}  is built in and needs no network\n"
            f"  --dataset {own_copy}  reads a local copy of {files}"
        ) from error


def _with_groups(store: Store, stored: Dataset, info: DatasetInfo) -> Dataset:
    """An entry can state its groups after its rows were stored."""
    if stored.group_column or info.grouped_by == GROUP_NAMES:
        return stored
    summary = summarise(store.samples_file(stored), info.grouped_by)
    return amend(store, replace(stored, group_column=summary.group_column))


def _store_named(
    store: Store,
    info: DatasetInfo,
    local_copy: Path | None,
    target: str | None = None,
    read_options: str | None = None,
) -> Dataset:
    batches, revision = info.open(local_copy)
    with store.scratch_folder() as scratch:
        staged = StagedDataset(
            store, scratch, batches, info.label_source, group_names=info.grouped_by
        )
        if info.rows and staged.samples != info.rows:
            log.warning(
                f"{info.name} should have {info.rows:,} rows, and this copy has "
                f"{staged.samples:,}. Its scores cannot be compared with published ones."
            )
        source = DatasetSource(
            origin=origin_of(local_copy) if local_copy else info.source,
            revision=revision,
            target=target,
            read_options=read_options,
            lineage=tuple(info.lineage),
        )
        return commit_version(store, staged, info.name, source)


def _store_frame(store: Store, frame: InMemory, options: DatasetOptions) -> Dataset:
    if find_dataset(frame.name):
        raise LidwhError(f"{frame} is a named dataset. Give your data another name.")
    if options.labels:
        raise LidwhError(f"labels= needs a single file of texts, and {frame} is not one.")
    return _store_input(store, frame, frame.name, options)


def _store_file(store: Store, path: Path, alias: str | None, options: DatasetOptions) -> Dataset:
    if options.labels:
        options = replace(options, labels=origin_of(Path(options.labels)))
    with remembering(store, path, options) as read:
        read.append(_store_input(store, path, alias, options))
    return read[0]


def _store_input(store: Store, path: Input, alias: str | None, options: DatasetOptions) -> Dataset:
    with store.scratch_folder() as scratch:
        staged = StagedDataset(store, scratch, source := Source(path, options), PLAIN)
        name, origin = alias or dataset_name(store, path, staged), origin_of_input(path)
        earlier = current_datasets(store).get(storable(name))
        is_new = not earlier or earlier.dataset_id != staged.id_under(name)
        if staged.samples and is_new:
            group, layouts = staged.summary.group_column, "; ".join(source.layouts)
            log.info(
                f"Read {staged.samples:,} rows of {storable(str(path))}: {layouts}."
                + (f" The groups are in {group!r}." if group else "")
            )
        is_same = earlier and (earlier.origin == origin or not is_new)
        lineage = earlier.lineage if earlier and is_same else ()
        read = DatasetSource(
            origin=origin, read_options=json.dumps(asdict(options)), lineage=lineage
        )
        return commit_version(store, staged, name, read)


def refresh_dataset(store: Store, dataset: Dataset) -> Dataset:
    """Read a stored dataset's file again, if it is still there and has changed."""
    if parent := current_datasets(store).get(dataset.parent or ""):
        return draw_again(store, refresh_dataset(store, parent), dataset)
    path, options = local_path(dataset.origin), dataset.read_options
    if path and options is None and (info := find_dataset(dataset.dataset)):
        return _store_named(store, info, path)
    if options is None or path is None:
        return dataset
    if is_unchanged(store, dataset, path, given := DatasetOptions(**json.loads(options))):
        redraw_samples(store, dataset)
        return dataset
    return _store_file(store, path, dataset.dataset, given)
