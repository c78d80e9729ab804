"""The optional libraries that a recipe needs."""

from importlib.util import find_spec

from lidwh.curation.recipe import WHOLE, Recipe
from lidwh.errors import LidwhError


def require_extras(recipe: Recipe) -> None:
    """Fail now, and not after the steps before the one that needs a library."""
    splits = recipe.split.sentences or recipe.split.editions != (WHOLE,)
    encodes = recipe.semhash.enabled or (recipe.audit.enabled and recipe.audit.encoder)
    needs = {
        "split": ["sentencex", "icu4py"] if splits else [],
        "semhash": ["semhash", "sklearn"] if encodes else [],
        "audit": ["cleanlab"] if recipe.audit.enabled else [],
    }
    if missing := [extra for extra, modules in needs.items() if not all(map(find_spec, modules))]:
        raise LidwhError(
            "This build needs libraries that are not installed. "
            f'Run pip install ".[{",".join(missing)}]" in a clone of lidwh.'
        )
