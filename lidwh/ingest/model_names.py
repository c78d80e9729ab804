"""Turns a glob of checkpoints, or a name on the leaderboard, into what `choose_model` takes."""

import glob
import logging
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from lidwh.errors import LidwhError
from lidwh.ingest.naming import runs_by_plain_name
from lidwh.predictors.registry import find_model
from lidwh.predictors.spec import format_options, parse_spec
from lidwh.predictors.weights import content_hash
from lidwh.support.in_memory import InMemory, Named
from lidwh.support.paths import as_typed, exists, fixed_part, has_wildcard, local_path, origin_of
from lidwh.warehouse.catalog import Catalog
from lidwh.warehouse.records import Run, RunKind
from lidwh.warehouse.store import Store

log = logging.getLogger(__name__)

Origins = dict[str, set[str]]  # For each name that is taken, the files that have it.


def runnable_models(store: Store, given: Sequence[Named]) -> list[Named]:
    """Spell out each glob and each stored name. Anything else stays as it is."""
    found: list[Named] = []
    taken: Origins | None = None
    for text in given:
        if isinstance(text, InMemory) or not _may_be_indirect(text):
            found.append(text)
        elif spec := _stored_spec(store, text):
            found.append(spec)
        elif has_wildcard(parse_spec(text).target):
            taken = _taken_names(store) if taken is None else taken
            found += _checkpoints(text, taken)
        else:
            found.append(text)
    return found


def _may_be_indirect(text: str) -> bool:
    try:
        target = parse_spec(text).target
    except LidwhError:  # It is reported beside the other models' failures.
        return False
    is_file = Path(target).expanduser().is_file() if exists(target) else False
    # A folder of checkpoints often has the name of the model that it holds.
    return not (find_model(target) or ":" in target or is_file or exists(f"{target}/config.json"))


def _stored_spec(store: Store, text: str) -> str | None:
    if not store.exists():
        return None
    catalog, (alias, target, options) = Catalog.open(store), parse_spec(text)
    if runs := catalog.runs_where(model=text):
        return _spec_of(runs[0])
    if not (runs := catalog.runs_where(model=target)):
        return None
    stored = parse_spec(_spec_of(runs[0]))
    name = alias or stored.alias
    return (f"{name}=" if name else "") + stored.target + format_options(stored.options | options)


def _spec_of(run: Run) -> str:
    if not run.spec:
        raise LidwhError(
            f"Only the answers of {run.model} are stored, so it cannot run on other texts. "
            "Pass the model itself as --model. For an ensemble, pass its policy file."
        )
    if run.kind is RunKind.FILE:
        if not (file := local_path(run.origin)):
            raise LidwhError(f"The weights of {run.model} are no longer at {run.origin}.")
        if content_hash(file) != run.weights:
            log.warning(f"{run.origin} has changed since {run.model} ran on {run.dataset}.")
    return as_typed(run.spec)


def _taken_names(store: Store) -> Origins:
    holders = runs_by_plain_name(store) if store.exists() else {}
    return {name: {run.origin for run in runs} for name, runs in holders.items()}


def _checkpoints(text: str, taken: Origins) -> list[str]:
    """Each file of a glob, in natural order. An alias comes before every name."""
    from natsort import natsorted

    alias, target, options = parse_spec(text)
    pattern = Path(target).expanduser().absolute()
    root = fixed_part(pattern)
    matches = glob.glob(str(pattern.relative_to(root)), root_dir=root, recursive=True)  # noqa: PTH207
    if not (paths := [root / match for match in natsorted(matches)]):
        raise LidwhError(f"No file matches {target}.")
    origins = list(map(origin_of, paths))
    for names in _namings(pattern, paths, alias):
        pairs = list(zip(names, origins, strict=True))
        is_free = all(not find_model(x) and own in taken.get(x, [own]) for x, own in pairs)
        if is_free and len(set(names)) == len(names):
            taken |= {name: {origin} for name, origin in pairs}
            return [f"{x}={as_typed(own)}{format_options(options)}" for x, own in pairs]
    raise LidwhError(
        f"The files that match {target} would get names that other models have. "
        "Give them a prefix, as in --model NAME=GLOB."
    )


def _namings(pattern: Path, paths: list[Path], alias: str | None) -> Iterator[list[str]]:
    """First the parts of each path that the wildcards match, and then with more of its folders."""
    fixed_end = [has_wildcard(part) for part in reversed(pattern.parts)].index(True)
    for start in range(len(fixed_part(pattern).parts), 0, -1):
        stems = (path.with_suffix("") if path.is_file() else path for path in paths)
        parts = ([alias or "", *stem.parts[start : len(stem.parts) - fixed_end]] for stem in stems)
        yield [re.sub(r"[^\w.]+", "-", "-".join(own)).strip("-.") or "model" for own in parts]
