"""A policy: a small JSON file that says how to label text in production."""

import os.path
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from lidwh.errors import LidwhError
from lidwh.languages.sources import PLAIN
from lidwh.predictors.spec import format_options, parse_spec

VOTE, AGREE, CASCADE = "vote", "agree", "cascade"


class Part(
    msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True
):
    """A misspelt key is an error: ignored, it would keep other texts than were meant."""


class Member(Part, frozen=True):
    model: str  # As --model takes it. A file is found from the policy's folder.
    weights: str
    preprocess: str
    label_source: str
    counts_as: dict[str, str] = {}  # The class that a label votes for, if not its own language.


class Policy(Part, frozen=True, kw_only=True):
    lidwh_policy: Literal[1]
    models: Annotated[tuple[Member, ...], Meta(min_length=1)]
    combine: Literal["vote", "agree", "cascade"] | None = None
    cascade_threshold: float | None = None
    # The least score of each label. Null keeps none of its texts, and "any" all of them.
    thresholds: dict[str, float | Literal["any"] | None] = {}
    other_labels: Literal["keep", "drop"]
    verified: bool  # Whether verdicts on a corpus support every threshold.
    evidence: dict[str, Any] = {}  # For people. It changes no answer.

    def __post_init__(self) -> None:
        if (self.combine is None) != (len(self.models) == 1):
            raise ValueError("`combine` goes with two or more models")
        if (self.combine == CASCADE) != (self.cascade_threshold is not None):
            raise ValueError("`cascade_threshold` goes with a cascade")

    @property
    def label_source(self) -> str:
        """Whose spelling its labels have."""
        return PLAIN if self.combine else self.models[0].label_source

    def least_score(self, label: str) -> float:
        """Infinite for a label that is never kept, and minus that for one that always is."""
        given = self.thresholds.get(label, "any" if self.other_labels == "keep" else None)
        return float("inf" if given is None else "-inf" if given == "any" else given)


def read_policy(path: Path) -> Policy:
    """Its models' files get their whole paths."""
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
    """For a file in this folder, or else beside the models. It has no path of this machine."""

    def relative(target: str) -> str:
        return f"./{os.path.relpath(target, folder or Path(target).parent)}"

    members = (_moved(each, relative) if _is_file(each) else each for each in policy.models)
    portable = msgspec.structs.replace(policy, models=tuple(members))
    return msgspec.json.format(msgspec.json.encode(portable)).decode() + "\n"


def _is_file(member: Member) -> bool:
    return parse_spec(member.model).target.startswith(("/", "./", "../"))


def _moved(member: Member, move: Callable[[str], str]) -> Member:
    alias, target, options = parse_spec(member.model)
    spec = f"{alias}=" * bool(alias) + move(target) + format_options(options)
    return msgspec.structs.replace(member, model=spec)
