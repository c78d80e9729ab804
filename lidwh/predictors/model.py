"""A model as the user chose it: which weights, options and preprocessing."""

import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from lidwh.errors import LidwhError
from lidwh.predictors.base import Predictor
from lidwh.predictors.info import ModelInfo, Option, Parallelism
from lidwh.predictors.preprocess import format_steps
from lidwh.predictors.spec import format_options
from lidwh.predictors.weights import content_hash, files_of
from lidwh.support.credentials import without_secrets
from lidwh.support.in_memory import InMemory


@dataclass(frozen=True, kw_only=True)
class Model:
    """A chosen model. It is small enough to send to a worker, which calls `load`."""

    info: ModelInfo
    name: str | None  # None: a file, to be named by its stem.
    options: Mapping[str, Option]
    preprocessing: tuple[str, ...]
    target: Path | str | InMemory | None = None  # The predictor's first argument, if it takes one.
    is_local: bool = False
    spec: str | None = field(default=None, compare=False)  # Chooses it again.
    weights: str = ""  # Known after `fetch`.
    is_pinned: bool = True  # Whether the same weights are sure to give the same answers.
    inputs: tuple[Path, ...] = ()  # What a user's class names in its options.
    only: tuple[str, ...] | None = None  # The labels that +languages= leaves.
    by_lines: bool = False
    file_state: tuple[tuple[int, int], ...] = ()

    @property
    def named_options(self) -> dict[str, Option]:
        """The options that may be stored and shown."""
        unnamed = self.info.unnamed_options
        named = without_secrets({k: v for k, v in self.options.items() if k not in unnamed})
        return named | ({"lines": True} if self.by_lines else {})

    @property
    def steps(self) -> tuple[str, ...]:
        """What prepares a text for the loaded model. Under +lines it does that itself."""
        return () if self.by_lines else self.preprocessing

    @property
    def is_paid(self) -> bool:
        """Whether each text is a request that may cost money."""
        return self.info.parallelism is Parallelism.REQUESTS

    @property
    def can_travel(self) -> bool:
        """Whether another process can load it."""
        return self.info.parallelism is not Parallelism.NONE

    @property
    def suffix(self) -> str:
        """The settings that differ from the defaults, written as the user would type them."""
        shown = self.named_options
        if self.preprocessing != self.info.preprocessing:
            shown["preprocess"] = format_steps(self.preprocessing)
        return format_options(shown)

    @property
    def title(self) -> str:
        """What messages call it."""
        return f"{self.name or self.target}{self.suffix}"

    @property
    def files(self) -> list[Path]:
        """The files that hold its weights."""
        return files_of(self.target) if isinstance(self.target, Path) else []

    def fetch(self) -> Self:
        """Download the weights if need be, and identify them."""
        if command := self.info.install_command():
            raise LidwhError(f"Its packages are not installed. In a clone of lidwh, run: {command}")
        if self.is_local and isinstance(self.target, Path):
            return replace(self, file_state=self._file_state(), weights=content_hash(self.target))
        if self.info.weights is None:
            return replace(self, weights=self.weights or self.info.library())
        try:
            path, revision = self.info.weights.fetch()
        except LidwhError as error:
            raise LidwhError(f"{error} With a local copy, use --model {self.name}=PATH.") from error
        return replace(self, target=path, weights=revision)

    def has_changed(self) -> bool:
        """Whether local weights were written to since `fetch`, as by a training job."""
        try:
            return self.is_local and self._file_state() != self.file_state
        except FileNotFoundError:
            return True

    def require_unchanged(self) -> None:
        """Fail if the weights are no longer those that were identified."""
        if self.has_changed():
            raise LidwhError(f"{self.target} changed while it ran. Run it again.")

    def _file_state(self) -> tuple[tuple[int, int], ...]:
        return tuple((file.stat().st_size, file.stat().st_mtime_ns) for file in self.files)

    def load(self, *, through_library: bool = False, shares_weights: bool = False) -> Predictor:
        """Make the predictor. It has its own copy of the weights, unless it `shares_weights`.

        Shared weights stay in their file, so call `require_unchanged` after each use.
        """
        name = (through_library and self.info.library_predictor) or self.info.predictor
        arguments = [] if self.target is None else [self.target]
        options: dict[str, object] = dict(self.options)
        if self.only is not None:
            del options["languages"]
            options["only"] = self.only
        if shares_weights and self.info.can_share_weights:
            options["shares_weights"] = True
        predictor: Predictor = pkgutil.resolve_name(name)(*arguments, **options)
        self.require_unchanged()
        if not self.by_lines:
            return predictor
        from lidwh.predictors.lines import LineByLine

        return LineByLine(predictor, self.preprocessing)
