"""Stores what a user says that a dataset's labels mean. No text is inferred again."""

import logging
from collections.abc import Mapping, Sequence

from lidwh.errors import LidwhError, listing, suggestion
from lidwh.ingest.combining import store_again
from lidwh.ingest.job import writing
from lidwh.ingest.versions import redraw_samples
from lidwh.languages.labels import parse_labels, spelling_of
from lidwh.languages.names import nearest_name
from lidwh.results.labels import named_dataset
from lidwh.results.scope import Scope
from lidwh.warehouse.catalog import Catalog, current_datasets
from lidwh.warehouse.corrections import labels_of_run, spellings_in
from lidwh.warehouse.database.connection import Database
from lidwh.warehouse.database.sql_files import whole_view
from lidwh.warehouse.datasets import amend, parent_of
from lidwh.warehouse.schemas import Record
from lidwh.warehouse.store import Store, slug

log = logging.getLogger(__name__)


def correct(scope: Scope, meanings: Mapping[str, str], unset: Sequence[str]) -> None:
    model = scope.one_run()["model"] if scope.selection.model else None
    correct_labels(scope.catalog.store, named_dataset(scope)["dataset"], model, meanings, unset)


def correct_labels(
    store: Store, name: str, model: str | None, meanings: Mapping[str, str], unset: Sequence[str]
) -> None:
    """With a `model`, only in its answers. A sample has the corrections of its dataset."""
    family = _family(current_datasets(store), name)
    if family[0] != name:
        log.info(f"{name} is a sample of {family[0]}, which is corrected with it.")
    with writing(store), store.lock(f"version-{slug(family[0])}"):
        catalog = Catalog.open(store, family)
        dataset = catalog.current_datasets[family[0]]
        known = {
            (row["label"], row["model"]): row["meaning"] for row in dataset["corrections"] or []
        }
        for label in unset:
            if known.pop((spelling_of(label), model), None) is None:
                raise LidwhError(
                    f"{label!r} has no correction" + f" for {model}" * bool(model) + "."
                )
        present = _spellings(catalog, dataset, model)
        for label, meaning in meanings.items():
            if spelling_of(label) not in present:
                raise LidwhError(
                    f"{model or name} has no label {label!r}.{suggestion(label.lower(), present)}"
                )
            known[spelling_of(label), model] = _checked(meaning)
        rows = [{"label": key[0], "meaning": known[key], "model": key[1]} for key in known]
        dataset = amend(store, dataset, corrections=rows or None)
    redraw_samples(store, dataset)
    _vote_again(store, family)


def _family(datasets: dict[str, Record], name: str) -> list[str]:
    """The dataset that this one is a sample of, or else itself, and then its samples."""
    while (parent := parent_of(datasets[name])) in datasets:
        name = str(parent)
    family = [name]
    for each in family:
        family += [other for other, record in datasets.items() if parent_of(record) == each]
    return family


def _spellings(catalog: Catalog, dataset: Record, model: str | None) -> set[str]:
    runs = catalog.runs_where(model=model) if model else catalog.runs_where()
    gold = [] if model else dataset["gold_labels"]
    return spellings_in({*gold, *(label for run in runs for label in labels_of_run(run))})


def _checked(meaning: str) -> str:
    labels = parse_labels(meaning)
    if unknown := [str(label.language) for label in labels if not label.is_known]:
        nearest = nearest_name(unknown[0])
        raise LidwhError(
            f"{listing(unknown)} names no language. Give a code or a name, or und, zxx or other."
            + (f" Did you mean {nearest!r}?" if nearest else "")
        )
    return ",".join(label.tag for label in labels)


def _vote_again(store: Store, datasets: list[str]) -> None:
    """An ensemble's answers come from what its members' labels meant."""
    with Database(Catalog.open(store, datasets), datasets) as database:
        runs = database.rows(whole_view("runs"))
    for run in runs:
        if run["members"] and run["status"] == "current":
            store_again(store, run, [member["run_id"] for member in run["members"]])
