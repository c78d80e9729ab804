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
from lidwh.support.crawl_fields import Fields

VOTE, AGREE, CASCADE = "vote", "agree", "cascade"
OWN_LABELS = "own-labels"  # The model whose answers are a corpus's own language fields.

# The least score that is kept. Null keeps nothing, and "any" everything.
Threshold = float | Literal["any"] | None
Condition = Annotated[str, Meta(pattern="^[^=]+=")]  # FIELD=VALUE
ModelNumber = Annotated[int, Meta(ge=0)]  # A place in `models`, from 0.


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
    runner_up: bool = False  # Whether its second guess counts in a ranking.

    def meaning(self, label: str | None) -> Label:
        """Read one of its labels as the run that the policy was made from did."""
        corrections = tuple((spelling_of(raw), meant) for raw, meant in self.corrections.items())
        return parse_label(label, self.label_source, corrections)

    @property
    def guess_columns(self) -> list[str]:
        """The columns of its answers that a policy may use."""
        return ["raw_label", "score", *(["second_label", "second_score"] if self.runner_up else [])]

    @property
    def gives_fractions(self) -> bool:
        """Whether its scores are known to lie between 0 and 1. A user's class may have any."""
        alias, target, _ = parse_spec(self.model)
        if info := find_model(alias or target) or find_model(target):
            return info.gives_fractions
        return (_is_file(self) or target.startswith("hf:")) and not target.lower().endswith(".json")


class Opinion(Part, frozen=True):
    """One model's support for a class: the score that it gives these labels, or else 0."""

    model: ModelNumber
    labels: tuple[str, ...]
    by_score: bool = True  # Otherwise it gives 1 for agreeing.


class Rule(Part, frozen=True, kw_only=True):
    """Which documents make up a class, and which of them are kept."""

    model: ModelNumber = 0
    labels: tuple[str, ...]
    script: str | None = None  # Only the texts that are written in it.
    drop: tuple[Condition, ...] = ()
    ranking: tuple[Opinion, ...] = ()  # Their mean takes the place of the score.
    threshold: Threshold


class Policy(Part, frozen=True, kw_only=True):
    """The content of a policy's file."""

    lidwh_policy: Literal[1, 2]
    models: Annotated[tuple[Member, ...], Meta(min_length=1)]
    combine: Literal["vote", "agree", "cascade"] | None = None
    cascade_threshold: float | None = None
    classes: dict[str, Rule] = {}  # They come before `thresholds`.
    thresholds: dict[str, Threshold] = {}  # By the first model's label.
    other_labels: Literal["keep", "drop"] | float  # Or their least score.
    drop: tuple[Condition, ...] = ()
    fields: Fields | None = None  # Where documents hold what it needs, if not in the usual places.
    verified: bool  # Whether verdicts on a corpus support every threshold.
    evidence: dict[str, Any] = {}  # For people. It changes no answer.

    def __post_init__(self) -> None:
        rules = self.classes.values()
        used = {0, *(x.model for x in rules), *(x.model for rule in rules for x in rule.ranking)}
        if self.combine and (len(self.models) == 1 or rules):
            raise ValueError("`combine` goes with two or more models, and with no `classes`")
        if not self.combine and used != set(range(len(self.models))):
            raise ValueError("`combine` or `classes` must use each model, and no other")
        if (self.combine == CASCADE) != (self.cascade_threshold is not None):
            raise ValueError("`cascade_threshold` goes with a cascade")
        scores = [*self.thresholds.values(), self.other_labels, self.cascade_threshold]
        scores += [rule.threshold for rule in rules]
        beyond = [score for score in scores if isinstance(score, float) and not 0 <= score <= 1]
        if beyond and all(member.gives_fractions for member in self.models):
            raise ValueError(f"its scores lie between 0 and 1, so {beyond[0]:g} is no threshold")

    @property
    def conditions(self) -> list[str]:
        """Every FIELD=VALUE by which it drops documents."""
        return sorted({*self.drop, *(x for rule in self.classes.values() for x in rule.drop)})

    @property
    def needed_fields(self) -> list[str]:
        """What it must know of a document beside its text."""
        names = {condition.partition("=")[0] for condition in self.conditions}
        has_own = any(member.model == OWN_LABELS for member in self.models)
        return [*(["own label"] if has_own else []), *sorted(names)]

    @property
    def model_files(self) -> list[str]:
        """The names of the files that it loads its models from."""
        return [Path(parse_spec(x.model).target).name for x in self.models if _is_file(x)]

    def require_only_texts(self) -> None:
        """Fail unless it can decide on a bare text."""
        if needed := self.needed_fields:
            raise LidwhError(
                f"This policy needs each document's {' and '.join(needed)}, which a bare text "
                "lacks. Apply it with `lidwh corpus filter`, or give `load_policy`'s result each "
                "document as a dict of its fields."
            )

    @property
    def respells_labels(self) -> bool:
        """Whether it answers in ISO's spelling, since its models' labels would be misread."""
        is_mixed = self.combine or any(rule.model for rule in self.classes.values())
        return bool(is_mixed or self.models[0].corrections)

    @property
    def label_source(self) -> str:
        """Whose spelling its answers have, when it is run as a model."""
        return PLAIN if self.respells_labels else self.models[0].label_source

    def meaning(self, label: str | None, model: int = 0) -> Label:
        """Read a label as its rules spell it: a model's own, or several models' verdict."""
        return parse_label(label) if self.combine else self.models[model].meaning(label)

    def least_score(self, label: str) -> float:
        """The score that a label needs, if it is in none of the `classes`."""
        return least_of(self.thresholds.get(label, self.other_labels))


def least_of(threshold: float | str | None) -> float:
    """A threshold as a number: infinite if it keeps nothing, and minus that if everything."""
    if threshold is None or threshold == "drop":
        return math.inf
    return -math.inf if threshold in ("any", "keep") else float(threshold)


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
