"""From the names that users give to stored datasets and runs. A name never means another thing."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Generic

from lidwh.errors import LidwhError, listing, suggestion
from lidwh.support.credentials import name_without_secrets
from lidwh.support.paths import exists, origin_of, storable
from lidwh.warehouse.corpora import stored_corpora
from lidwh.warehouse.records import AnyRun, Dataset, Provenance, Status
from lidwh.warehouse.schemas import Row
from lidwh.warehouse.store import Store

_EARLIER = re.compile(r"(.+)~([1-9]\d*)")


def dataset_named(datasets: dict[str, Dataset], name: str) -> Dataset | None:
    """Of the current datasets, the one that has this name, file or id."""
    path = origin_of(Path(name))
    by_file = [each for each, record in datasets.items() if record.origin == path]
    by_id = [each for each, record in datasets.items() if record.dataset_id == name]
    found = _one_name("dataset", name, datasets, by_file or by_id)
    return datasets[found] if found else None


def find_dataset(store: Store, datasets: dict[str, Dataset], name: str) -> Dataset:
    """The dataset that a name means, or an error that lists those there are."""
    if dataset := dataset_named(datasets, name):
        return dataset
    known, corpora = sorted(datasets), [each.corpus for each in stored_corpora(store)]
    raise LidwhError(
        f"Which dataset is {name!r}? The warehouse has {listing(known, most=40)}."
        + ("" if name in corpora else suggestion(name, [*known, *corpora]))
        + (" A corpus has no gold labels: use `lidwh corpus`." if name in corpora else "")
    )


def model_named(runs: Sequence[Provenance], name: str) -> str | None:
    """Of these runs' models, the one that has this name, or that is this file with no options."""
    path, known = origin_of(Path(name)), {run.model for run in runs}
    from_file = {run.model for run in runs if run.origin == path}
    plain = {model for model in from_file if "+" not in model.replace(Path(name).stem, "")}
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


@dataclass(frozen=True)
class RunNames(Generic[AnyRun]):
    """Finds runs on datasets, or on a corpus, by a model's name, by MODEL~N or by id."""

    runs: Sequence[AnyRun]  # Last chosen first.
    statuses: Mapping[str, Status]
    history: Collection[str]  # The ids of those that MODEL~N counts: on the rows as they are now.

    def matching(self, name: str) -> list[AnyRun]:
        """The runs that a name may mean, whatever their status."""
        if model := model_named(self.runs, name):
            return [run for run in self.runs if run.model == model]
        if (earlier := _EARLIER.fullmatch(name)) and (model := model_named(self.runs, earlier[1])):
            return self._earlier(model, int(earlier[2]))
        return [run for run in self.runs if run.run_id == name]

    def _earlier(self, model: str, steps: int) -> list[AnyRun]:
        """In each place, the run that was the model's current one so many changes ago."""
        histories: dict[str, list[AnyRun]] = {}
        for run in self.runs:
            if run.model == model and run.run_id in self.history:
                histories.setdefault(run.place, []).append(run)
        return [history[steps] for history in histories.values() if len(history) > steps]

    def find(self, name: str) -> tuple[list[AnyRun], set[str]]:
        """Return the runs that a name means, and the places where it has only unusable ones."""
        named, shown = self.matching(name), name_without_secrets(name)
        if not named:
            known = sorted({x.model for x in self.runs if self.statuses[x.run_id] == "current"})
            places = {run.place for run in self.runs}
            place = f" on {listing(places)}" if len(places) == 1 else ""
            raise LidwhError(
                f"{shown!r} has no run{place}. Models that have one: {listing(known, most=40)}."
                + suggestion(shown, known)
            )
        statuses = {self.statuses[run.run_id] for run in named}
        wanted = {"current"} if model_named(self.runs, name) else statuses - {"damaged"}
        usable = [run for run in named if self.statuses[run.run_id] in wanted]
        places = {run.place for run in named}
        if not usable:
            state = "unfinished" if "unfinished" in statuses else "stale"
            advice = (
                "damaged. Run `lidwh check`"
                if "damaged" in statuses
                else f"{state}. Ingest it again"
            )
            raise LidwhError(f"The run of {shown} on {listing(sorted(places))} is {advice}.")
        return usable, places - {run.place for run in usable}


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


def implied_classes(names: list[str], datasets: list[Row]) -> str:
    """Choose the kind of class that some language names ask for.

    Asking for srp_Latn is asking for scripts. `datasets` say what their gold tells apart.
    """
    from lidwh.languages.labels import parse_label

    labels = [parse_label(storable(name)) for name in names]
    named = [kind for kind in ("script", "variety") if any(getattr(x, kind) for x in labels)]
    told = [kind for kind in named if any(dataset[kind] for dataset in datasets)]
    if len(told) > 1:
        raise LidwhError("These languages name scripts and varieties. Choose one with --classes.")
    return next(iter(told or named), "auto")
