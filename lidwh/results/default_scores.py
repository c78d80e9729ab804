"""The catalog's copy of each run's scores, spread and ties under the default selection.

An entry is keyed by the content of its runs, and the files by the code that scores. So nothing
here can be out of date: what is missing is computed, by the functions that any selection uses.
"""

from collections.abc import Callable, Collection

import pyarrow as pa

from lidwh.results.scope import Scope
from lidwh.warehouse import cache
from lidwh.warehouse.catalog import where

DEFAULT_SEED = 0

_CODE = ("sql/*/*.sql", "languages/*.py", "warehouse/**/*.py", "results/**/*.py")


def cached(
    scope: Scope, name: str, keys: Collection[str], compute: Callable[[list[str]], pa.Table]
) -> pa.Table:
    """Return the rows of these keys. `compute` makes those of some keys, with a column `key`.

    A key is the `scored_content` of one run, or those of several, joined by spaces.
    """
    store = scope.catalog.store
    maker = cache.code_hash(*_CODE) + cache.library_versions()
    saved = cache.load(store, name, maker)
    known = saved["key"].to_pylist() if saved else []
    if missing := sorted(set(keys) - set(known)):
        made = compute(missing)
        stored = set(scope.catalog.scored_content.values())
        can_tell = scope.catalog.has_every_run
        wanted = [key for key in known if stored.issuperset(key.split()) or not can_tell]
        saved = pa.concat_tables([where(saved, "key", wanted), made]) if saved else made
        cache.save(store, name, maker, saved.sort_by("key"))
    return where(saved, "key", list(keys)) if saved else compute([])
