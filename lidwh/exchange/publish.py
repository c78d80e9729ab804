"""Sends results to the Hugging Face Hub."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import pyarrow as pa

from lidwh.support.hub import Repository


def publish(
    repository: str, write: Callable[[Path], None], *, space: bool, public: bool, dry_run: bool
) -> pa.Table:
    """Send the files that `write` puts in a folder, and list them with the address they went to."""
    with tempfile.TemporaryDirectory() as scratch:
        write(folder := Path(scratch, "files"))
        files = sorted(path for path in folder.rglob("*") if path.is_file())
        target = Repository(repository.removeprefix("hf:"), kind="space" if space else "dataset")
        url = None if dry_run else target.upload(folder, public=public)
        return pa.table(
            {
                "file": [path.relative_to(folder).as_posix() for path in files],
                "bytes": [path.stat().st_size for path in files],
                "sent_to": pa.array([url] * len(files), pa.string()),
            }
        )
