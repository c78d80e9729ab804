"""The user's own class, named as `module:Class` or by a `lidwh.models` entry point."""

import hashlib
import inspect
from collections.abc import Mapping, Sequence
from importlib.metadata import entry_points
from pathlib import Path

from lidwh.plugins import is_reference, load_reference
from lidwh.predictors.base import Guess, repair
from lidwh.predictors.info import ModelInfo, Option
from lidwh.predictors.weights import content_hash

PREDICTOR = "lidwh.predictors.custom:Custom"

# Model-written. New weights all but surely change a label or a score on one of these.
_PROBES = (
    *("The ferry leaves at noon.", "Das Fenster ist offen.", "Il pleut depuis hier."),
    *("¿Dónde está la llave?", "Vi ses i morgen.", "Kita berangkat besok pagi."),
    *("Mvua inanyesha leo.", "Поезд уже ушёл.", "أين المحطة؟", "आज बहुत गर्मी है।"),
    *("今天天气很好。", "駅はどこですか。", "ok", "12345"),
)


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


def identify(reference: str, options: Mapping[str, Option]) -> str:
    """Hash the class's source, files named in its options, and its revision or its behaviour."""
    model = Custom(reference, **options)
    source = inspect.getsourcefile(load_reference(reference))
    paths = [
        Path(value) for value in (source, *options.values()) if isinstance(value, str) and value
    ]
    evidence = [content_hash(path) for path in paths if len(str(path)) < 255 and path.exists()]
    revision = getattr(model.inner, "revision", None)
    evidence.append(repr(revision or model.predict(_PROBES)))
    digest = hashlib.sha256(repr(evidence).encode()).hexdigest()[:16]
    return f"{revision}, sha256:{digest}" if revision else f"sha256:{digest}"
