"""The user's own class, named as `module:Class` or by a `lidwh.models` entry point."""

import hashlib
import inspect
from collections.abc import Mapping, Sequence
from importlib.metadata import entry_points
from pathlib import Path
from typing import NamedTuple

from lidwh.plugins import is_reference, load_reference
from lidwh.predictors.base import Guess, repair
from lidwh.predictors.info import ModelInfo, Option
from lidwh.predictors.own_files import hash_files, named_paths, source_files

PREDICTOR = "lidwh.predictors.custom:Custom"


class Custom:
    """Makes `labels`, `k` and scores optional for the user's class."""

    def __init__(self, reference: str, /, **options: Option) -> None:
        self.inner = load_reference(reference)(**options)
        self._takes_k = "k" in inspect.signature(self.inner.predict).parameters

    def labels(self) -> frozenset[str]:
        return frozenset(self.inner.labels() if hasattr(self.inner, "labels") else ())

    def predict(self, texts: Sequence[str], k: int = 1) -> list[list[Guess]]:
        arguments = {"k": k} if self._takes_k else {}
        answers = self.inner.predict(list(map(repair, texts)), **arguments)
        return [_guesses(answer)[:k] for answer in answers]


def _guesses(answer: object) -> list[Guess]:
    if answer is None or isinstance(answer, str):
        return [Guess(answer)] if answer else []
    if not isinstance(answer, list) or not all(isinstance(guess, tuple) for guess in answer):
        raise TypeError("predict must give a label, None or a list of (label, score) for each text")
    return [Guess(str(label), None if score is None else float(score)) for label, score in answer]


def plugins() -> dict[str, str]:
    return {point.name: point.value for point in entry_points(group="lidwh.models")}


def find_class(target: str) -> tuple[str, str] | None:
    """Return the model's name and its `module:Class`."""
    if is_reference(target):
        return target, target
    return next((item for item in plugins().items() if item[0].lower() == target.lower()), None)


def describe(name: str, reference: str) -> ModelInfo:
    """Options are the constructor's arguments; other facts are attributes of the class."""
    own = load_reference(reference)
    options = {
        parameter.name: parameter.default if isinstance(parameter.default, Option) else ""
        for parameter in inspect.signature(own).parameters.values()
    }
    return ModelInfo(
        name=name,
        predictor=PREDICTOR,
        licence=getattr(own, "licence", "unknown"),
        score="the model's own",
        trained_on=tuple(getattr(own, "trained_on", ())),
        options=options,
    )


class Identity(NamedTuple):
    weights: str
    is_pinned: bool  # Only a class that states a revision promises the same answers next time.
    inputs: tuple[Path, ...]


def identify(reference: str, options: Mapping[str, Option]) -> Identity:
    """Hash the class's name and code, the files that its options name, and its revision."""
    own = load_reference(reference)
    revision = getattr(Custom(reference, **options).inner, "revision", None)
    defaults = {name: each.default for name, each in inspect.signature(own).parameters.items()}
    inputs = named_paths((defaults | dict(options)).values())
    modules = dict.fromkeys([reference.partition(":")[0], getattr(own, "__module__", "")])
    code = [file for module in modules for file in source_files(module)]
    evidence = repr([reference, revision, hash_files([*code, *inputs])])
    digest = f"sha256:{hashlib.sha256(evidence.encode()).hexdigest()[:16]}"
    is_pinned = revision not in (None, "")
    return Identity(f"{revision}, {digest}" if is_pinned else digest, is_pinned, tuple(inputs))
