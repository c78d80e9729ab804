"""Makes the lidwh.duckdb that each new warehouse starts from. Run it after changing any view."""

import gzip
import tempfile
from pathlib import Path

from lidwh.warehouse.database.shell_file import install_views, prebuilt_file
from lidwh.warehouse.store import Store

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        (store := Store(Path(folder))).create()
        install_views(store, store.shell_file)
        for earlier in prebuilt_file().parent.glob("shell-*.duckdb.gz"):
            earlier.unlink()
        prebuilt_file().write_bytes(gzip.compress(store.shell_file.read_bytes(), mtime=0))
