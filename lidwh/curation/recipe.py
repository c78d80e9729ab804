"""The options of a build, and the TOML file that holds them."""

import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import webencodings
from msgspec import Meta

from lidwh.errors import LidwhError, listing
from lidwh.predictors.spec import split_alias
from lidwh.support.paths import finds_files

WHOLE = "whole"

Count = Annotated[int, Meta(ge=1, lt=2**31)]
Share = Annotated[float, Meta(ge=0, le=1)]
Name = Annotated[str, Meta(min_length=1)]
Action = Literal["flag", "drop"]
Edition = Annotated[str, Meta(pattern=r"^(whole|words|word-pairs|first-[1-9][0-9]{0,6})\Z")]
Setting = Literal["short-ngrams", "long-ngrams", "logistic"]


class Options(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A misspelt key is an error: ignored, it would build another benchmark than was meant."""


class Source(Options, frozen=True):
    """A source of a build, as `[NAME=]DATASET`, with the options for reading a file."""

    dataset: Name
    labels: str | None = None
    text_column: str | Count | None = None
    label_column: str | Count | None = None
    group_column: str | Count | None = None
    encoding: str = "utf-8"
    sheet: str | None = None
    quotes: bool | None = None


class Split(Options, frozen=True):
    """How texts are cut into sentences and shorter editions."""

    sentences: bool = False
    editions: Annotated[tuple[Edition, ...], Meta(min_length=1)] = (WHOLE,)


class Clean(Options, frozen=True):
    """Which junk is stripped or dropped."""

    enabled: bool = True
    strip: bool = True
    min_letters: Count = 3
    min_letter_share: Share = 0.5
    script_mismatch: Action = "flag"


class Deduplicate(Options, frozen=True):
    """How repeated texts, conflicting labels and training texts are treated."""

    enabled: bool = True
    conflicts: Action = "drop"
    training: tuple[Name | Source, ...] = ()


class Semhash(Options, frozen=True):
    """How near-duplicates and outliers are found."""

    enabled: bool = True
    encoder: Name = "ngrams"
    threshold: Annotated[float, Meta(gt=0, le=1)] = 0.9
    outliers: Annotated[float, Meta(ge=0, lt=1)] = 0.0
    representatives: Count | None = None
    search: Literal["exact", "approximate"] = "exact"


class Audit(Options, frozen=True):
    """How labels that look wrong are found."""

    enabled: bool = True
    settings: tuple[Setting, ...] = ("short-ngrams", "long-ngrams", "logistic")
    encoder: Name | None = None
    folds: Annotated[int, Meta(ge=2, le=20)] = 3
    suspects: Action = "drop"


class Agreement(Options, frozen=True):
    """Which stored models are asked whether a label is wrong."""

    models: tuple[Name, ...] = ()
    suspects: Action = "flag"


class Sample(Options, frozen=True):
    """How many rows a language must and may have."""

    min_per_language: Count = 1
    max_per_language: Count | None = None


class Recipe(Options, frozen=True):
    """Every option of a build."""

    sources: tuple[Name | Source, ...] = ()
    seed: Annotated[int, Meta(ge=0, lt=2**32)] = 0
    split: Split = Split()
    clean: Clean = Clean()
    deduplicate: Deduplicate = Deduplicate()
    semhash: Semhash = Semhash(enabled=False)
    audit: Audit = Audit(enabled=False)
    agreement: Agreement = Agreement()
    sample: Sample = Sample()


def read_recipe(path: Path | None, overrides: Mapping[str, Any]) -> Recipe:
    """Combine a file, if there is one, with options that take precedence over it."""
    options = _read_file(path) if path else {}
    for key, value in overrides.items():
        if isinstance(value, Mapping) and isinstance(options.get(key), dict):
            value = options[key] | dict(value)
        options[key] = value
    recipe = _checked(options, "The options are")
    if not recipe.sources:
        raise LidwhError("There is no source. Name one with --source, or in the recipe's sources.")
    if not (recipe.audit.settings or recipe.audit.encoder):
        raise LidwhError("The audit needs one or more settings, or an encoder.")
    most, least = recipe.sample.max_per_language, recipe.sample.min_per_language
    if most is not None and most < least:
        raise LidwhError(f"max_per_language, {most}, is below min_per_language, {least}.")
    return recipe


def as_source(source: str | Source) -> Source:
    """Give a source that is only a name its default options."""
    return Source(source) if isinstance(source, str) else source


def _read_file(path: Path) -> dict[str, Any]:
    try:
        text, _ = webencodings.decode(path.read_bytes(), "utf-8", errors="strict")
        options = tomllib.loads(text)
    except OSError as error:
        raise LidwhError(f"Cannot read the recipe {path}: {error.strerror}.") from None
    except UnicodeError:
        raise LidwhError(f"The recipe {path} is not UTF-8. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise LidwhError(f"The recipe {path} is not valid TOML: {error}.") from None
    recipe = _checked(options, f"The recipe {path} is")
    options["sources"] = [_beside(path, source) for source in recipe.sources]
    if training := recipe.deduplicate.training:
        options["deduplicate"]["training"] = [_beside(path, source) for source in training]
    return options


def _beside(recipe_file: Path, given: str | Source) -> Source:
    """Find a file from the recipe's folder, so that the recipe works from any other."""
    source = as_source(given)
    if source.labels and (labels := recipe_file.parent / source.labels).exists():
        source = msgspec.structs.replace(source, labels=str(labels))
    alias, target = split_alias(source.dataset)
    path = recipe_file.parent / target
    if not finds_files(str(path)):
        return source
    return msgspec.structs.replace(source, dataset=f"{alias}={path}" if alias else str(path))


def _checked(options: Mapping[str, Any], subject: str) -> Recipe:
    try:
        return msgspec.convert(msgspec.to_builtins(options, enc_hook=os.fspath), Recipe)
    except TypeError as error:
        raise LidwhError(f"{subject} wrong: {error}.") from None
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at `$.")
        place = place.rstrip("`")
        where = f" at {place}" if place else ""
        if "unknown field" in problem:
            table = Source if "[" in place else type(getattr(Recipe(), place, Recipe()))
            fix = f"The keys there are {listing(table.__struct_fields__)}."
        else:
            fix = "docs/building.md lists the values of each key."
        problem = re.sub(r"\bobject\b", "table", problem.replace("Object", "it"))
        raise LidwhError(f"{subject} wrong{where}: {problem}. {fix}") from None
