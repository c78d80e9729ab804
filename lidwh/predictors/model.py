"""A model as the user chose it: which weights, options and preprocessing."""

import hashlib
import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from lidwh.errors import LidwhError
from lidwh.predictors.base import Predictor
from lidwh.predictors.fasttext_file import read_layout
from lidwh.predictors.preprocess import format_steps, parse_steps
from lidwh.predictors.registry import FASTTEXT_FILE, MODELS, ModelInfo, Option, find_model
from lidwh.predictors.spec import format_options, parse_options, parse_spec


@dataclass(frozen=True, kw_only=True)
class Model:
    """Small enough to send to a worker, which calls `load`."""

    info: ModelInfo
    alias: str | None
    options: Mapping[str, Option]
    preprocessing: tuple[str, ...]
    path: Path | None = None

    @property
    def suffix(self) -> str:
        """The settings that differ from the defaults, written as the user would type them."""
        shown = dict(self.options)
        if self.preprocessing != self.info.preprocessing:
            shown["preprocess"] = format_steps(self.preprocessing)
        return format_options(shown)

    @property
    def title(self) -> str:
        """What messages call it."""
        return f"{self.alias or self.path or self.info.name}{self.suffix}"

    def file_state(self) -> tuple[int, int] | None:
        """Changes when the weights are written to, as by a training job."""
        if self.path is None:
            return None
        return self.path.stat().st_size, self.path.stat().st_mtime_ns

    def library(self) -> str:
        return ", ".join(f"{package} {version(package)}" for package in self.info.packages)

    def weights(self) -> str:
        """Identify the weights by their content. Packaged weights go by the package's version."""
        if self.path is None:
            return self.library()
        with self.path.open("rb") as file:
            return "sha256:" + hashlib.file_digest(file, "sha256").hexdigest()

    def load(self) -> Predictor:
        arguments = [self.path] if self.path else []
        predictor: Predictor = pkgutil.resolve_name(self.info.predictor)(*arguments, **self.options)
        return predictor


def choose_model(text: str, preprocess: str | None = None) -> Model:
    """Check a model's name and options, without loading it."""
    alias, target, options = parse_spec(text)
    info, path = find_model(target), None
    if info is None:
        info, path = FASTTEXT_FILE, Path(target).expanduser().absolute()
        if not path.is_file():
            names = ", ".join(known.name for known in MODELS)
            raise LidwhError(f"No model or file is called {target!r}. The models are: {names}.")
        read_layout(path)
    steps = options.pop("preprocess", preprocess)
    return Model(
        info=info,
        alias=alias,
        options=parse_options(info, options),
        preprocessing=info.preprocessing if steps is None else parse_steps(steps),
        path=path,
    )
