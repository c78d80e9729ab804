"""Finds the files of one split in a dataset repository, by the hub's conventions.

The `datasets` library would do this too, but it reads the label `nan` as missing.
"""

import re
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from lidwh.errors import LidwhError, listing

_DATA_FILE = re.compile(r"\.(csv|tsv|jsonl?|parquet|txt|xlsx)(\.(gz|bz2|xz|zst|zip))?$")
_METADATA = {"dataset_infos.json", "dataset_info.json", "state.json", "requirements.txt"}
_SPLIT_WORDS = {
    "test": "test|testing|eval|evaluation",
    "validation": "validation|valid|val|dev",
    "train": "train|training",
}


def select_files(
    names: list[str],
    card: dict[str, Any],
    pattern: str | None,
    split: str | None,
    config: str | None = None,
) -> list[str]:
    """Without a split: test if there is one, else the only one."""
    data = [name for name in names if _DATA_FILE.search(name) and name not in _METADATA]
    if pattern:
        chosen = [name for name in data if fnmatchcase(name, pattern)]
    else:
        splits = _splits(data, _declared_files(card, config), split)
        split = split or ("test" if "test" in splits or len(splits) != 1 else next(iter(splits)))
        if split not in splits:
            raise LidwhError(f"It has no split {split!r}. Use +split= with {listing(splits)}.")
        chosen = splits[split]
    if not chosen:
        raise LidwhError(f"It has no data file for {pattern or split!r} among {listing(names)}.")
    if len(formats := {_DATA_FILE.findall(name)[0][0] for name in chosen}) > 1:
        raise LidwhError(f"It has files as {listing(sorted(formats))}. Choose with +files=PATTERN.")
    return chosen


def _declared_files(card: dict[str, Any], config: str | None) -> Any:
    configs = {entry.get("config_name"): entry for entry in card.get("configs") or []}
    if config is None and len(configs) > 1:
        config = next((name for name, entry in configs.items() if entry.get("default")), "default")
    if config is not None and config not in configs:
        raise LidwhError(f"Choose a configuration with +config=. It has {listing(configs)}.")
    entry: dict[str, Any] = configs[config] if config else next(iter(configs.values()), {})
    return entry.get("data_files") or (entry.get("data_dir") and f"{entry['data_dir']}/*")


def _splits(data: list[str], declared: Any, wanted: str | None) -> dict[str, list[str]]:
    def matching(patterns: str | list[str]) -> list[str]:
        patterns = [patterns] if isinstance(patterns, str) else patterns
        globs = [pattern.removeprefix("./").replace("**/", "*") for pattern in patterns]
        return [name for name in data if any(fnmatchcase(name, glob) for glob in globs)]

    if isinstance(declared, list) and all(isinstance(entry, dict) for entry in declared):
        return {entry["split"]: matching(entry["path"]) for entry in declared}
    data = matching(declared) if declared else data
    words = ({wanted: re.escape(wanted)} if wanted else {}) | _SPLIT_WORDS
    named = {
        split: [name for name in data if re.search(f"(?<![a-z])({word})(?![a-z])", name.lower())]
        for split, word in words.items()
    }
    return {split: files for split, files in named.items() if files} or {"train": data}


def local_files(path: Path, pattern: str | None, split: str | None) -> list[Path]:
    """The files of a copy of the repository, of the folder that holds them, or one file."""
    if not path.is_dir():
        return [path]
    files = [file.relative_to(path) for file in path.rglob("*") if file.is_file()]
    names = sorted(file.as_posix() for file in files if not file.parts[0].startswith("."))
    if pattern and not (path / pattern).parent.is_dir():
        pattern = Path(pattern).name
    return [path / name for name in select_files(names, {}, pattern, split)]
