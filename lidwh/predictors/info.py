"""What is known about a model without loading it."""

import sys
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from importlib.metadata import PackageNotFoundError, version

from lidwh.languages.sources import recognise_source
from lidwh.predictors.weights import Weights

Option = bool | int | float | str


class Parallelism(Enum):
    """How a model uses the machine."""

    PROCESSES = auto()  # A copy of the model on each core.
    THREADS = auto()  # One copy, which uses every core or the GPU itself.
    NONE = auto()  # It stays in the program that holds it.
    REQUESTS = auto()  # A remote service: each text is a request that may cost money.


@dataclass(frozen=True, kw_only=True)
class ModelInfo:
    """A model's entry in the registry."""

    name: str
    predictor: str  # "module:callable", imported only when the model runs
    library_predictor: str | None = None  # What a user would deploy, if `predictor` is our own.
    # For a model that takes +languages=, "module:callable" that lists its labels cheaply.
    label_list: str | None = None
    packages: tuple[str, ...] = ()  # Their versions are part of a run's identity.
    release: str = ""  # How its package's version must begin, if other releases are other models.
    code_revision: int = 1  # Raise it when a change to lidwh's own code can change an answer.
    extra: str | None = None
    oldest_python: tuple[int, int] = (3, 11)
    weights: Weights | None = None
    licence: str = "unknown"
    megabytes: int | None = None
    score: str = "probability"  # What the score means.
    has_confidence: bool = True
    gives_fractions: bool = True  # Whether every score lies between 0 and 1.
    can_share_weights: bool = False  # Whether `predictor` takes `shares_weights`.
    has_runner_up: bool = False  # Whether a second guess costs it next to nothing.
    trained_on: tuple[str, ...] = ()
    options: Mapping[str, Option] = field(default_factory=dict)  # name -> default
    unnamed_options: tuple[str, ...] = ()  # They stay out of the model's name and its record.
    preprocessing: tuple[str, ...] = ("nfc",)
    label_source: str | None = None  # A key of CORRECTIONS; None recognises it from the labels.
    parallelism: Parallelism = Parallelism.PROCESSES
    is_light: bool = False  # Whether it loads at once, and leaves little behind in its process.

    @property
    def source(self) -> str:
        """Where its weights or its code come from."""
        return self.weights.source if self.weights else (*self.packages, self.predictor)[0]

    def source_of(self, labels: Collection[str]) -> str:
        """Whose conventions the loaded model's labels follow."""
        return self.label_source or recognise_source(labels)

    def library(self) -> str:
        """The packages that run it, with their installed versions."""
        return ", ".join(f"{package} {version(package)}" for package in self.packages)

    def install_command(self) -> str | None:
        """The command that installs its packages, or None if they are there."""
        try:
            self.library()
        except PackageNotFoundError:
            command = f'pip install ".[{self.extra}]"' if self.extra else "pip install ."
            needed = ".".join(map(str, self.oldest_python))
            return command + (
                f" under Python {needed}" if sys.version_info < self.oldest_python else ""
            )
        if self.release and not version(self.packages[0]).startswith(self.release):
            return f'pip install ".[{self.extra}]"'
        return None
