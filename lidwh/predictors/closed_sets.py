"""`+languages=`: which of a model's labels it may still give. No weights are loaded for this."""

import json
import logging
import pkgutil
from collections.abc import Collection
from pathlib import Path

from lidwh.errors import LidwhError, listing
from lidwh.languages import iso
from lidwh.languages.labels import Label, parse_label
from lidwh.languages.scripts import codes_for
from lidwh.predictors.model import Model

log = logging.getLogger(__name__)


def allowed_labels(model: Model) -> tuple[str, ...]:
    """The model's own labels for the languages that it is held to."""
    arguments = [] if model.target is None else [model.target]
    labels = pkgutil.resolve_name(str(model.info.label_list))(*arguments)
    source = model.info.source_of(labels)
    meanings = {label: parse_label(label, source) for label in labels}
    names = [name.strip() for name in str(model.options["languages"]).split(",")]
    found = {name: _labels_for(name, meanings) for name in names}
    if not any(found.values()):
        raise LidwhError(f"it knows none of the languages {listing(names)}.")
    if lacking := [name for name in names if not found[name]]:
        log.warning(f"{model.title} does not know {listing(lacking)}, and will never answer so.")
    return tuple(sorted({label for each in found.values() for label in each}))


def _labels_for(name: str, meanings: dict[str, Label]) -> list[str]:
    """Those of the language itself, and those that aligned matching would take for it."""
    wanted = parse_label(name)
    spelt = next(
        (each for label, each in meanings.items() if label.lower() == name.lower()), wanted
    )
    if wanted.is_iso and spelt.language and spelt.is_iso and not _is_kin(spelt, wanted):
        log.info(
            f"{name!r} is taken for {spelt.name}, as the model means it, and not {wanted.name}."
        )
        wanted = spelt
    if wanted.language is None or not wanted.is_iso:
        if own := [label for label in meanings if label.lower() == name.lower()]:
            return own
        raise LidwhError(f"{name!r} names no language. Write +languages=en,de,fr.")
    fitting = {
        label: meaning.language
        for label, meaning in meanings.items()
        if not (wanted.script and meaning.script) or _is_in_script(wanted.script, meaning.script)
    }
    near = iso.stands_for(wanted.language) if iso.is_current_code(wanted.language) else []
    # Beside nob, a model's nor is another class. But its cmn is always the zh that was asked for.
    if wanted.language in fitting.values():
        near = iso.dominant_members_of(wanted.language)
    return [label for label, language in fitting.items() if language in (wanted.language, *near)]


def _is_kin(own: Label, wanted: Label) -> bool:
    return wanted.language in (own.language, *iso.stands_for(str(own.language)))


def _is_in_script(wanted: str, written: str) -> bool:
    return wanted in codes_for(written) or written in codes_for(wanted)


def of_fasttext(path: Path) -> Collection[str]:
    """The labels in a fastText file."""
    from lidwh.predictors.ngram.fasttext_file import read_fasttext

    return read_fasttext(path).labels


def of_conlid(folder: Path) -> Collection[str]:
    """The labels in ConLID's folder."""
    return list(json.loads((folder / "labels.json").read_bytes()))


def of_transformer(folder: Path) -> Collection[str]:
    """The labels in a transformer's folder."""
    return list(json.loads((folder / "config.json").read_bytes()).get("id2label", {}).values())
