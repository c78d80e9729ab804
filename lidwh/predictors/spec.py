"""Reads `[NAME=]MODEL[+OPTION[=VALUE]]…`, the way that users name a model."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from lidwh.errors import LidwhError, listing
from lidwh.predictors.info import ModelInfo, Option
from lidwh.support.paths import exists

_LAST_OPTION = re.compile(r"(.+)\+([A-Za-z_-]+)(?:=([^+]*))?", re.DOTALL)
_ALIAS = re.compile(r"(\w[\w.-]*)=(.+)", re.DOTALL)
_BOOLEANS = {"true": True, "false": False}


class Spec(NamedTuple):
    """The parts of what was typed after --model."""

    alias: str | None
    target: str
    options: dict[str, str]


def split_alias(text: str) -> tuple[str | None, str]:
    """Read `[NAME=]THING`. A path that exists is taken whole, even if it holds `=`."""
    match = None if exists(text) else _ALIAS.fullmatch(text)
    return (match[1], match[2]) if match else (None, text)


def parse_spec(text: str) -> Spec:
    """Take a model's name, its target and its options apart."""
    alias, text = split_alias(text)
    options: dict[str, str] = {}
    while not exists(text) and (match := _LAST_OPTION.fullmatch(text)):
        text, name, value = match.groups()
        name, value = name.lower().replace("-", "_"), "true" if value is None else value
        if options.setdefault(name, value) != value:
            raise LidwhError(f"The option +{name} takes one value, and was given two.")
    return Spec(alias, text, options)


def parse_options(info: ModelInfo, given: Mapping[str, str]) -> dict[str, Option]:
    """Return the options that differ from their defaults, typed like those defaults."""
    options = {}
    for name, text in sorted(given.items()):
        if name not in info.options:
            known = listing([*info.options, "preprocess"])
            raise LidwhError(f"{info.name} has no option {name!r}. It takes {known}.")
        kind = type(info.options[name])
        try:
            value = _BOOLEANS[text.lower()] if kind is bool else kind(text)
        except (KeyError, ValueError):
            expected = "true or false" if kind is bool else "a number"
            raise LidwhError(f"The option {name} takes {expected}, not {text!r}.") from None
        if name == "threshold" and info.gives_fractions and not 0 <= float(value) <= 1:
            raise LidwhError(f"The threshold must lie between 0 and 1, and {text} does not.")
        if value != info.options[name]:
            options[name] = value
    return options


def format_options(options: Mapping[str, Option]) -> str:
    """Write options as they are typed after a model's name."""
    return "".join(
        f"+{name}" if value is True else f"+{name}={value}" for name, value in options.items()
    )
