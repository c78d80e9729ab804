"""The files that decide what a user's class answers: its code, and those that its options name."""

import ast
import hashlib
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from lidwh.predictors.weights import content_hash
from lidwh.support.paths import exists


def source_files(module_name: str) -> list[Path]:
    """A loaded module's file, and those of the user's own modules that it imports, in turn."""
    file = getattr(sys.modules.get(module_name), "__file__", None)
    if file is None:
        return []
    path = Path(file).absolute()
    root = path.parents[module_name.count(".") + (path.stem == "__init__")]
    # Beside an installed package lie other people's, which are too many to read.
    is_installed = root.name in ("site-packages", "dist-packages")
    prefix = module_name.partition(".")[0] if is_installed else None
    found = [path]
    for each in found:
        for parts in _imports(each, each.relative_to(root).parts[:-1]):
            if prefix in (None, parts[0]):
                new = set(_files_of(root, parts)) - set(found)
                found += sorted(new)
    return found


def _imports(file: Path, package: tuple[str, ...]) -> Iterator[list[str]]:
    try:
        tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):  # A compiled module, or one that is never imported.
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = package[: len(package) - node.level + 1] if node.level else ()
            module = [*start, *(node.module.split(".") if node.module else ())]
            yield from ([*module, alias.name] for alias in node.names)


def _files_of(root: Path, parts: list[str]) -> Iterator[Path]:
    for depth in range(1, len(parts) + 1):
        stem = root.joinpath(*parts[:depth])
        yield from filter(Path.is_file, (stem / "__init__.py", Path(f"{stem}.py")))


def named_paths(values: Iterable[object]) -> list[Path]:
    """The values among a class's options that are files or folders on this machine."""
    texts = (os.fspath(value) for value in values if isinstance(value, str | Path))
    paths = (Path(text).expanduser().absolute() for text in texts if exists(text))
    return [path for path in paths if path != path.parent]  # A lone "/" is a separator.


def hash_files(paths: Iterable[Path]) -> str:
    """Hash files' content and the names within a folder, but not where they are."""
    whole = hashlib.sha256()
    for path in paths:
        for file in _walk(path, set()):
            whole.update(os.fsencode(file.relative_to(path)) + content_hash(file).encode())
    return whole.hexdigest()


def _walk(path: Path, seen: set[Path]) -> Iterator[Path]:
    if path.is_file():
        yield path
    elif path.is_dir() and path.resolve() not in seen:  # Links may lead in a circle.
        seen.add(path.resolve())
        for child in sorted(path.iterdir()):
            if child.name not in ("__pycache__", ".git"):
                yield from _walk(child, seen)
