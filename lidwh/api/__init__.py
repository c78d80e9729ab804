"""The public Python API. The command line is a thin layer over it."""

from lidwh.api.warehouse import Warehouse

__all__ = ["Warehouse"]
