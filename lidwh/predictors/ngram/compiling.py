"""How the engine's loops are compiled with Numba, and cached between runs.

No compiled loop checks a bound: `weights` checks the model's arrays, and the Python beside each
loop sizes the rest. Every sum has one fixed order, so an answer does not depend on the texts
around it.
"""

import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache

Function = TypeVar("Function", bound=Callable[..., Any])

# The loops allocate nothing, so the counting of references is left out.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}

# For the indices of hot loops, since Numba tests any signed index for being negative.
u: Callable[[Any], Any] = np.uint64
# For counters that start at a constant, for which Numba would compile each callee once more.
signed: Callable[[Any], Any] = np.int64


@cache
def _checksum_of_sources() -> int:
    sources = sorted(Path(__file__).parent.glob("*.py"))
    return zlib.crc32(b"".join(source.read_bytes() for source in sources))


class _OptionalCache(FunctionCache):  # type: ignore[misc]
    """A cache only saves time, so one that is damaged or full must not stop the compiling."""

    def load_overload(self, *arguments: Any) -> Any:
        try:
            return super().load_overload(*arguments)
        except Exception:  # Its files are pickles, which fail in any way.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(Exception):
            super().save_overload(*arguments)

    def _index_key(self, *arguments: Any) -> Any:
        """Numba watches only a loop's own file, and would miss a change to what it inlines."""
        return super()._index_key(*arguments), _checksum_of_sources()


def compiled(function: Function) -> Function:
    """Compile a loop that Python calls."""
    loop = numba.njit(nogil=True, **_OPTIONS)(function)
    with suppress(RuntimeError):  # Neither the install nor the user's cache folder is writable.
        loop._cache = _OptionalCache(function)  # As cache=True does, with Numba's own class.
    return cast(Function, loop)


def inlined(function: Function) -> Function:
    """Compile a part of other loops. Calling it from Python crashes the process."""
    options = {"forceinline": True, "no_cpython_wrapper": True, **_OPTIONS}
    return cast(Function, numba.njit(**options)(function))
