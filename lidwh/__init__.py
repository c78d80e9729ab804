"""A results warehouse for language identification."""

from importlib import import_module
from typing import TYPE_CHECKING

from lidwh.errors import LidwhError
from lidwh.version import VERSION

if TYPE_CHECKING:
    from lidwh.api import Warehouse
    from lidwh.predictors.policy.loaded import load_policy
    from lidwh.scoring import score

__version__ = VERSION
__all__ = ["LidwhError", "Warehouse", "load_policy", "score"]

_MODULES = {
    "Warehouse": "lidwh.api",
    "load_policy": "lidwh.predictors.policy.loaded",
    "score": "lidwh.scoring",
}


def __getattr__(name: str) -> object:
    # Imported on use, so that `lidwh --help` and the workers never load DuckDB.
    if name in _MODULES:
        return getattr(import_module(_MODULES[name]), name)
    raise AttributeError(f"module 'lidwh' has no attribute {name!r}")
