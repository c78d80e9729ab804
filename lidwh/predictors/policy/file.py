"""A policy: a small JSON file that says how to label text in production."""

import math
import os.path
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from lidwh.errors import LidwhError
from lidwh.languages.labels import Label, parse_label, spelling_of
from lidwh.languages.sources import PLAIN
from lidwh.predictors.registry import find_model
from lidwh.predictors.spec import format_options, parse_spec

VOTE, AGREE, CASCADE = "vote", "agree", "cascade"


class Part(
    msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True
):
    """A misspelt key is an error: ignored, it would keep other texts than were meant."""


class Member(Part, frozen=True):
    """One of a policy's models."""

    model: str  # As --model takes it. A file is found from the policy's folder.
    weights: str
    preprocess: str
    label_source: str
    counts_as: dict[str, str] = {}  # The class that a label votes for, if not its own language.
    corrections: dict[str, str] = {}  # What the user says that some of its labels mean.

    def meaning(self, label: str | None) -> Label:
        """Read one of its labels as the run that the policy was made from did."""
        corrections = tuple((spelling_of(raw), meant) for raw, meant in self.corrections.items())
        return parse_label(label, self.label_source, corrections)

    @property
    def gives_fractions(self) -> bool:
        """Whether its scores are known to lie between 0 and 1. A user's class may have any."""
        alias, target, _ = parse_spec(self.model)
        if info := find_model(alias or target) or find_model(target):
            return info.gives_fractions
        return (_is_file(self) or target.startswith("hf:")) and not target.lower().endswith(".json")


class Policy(Part, frozen=True, kw_only=True):
    """The content of a policy's file."""

    lidwh_policy: Literal[1]
    models: Annotated[tuple[Member, ...], Meta(min_length=1)]
    combine: Literal["vote", "agree", "cascade"] | None = None
    cascade_threshold: float | None = None
    # The least score of each label. Null keeps none of its texts, and "any" all of them.
    thresholds: dict[str, float | Literal["any"] | None] = {}
    other_labels: Literal["keep", "drop"] | float  # Or their least score.
    verified: bool  # Whether verdicts on a corpus support every threshold.
    evidence: dict[str, Any] = {}  # For people. It changes no answer.

    def __post_init__(self) -> None:
        if (self.combine is None) != (len(self.models) == 1):
            raise ValueError("`combine` goes with two or more models")
        if (self.combine == CASCADE) != (self.cascade_threshold is not None):
            raise ValueError("`cascade_threshold` goes with a cascade")
        scores = [*self.thresholds.values(), self.other_labels, self.cascade_threshold]
        beyond = [score for score in scores if isinstance(score, float) and not 0 <= score <= 1]
        if beyond and all(member.gives_fractions for member in self.models):
            raise ValueError(f"its scores lie between 0 and 1, so {beyond[0]:g} is no threshold")

    @property
    def respells_labels(self) -> bool:
        """Whether it answers in ISO's spelling, since its models' labels would be misread."""
        return bool(self.combine or self.models[0].corrections)

    @property
    def label_source(self) -> str:
        """Whose spelling its answers have, when it is run as a model."""
        return PLAIN if self.respells_labels else self.models[0].label_source

    def meaning(self, label: str | None) -> Label:
        """Read a label as `thresholds` spells it: its model's own, or several models' verdict."""
        return parse_label(label) if self.combine else self.models[0].meaning(label)

    def least_score(self, label: str) -> float:
        """The score that a label needs: infinite if it is never kept, minus that if always."""
        given = self.thresholds.get(label, self.other_labels)
        if given is None or given == "drop":
            return math.inf
        return -math.inf if given in ("any", "keep") else float(given)


def read_policy(path: Path) -> Policy:
    """Read and check a policy's file. Its models' files get their whole paths."""
    try:
        policy = msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=Policy)
    except (OSError, ValueError, msgspec.DecodeError) as error:
        raise LidwhError(f"{path} cannot be read as a policy: {error}.") from None
    folder = path.absolute().parent

    def found(target: str) -> str:
        places = [folder / target, folder / Path(target).name]  # They may be deployed side by side.
        return os.path.normpath(next((x for x in places if x.exists()), places[0]))

    members = (_moved(each, found) if _is_file(each) else each for each in policy.models)
    return msgspec.structs.replace(policy, models=tuple(members))


def policy_text(policy: Policy, folder: Path | None) -> str:
    """The JSON for a file in this folder, or else beside the models, with no absolute path."""

    def relative(target: str) -> str:
        return f"./{os.path.relpath(target, folder or Path(target).parent)}"

    members = (_moved(each, relative) if _is_file(each) else each for each in policy.models)
    portable = msgspec.structs.replace(policy, models=tuple(members))
    return msgspec.json.format(msgspec.json.encode(portable)).decode() + "\n"


def _is_file(member: Member) -> bool:
    return parse_spec(member.model).target.startswith(("/", "./", "../"))


def _moved(member: Member, move: Callable[[str], str]) -> Member:
    alias, target, options = parse_spec(member.model)
    spec = (f"{alias}=" if alias else "") + move(target) + format_options(options)
    return msgspec.structs.replace(member, model=spec)
