"""Asks the `datasets` library which files make a split, and how the card says to read them.

The library is shown a folder of empty files with the repository's names. So nothing is downloaded
to be looked at, a local copy is treated alike, and the library contacts no server.
"""

import shutil
import tempfile
import zipfile
from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from lidwh.errors import LidwhError, listing

_CARDS = ("README.md", ".huggingface.yaml", "dataset_infos.json")
_ROW_CHOOSERS = ("filters", "nrows", "skiprows", "skipfooter", "comment")


class Split(NamedTuple):
    """The files of one split, and how the dataset's card says to read them."""

    files: list[str]
    class_names: dict[str, list[str]]
    column_names: list[str] | None = None  # For files with no header.
    encoding: str = "utf-8"


def find_split(
    names: Sequence[str],
    fetch: Callable[[list[str]], Path],
    *,
    pattern: str | None,
    split: str | None,
    config: str | None,
) -> Split:
    """Find the files of a split.

    `fetch` returns a folder that has the given files. The default split is test, or the only.
    """
    with tempfile.TemporaryDirectory() as scratch:
        outline = Path(scratch, "repository").resolve()
        _write_outline(outline, names)
        if cards := [name for name in _CARDS if name in names]:
            folder = fetch(cards)
            for name in cards:
                shutil.copyfile(folder / name, outline / name)
        builder = _builder(outline, config, pattern)
        splits = {str(name): files for name, files in builder.config.data_files.items()}
        if pattern or (split is None and len(splits) == 1):
            split = next(iter(splits))
        if (split := split or "test") not in splits:
            raise LidwhError(f"It has no split {split!r}. Use +split= with {listing(splits)}.")
        files = [Path(file).relative_to(outline).as_posix() for file in splits[split]]
    if chosen := [name for name in _ROW_CHOOSERS if getattr(builder.config, name, None)]:
        raise LidwhError(
            f"Its card leaves rows out with {listing(chosen)}, which lidwh cannot apply. Load it "
            "with the datasets library, and pass the result to Warehouse.ingest in Python."
        )
    features = builder.info.features or {}
    return Split(
        files,
        {name: each.names for name, each in features.items() if hasattr(each, "names")},
        getattr(builder.config, "names", None) or getattr(builder.config, "column_names", None),
        getattr(builder.config, "encoding", None) or "utf-8",
    )


def _write_outline(folder: Path, names: Sequence[str]) -> None:
    folder.mkdir()
    for name in map(PurePosixPath, names):
        # The library refuses a folder that has a loading script, whose data may be fine.
        if name.is_absolute() or ".." in name.parts or name.suffix == ".py":
            continue
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
        if name.suffix == ".zip":  # The one kind that it looks into, for a table of any format.
            with zipfile.ZipFile(folder / name, "w") as archive:
                archive.writestr("rows.csv", "")


def _builder(folder: Path, config: str | None, pattern: str | None) -> Any:
    import datasets

    try:
        return datasets.load_dataset_builder(
            str(folder), config, data_files=pattern, cache_dir=str(folder.with_name("cache"))
        )
    except Exception as error:
        cause = " ".join(str(error).split("Example of usage")[0].split())
        cause = cause.replace(f"{folder}/", "").replace(str(folder), "it").rstrip(".")
        raise LidwhError(
            f"Its files cannot be chosen: {cause}. Use +config=NAME or +files=PATTERN."
        ) from error


def local_names(folder: Path) -> list[str]:
    """The paths of a local copy's files, as the hub would list them."""
    return sorted(x.relative_to(folder).as_posix() for x in folder.rglob("*") if x.is_file())
