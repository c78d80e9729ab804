"""What is known about a named dataset without reading it, and the usual ways of reading one."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from lidwh.errors import LidwhError
from lidwh.ingest.datasets.hub_files import Split, find_split, local_names
from lidwh.ingest.readers.formats import read_table, reading
from lidwh.ingest.readers.options import ReadOptions
from lidwh.ingest.readers.plain_lines import read_language_file
from lidwh.ingest.readers.samples import to_samples
from lidwh.ingest.readers.sources import join_files
from lidwh.ingest.readers.table import Batches, Table, with_class_names
from lidwh.languages.sources import PLAIN
from lidwh.predictors.weights import GitHubWeights
from lidwh.support.hub import HubError, Repository, Snapshot
from lidwh.warehouse.summary import GROUP_NAMES


@dataclass(frozen=True, kw_only=True)
class DatasetInfo:
    """The entry of a dataset that has a name."""

    name: str
    source: str
    description: str = ""
    licence: str = "not stated"
    revision: str | None = None
    rows: int | None = None
    label_source: str = PLAIN
    access: str = "public"
    fallback: str | None = None  # The dataset to rebuild instead, if access is refused.
    refine: Callable[[Batches], Batches] = iter
    drawn_from: tuple[str, ...] = ()  # The named datasets that hold the same texts.
    grouped_by: tuple[str, ...] = GROUP_NAMES  # Its group column is the first that it has.

    @property
    def lineage(self) -> list[str]:
        """Its own name, and those of the datasets that its texts come from."""
        return [self.name, *self.drawn_from]

    def open(self, local_copy: Path | None) -> tuple[Batches, str | None]:
        """Return the samples and their revision, which a local copy lacks."""
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class HubDataset(DatasetInfo):
    """A dataset on the Hugging Face Hub.

    `source` is the repository. Without `files`, its card or its file names give the split.
    """

    revision: str = "main"
    files: str | None = None  # A file name or a pattern.
    split: str | None = None
    config: str | None = None
    text_column: str | None = None
    label_column: str | None = None
    group_column: str | None = None
    read: Callable[[Path], Table] | None = None  # For files in a layout of their own.

    def open(self, local_copy: Path | None) -> tuple[Batches, str | None]:
        """Return its samples and its revision, from the hub or from a local copy."""
        if local_copy and not local_copy.is_dir():
            folder, commit, split = local_copy.parent, None, Split([local_copy.name], {})
        elif local_copy:
            folder, commit, split = local_copy, None, self._local_split(local_copy)
        else:
            (folder, commit), split = self._download()
        readers = [partial(self._read, folder / name, split) for name in split.files]
        return self.refine(join_files(readers)), commit

    def _local_split(self, folder: Path) -> Split:
        """The folder is a copy of the repository, or holds the files themselves."""
        pattern = self.files
        if pattern and not (folder / pattern).parent.is_dir():
            pattern = Path(pattern).name
        return find_split(
            local_names(folder),
            lambda _: folder,
            pattern=pattern,
            split=self.split,
            config=self.config,
        )

    def _download(self) -> tuple[Snapshot, Split]:
        repository = Repository(self.source, self.revision, "dataset")
        if self.rows and self.files and "*" not in self.files:  # A file that we know.
            return repository.download([self.files]), Split([self.files], {})
        commit, names, _ = repository.listing()
        pinned = replace(repository, revision=commit)
        split = find_split(
            names,
            lambda cards: pinned.download(cards).folder,
            pattern=self.files,
            split=self.split,
            config=self.config,
        )
        return pinned.download(split.files), split

    def _read(self, path: Path, split: Split) -> Batches:
        options = ReadOptions(
            text_column=self.text_column,
            label_column=self.label_column,
            group_column=self.group_column,
            encoding=split.encoding,
        )
        with reading(path):
            table = self.read(path) if self.read else read_table(path, options, split.class_names)
            if split.column_names and table.columns is None:
                table = table._replace(columns=split.column_names)
                table = with_class_names(table, split.class_names)
            yield from to_samples(table, options)


@dataclass(frozen=True, kw_only=True)
class GitHubDataset(DatasetInfo):
    """Files of one text a line, at one commit on GitHub. Each one's suffix is its label."""

    revision: str
    files: tuple[str, ...]

    def open(self, local_copy: Path | None) -> tuple[Batches, str | None]:
        """Return its samples and its revision. A local copy is the folder of its files."""
        if local_copy:
            paths = [local_copy / Path(name).name for name in self.files]
        else:
            paths = [self._download(name) for name in self.files]
        batches = join_files([partial(self._read, path) for path in paths])
        return batches, None if local_copy else self.revision

    def _download(self, name: str) -> Path:
        repository = self.source.removeprefix("github.com/")
        try:
            return GitHubWeights(repository, self.revision, (name,)).fetch().path
        except LidwhError as error:
            raise HubError(str(error)) from error

    def _read(self, path: Path) -> Batches:
        with reading(path):
            table = read_language_file(path, ReadOptions(), path.suffix[1:], None)
            yield from to_samples(table, ReadOptions())


@dataclass(frozen=True, kw_only=True)
class ManualDataset(DatasetInfo):
    """A dataset that is downloaded by hand from `source`, and read in its own layout."""

    access: str = "by hand"
    layout: str
    read: Callable[[Path], Table]

    def open(self, local_copy: Path | None) -> tuple[Batches, str | None]:
        """Return the samples of its local copy."""
        if local_copy is None:
            raise LidwhError(
                f"{self.name} must be downloaded by hand, from {self.source}. "
                f"Then use --dataset {self.name}=PATH, where PATH is {self.layout}."
            )
        return self.refine(self._samples(local_copy)), None

    def _samples(self, path: Path) -> Batches:
        with reading(f"{path} ({self.name} is {self.layout})"):
            yield from to_samples(self.read(path), ReadOptions())


@dataclass(frozen=True, kw_only=True)
class BuiltInDataset(DatasetInfo):
    """A dataset that comes with lidwh's own packages."""

    access: str = "built in"
    read: Callable[[], Table]

    def open(self, local_copy: Path | None) -> tuple[Batches, str | None]:
        """Return its samples and its revision."""
        if local_copy:
            raise LidwhError(f"{self.name} is built in. Give your file another name.")
        return to_samples(self.read(), ReadOptions()), self.revision
