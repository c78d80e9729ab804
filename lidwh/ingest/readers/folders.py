"""The files of a folder or a glob, and the language that each one's path names."""

import glob
import logging
import re
from pathlib import Path

from lidwh.errors import LidwhError, listing
from lidwh.ingest.readers.bytes import COMPRESSED
from lidwh.ingest.readers.formats import is_table
from lidwh.languages.labels import is_language
from lidwh.support.paths import fixed_part
from lidwh.warehouse.store import belongs_to_a_warehouse

log = logging.getLogger(__name__)

_NOT_DATA = re.compile(r"(readme|licen[cs]e|changelog|citation)\b.*|.*\.(md|py|sh|cff)", re.I)
_LEIPZIG = re.compile(r"([a-z]{3}(?:-[a-z]{2})?)_[a-z-]+_\d{4}[\w-]*")
_LEIPZIG_INDEX = re.compile(rf"{_LEIPZIG.pattern}-(?!sentences)\w+\.\w+")
_LIKE_A_CODE = re.compile(r"[a-z]{2,3}([_-]\w+)*", re.I)
_TRAINING = re.compile(r"(?<![a-z])train(ing)?(?![a-z])", re.I)


def find_files(path: Path) -> list[Path]:
    """Relative to `fixed_part(path)`, in order."""
    root = fixed_part(path)
    pattern = "**/*" if path == root else str(path.relative_to(root))
    found = map(Path, glob.glob(pattern, root_dir=root, recursive=True))  # noqa: PTH207 - skips dot files
    files = sorted(
        file
        for file in found
        if (root / file).is_file()
        and not (_NOT_DATA.fullmatch(file.name) or _LEIPZIG_INDEX.fullmatch(file.name))
        and not belongs_to_a_warehouse((root / file).absolute())
    )
    if not files:
        raise LidwhError("it holds no file of texts.")
    training = [file for file in files if _TRAINING.search(str(file))]
    if 0 < len(training) < len(files):
        raise LidwhError(
            f"it holds training data, such as {training[0]}, beside other files. "
            f"Choose the files with a glob, such as '{root}/**/*test*'."
        )
    return files


def languages_in_paths(files: list[Path]) -> dict[Path, str]:
    """Each file's label.

    Empty unless paths differ in a part that names a language. Many a word is also a code
    ("dev", "ref"), so the part is the one that names the most.
    """
    parts = {file: _parts(file) for file in files}
    depth = max(map(len, parts.values()), default=1)

    def parts_at(place: int) -> dict[Path, str]:
        return {
            file: each[place] if -len(each) <= place < len(each) else ""
            for file, each in parts.items()
        }

    labels = max(
        map(parts_at, range(-depth, depth)),
        key=lambda labels: sum(map(is_language, set(labels.values()))),
    )
    named = [file for file in files if is_language(labels[file])]
    if len({labels[file] for file in named}) < 2 or len(named) <= len(files) / 2:
        return {}
    suffixes = {parts[file][-1] for file in named}
    if left_out := [file for file in files if parts[file][-1] not in suffixes]:
        log.info(f"Left out, since they name no language: {listing(map(str, left_out))}.")
    labels = {file: label for file, label in labels.items() if parts[file][-1] in suffixes}
    for file, label in labels.items():
        if not (is_language(label) or _LIKE_A_CODE.fullmatch(label)):
            raise LidwhError(
                f"its files are named after languages, but {file} is not. "
                "Rename it, or choose the files with a glob."
            )
    return labels


def _parts(file: Path) -> list[str]:
    unpacked = file.with_suffix("") if file.suffix.lower() in COMPRESSED else file
    parts = re.split(r"[/.]", unpacked.as_posix())
    if is_table(unpacked) or unpacked.suffix.lower() == ".txt":
        parts[-1] = unpacked.suffix.lower()  # With its dot, since tsv and txt are codes too.
    return [match[1] if (match := _LEIPZIG.fullmatch(part)) else part for part in parts]
