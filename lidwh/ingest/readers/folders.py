"""The files of a folder or a glob, and the language that each one's path names."""

import re
from pathlib import Path

from lidwh.errors import LidwhError
from lidwh.ingest.readers.bytes import COMPRESSED
from lidwh.ingest.readers.formats import is_table
from lidwh.languages.labels import is_language
from lidwh.support.folders import find_files
from lidwh.warehouse.store import is_warehouse_data

_DOCUMENT = re.compile(r"(?i:readme|licen[cs]e|changelog|citation)([-_][A-Z][\w.-]*|\..*)?")
_NOT_TEXTS = (".md", ".py", ".sh", ".cff")
_LEIPZIG = re.compile(r"([a-z]{3}(?:-[a-z]{2})?)_[a-z-]+_\d{4}[\w-]*")
_LEIPZIG_INDEX = re.compile(rf"{_LEIPZIG.pattern}-(?!sentences)\w+\.\w+")
_TWO_LETTERS = re.compile(r"[a-z]{2}([_-]\w+)*", re.I)
_LIKE_A_CODE = re.compile(r"[a-z]{2,3}([_-]\w+)*", re.I)
_TRAINING = re.compile(r"(?<![a-z])train(ing)?(?![a-z])", re.I)


def files_of_texts(path: Path) -> tuple[list[Path], list[str]]:
    """List a folder's or a glob's files from its fixed part, and name what is passed over."""
    root, names, passed_over = find_files(path, is_warehouse_data)
    found = sorted(map(Path, names))
    # Beside wiki.de and wiki.en, wiki.sh is Serbo-Croatian and no script.
    series = {
        file.with_suffix("")
        for file in found
        if file.suffix.lower() not in (*_NOT_TEXTS, ".txt") and not is_table(file)
        if is_language(file.suffix[1:])
    }
    files = [
        file
        for file in found
        if not (_DOCUMENT.fullmatch(file.name) or _LEIPZIG_INDEX.fullmatch(file.name))
        if file.suffix.lower() not in _NOT_TEXTS or file.with_suffix("") in series
    ]
    if not files:
        raise LidwhError("it holds no file of texts.")
    training = [file for file in files if _TRAINING.search(str(file))]
    if 0 < len(training) < len(files):
        raise LidwhError(
            f"it holds training data, such as {training[0]}, beside other files. "
            f"Choose the files with a glob, such as '{root}/**/*test*'."
        )
    return files, [*passed_over, *map(str, set(found) - set(files))]


def languages_in_paths(files: list[Path]) -> dict[Path, str]:
    """Each file's label, but for the files that are of another kind than the labelled ones.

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
    series = {file.with_suffix("") for file in named}
    labels = {
        file: label
        for file, label in labels.items()
        if parts[file][-1] in suffixes
        # A code that ISO lacks, as in wiki.me, is a class of its own and gets a warning.
        or (
            file.with_suffix("") in series
            and file.suffix == f".{label}"
            and _TWO_LETTERS.fullmatch(label)
        )
    }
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
