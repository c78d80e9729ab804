"""A results warehouse for language identification."""

from typing import TYPE_CHECKING

from lidwh.errors import LidwhError
from lidwh.version import VERSION

if TYPE_CHECKING:
    from lidwh.api import Warehouse

__version__ = VERSION
__all__ = ["LidwhError", "Warehouse"]


def __getattr__(name: str) -> object:
    # Imported on use, so that `lidwh --help` and the workers never load DuckDB.
    if name == "Warehouse":
        from lidwh.api import Warehouse

        return Warehouse
    raise AttributeError(f"module 'lidwh' has no attribute {name!r}")
