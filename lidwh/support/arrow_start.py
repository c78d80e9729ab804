"""On first use Arrow imports pandas if it can, which takes longer than most commands."""

import sys


class _NoPandas:
    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def keep_arrow_from_loading_pandas() -> None:
    """Start Arrow as if pandas were missing. Do it only in a process of lidwh's own."""
    import pyarrow

    sys.meta_path.insert(0, finder := _NoPandas())
    pyarrow.array([0])
    sys.meta_path.remove(finder)
