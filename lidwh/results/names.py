"""From the names that users give to stored datasets and runs. A name never means another thing."""

import re
from collections.abc import Collection, Iterable
from pathlib import Path

from lidwh.errors import LidwhError, listing, suggestion
from lidwh.support.credentials import name_without_secrets
from lidwh.support.paths import exists, origin_of, storable
from lidwh.warehouse.catalog import Catalog, where
from lidwh.warehouse.corpora import StoredCorpus
from lidwh.warehouse.schemas import Record
from lidwh.warehouse.store import Store

_EARLIER = re.compile(r"(.+)~([1-9]\d*)")


def dataset_named(datasets: dict[str, Record], name: str) -> Record | None:
    """Of the current datasets, the one that has this name, file or id."""
    path = origin_of(Path(name))
    by_file = [each for each, record in datasets.items() if record["origin"] == path]
    by_id = [each for each, record in datasets.items() if record["dataset_id"] == name]
    found = _one_name("dataset", name, datasets, by_file or by_id)
    return datasets[found] if found else None


def find_dataset(store: Store, datasets: dict[str, Record], name: str) -> Record:
    if dataset := dataset_named(datasets, name):
        return dataset
    known, is_corpus = sorted(datasets), bool(StoredCorpus(store, name).record())
    raise LidwhError(
        f"Which dataset is {name!r}? The warehouse has {listing(known, most=40)}."
        + suggestion(name, known)
        + " A corpus has no gold labels, and is asked about with `lidwh corpus`." * is_corpus
    )


def model_named(catalog: Catalog, name: str) -> str | None:
    """The stored model that has this name, or that is this file with no options."""
    from_file = where(catalog.runs, "origin", [origin_of(Path(name))])["model"].to_pylist()
    plain = {model for model in from_file if "+" not in model.replace(Path(name).stem, "")}
    known = catalog.runs["model"].unique().to_pylist()
    return _one_name(
        "model", name if name in known else name_without_secrets(name), known, sorted(plain)
    )


def _one_name(kind: str, name: str, known: Collection[str], by_file: list[str]) -> str | None:
    typed = storable(name)
    if typed in known:
        if by_file and typed not in by_file and "/" in name and exists(name):
            raise LidwhError(
                f"{name!r} is the name of one {kind}, and the file of {listing(by_file)}. "
                f"Give the latter's name, or the former's file."
            )
        return typed
    found = [each for each in known if each.lower() == typed.lower()] or by_file
    if len(found) > 1:
        raise LidwhError(f"Which {kind} is {name!r}? It could be {listing(sorted(found))}.")
    return found[0] if found else None


def runs_named(catalog: Catalog, runs: list[Record], name: str) -> list[Record]:
    """Of these runs, those that a model's name, a run id or MODEL~N may mean, with any status."""
    if model := model_named(catalog, name):
        return [run for run in runs if run["model"] == model]
    if (earlier := _EARLIER.fullmatch(name)) and (model := model_named(catalog, earlier[1])):
        return _earlier_runs(catalog, runs, model, int(earlier[2]))
    return [run for run in runs if run["run_id"] == name]


def _earlier_runs(catalog: Catalog, runs: list[Record], model: str, steps: int) -> list[Record]:
    """On each dataset, the run that was the model's current one so many changes ago."""
    histories: dict[str, list[Record]] = {}
    for run in sorted(runs, key=lambda run: run["chosen_at"], reverse=True):
        current = catalog.current_datasets.get(run["dataset"], {})
        if run["model"] == model and run["dataset_id"] == current.get("dataset_id"):
            histories.setdefault(run["dataset"], []).append(run)
    return [history[steps] for history in histories.values() if len(history) > steps]


def find_runs(catalog: Catalog, runs: list[Record], name: str) -> tuple[list[Record], set[str]]:
    """Return the runs that a name means, and the datasets on which it has only unusable ones."""
    named, shown = runs_named(catalog, runs, name), name_without_secrets(name)
    if not named:
        known = sorted({run["model"] for run in runs if run["status"] == "current"})
        datasets = {run["dataset"] for run in runs}
        place = f" on {listing(datasets)}" if len(datasets) == 1 else ""
        raise LidwhError(
            f"{shown!r} has no run{place}. Models that have one: {listing(known, most=40)}."
            + suggestion(shown, known)
        )
    wanted = ("current",) if model_named(catalog, name) else ("current", "superseded", "stale")
    usable = [run for run in named if run["status"] in wanted]
    if not usable:
        is_damaged = any(run["status"] == "damaged" for run in named)
        state = "damaged. Run `lidwh check`" if is_damaged else "stale. Ingest it again"
        raise LidwhError(f"The run of {shown} on {listing(_datasets(named))} is {state}.")
    return usable, set(_datasets(named)) - set(_datasets(usable))


def _datasets(runs: Iterable[Record]) -> list[str]:
    return sorted({run["dataset"] for run in runs})


def language_request(name: str) -> str:
    """The entry of `only_languages` for a code or a name: zh is zho, or where that is no gold
    label, cmn."""
    from lidwh.languages import iso
    from lidwh.languages.labels import parse_label

    label = parse_label(storable(name))
    if not (label.language and label.is_iso):
        return label.language or "und"
    detail = f"_{label.script}" if label.script else f"-{label.variety}" if label.variety else ""
    return " or ".join(code + detail for code in [label.language, *iso.stands_for(label.language)])


def implied_classes(names: list[str], datasets: list[Record]) -> str:
    """Asking for srp_Latn is asking for scripts. `datasets` say what their gold tells apart."""
    from lidwh.languages.labels import parse_label

    labels = [parse_label(storable(name)) for name in names]
    named = [kind for kind in ("script", "variety") if any(getattr(x, kind) for x in labels)]
    told = [kind for kind in named if any(dataset[kind] for dataset in datasets)]
    if len(told) > 1:
        raise LidwhError("These languages name scripts and varieties. Choose one with --classes.")
    return next(iter(told or named), "auto")
