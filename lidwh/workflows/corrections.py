"""Shows how labels are read, and stores what a user says that they mean. No model runs again."""

import logging
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import pyarrow as pa

from lidwh.corpus import summary
from lidwh.corpus.scope import CorpusScope
from lidwh.errors import LidwhError, listing, suggestion
from lidwh.ingest.combining import store_again
from lidwh.ingest.job import make_ready
from lidwh.ingest.versions import redraw_samples
from lidwh.languages.labels import parse_labels, spelling_of
from lidwh.languages.names import nearest_name
from lidwh.results.labels import labels, named_dataset
from lidwh.results.names import dataset_named
from lidwh.results.scope import open_catalog, open_scope
from lidwh.results.selection import Selection
from lidwh.warehouse.catalog import Catalog, current_datasets
from lidwh.warehouse.corpora import stored_corpora
from lidwh.warehouse.corrections import labels_of_run, spellings_in
from lidwh.warehouse.database.connection import Database
from lidwh.warehouse.datasets import amend
from lidwh.warehouse.records import Correction, Dataset
from lidwh.warehouse.store import Store, slug
from lidwh.workflows.after_ingest import adding_runs, doubt_labels

log = logging.getLogger(__name__)


class Changes(NamedTuple):
    """The meanings to give some labels, and the labels whose corrections to take back."""

    meanings: Mapping[str, str]
    unset: Sequence[str]


def corpus_meant(store: Store, name: str | None) -> str | None:
    """The corpus that a name means where no dataset has it, or without a name the only one."""
    store.require()
    datasets, corpora = current_datasets(store), [each.corpus for each in stored_corpora(store)]
    if name is None:
        return corpora[0] if len(corpora) == 1 and not datasets else None
    is_corpus = name.lower() in map(str.lower, corpora) and not dataset_named(datasets, name)
    return name if is_corpus else None


def dataset_labels(store: Store, name: str | None, model: str | None, changes: Changes) -> pa.Table:
    """Make any changes, for one model or for all, and show how a dataset's labels are then read."""
    selection = Selection(dataset=name, model=model)
    if any(changes):
        with adding_runs(store), open_scope(open_catalog(store, name), selection) as scope:
            only = scope.one_run().model if model else None
            _correct_dataset(store, named_dataset(scope).dataset, only, changes)
    with open_scope(open_catalog(store, name), selection) as scope:
        table = labels(scope)
    doubt_labels(store, [scope.datasets[0].dataset_id])
    return table


def corpus_labels(store: Store, name: str, model: str | None, changes: Changes) -> pa.Table:
    """Make any changes, for one model or for all, and show how a corpus's labels are then read."""
    corpus = CorpusScope(store, name)
    if any(changes):
        if several := [x for x in changes.meanings.values() if len(parse_labels(x)) > 1]:
            raise LidwhError(
                f"A label of a corpus must mean one language, and {several[0]} names several."
            )
        make_ready(store)
        with corpus.folder.lock("shards"):
            corpus = CorpusScope(store, name)  # An ingest may have held the lock.
            only = corpus.run(model).model if model else None
            raw = (labels_of_run(run) for run in corpus.runs if only in (None, run.model))
            corrections = _changed(
                corpus.record.corrections, set().union(*raw), name, only, changes
            )
            corpus.folder.write_record(record := replace(corpus.record, corrections=corrections))
            corpus.folder.publish_runs(record)
        corpus = CorpusScope(store, name)
    return summary.labels(corpus, model)


def _correct_dataset(store: Store, name: str, model: str | None, changes: Changes) -> None:
    """A sample has the corrections of its dataset."""
    family = _family(current_datasets(store), name)
    if family[0] != name:
        log.info(f"{name} is a sample of {family[0]}, so the correction applies to both.")
    make_ready(store)
    with store.lock(f"version-{slug(family[0])}"):
        catalog = Catalog.open(store, family)
        dataset = catalog.current_datasets[family[0]]
        raw = set(() if model else dataset.gold_labels)
        raw.update(*map(labels_of_run, catalog.runs_where(model=model)))
        corrections = _changed(dataset.corrections, raw, name, model, changes)
        dataset = amend(store, replace(dataset, corrections=corrections))
    redraw_samples(store, dataset)
    _vote_again(store, family)


def _changed(
    stored: Iterable[Correction],
    raw_labels: Collection[str],
    name: str,
    model: str | None,
    changes: Changes,
) -> tuple[Correction, ...]:
    known = {(each.label, each.model): each.meaning for each in stored}
    for label in changes.unset:
        if known.pop((spelling_of(label), model), None) is None:
            raise LidwhError(f"{label!r} has no correction{f' for {model}' if model else ''}.")
    present, given = spellings_in(raw_labels), dict[str, str]()
    for label, meaning in changes.meanings.items():
        if spelling_of(label) not in present:
            raise LidwhError(
                f"{model or name} has no label {label!r}.{suggestion(label.lower(), present)}"
            )
        if given.setdefault(spelling_of(label), tag := _checked(meaning)) != tag:
            raise LidwhError(f"The label {label!r} was given two meanings.")
    known |= {(label, model): meaning for label, meaning in given.items()}
    return tuple(Correction(label, meaning, only) for (label, only), meaning in known.items())


def _family(datasets: dict[str, Dataset], name: str) -> list[str]:
    """The dataset that this one is a sample of, or else itself, and then its samples."""
    while (parent := datasets[name].parent) and parent in datasets:
        name = parent
    family = [name]
    for each in family:
        family += [other for other, record in datasets.items() if record.parent == each]
    return family


def _checked(meaning: str) -> str:
    meant = parse_labels(meaning)
    if unknown := [str(label.language) for label in meant if not label.is_known]:
        nearest = nearest_name(unknown[0])
        raise LidwhError(
            f"{listing(unknown)} names no language. Give a code or a name, or und, zxx or other."
            + (f" Did you mean {nearest!r}?" if nearest else "")
        )
    return ",".join(label.tag for label in meant)


def _vote_again(store: Store, datasets: list[str]) -> None:
    """An ensemble's answers come from what its members' labels meant."""
    with Database(Catalog.open(store, datasets), datasets) as database:
        ensembles = [run for run in database.current_runs() if run.kind.is_ensemble]
    for run in ensembles:
        store_again(store, run, [member.run_id for member in run.members])
