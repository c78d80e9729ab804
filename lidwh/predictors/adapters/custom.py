"""The user's own function, object or class. Each may be `module:name` or an entry point."""

import hashlib
import inspect
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

from lidwh.errors import LidwhError
from lidwh.predictors.base import Guess, repair
from lidwh.predictors.info import ModelInfo, Option, Parallelism
from lidwh.predictors.own_files import hash_files, named_paths, source_files
from lidwh.support.in_memory import InMemory
from lidwh.support.plugins import is_reference, load_reference, offered

PREDICTOR = "lidwh.predictors.adapters.custom:Custom"


class InHand:
    """A function of one text, or an object that may leave out `labels`, `k` and scores."""

    def __init__(self, own: Any) -> None:
        self.inner = own.value if isinstance(own, InMemory) else own
        method = getattr(self.inner, "predict", None)
        is_python = inspect.isfunction(method) or inspect.ismethod(method)
        self._takes_k = is_python and "k" in inspect.signature(self.inner.predict).parameters

    def labels(self) -> frozenset[str]:
        labels = getattr(self.inner, "labels", ())
        return frozenset(map(str, labels() if callable(labels) else labels))

    def predict(self, texts: Sequence[str], k: int = 1) -> list[list[Guess]]:
        whole = list(map(repair, texts))
        if hasattr(self.inner, "predict"):
            answers = self.inner.predict(whole, **({"k": k} if self._takes_k else {}))
        else:
            answers = map(self.inner, whole)
        return [_guesses(answer)[:k] for answer in answers]


class Custom(InHand):
    """The user's function or object, or an object of their class, with the model's options."""

    def __init__(self, reference: str, /, **options: Option) -> None:
        own = load_reference(reference)
        if _is_object(own):
            super().__init__(own)
            return
        # A function that makes a model, as a class does, needs no argument but its options.
        takes_text = any(
            each.default is each.empty and each.kind < each.VAR_POSITIONAL and name not in options
            for name, each in _parameters(own).items()
        )
        is_model = takes_text and not isinstance(own, type)
        super().__init__(partial(own, **options) if is_model else own(**options))


def _is_object(own: object) -> bool:
    return hasattr(own, "predict") and not isinstance(own, type)


def _parameters(own: Any) -> Mapping[str, inspect.Parameter]:
    return {} if _is_object(own) else inspect.signature(own).parameters


def _guesses(answer: Any) -> list[Guess]:
    match answer:
        case None | "":
            return []
        case str():
            return [Guess(str(answer))]
        case (str(label), None | Real() as score) | {"label": str(label), "score": score}:
            return [Guess(str(label), None if score is None else float(score))]
        case list() if all(isinstance(each, tuple | dict) for each in answer):
            return [guess for each in answer for guess in _guesses(each)]
        case (label, None | Real() as score):
            return _guesses((str(label), score))
    raise TypeError(
        "a model must give a label, None, (label, score) or a list of those for each text, "
        f"and gave {repr(answer)[:80]}"
    )


def describe_in_memory(own: InMemory) -> ModelInfo:
    """Describe a function or an object that a Python program gave as a model."""
    if isinstance(own.value, type):
        raise LidwhError(f"it is a class. Give an object of it, as in {own.value.__name__}().")
    if not (callable(own.value) or hasattr(own.value, "predict")):
        raise LidwhError(f"a {type(own.value).__name__} is no function, and has no predict method.")
    info = _described(str(own), "lidwh.predictors.adapters.custom:InHand", own.value)
    return replace(info, parallelism=Parallelism.NONE)


def _described(name: str, predictor: str, own: object) -> ModelInfo:
    return ModelInfo(
        name=name,
        predictor=predictor,
        licence=getattr(own, "licence", "unknown"),
        score="the model's own",
        gives_fractions=False,
        trained_on=tuple(getattr(own, "trained_on", ())),
    )


def plugins() -> dict[str, str]:
    """The `module:Class` of each model that an installed package offers, by name."""
    return {point.name: point.value for point in offered("lidwh.models")}


def find_class(target: str) -> tuple[str, str] | None:
    """Return the model's name and its `module:Class`."""
    if is_reference(target):
        return target, target
    return next((item for item in plugins().items() if item[0].lower() == target.lower()), None)


def describe(name: str, reference: str) -> ModelInfo:
    """Describe a user's class as a model.

    Options are the constructor's arguments; other facts are attributes of the class.
    """
    own = load_reference(reference)
    options = {
        parameter.name: parameter.default if isinstance(parameter.default, Option) else ""
        for parameter in _parameters(own).values()
    }
    return replace(_described(name, PREDICTOR, own), options=options)


class Identity(NamedTuple):
    """What a user's class is known by."""

    weights: str
    is_pinned: bool  # Only a class that states a revision promises the same answers next time.
    inputs: tuple[Path, ...]


def identify(reference: str, options: Mapping[str, Option]) -> Identity:
    """Hash the class's name and code, the files that its options name, and its revision."""
    own = load_reference(reference)
    revision = getattr(Custom(reference, **options).inner, "revision", None)
    defaults = {name: each.default for name, each in _parameters(own).items()}
    inputs = named_paths((defaults | dict(options)).values())
    modules = dict.fromkeys([reference.partition(":")[0], getattr(own, "__module__", "")])
    code = [file for module in modules for file in source_files(module)]
    evidence = repr([reference, revision, hash_files([*code, *inputs])])
    digest = f"sha256:{hashlib.sha256(evidence.encode()).hexdigest()[:16]}"
    is_pinned = revision not in (None, "")
    return Identity(f"{revision}, {digest}" if is_pinned else digest, is_pinned, tuple(inputs))
